"""Kills the bots of a process that exits or is killed while they run."""

import atexit
import itertools
import os
import subprocess
import sys
import threading

from tulips._engine import kill_tagged_processes

_KILL_SCRIPT = "import sys, tulips._engine as engine; engine.kill_tagged_processes(sys.argv[1])"


class _Watchdog:
    """Issues process tags, and starts a process that kills their bearers when its input closes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._tag_prefix = f"{os.urandom(12).hex()}-"
        self._game_indices = itertools.count()
        self._process: subprocess.Popen[bytes] | None = None

    def create_tag(self) -> str:
        with self._lock:
            if self._process is None:
                self._process = _start_watchdog(self._tag_prefix)
                atexit.register(_stop_watchdog, self._process, self._tag_prefix, os.getpid())
            return f"{self._tag_prefix}{next(self._game_indices)}-"


def _start_watchdog(tag_prefix: str) -> subprocess.Popen[bytes]:
    if sys.platform == "win32":
        argv = [sys.executable, "-P", "-c", f"import sys; sys.stdin.read(); {_KILL_SCRIPT}"]
        # Windows has no sessions. These flags let it outlive Ctrl-C and the closing of the console.
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    else:
        # A shell does the waiting, so that a normal exit never pays for a second Python.
        argv = ["/bin/sh", "-c", 'read _; exec "$@"', "sh", sys.executable, "-Pc", _KILL_SCRIPT]
        flags = 0
    return subprocess.Popen(
        [*argv, tag_prefix],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
    )


def _stop_watchdog(process: subprocess.Popen[bytes], tag_prefix: str, owner_id: int) -> None:
    if os.getpid() == owner_id:
        kill_tagged_processes(tag_prefix)
        process.kill()
        process.communicate()


_watchdog = _Watchdog()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _Watchdog.__init__(_watchdog))

create_process_tag = _watchdog.create_tag
