"""An exclusive lock on the output directory of a run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

LOCK_FILE = ".tulips.lock"


@contextmanager
def lock_directory(directory: str | os.PathLike[str]) -> Iterator[None]:
    """Create `directory` and lock it, or raise `ValueError` if another run holds the lock.

    The operating system releases the lock when the process ends. `LOCK_FILE` may remain.
    """
    name = os.fspath(directory)
    lock = FileLock(os.path.join(name, LOCK_FILE))
    try:
        os.makedirs(name, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise ValueError(
            f"{name} is in use by another run: wait for it to end, or choose another directory"
        ) from None
    except FileExistsError:
        raise ValueError(f"{name} is a file: expected a directory") from None
    except OSError as error:
        raise ValueError(f"cannot write in {name}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()
