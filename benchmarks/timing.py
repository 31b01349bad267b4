"""Timing and table helpers for the benchmarks."""

import subprocess
import time
import timeit
from collections.abc import Callable, Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table


def time_call(call: Callable[[], object]) -> float:
    """Return the seconds per call in the fastest of three runs of about 0.1 s."""
    timer = timeit.Timer(call)
    call()
    call_count = max(1, int(0.1 / timer.timeit(1)))
    return min(timer.repeat(3, call_count)) / call_count


def time_process_ms(command: Sequence[object], runs: int = 9, **options: object) -> float:
    """Return the median wall time of a whole process, in milliseconds."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL, **options)
        times.append(time.perf_counter() - start)
    return 1e3 * sorted(times)[runs // 2]


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*headings, box=box.MARKDOWN)
    for row in rows:
        table.add_row(*map(str, row))
    Console(width=160, markup=False).print(table)
