"""What the board stores about the person besides their games: an append-only log of events.

Each line of `profile.jsonl` is a JSON object with a `type` and a `version`. No line is ever
rewritten, so a line that this release cannot read, damaged or newer, is skipped and stays.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from filelock import FileLock

from tulips._engine import Game
from tulips._storage.reading import read_file
from tulips._types import Move
from tulips.web.board.saved_games import get_data_directory

# An event takes under 400 bytes.
MAX_PROFILE_BYTES = 256 << 20

type _Elo = Annotated[int, msgspec.Meta(ge=0, le=10_000)]


class _Event(msgspec.Struct, kw_only=True):
    version: Literal[1] = 1


class GameFlag(_Event, tag="game-flag"):
    """The saved game `game` had a custom start, or the person had help in it."""

    game: str
    flag: Literal["custom", "assisted"]


class OwnPuzzle(_Event, tag="own-puzzle"):
    """A puzzle from one of the person's mistakes."""

    notation: str
    best: Move
    theme: str
    difficulty: _Elo
    played: Move | None

    def __post_init__(self) -> None:
        """Raise `ValueError` unless `best` is a legal move in `notation`."""
        Game.from_notation(self.notation).preview(self.best)


class PuzzleResult(_Event, tag="puzzle-result"):
    notation: str
    difficulty: _Elo
    solved: bool


class LessonCompleted(_Event, tag="lesson-completed"):
    lesson: str


class Setting(_Event, tag="setting"):
    name: Literal["showStars", "theme"]
    value: bool | Literal["light", "dark"]


type Event = GameFlag | OwnPuzzle | PuzzleResult | LessonCompleted | Setting

_DECODER = msgspec.json.Decoder(Event)


class Profile:
    """The events of the log when it was read, oldest first."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.warning = ""
        path, lines = get_profile_path(), []
        try:
            with suppress(FileNotFoundError, NotADirectoryError):
                data = read_file(path, MAX_PROFILE_BYTES, regular_only=True)
                lines = data.decode("utf-8-sig", "replace").split("\n")
        except (ValueError, OSError) as error:
            self.warning = f"Your progress cannot be read: {error}"
        for line_number, line in enumerate(lines, start=1):
            try:
                if line.strip():
                    self.events.append(_DECODER.decode(line))
            except ValueError, OverflowError, RecursionError:
                self.warning = f"Line {line_number} of {path} is damaged, or needs a newer tulips."

    def get_events[T: Event](self, event_type: type[T]) -> list[T]:
        return [event for event in self.events if isinstance(event, event_type)]


def get_profile_path() -> Path:
    return get_data_directory() / "profile.jsonl"


def append_event(event: Event) -> None:
    """Validate `event`, and append it to the log."""
    path, line = get_profile_path(), msgspec.json.encode(event)
    _DECODER.decode(line)
    if os.path.exists(path) and not os.path.isfile(path):
        raise ValueError(f"cannot save your progress: {path} is not a regular file")
    with FileLock(path.with_name(".profile.lock")), open(path, "a+b") as file:
        # A crash or an editor may have left the last line without its line end.
        file.seek(max(0, file.tell() - 1))
        separator = b"" if file.read(1) in (b"", b"\n") else b"\n"
        file.write(separator + line + b"\n")
        file.flush()
        os.fsync(file.fileno())
