"""The removal of what a paste leaves around a replay, a seed or a notation."""

import json
import re

# A fence starts a line, which no text inside a JSON string does.
_FENCED_JSON = re.compile(r"^(?:```|~~~)[`~]*+[ \t]*+\w*+\s*+(?=\{)", re.MULTILINE)
_FENCE_START = re.compile(r"\s*+(?:```|~~~)[`~]*+[ \t]*+\w++[ \t]*+(?=[\r\n])")
_FENCE_END = re.compile(r"[\r\n](?:```|~~~)")
_DELIMITERS = " \t\r\n\ufeff\xa0\"'`~"


def unwrap_text(data: bytes | str, errors: str = "surrogatepass") -> str:
    """Decode `data`, and remove quotes, a code fence, and any text around a fenced JSON object."""
    text = data.decode(json.detect_encoding(data), errors) if isinstance(data, bytes) else data
    if not text.startswith("{") and (
        start := _FENCE_START.match(text) or _FENCED_JSON.search(text)
    ):
        end = _FENCE_END.search(text, start.end())
        text = text[start.end() : end.start() if end else None]
    return text.strip(_DELIMITERS)
