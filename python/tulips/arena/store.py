"""The output directory of a match, a rating or a tuning run. `docs/matches.md` lists its files."""

import itertools
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from tulips._storage.atomic import write_atomically
from tulips._storage.checksum import compute_digest
from tulips._storage.lock import LOCK_FILE, lock_directory
from tulips._storage.overwrite import check_overwrite, is_replaceable
from tulips._storage.reading import read_file
from tulips._storage.versioned import decode_json, decode_versioned
from tulips.arena.config import RESULT_FILE, TournamentConfig
from tulips.players.snapshot import SNAPSHOT_PATTERN
from tulips.replay import Replay

FORMAT_VERSION = 1
# What the directory of each command holds.
TOURNAMENT_KINDS = {"match": "match", "rate": "rating", "tune": "tuning run"}
GAMES_DIRECTORY = "games"
_MAX_JSON_BYTES = 256 << 20
_GAME_FILE_PATTERN = re.compile(r"([0-9]{6}|[1-9][0-9]{6})\.json")


def parse_game_number(file_name: str) -> int | None:
    """Return the number in the name of a tournament's replay file, or `None` for another name."""
    match = _GAME_FILE_PATTERN.fullmatch(file_name)
    return int(match[1]) if match else None


def encode_json(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields, indent=2).encode()


class TournamentStore:
    """Any process may read the directory. The methods that write require `lock`."""

    def __init__(self, path: str | os.PathLike[str], command: str = "match") -> None:
        self.path, self.kind, self._format = (
            Path(path),
            TOURNAMENT_KINDS[command],
            f"tulips-{command}",
        )
        self.settings_path = self.path / f"{command}.json"
        self.excluded_path = self.path / "excluded"
        self._games_path = self.path / GAMES_DIRECTORY
        # It exists from a run's first game until its final checks and outputs are complete.
        self._journal_path = self.path / ".tulips.journal"
        self._is_locked = False

    def read_config[C: TournamentConfig](self, config_type: type[C]) -> C:
        """Return the saved settings, or raise a `ValueError` that names the file and the cause."""
        if not self.settings_path.exists():
            cause = f"it has no {self.settings_path.name}"
            for command, kind in TOURNAMENT_KINDS.items():
                if (self.path / f"{command}.json").exists():
                    cause = f"it holds a {kind}, which `tulips {command} --resume` opens"
            raise ValueError(f"{self.path} is not the directory of a {self.kind}: {cause}")
        fields = self._read_settings()
        with self.report_invalid_settings():
            return msgspec.convert(fields, config_type)

    @contextmanager
    def report_invalid_settings(self) -> Iterator[None]:
        """Attribute a validation error to the settings file."""
        try:
            yield
        except (ValueError, OverflowError) as error:
            raise ValueError(f"{self.settings_path}: invalid settings: {error}") from None

    def get_working_directories(self, config: TournamentConfig) -> list[str]:
        """Return where the players ran, and where they are if they moved with this directory."""
        relative = config.relative_working_directory
        moved = [os.path.normpath(self.path.resolve() / relative)] if relative else []
        return [config.working_directory, *moved]

    def get_replay_path(self, number: int) -> str:
        return f"{self._games_path}{os.sep}{number:06}.json"

    def list_game_numbers(self) -> list[int]:
        names = os.listdir(self._games_path) if self._games_path.is_dir() else []
        return sorted(number for number in map(parse_game_number, names) if number is not None)

    def read_journal(self) -> list[int] | None:
        """Return the games since the last behaviour check, or `None` after a complete run."""
        if not self._journal_path.is_file():
            return None
        return [int(word) for word in self._journal_path.read_bytes().split() if word.isdigit()]

    def read_result(self) -> dict[str, Any]:
        """Return the saved result, which is empty if the file is missing or unreadable."""
        with suppress(OSError, ValueError):
            data = read_file(self.path / RESULT_FILE, _MAX_JSON_BYTES, regular_only=True)
            return decode_json(data, dict[str, Any], name=RESULT_FILE, format_name="result")
        return {}

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Lock the directory against other processes. Calls may be nested."""
        if self._is_locked:
            yield
            return
        with lock_directory(self.path):
            self._is_locked = True
            try:
                yield
            finally:
                self._is_locked = False

    @contextmanager
    def create(self, reserved_names: Iterable[str], *, force: bool) -> Iterator[None]:
        """Lock an unused directory. On an error before the first game, remove what was created."""
        new_directories = [path for path in (self.path, *self.path.parents) if not path.exists()]
        with self.lock():
            if self._read_own_settings():
                raise ValueError(
                    f"{self.path} already holds a {self.kind}: resume it, or choose another path"
                )
            for path in (self._games_path, *(self.path / name for name in reserved_names)):
                is_unused = (
                    path == self._games_path and path.is_dir() and not self.list_game_numbers()
                )
                if os.path.lexists(path) and not is_unused:
                    raise ValueError(f"refusing to overwrite {path}: choose another directory")
            check_overwrite(self.settings_path, force=force)
            try:
                yield
            except Exception:
                if not (self.list_game_numbers() or self.excluded_path.exists()):
                    self._remove_files(new_directories)
                raise

    def write_config(self, config: TournamentConfig) -> None:
        """Save `config`, and keep any keys that the user has added to the file."""
        directory, working_directory = self.path.resolve(), Path(config.working_directory)
        is_same_drive = directory.drive == working_directory.drive
        relative = os.path.relpath(working_directory, directory) if is_same_drive else None
        config.relative_working_directory = relative
        saved = self._read_own_settings()
        header = {"format": self._format, "version": FORMAT_VERSION}
        data = encode_json(saved | header | msgspec.to_builtins(config))
        if data != encode_json(saved):
            write_atomically(self.settings_path, data)

    def write_game(self, number: int, replay: Replay) -> None:
        """Journal and save a game. A file that is already at its path is moved to `excluded/`."""
        with open(self._journal_path, "ab", buffering=0) as journal:
            journal.write(b"%d\n" % number)
        self.exclude(path := self.get_replay_path(number))
        replay.save(path, sync=False)

    def write_excluded_game(self, number: int, replay: Replay) -> None:
        replay.save(self._find_excluded_path(self.get_replay_path(number)))

    def write_journal(self, numbers: Iterable[int] | None) -> None:
        """Replace the journal, or remove it if `numbers` is `None`."""
        if numbers is None:
            self._journal_path.unlink(missing_ok=True)
        else:
            write_atomically(
                self._journal_path, b"".join(b"%d\n" % number for number in numbers), sync=False
            )

    def write_output(self, config: TournamentConfig, name: str, data: bytes) -> None:
        """Write the output `name`. An existing file that is not recognized is moved, not lost."""
        path, digests = self.path / name, [compute_digest(data)]
        if not path.is_file() or not is_replaceable(
            path, digests=config.output_digests.get(name, ())
        ):
            self.exclude(path)
        else:
            # The old content stays recognized, in case of a kill between the two writes.
            digests.append(compute_digest(path.read_bytes()))
        config.output_digests[name] = digests
        self.write_config(config)
        write_atomically(path, data)

    def exclude(self, path: str | Path) -> None:
        """Move the file or directory at `path`, if there is one, to `excluded/`."""
        if os.path.lexists(path):
            self.excluded_path.mkdir(exist_ok=True)
            os.rename(path, self._find_excluded_path(path))

    def _find_excluded_path(self, path: str | Path) -> Path:
        stem, suffix = os.path.splitext(os.path.basename(path))
        names = (f"{stem}{f'-{index}' * bool(index)}{suffix}" for index in itertools.count())
        return next(
            path for name in names if not os.path.lexists(path := self.excluded_path / name)
        )

    def _remove_files(self, new_directories: list[Path]) -> None:
        with suppress(OSError):
            if self._read_own_settings():
                self.settings_path.unlink()
            for path in (
                *self.path.glob(SNAPSHOT_PATTERN),
                self._journal_path,
                self.path / LOCK_FILE,
            ):
                path.unlink(missing_ok=True)
            for directory in new_directories:
                directory.rmdir()

    def _read_settings(self) -> dict[str, Any]:
        data = read_file(self.settings_path, _MAX_JSON_BYTES, regular_only=True)
        name = str(self.settings_path)
        return decode_versioned(
            data, dict[str, Any], name=name, format_name=self._format, version=FORMAT_VERSION
        )

    def _read_own_settings(self) -> dict[str, Any]:
        with suppress(OSError, ValueError):
            return self._read_settings()
        return {}
