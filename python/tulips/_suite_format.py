"""The text format of position suites. `docs/review.md` defines it."""

import json
import os
import re
import reprlib
from collections.abc import Callable, Iterable
from typing import NamedTuple

from tulips._engine import Game
from tulips._storage.checksum import ChecksumFooter
from tulips._storage.reading import read_file
from tulips._text import escape_control_characters
from tulips._types import Move

FORMAT_NAME = "tulips-suite"
FORMAT_VERSION = 1
# About 100,000 positions.
MAX_FILE_BYTES = 32 << 20
SUITE_FOOTER = ChecksumFooter(b"# checksum ")
DEFAULT_THEME = "position"

_FIELD_NAMES = ("best", "theme", "difficulty", "played", "source")
_MOVE_PATTERN = re.compile(r"([0-9]{1,2})\s+([0-9]{1,2})")


class SuiteEntry(NamedTuple):
    """A position and its best move.

    Attributes:
        notation: The position, as `Game.notation` writes it.
        best: The best move.
        theme: The kind of mistake that the position tests.
        difficulty: The Elo at which a player finds `best` half of the time, if it was measured.
        played: The mistake that was played in the source game.
        source: The game that the position comes from.
    """

    notation: str
    best: Move
    theme: str = DEFAULT_THEME
    difficulty: int | None = None
    played: Move | None = None
    source: str = ""


def encode_suite(entries: Iterable[SuiteEntry]) -> bytes:
    """Return the content of a suite file, with a checksum footer."""
    lines = [f"{FORMAT_NAME} {FORMAT_VERSION}", *map(_format_entry, entries)]
    return SUITE_FOOTER.append_to("".join(f"{line}\n" for line in lines).encode())


def read_suite(path: str | os.PathLike[str]) -> list[SuiteEntry]:
    """Return the entries of a suite file, or raise a `ValueError` that names the bad line."""
    return _parse_file(path, _parse_entry, require_header=True)


def read_positions(path: str | os.PathLike[str]) -> list[Game]:
    """Return the positions of a suite file, or of a file with one notation per line."""
    games = _parse_file(path, _parse_position, require_header=False)
    if not games:
        raise ValueError(f"{os.fspath(path)}: no positions: expected one notation per line")
    return games


def _format_entry(entry: SuiteEntry) -> str:
    fields = [entry.notation]
    for name in _FIELD_NAMES:
        value = getattr(entry, name)
        if value not in (None, ""):
            text = "{} {}".format(*value) if name in ("best", "played") else str(value)
            fields.append(f"{name} {escape_control_characters(text).replace(';', ',')}")
    return "; ".join(fields)


def _parse_file[T](
    path: str | os.PathLike[str], parse_line: Callable[[str], T], *, require_header: bool
) -> list[T]:
    data = read_file(path, MAX_FILE_BYTES)
    text = data.decode(json.detect_encoding(data), "replace")
    items, has_header = [], False
    for line_number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if not line or line.startswith("#"):
            continue
        try:
            # A header may repeat, so concatenated suites are a suite.
            if line.startswith(FORMAT_NAME):
                _check_version(line.removeprefix(FORMAT_NAME).strip())
                has_header = True
            elif has_header or not require_header:
                items.append(parse_line(line))
            else:
                raise ValueError(f"not a suite: expected '{FORMAT_NAME} {FORMAT_VERSION}' first")
        except ValueError as error:
            raise ValueError(f"{os.fspath(path)}:{line_number}: {error}") from None
    return items


def _check_version(version: str) -> None:
    if version != str(FORMAT_VERSION):
        raise ValueError(
            f"suite version {reprlib.repr(version)} is not supported: "
            f"this release of tulips reads version {FORMAT_VERSION}"
        )


def _parse_position(line: str) -> Game:
    game = Game.from_notation(line.partition(";")[0])
    if game.outcome:
        raise ValueError(f"the game is already over: {game.outcome}")
    return game


def _parse_entry(line: str) -> SuiteEntry:
    game, fields = _parse_position(line), {}
    for field in filter(str.strip, line.split(";")[1:]):
        name, *value = field.split(maxsplit=1)
        if name not in _FIELD_NAMES:
            raise ValueError(
                f"unknown field {reprlib.repr(name)}: expected one of {', '.join(_FIELD_NAMES)}"
            )
        if name in fields:
            raise ValueError(f"the field {name} is repeated")
        fields[name] = "".join(value).strip()
    if "best" not in fields:
        raise ValueError("the best move is missing: expected 'NOTATION; best ROW COL'")
    difficulty = fields.get("difficulty")
    if difficulty is not None and not re.fullmatch(r"[0-9]{1,5}", difficulty):
        raise ValueError(f"difficulty must be a whole Elo rating, got {reprlib.repr(difficulty)}")
    return SuiteEntry(
        notation=game.notation,
        best=_parse_move(game, "best", fields["best"]),
        theme=fields.get("theme") or DEFAULT_THEME,
        difficulty=None if difficulty is None else int(difficulty),
        played=_parse_move(game, "played", fields["played"]) if "played" in fields else None,
        source=fields.get("source", ""),
    )


def _parse_move(game: Game, field_name: str, text: str) -> Move:
    if not (match := _MOVE_PATTERN.fullmatch(text)):
        raise ValueError(f"{field_name} must be ROW COL, got {reprlib.repr(text)}")
    move = int(match[1]), int(match[2])
    # Raises `IllegalMoveError`, a `ValueError`, for a move that the rules refuse.
    game.preview(move)
    return move
