"""CodinGame's limits on a submitted bot, as its players report them."""

MAX_SOURCE_LENGTH = 100_000
MAX_MEMORY_BYTES = 768 << 20
# The platform stalls a bot for 11 to 20 ms at times, so experienced authors leave this much unused.
TIME_MARGIN_MS = 10
PYTHON_VERSION = (3, 11)
