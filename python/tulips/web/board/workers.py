"""Threads for blocking calls. Unlike an executor's they are daemons, so Ctrl-C does not wait."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any

type Job = Callable[[], Any]


class Worker:
    """A thread that runs jobs in the order of submission."""

    def __init__(self) -> None:
        self._queue: SimpleQueue[tuple[Job, Future[Any]] | None] = SimpleQueue()
        threading.Thread(target=self._run_jobs, daemon=True).start()

    def submit(self, job: Job) -> Awaitable[Any]:
        """Queue `job`. Cancelling the result drops the job, unless it has started."""
        future: Future[Any] = Future()
        self._queue.put((job, future))
        return asyncio.wrap_future(future)

    @property
    def has_queued_jobs(self) -> bool:
        return not self._queue.empty()

    def shutdown(self) -> None:
        """End the thread after the queued jobs."""
        self._queue.put(None)

    def _run_jobs(self) -> None:
        while self._run_next_job():
            pass

    def _run_next_job(self) -> bool:
        """Run one job in its own stack frame, so that an idle thread references no search."""
        if (entry := self._queue.get()) is None:
            return False
        job, future = entry
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)
        return True


def run_in_new_thread(job: Job) -> Awaitable[Any]:
    worker = Worker()
    result = worker.submit(job)
    worker.shutdown()
    return result
