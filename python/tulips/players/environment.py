"""The environment of a bot's process, as changes to this process's. `None` removes a variable."""

import functools
import os
import re
from collections.abc import Sequence

from tulips.players.languages import PYTHON, RUBY, RUNTIME_DIRECTORY, Language

type Changes = dict[str, str | None]

# These keep escape codes, other encodings and buffering out of the answers.
COMMAND_CHANGES: Changes = {
    **dict.fromkeys(("FORCE_COLOR", "CLICOLOR_FORCE", "COLORTERM", "PYTHON_COLORS")),
    **dict.fromkeys(("PYTHONINSPECT", "DOTNET_SYSTEM_CONSOLE_ALLOW_ANSI_COLOR_REDIRECTION")),
    "NO_COLOR": "1",
    "TERM": "dumb",
    "PYTHONIOENCODING": "utf-8",
    "PYTHONUNBUFFERED": "1",
}
# With these changes, such a program writes each line to a pipe at once.
_UNBUFFERED_PROGRAM = r"(python|pypy|tulips|node|java|dotnet)[\d.]*"
_BUFFERING_IMPORTS = (b"printf", b"puts\0", b"fwrite\0", b"_ZSt4cout", b"execv", b"posix_spawn")
_MAX_PROGRAM_BYTES, _MAX_IMPORT_TABLE_BYTES = 4 << 20, 64 << 10

# A source player also runs without the user's locale and runtime options, as on CodinGame.
SOURCE_CHANGES: Changes = {
    **COMMAND_CHANGES,
    **dict.fromkeys(("PYTHONOPTIMIZE", "PYTHONWARNINGS", "PYTHONDEVMODE", "PYTHONSAFEPATH")),
    # The launcher sets line buffering instead, which needs fewer system calls.
    "PYTHONUNBUFFERED": None,
    **dict.fromkeys(("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS")),
    **dict.fromkeys(("NODE_OPTIONS", "RUBYOPT", "LANGUAGE")),
    "LC_ALL": "C.UTF-8",
    # A killed .NET process would leave its diagnostic sockets behind.
    "DOTNET_EnableDiagnostics": "0",
}
DEBUG_CHANGES: Changes = {
    "ASAN_OPTIONS": "handle_abort=1:handle_sigill=1:detect_leaks=0",
    "UBSAN_OPTIONS": "print_stacktrace=1",
    "GORACE": "halt_on_error=1",
    "RUST_BACKTRACE": "1",
}


def needs_terminal(argv: Sequence[str]) -> bool:
    """Return True if the command `argv` may hold back its output unless that is a terminal."""
    if re.fullmatch(_UNBUFFERED_PROGRAM, os.path.basename(argv[0])):
        return not {"-I", "-E"}.isdisjoint(argv)
    try:
        return not _is_self_contained_rust_program(argv[0], os.stat(argv[0]).st_ctime_ns)
    except OSError:
        return True


@functools.lru_cache(maxsize=64)
def _is_self_contained_rust_program(path: str, change_time_ns: int) -> bool:
    """Rust flushes each line, but C code that it links and programs that it starts may not."""
    with open(path, "rb") as file:
        data = file.read(_MAX_PROGRAM_BYTES)
    # A dynamically linked program lists the names that it imports near its start.
    header = data[:_MAX_IMPORT_TABLE_BYTES]
    is_rust = header.startswith(b"\x7fELF") and b"libc.so" in header and b"/rustc/" in data
    return is_rust and not any(name in header for name in _BUFFERING_IMPORTS)


def get_variable(changes: Changes, name: str) -> str:
    return (changes[name] if name in changes else os.environ.get(name)) or ""


def add_runtime_hooks(changes: Changes, language: Language | None = None) -> Changes:
    """Return `changes`, extended so that interpreters load the hooks in `RUNTIME_DIRECTORY`.

    Child processes inherit the hooks. With a `language`, only its own interpreter gets them.
    """
    node_hooks = os.path.join(RUNTIME_DIRECTORY, "node_hooks.cjs").replace(os.sep, "/")
    python = [("PYTHONPATH", RUNTIME_DIRECTORY, os.pathsep)]
    ruby = [("RUBYLIB", RUNTIME_DIRECTORY, os.pathsep), ("RUBYOPT", "-rtulips_hooks", " ")]
    node = [("NODE_OPTIONS", f'--require "{node_hooks}"', " ")]
    prefixes = {None: python + ruby + node, PYTHON: python, RUBY: ruby}.get(language, node)
    return changes | {
        name: separator.join(filter(None, (prefix, get_variable(changes, name))))
        for name, prefix, separator in prefixes
    }
