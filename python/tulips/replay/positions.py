"""A position or a replay, from any form in which a user may give one."""

import os
import re
import sys

from tulips._engine import Game
from tulips._storage.reading import read_file
from tulips._types import Side
from tulips.replay.files import MAX_REPLAY_BYTES, Replay
from tulips.replay.pasted import unwrap_text

_SEED = re.compile(r"(?:seed\s*+[=:]?\s*+)?([+-]?\d{1,30})", re.IGNORECASE)
# Rows joined by slashes, then white space and a word. A path rarely has this form.
_NOTATION = re.compile(r"(?:[\w\s]*+/)++\w++\s++\w++(?:\s[-\w\s,]*+)?")
# A file with a comment line is no valid JSON, and the JSON decoder's error says so best.
_JSON_OBJECT = re.compile(r'(?://.*+\s++)*+\{\s*+"')


def load_position(argument: str, side: Side | None = None) -> Game | Replay:
    """Load a command's `argument`: a seed, a notation, a file, or `-` for standard input."""
    if seed := _SEED.fullmatch(argument):
        return Game(int(seed[1]))
    if _NOTATION.fullmatch(argument) and not os.path.exists(argument):
        return Game.from_notation(argument)
    if argument == "-":
        data = sys.stdin.buffer.read(MAX_REPLAY_BYTES + 1) if sys.stdin else b""
        return parse_position(data, "<stdin>", side)
    return parse_position(read_file(argument, MAX_REPLAY_BYTES), argument, side)


def parse_position(data: bytes, name: str, side: Side | None = None) -> Game | Replay:
    """Parse a replay, a seed, a notation, or a turn's input, which may need `side`.

    Error messages start with `name`.
    """
    text = unwrap_text(data, errors="replace")
    if _JSON_OBJECT.match(text):
        return Replay.parse(data, name)
    try:
        if seed := _SEED.fullmatch(text):
            return Game(int(seed[1]))
        if "/" in text and "\n" not in text and "\r" not in text:
            return Game.from_notation(text)
        return Game.from_input(data, side)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
