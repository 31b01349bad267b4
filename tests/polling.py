"""Polling for tests that wait on another process."""

import time

POLL_INTERVAL_SECONDS = 0.02


def wait_until(predicate, timeout_seconds=60):
    """Return the first true result of `predicate`, or fail after `timeout_seconds`."""
    deadline = time.monotonic() + timeout_seconds
    while not (result := predicate()):
        assert time.monotonic() < deadline, f"{predicate} was false for {timeout_seconds} s"
        time.sleep(POLL_INTERVAL_SECONDS)
    return result
