"""Digests of the files that a player uses, and whether it wrote to them during a game."""

import functools
import hashlib
import os
import time
from collections.abc import Collection
from typing import NamedTuple

from tulips import _engine

MISSING_DIGEST = "unreadable"
# Two writes within this interval can have the same modification time.
_TIMESTAMP_RESOLUTION_NS = 20_000_000


class _Metadata(NamedTuple):
    modification_time_ns: int
    change_time_ns: int
    inode: int
    size: int


class FileState(NamedTuple):
    """A file's digest after a game, and whether the file was modified during that game."""

    digest: str
    was_modified: bool


def _read_metadata(path: str) -> _Metadata | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return _Metadata(status.st_mtime_ns, status.st_ctime_ns, status.st_ino, status.st_size)


@functools.lru_cache(maxsize=4096)
def _hash_file(path: str, _cache_key: _Metadata | None) -> str:
    try:
        if not os.path.isfile(path):
            return MISSING_DIGEST
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return MISSING_DIGEST


def compute_file_digest(path: str) -> str:
    """Return the SHA-256 of `path`, or `MISSING_DIGEST`. An unchanged file is read only once."""
    return _hash_file(path, _read_metadata(path))


# Computed on import, because an upgrade replaces the file but not the loaded library.
ENGINE_DIGEST = compute_file_digest(_engine.__file__)


class FileMonitor:
    """Detects the files that are modified after its creation. `digests` has the known files."""

    def __init__(self, digests: dict[str, str]) -> None:
        self._start_time_ns = time.time_ns()
        self._digests = digests
        self._metadata = {path: _read_metadata(path) for path in digests}

    def get_states(self, observed_paths: Collection[str]) -> dict[str, FileState]:
        """Return the state of the known files, and of those `observed_paths` that are not output.

        A new path is output if it is a `*.log`, was modified, or no longer exists.
        """
        states = {path: self._get_state(path) for path in self._digests}
        for path in sorted(set(observed_paths) - states.keys()):
            metadata = _read_metadata(path)
            if metadata and not path.endswith(".log") and not self._is_recent(metadata, 0):
                states[path] = FileState(_hash_file(path, metadata), False)
        return states

    def _get_state(self, path: str) -> FileState:
        metadata = _read_metadata(path)
        digest = _hash_file(path, metadata)
        # A parallel game of the same bot may have written the file just before this one started.
        is_recent = metadata is not None and self._is_recent(metadata, _TIMESTAMP_RESOLUTION_NS)
        was_modified = metadata != self._metadata[path] or (
            is_recent and digest != self._digests[path]
        )
        return FileState(digest, was_modified)

    def _is_recent(self, metadata: _Metadata, tolerance_ns: int) -> bool:
        return self._start_time_ns - tolerance_ns <= metadata.modification_time_ns <= time.time_ns()
