"""Source players in the settings file of a match, a rating or a tuning run."""

import os
from pathlib import Path

import msgspec

from tulips._storage.reading import read_file
from tulips._storage.versioned import decode_json
from tulips.players.languages import CPP, C
from tulips.players.model import Source
from tulips.players.snapshot import Snapshot, get_snapshot_path

_SETTINGS_FILES = ("match.json", "rate.json", "tune.json")
_MAX_SETTINGS_BYTES = 32 << 20
# Release 0.2.0 stored no flags. Its C and C++ players must keep the speed that they were rated at.
_RELEASE_0_2_C_FLAGS = ("-O2", "-Wno-error=return-type")


class SourceRecord(msgspec.Struct, omit_defaults=True):
    """What a `Source` needs beside its snapshot. Paths in its working directory are relative."""

    main: str
    arguments: tuple[str, ...]
    origin: str
    data_files: tuple[str, ...]
    flags: tuple[str, ...] | None = None
    environment: tuple[tuple[str, str], ...] = ()
    debug: bool = False

    @staticmethod
    def from_source(source: Source) -> SourceRecord:
        def shorten(path: str) -> str:
            is_inside = Path(path).is_relative_to(source.directory)
            return os.path.relpath(path, source.directory) if is_inside else path

        return SourceRecord(
            source.snapshot.main,
            source.arguments,
            shorten(source.origin),
            tuple(map(shorten, source.data_files)),
            source.flags,
            source.environment,
            source.debug,
        )

    def restore(
        self,
        name: str,
        digest: str,
        snapshot_directory: Path,
        working_directory: str,
        uses_engine: bool = False,
    ) -> Source:
        """Load the snapshot with `digest`, or raise `ValueError` if it is damaged."""
        snapshot = Snapshot.load(snapshot_directory, self.main, digest)
        origin, *data_files = (
            os.path.normpath(os.path.join(working_directory, path))
            for path in (self.origin, *self.data_files)
        )
        default_flags = _RELEASE_0_2_C_FLAGS if snapshot.language in (C, CPP) else ()
        return Source(
            name,
            self.arguments,
            working_directory,
            snapshot,
            origin,
            tuple(data_files),
            uses_engine,
            flags=default_flags if self.flags is None else self.flags,
            environment=self.environment,
            debug=self.debug,
        )


class _Digests(msgspec.Struct):
    source: str = ""


class _SavedPlayer(msgspec.Struct):
    name: str
    digests: _Digests = msgspec.field(name="build", default_factory=_Digests)
    source: SourceRecord | None = None


class _Settings(msgspec.Struct):
    players: list[_SavedPlayer]
    working_directory: str = msgspec.field(name="folder")
    relative_working_directory: str | None = msgspec.field(name="folder_from_here", default=None)


def load_saved_source(directory: Path, selector: str) -> Source | None:
    """Return a source player of the run in `directory`, or `None` if it holds no run.

    `selector` is the player's name, its main file or its snapshot's file name. An empty one selects
    the only source player.
    """
    path = next(filter(Path.is_file, (directory / name for name in _SETTINGS_FILES)), None)
    if path is None:
        return None
    data = read_file(path, _MAX_SETTINGS_BYTES)
    settings = decode_json(data, _Settings, name=str(path), format_name="settings")
    sources = [(player, player.source) for player in settings.players if player.source]
    matches = [(player, record) for player, record in sources if player.name == selector] or [
        (player, record)
        for player, record in sources
        if selector in ("", record.main, get_snapshot_path(directory, player.digests.source).name)
    ]
    if len(matches) != 1:
        names = ", ".join(repr(player.name) for player, _ in sources)
        if not names:
            raise ValueError(f"{directory} has no source player")
        raise ValueError(f"expected {directory}@NAME, where NAME is one of {names}")
    ((player, record),) = matches
    moved = os.path.abspath(directory / (settings.relative_working_directory or os.curdir))
    is_in_place = os.path.isdir(settings.working_directory)
    working_directory = settings.working_directory if is_in_place else moved
    return record.restore(player.name, player.digests.source, directory, working_directory)
