"""Hooks that run inside a Python bot. A command may use any Python from 3.7 on.

Modules that the directory TULIPS_SNAPSHOT has are loaded from there, but keep their paths under
TULIPS_ORIGIN. So `__file__`, `sys.path` and data files are as under `python bot.py`, while edits to
the originals have no effect. Other files are reported to TULIPS_TRACE_FILE.
"""

from __future__ import annotations

import io
import os
import sys
from importlib.machinery import SOURCE_SUFFIXES, ModuleSpec, PathFinder, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from types import ModuleType
    from typing import Any

_SNAPSHOT = os.environ.get("TULIPS_SNAPSHOT")
_ORIGIN = os.environ.get("TULIPS_ORIGIN")
_TRACE_FILE = os.environ.get("TULIPS_TRACE_FILE")
_STANDARD_LIBRARY = os.path.join(os.path.dirname(os.__file__), "")
_reported: set[tuple[str, str]] = set()


def _rebase(path: str, old: str | None, new: str | None) -> str:
    if not (old and new):
        return path
    absolute, old = os.path.join(os.path.abspath(path), ""), os.path.join(old, "")
    if not absolute.startswith(old):
        return path
    return os.path.normpath(os.path.join(new, absolute[len(old) :]))


def get_original_path(path: str) -> str:
    return _rebase(path, _SNAPSHOT, _ORIGIN)


def _prefer_snapshot(path: str) -> str:
    snapshot_path = _rebase(path, _ORIGIN, _SNAPSHOT)
    return snapshot_path if os.path.isfile(snapshot_path) else path


def _report(kind: str, path: object) -> None:
    if not _TRACE_FILE or not isinstance(path, (str, bytes, os.PathLike)):
        return
    name = os.path.abspath(os.fsdecode(path))
    if name != _TRACE_FILE and (kind, name) not in _reported:
        _reported.add((kind, name))
        # tulips itself may be installed below the standard library's directory.
        if not name.startswith(_STANDARD_LIBRARY) or f"{os.sep}tulips{os.sep}" in name:
            try:
                with open(_TRACE_FILE, "ab", buffering=0) as file:
                    file.write(os.fsencode(f"{kind} {name}\0"))
            except OSError:
                pass


class _SnapshotLoader(SourceFileLoader):
    """Its `path` is the original's, but it reads the snapshot's source and bytecode."""

    def get_data(self, path: str) -> bytes:
        return super().get_data(_prefer_snapshot(path))

    def path_stats(self, path: str) -> Mapping[str, Any]:
        return super().path_stats(_prefer_snapshot(path))

    def set_data(self, *args: Any, **kwargs: Any) -> None:
        """Write no bytecode beside the original."""


class _SnapshotFinder(PathFinder):
    """Searches the snapshot's counterpart of each directory before the directory itself."""

    @classmethod
    def find_spec(
        cls, fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        directories = []
        for entry in sys.path if path is None else path:
            if isinstance(entry, str):
                directories += [_rebase(entry, _ORIGIN, _SNAPSHOT), entry]
        spec = PathFinder.find_spec(fullname, list(dict.fromkeys(directories)), target)
        if spec and spec.origin:
            original_path = get_original_path(spec.origin)
            if original_path != spec.origin:
                spec.origin, spec.loader = original_path, _SnapshotLoader(fullname, original_path)
            _report(
                "module" if spec.origin.endswith(tuple(SOURCE_SUFFIXES)) else "read", spec.origin
            )
        if spec and spec.submodule_search_locations:
            locations = list(map(get_original_path, spec.submodule_search_locations))
            if spec.origin:
                spec.submodule_search_locations = locations
            else:
                # `importlib.resources` needs a namespace package's path to keep its own type.
                spec.submodule_search_locations._path = list(dict.fromkeys(locations))  # type: ignore[attr-defined]
        return spec

    @staticmethod
    def find_distributions(*args: Any, **kwargs: Any) -> Any:
        """`PathFinder` still follows in `sys.meta_path`, and reports them."""
        return ()


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        _report("write" if arguments[2] & (os.O_WRONLY | os.O_RDWR) else "read", arguments[0])
    elif event == "os.rename":
        _report("write", arguments[1])
    elif event in ("subprocess.Popen", "os.exec") and isinstance(arguments[1], (list, tuple)):
        for argument in arguments[1]:
            _report("read", argument)
    elif event == "ctypes.dlopen":
        _report("read", arguments[0])


def install_hooks() -> None:
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _SnapshotFinder)
    if _SNAPSHOT and hasattr(io, "open_code"):
        # A `multiprocessing` child loads the main script through this function.
        open_code = io.open_code
        io.open_code = lambda path: open_code(_prefer_snapshot(path))
    # An audit hook slows calls such as `id`, so only a trial run has one.
    if os.environ.get("TULIPS_TRACE_ALL") and hasattr(sys, "addaudithook"):
        sys.addaudithook(_audit)
