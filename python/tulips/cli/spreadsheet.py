"""CSV output in which a user's text stays text when a spreadsheet opens it."""

import csv
import re
from collections.abc import Iterable
from typing import TextIO

from tulips._text import escape_control_characters

# What a spreadsheet would convert to a formula, a number, a date or a boolean.
_CONVERTED_TEXT = re.compile(
    r"\s*[-=+@'\uff0b\uff0d\uff1d\uff20].*|[\s.,($]*\d[-\d\s.,:/%+e)]*|true|false", re.IGNORECASE
)


def _escape_text(text: str) -> str:
    text = escape_control_characters(text)
    return f"'{text}" if _CONVERTED_TEXT.fullmatch(text) else text


def write_csv(file: TextIO, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Write `header` as it is, then `rows` with their strings quoted and escaped."""
    print(",".join(header), file=file)
    # Without quotes, a semicolon would start a new cell in locales where it is the separator.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows(
        [_escape_text(value) if isinstance(value, str) else value for value in row] for row in rows
    )
