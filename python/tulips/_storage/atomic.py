"""Atomic file replacement: a reader sees the old content or the new, never a partial write."""

import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_IS_WINDOWS = sys.platform == "win32"
_RETRY_DELAYS_SECONDS = (0.01, 0.03, 0.1, 0.3, 0.5)


def write_atomically(path: str | os.PathLike[str], data: bytes, *, sync: bool = True) -> None:
    """Replace `path` with `data`. With `sync`, flush the data to the disk before the rename."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            # A device or a pipe, such as /dev/stdout, must not be replaced by a regular file.
            _write_file(path, data, sync=False)
            return
        target = os.path.realpath(path)
        os.makedirs(os.path.dirname(target), exist_ok=True)
        with create_temporary_file(os.path.dirname(target), data, sync=sync) as temporary_path:
            if not _IS_WINDOWS:
                with suppress(OSError):
                    os.chmod(temporary_path, stat.S_IMODE(os.stat(target).st_mode))
            if not _try_replace(temporary_path, target):
                _write_file(target, data, sync)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


@contextmanager
def create_temporary_file(directory: str, data: bytes, *, sync: bool) -> Iterator[str]:
    """Yield the path of a new hidden file in `directory` that holds `data`, then remove it."""
    path = os.path.join(directory, f".{os.urandom(6).hex()}.partial")
    try:
        _write_file(path, data, sync)
        yield path
    finally:
        with suppress(OSError):
            os.remove(path)


def _write_file(path: str | os.PathLike[str], data: bytes, sync: bool) -> None:
    with open(path, "wb") as file:
        file.write(data)
        if sync:
            file.flush()
            os.fsync(file.fileno())


def _try_replace(source: str, target: str) -> bool:
    """Rename `source` to `target`. Return False if Windows denies access on every retry.

    Windows denies the rename while any process has `target` open. A virus scanner closes it within
    the retries. A viewer keeps it open, but usually permits a write in place.
    """
    for delay in _RETRY_DELAYS_SECONDS:
        try:
            os.replace(source, target)
            return True
        except PermissionError:
            if not _IS_WINDOWS:
                raise
            time.sleep(delay)
    return False
