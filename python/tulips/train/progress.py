"""The progress of one phase of a run, for display."""

import time
from collections.abc import Callable

type ProgressCallback = Callable[[Progress], None]


class Progress:
    """Calls `callback` on creation and after each `advance`, which may run on another thread."""

    def __init__(self, name: str, total: int, unit: str, callback: ProgressCallback) -> None:
        self.name, self.total, self.unit, self.completed = name, total, unit, 0
        self._callback, self._start_time = callback, time.monotonic()
        callback(self)

    @property
    def units_per_second(self) -> float:
        return self.completed / max(time.monotonic() - self._start_time, 1e-6)

    def advance(self, unit_count: int) -> None:
        self.completed += unit_count
        self._callback(self)

    def finish(self) -> None:
        """End the phase, even if fewer than `total` units are completed."""
        self.total = self.completed
        self._callback(self)
