"""Training positions as NumPy structured arrays: the stored format, and conversion to `Game`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tulips import _engine
from tulips._engine import Game

type Samples = NDArray[np.void]

NO_MOVE = -1
# Each version of the format appends fields. `Sample::write` in the engine emits the same layout.
_VERSION_1: list[Any] = [
    ("tiles", "u1", (16, 16)),
    ("gold", "<i4", 2),
    ("value", "<f4"),
    ("plies_left", "<u2"),
    ("moves", "u1", 20),
    ("shares", "<u2", 20),
]
_VERSION_2 = [*_VERSION_1, ("recent", "<i2", 2), ("costs", "u1", 4), ("played", "?")]
SAMPLE = np.dtype(
    [*_VERSION_2, ("game", "<u8"), ("move", "<i2"), ("result", "<f4"), ("full_search", "?")]
)
_STORED_DTYPES = SAMPLE, np.dtype(_VERSION_2), np.dtype(_VERSION_1)


def get_records(samples: Samples) -> NDArray[np.uint8]:
    """Return `samples`, of any shape, as the flat array of bytes that the engine takes."""
    if getattr(samples, "dtype", None) != SAMPLE:
        raise TypeError("samples must be an array of dtype SAMPLE, as load_samples returns")
    return np.ascontiguousarray(np.ravel(samples)).view(np.uint8)


def join_samples(parts: Iterable[Samples]) -> Samples:
    """As `np.concatenate`, which is many times slower on structured arrays than on bytes."""
    return np.concatenate([np.empty(0, np.uint8), *map(get_records, parts)]).view(SAMPLE)


def find_sample_files(directory: Path) -> list[Path]:
    """Return the sample files in `directory`, oldest first."""
    return sorted(directory.glob("[0-9]" * 6 + ".npy"))


def read_sample_file(path: Path) -> Samples:
    """Read a file of any version. Fields that an older version lacks get neutral values."""
    try:
        stored = np.load(path, mmap_mode="r")
    except (ValueError, EOFError) as error:
        raise ValueError(f"{path}: damaged, or not a tulips sample file") from error
    if getattr(stored, "dtype", None) not in _STORED_DTYPES:
        raise ValueError(f"{path}: not a tulips sample file")
    samples, size = np.zeros(stored.size, SAMPLE), stored.itemsize
    if size < SAMPLE.itemsize:
        samples["recent"], samples["costs"], samples["played"] = NO_MOVE, Game(0).costs, True
        samples["move"], samples["result"] = NO_MOVE, np.nan
    rows = samples.view(np.uint8).reshape(-1, SAMPLE.itemsize)
    rows[:, :size] = np.ravel(stored).view(np.uint8).reshape(-1, size)
    if size < SAMPLE.itemsize:
        samples["full_search"] = samples["played"]
    return samples


def load_samples(path: str | os.PathLike[str]) -> Samples:
    """Read a sample file, a directory of them, or all of a training run's, as one array."""
    path = Path(path)
    if not path.is_dir():
        return read_sample_file(path)
    files = find_sample_files(path / "samples") or find_sample_files(path)
    if not files:
        raise ValueError(f"{path} has no sample files, such as samples/000001.npy")
    return join_samples(map(read_sample_file, files))


def samples_to_games(samples: Samples) -> list[Game]:
    """Return each sample's position as a new `Game`, which has no history."""
    return _engine.records_to_games(get_records(samples))


def games_to_samples(games: Iterable[Game]) -> Samples:
    """Return a sample for each move of `games`. Its `game` field is the index in `games`.

    The policy target is the move. The value target is the result, or 0 in an unfinished game.
    """
    return _engine.games_to_records(list(games)).view(SAMPLE)
