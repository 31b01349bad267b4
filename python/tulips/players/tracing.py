"""Which of the user's files a bot's processes really used."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from tulips.players.environment import Changes, add_runtime_hooks, get_variable
from tulips.players.languages import RUNTIME_DIRECTORY

_PACKAGE_DIRECTORY = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep
# These patterns match lower-case paths with forward slashes. `re` compiles them on first use.
_INSTALLED_PATH = (
    r"(/usr(/local)?)?/(lib\w*|share|include)/|(/usr)?/s?bin/"
    r"|/(etc|proc|sys|dev(?!/shm)|system|library)/|.:/windows/"
    r"|.*/(site-packages|dist-packages|node_modules|__pycache__|lib/(python\d[^/]*|ruby))/"
)
_INTERPRETER_PATH = (
    r".*/(pythonw?|pypy|py|uv|node|deno|bun|java|dotnet|mono|ruby|perl|php|lua|cargo|go|tulips"
    r"|sh|bash|dash|zsh|env)[\d.]*t?(\.exe)?"
)


class Usage(NamedTuple):
    """What a player's processes used in one game. It is empty for an in-process player."""

    # The absolute paths of the user's executables, argument files, modules and data files,
    # except the files of a snapshot.
    files: frozenset[str] = frozenset()
    # The subset of `files` that an interpreter loaded as code.
    modules: frozenset[str] = frozenset()
    # It imported tulips.
    uses_engine: bool = False
    # The sum over its processes, or `None` if they exited before they were measured.
    peak_memory_bytes: int | None = None


def is_installed(path: str) -> bool:
    """Return True if `path` belongs to the system, an interpreter or an installed library."""
    text = path.replace(os.sep, "/").lower()
    return path.startswith(_PACKAGE_DIRECTORY) or bool(
        re.match(_INSTALLED_PATH, text) or re.fullmatch(_INTERPRETER_PATH, text)
    )


def select_user_files(paths: Iterable[str]) -> set[str]:
    """Return the normalized `paths` of regular files that are neither installed nor logs."""
    files = map(os.path.normpath, filter(os.path.isfile, paths))
    return {path for path in files if not (path.endswith(".log") or is_installed(path))}


def expand_argv(argv: Iterable[str], directory: str) -> Iterator[str]:
    """Yield the paths that `argv` may name: each argument, an option's value, a class path."""
    for argument in argv:
        for name in {argument, *argument.rpartition("=")[2].split(os.pathsep)}:
            yield os.path.join(directory, name)


class Trace:
    """A temporary file to which the hooks in `RUNTIME_DIRECTORY` append the files that they see.

    A record is `module`, `read` or `write`, a space, a path and a NUL. Without `is_complete`, only
    a source player's own interpreter reports, and only modules, which costs the bot no time.
    """

    def __init__(self, directory: str, is_complete: bool) -> None:
        self._is_complete = is_complete
        self._path = os.path.join(directory, f"tulips-{os.urandom(12).hex()}.trace")

    def enable(self, changes: Changes) -> Changes:
        """Return `changes` with the variables that start the trace."""
        changes = changes | {"TULIPS_TRACE_FILE": self._path}
        if not self._is_complete:
            return changes
        jvm_log = f"""'-Xlog:class+load:file="{self._path}-jvm-%p":none'"""
        jvm_options = f"-XX:+IgnoreUnrecognizedVMOptions {jvm_log} "
        return add_runtime_hooks(changes) | {
            "TULIPS_TRACE_ALL": "1",
            "JAVA_TOOL_OPTIONS": jvm_options + get_variable(changes, "JAVA_TOOL_OPTIONS"),
        }

    def finish(self) -> dict[str, set[str]]:
        """Remove the trace, and return its paths by kind of record."""
        paths: dict[str, set[str]] = {"module": set(), "read": set(), "write": set()}
        for record in _consume_file(self._path).split("\0"):
            kind, _, path = record.partition(" ")
            paths.get(kind, set()).add(os.path.normpath(path))
        if self._is_complete:
            import glob

            for log_path in glob.glob(f"{glob.escape(self._path)}-jvm-*"):
                paths["module"].update(_parse_jvm_log(_consume_file(log_path)))
        return paths


def _consume_file(path: str) -> str:
    """Return the text of the file at `path` and remove it. A missing file is empty."""
    text = ""
    with suppress(OSError):
        with open(path, "rb") as file:
            text = os.fsdecode(file.read())
        os.remove(path)
    return text


def _parse_jvm_log(log: str) -> Iterator[str]:
    from urllib.request import url2pathname

    for class_name, url in re.findall(r"(?m)^(\S+) source: file:(\S+)", log):
        path = url2pathname(url)
        yield f"{path}{class_name.replace('.', os.sep)}.class" if url.endswith("/") else path


def is_engine_module(path: str) -> bool:
    return path.startswith(_PACKAGE_DIRECTORY) and not path.startswith(RUNTIME_DIRECTORY)
