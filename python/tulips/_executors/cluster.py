"""A Dask cluster as a worker pool of varying size, whose failures raise one-line errors."""

import logging
import pickle
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from functools import partial
from typing import Any

from distributed import Client, KilledWorker, Status, get_worker
from distributed.comm.addressing import resolve_address
from distributed.comm.core import CommClosedError
from distributed.protocol.pickle import dumps

_CONNECT_TIMEOUT_SECONDS = 10
_POLL_INTERVAL_SECONDS = 0.5

_logger = logging.getLogger(__name__)


class _PicklingExecutor(Executor):
    """Sends each task as bytes, because a Dask worker crashes on a task that it cannot unpickle."""

    def __init__(self, client: Client) -> None:
        self._executor: Executor = client.get_executor(pure=False)

    def submit[T](self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        # A nested function is pickled by value, so it also runs on a worker without tulips.
        def run_tulips_task(payload):  # type: ignore[no-untyped-def]
            try:
                task = pickle.loads(payload)
            except Exception as error:
                raise ValueError(
                    "a Dask worker needs the same build of tulips, and the modules of every "
                    f"Python player: {error}"
                ) from None
            return task()

        return self._executor.submit(run_tulips_task, dumps(partial(fn, *args, **kwargs)))


class Cluster:
    """The `Workers` of a connected Dask client."""

    is_remote = True

    def __init__(self, client: Client, address: str) -> None:
        self.executor: Executor = _PicklingExecutor(client)
        self._client, self._address = client, address
        self._thread_count: int | None = None
        self._next_poll_time = 0.0

    @property
    def size(self) -> int:
        return max(1, self.count_threads())

    def count_threads(self) -> int:
        """Return the workers' total thread count, and log a warning when it drops to 0."""
        if self._client.status != "running":
            raise ConnectionError
        if time.monotonic() >= self._next_poll_time:
            thread_count = sum(self._client.nthreads().values())
            if thread_count == 0 != self._thread_count:
                _logger.warning(
                    f"waiting for a worker: start one with `dask worker {self._address}`"
                )
            self._thread_count = thread_count
            self._next_poll_time = time.monotonic() + _POLL_INTERVAL_SECONDS
        return self._thread_count or 0


@contextmanager
def _suppress_dask_logs() -> Iterator[None]:
    """Dask logs long tracebacks for the errors that it also raises."""
    loggers = map(logging.getLogger, ("distributed", "distributed.client"))
    levels = {logger: logger.level for logger in loggers}
    for logger in levels:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


@contextmanager
def connect_cluster(address: str) -> Iterator[Cluster]:
    """Connect to the scheduler at `address`, and yield the cluster once it has a worker."""
    with _suppress_dask_logs():
        try:
            # A client that was given a malformed address cannot be closed.
            resolve_address(address)
            client = Client(address, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ConnectionError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        try:
            cluster = Cluster(client, address)
            while not cluster.count_threads():
                time.sleep(_POLL_INTERVAL_SECONDS)
            yield cluster
        except KilledWorker:
            raise ConnectionError("one task has crashed several Dask workers") from None
        except Exception as error:
            if client.status != "running" or isinstance(error, CancelledError | CommClosedError):
                raise ConnectionError(f"lost the Dask scheduler at {address}") from None
            raise
        finally:
            # The scheduler then cancels this client's tasks.
            client.close()


def is_task_cancelled() -> bool:
    """Return True if the worker's current task was cancelled. Dask marks it but cannot stop it."""
    worker = get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    is_closing = worker.status in (Status.closing, Status.closed)
    return is_closing or task is None or task.state == "cancelled"
