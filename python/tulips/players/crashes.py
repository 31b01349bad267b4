"""The error and the source line of a crash, extracted from a bot's standard error."""

import re

from tulips.players.snapshot import Snapshot

_MAX_PART_LENGTH = 160
# In order of precedence. Group 1 is the error; the last match of a pattern wins.
_ERROR_PATTERNS = (
    r"^\S.{0,300}?: (runtime error: .*)",
    r"^.{0,300}?: (Assertion .* failed)",
    r"^terminate called after throwing an instance of (.*(?:\n +what\(\).*)?)",
    r"ERROR: (\w+Sanitizer: [\w-]+)",
    r"^thread .{0,100}? panicked at .*\n(.*)",
    r"^((?:panic|fatal error|Fatal Python error): .*|WARNING: DATA RACE)",
    r'^(?:Exception in thread "[^"\n]*"|Unhandled exception\.) (.*)',
    r"^\S.{0,300}?:\d+:in .{0,100}?': (.*)",
    r"^((?:\w+\.)*\w*(?:Error|Exception)\b(?: \[\w+\])?(?::.*)?)$",
)
# The extension and line number of a stack frame, in the formats of Python, .NET and all others.
_LOCATION_PATTERN = r'\.\w+(?=(?:", line |:line |:)(\d{1,9}))'
_SHADOW_MEMORY_HEADING = "Shadow bytes around the buggy address"


def summarize_crash(stderr: str, snapshot: Snapshot | None) -> str:
    """Return the error in `stderr` and the innermost line of `snapshot` in its stack, or ""."""
    stderr = stderr.replace("\r\n", "\n")
    for pattern in _ERROR_PATTERNS:
        if matches := list(re.finditer(pattern, stderr, re.MULTILINE)):
            break
    else:
        return ""
    error = " ".join(matches[-1][1].split())[:_MAX_PART_LENGTH]
    if snapshot is None:
        return error
    # Most stacks follow the error, innermost frame first. Python's precedes it, innermost last.
    start = matches[-1].start()
    locations = list(re.finditer(_LOCATION_PATTERN, stderr))
    after = [location for location in locations if location.start() >= start]
    for location in [*after, *reversed(locations[: len(locations) - len(after)])]:
        if name := _find_file(stderr[max(0, location.end() - 500) : location.end()], snapshot):
            line_number = int(location[1])
            line = b"".join(snapshot.files[name].splitlines()[line_number - 1 : line_number])
            code = line.decode(errors="replace").strip()[:_MAX_PART_LENGTH]
            return f"{error}, at {name}:{line_number}: {code}"
    return error


def _find_file(text: str, snapshot: Snapshot) -> str | None:
    """Return the file of `snapshot` with whose path `text` ends."""
    text = "\n" + text.replace("\\", "/")
    # A JVM frame has only the base name, and the main class is compiled as Player.java.
    names = {f"({name.rpartition('/')[2]}": name for name in snapshot.files}
    names["(Player.java"] = snapshot.main
    names |= {separator + name: name for name in snapshot.files for separator in '/ "(\n\t'}
    return names.get(max(filter(text.endswith, names), key=len, default=""))


def remove_shadow_memory_dump(stderr: str) -> str:
    """Remove the hex dump that ends an AddressSanitizer report, and would displace its stack."""
    return stderr.partition(_SHADOW_MEMORY_HEADING)[0]
