"""The one decision on whether a command may replace a file."""

import os
import stat
from collections.abc import Collection

from tulips._storage.atomic import create_temporary_file
from tulips._storage.checksum import ChecksumFooter, compute_digest

# No output of tulips is this large, so a larger file is not read.
_MAX_OUTPUT_BYTES = 256 << 20


def is_replaceable(
    path: str | os.PathLike[str], *footers: ChecksumFooter, digests: Collection[str] = ()
) -> bool:
    """Return True if replacing `path` loses nothing.

    That holds if it is missing, empty, a device or a pipe, or unmodified output: it ends with one
    of the `footers`, or its `compute_digest` is in `digests`.
    """
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return True
    if not stat.S_ISREG(status.st_mode):
        return not stat.S_ISDIR(status.st_mode)
    if status.st_size > _MAX_OUTPUT_BYTES:
        return False
    with open(path, "rb") as file:
        data = file.read()
    if not data or any(footer.verify(data) for footer in footers):
        return True
    return bool(digests) and compute_digest(data) in digests


def check_overwrite(
    path: str | os.PathLike[str],
    *footers: ChecksumFooter,
    digests: Collection[str] = (),
    force: bool = False,
) -> None:
    """Raise `ValueError` unless `path` is writable, and `is_replaceable` or `force` is true."""
    name = os.fspath(path)
    if not os.path.basename(name) or os.path.isdir(name):
        raise ValueError(f"{name or '.'} is a directory: expected a file name")
    try:
        if os.path.exists(name) and not os.access(name, os.W_OK):
            raise ValueError(f"cannot write {name}: it is read-only")
        if os.path.exists(name) and not os.path.isfile(name):
            return
        if not (force or is_replaceable(name, *footers, digests=digests)):
            is_recognizable = footers or digests
            cause = "was modified, or not written by this command" if is_recognizable else "exists"
            raise ValueError(
                f"refusing to overwrite {name}: it {cause}; choose another path or pass --force"
            )
        directory = os.path.dirname(os.path.realpath(name))
        while not os.path.exists(directory) and directory != os.path.dirname(directory):
            directory = os.path.dirname(directory)
        with create_temporary_file(directory, b"", sync=False):
            pass
    except OSError as error:
        raise ValueError(f"cannot write {name}: {error.strerror}") from None
