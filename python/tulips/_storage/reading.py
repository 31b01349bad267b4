"""Bounded reads of users' files."""

import os
import stat


def read_file(path: str | os.PathLike[str], max_bytes: int, *, regular_only: bool = False) -> bytes:
    """Return the content of `path`, or raise `ValueError` if it exceeds `max_bytes`.

    Pass `regular_only` for a file that a directory scan found: opening a FIFO would block.
    """
    if regular_only and not stat.S_ISREG(os.stat(path).st_mode):
        raise ValueError(f"{os.fspath(path)}: not a regular file")
    with open(path, "rb", buffering=0 if regular_only else -1) as file:
        # `read(n)` allocates n bytes first, which dominates the time for a small file.
        size = os.fstat(file.fileno()).st_size
        data = b"" if size > max_bytes else file.read(size or max_bytes + 1)
    if max(size, len(data)) > max_bytes:
        raise ValueError(f"{os.fspath(path)}: too large: the limit is {max_bytes:,} bytes")
    return data
