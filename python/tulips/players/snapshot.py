"""The content of a source player's files at one moment, so that later edits change no game."""

import hashlib
import io
import os
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from tulips._storage.atomic import write_atomically
from tulips.players.languages import Language, get_language

MAX_SNAPSHOT_BYTES = 64 << 20
SNAPSHOT_PATTERN = "source-" + "[0-9a-f]" * 16 + ".zip"


class Snapshot(NamedTuple):
    """`main` and the keys of `files` are relative paths with forward slashes."""

    main: str
    files: dict[str, bytes]
    digest: str

    @staticmethod
    def from_files(main: str, files: dict[str, bytes]) -> Snapshot:
        """Saved matches store the digest, so its formula must not change."""
        digests = sorted((path, hashlib.sha256(data).hexdigest()) for path, data in files.items())
        return Snapshot(main, files, hashlib.sha256(ascii((main, digests)).encode()).hexdigest())

    @staticmethod
    def read(origin: str, main: str, paths: set[str]) -> Snapshot:
        """Read the absolute `paths`, which include `main`, relative to the directory `origin`."""
        if sum(map(os.path.getsize, paths)) > MAX_SNAPSHOT_BYTES:
            raise ValueError(f"{main} and its dependencies exceed {MAX_SNAPSHOT_BYTES >> 20} MB")
        names = {path: Path(path).relative_to(origin).as_posix() for path in sorted(paths)}
        files = {name: Path(path).read_bytes() for path, name in names.items()}
        return Snapshot.from_files(names[main], files)

    @property
    def language(self) -> Language:
        language = get_language(self.main)
        assert language
        return language

    def extract(self, directory: str) -> None:
        for name, data in self.files.items():
            Path(directory, name).parent.mkdir(parents=True, exist_ok=True)
            Path(directory, name).write_bytes(data)

    def save(self, directory: Path) -> None:
        """Write the snapshot to `get_snapshot_path`, unless that file exists."""
        import zipfile

        if (path := get_snapshot_path(directory, self.digest)).exists():
            return
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in self.files.items():
                archive.writestr(name, data)
        write_atomically(path, buffer.getvalue())

    @staticmethod
    def load(directory: Path, main: str, digest: str) -> Snapshot:
        """Read what `save` wrote, or raise `ValueError` if its content does not match `digest`."""
        import zipfile
        import zlib

        path, files = get_snapshot_path(directory, digest), {}
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(entry.file_size for entry in archive.infolist()) <= MAX_SNAPSHOT_BYTES:
                    files = {name: archive.read(name) for name in archive.namelist()}
        except zipfile.BadZipFile, zlib.error, EOFError, RuntimeError:
            pass
        snapshot = Snapshot.from_files(main, files)
        has_valid_names = main in files and get_language(main) and all(map(_is_contained, files))
        if snapshot.digest != digest or not has_valid_names:
            raise ValueError(f"{path} is damaged: remove it to use the original {main} instead")
        return snapshot


def get_snapshot_path(directory: Path, digest: str) -> Path:
    return directory / f"source-{digest[:16]}.zip"


def _is_contained(name: str) -> bool:
    """Return True if extracting `name` cannot write outside the target directory."""
    path = PureWindowsPath(name) if os.name == "nt" else PurePosixPath(name)
    return not path.anchor and os.pardir not in path.parts
