"""From the content of a file in any supported format to a verified replay."""

import re
from itertools import islice

from tulips.replay.format import FORMAT, DecodedReplay, decode_text
from tulips.replay.pasted import unwrap_text

# A replay of the longest game has under 10,000 tokens in any format. The limit bounds the memory
# that decoding takes, which for small values is many times their size in the file.
MAX_JSON_TOKENS = 200_000
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|,', re.DOTALL)
_FORMAT_KEY = re.compile(rf'"format"\s*+:\s*+"{FORMAT}"')


def decode_replay(data: bytes | str, name: str) -> DecodedReplay:
    """Decode and verify a replay in tulips' or CodinGame's format. Errors start with `name`."""
    try:
        text = unwrap_text(data)
    except UnicodeDecodeError as error:
        raise ValueError(f"{name}: damaged, or not a {FORMAT} file: {error}") from None
    if len(text) > MAX_JSON_TOKENS and any(
        islice(_JSON_TOKEN.finditer(text), MAX_JSON_TOKENS, None)
    ):
        raise ValueError(
            f"{name}: too large for a replay: over {MAX_JSON_TOKENS:,} JSON strings and commas"
        )
    if not _FORMAT_KEY.search(text):
        from tulips.replay.codingame import import_codingame_replay

        if replay := import_codingame_replay(text, name):
            return replay
    return decode_text(text, name)
