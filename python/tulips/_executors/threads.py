"""A pool of workers: threads on this machine, or a Dask cluster."""

import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Protocol

MAX_THREADS = 1024
# A wait with this timeout lets Windows deliver Ctrl-C.
POLL_INTERVAL_SECONDS = 0.2

_thread_state = threading.local()


class Workers(Protocol):
    """An executor, with its location and capacity."""

    executor: Executor
    is_remote: bool

    @property
    def size(self) -> int:
        """The number of tasks that can run at once, at least 1. It varies on a cluster."""


class _ThreadPool:
    is_remote = False

    def __init__(self, size: int) -> None:
        self.size, self.cancelled = size, threading.Event()
        self.executor: Executor = ThreadPoolExecutor(
            size, initializer=setattr, initargs=(_thread_state, "cancelled", self.cancelled)
        )


@contextmanager
def open_workers(threads: int, scheduler: str | None) -> Iterator[Workers]:
    """Yield the Dask cluster at the address `scheduler`, or else a pool of `threads` threads.

    Threads suffice because the engine releases the GIL. Unfinished tasks are cancelled on exit.
    """
    if not 1 <= threads <= MAX_THREADS:
        raise ValueError(f"jobs must be from 1 to {MAX_THREADS}, got {threads}")
    if scheduler is not None:
        from tulips._executors.cluster import connect_cluster

        with connect_cluster(scheduler) as cluster:
            yield cluster
        return
    pool = _ThreadPool(threads)
    try:
        yield pool
    finally:
        pool.cancelled.set()
        pool.executor.shutdown(cancel_futures=True)


def wait_for_result[T](future: Future[T]) -> T:
    """As `future.result()`, but interruptible on every platform."""
    while not wait([future], POLL_INTERVAL_SECONDS).done:
        pass
    return future.result()


def raise_if_cancelled() -> None:
    """Raise `CancelledError` if the calling task was cancelled. Tasks call this periodically."""
    if cancelled := getattr(_thread_state, "cancelled", None):
        if cancelled.is_set():
            raise CancelledError
    else:
        from tulips._executors.cluster import is_task_cancelled

        if is_task_cancelled():
            raise CancelledError
