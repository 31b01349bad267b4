"""The most recent samples, and random batches of them."""

import numpy as np

from tulips.train.samples import NO_MOVE, SAMPLE, Samples, get_records

# Samples of full searches are few, but only they train the policy.
FULL_SEARCH_FRACTION = 0.35
# Early games become stale, so only this fraction of all samples added, the newest, is drawn.
RECENT_FRACTION = 0.75
# The root of a search is not given the last moves, so one sample in this many loses them too.
HISTORY_DROPOUT_PERIOD = 7


class _RingBuffer:
    def __init__(self, capacity: int) -> None:
        # NumPy gathers rows of bytes many times faster than structured records.
        self._rows = np.empty((capacity, SAMPLE.itemsize), np.uint8)
        self.added_count = 0

    def add_rows(self, rows: np.ndarray) -> None:
        rows = rows[-len(self._rows) :]
        self._rows[(self.added_count + np.arange(len(rows))) % len(self._rows)] = rows
        self.added_count += len(rows)

    def draw_rows(self, count: int, rng: np.random.Generator) -> np.ndarray:
        size = min(int(RECENT_FRACTION * self.added_count) + 1, len(self._rows))
        indices = self.added_count - 1 - rng.integers(size, size=count)
        return self._rows.take(indices % len(self._rows), axis=0)


class ReplayBuffer:
    """Half of `capacity` holds samples of full searches, and half holds the others."""

    def __init__(self, capacity: int) -> None:
        self._full, self._short = (_RingBuffer(-(-capacity // 2)) for _ in range(2))

    def add_samples(self, samples: Samples) -> None:
        rows = get_records(samples).reshape(-1, SAMPLE.itemsize)
        self._full.add_rows(rows[samples["full_search"]])
        self._short.add_rows(rows[~samples["full_search"]])

    def draw_batch(self, size: int, rng: np.random.Generator) -> Samples:
        full_count = round(FULL_SEARCH_FRACTION * size) if self._full.added_count else 0
        full_count = full_count if self._short.added_count else size
        parts = self._full.draw_rows(full_count, rng), self._short.draw_rows(size - full_count, rng)
        batch: Samples = np.concatenate(parts).view(SAMPLE)[:, 0]
        batch["recent"][::HISTORY_DROPOUT_PERIOD] = NO_MOVE
        return batch
