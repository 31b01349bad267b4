"""Terminal output that all commands share. It is imported at start-up, so it has few imports."""

import io
import os
import sys

from tulips._errors import MultilineError
from tulips._text import escape_control_characters


def configure_streams() -> None:
    """Configure standard output and error so that printing any text cannot raise."""
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            # Windows gives files and pipes a legacy code page, which lacks most letters.
            keep_encoding = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            encoding = None if keep_encoding else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def print_error(error: BaseException | str) -> None:
    if isinstance(error, OSError) and error.filename is not None:
        error = f"{error.filename}: {error.strerror}"
    elif isinstance(error, MemoryError) and not error.args:
        error = "there is not enough memory"
    is_escaped = isinstance(error, MultilineError)
    message = str(error) if is_escaped else escape_control_characters(str(error))
    print(f"error: {message}", file=sys.stderr)


def quote_argument(argument: object) -> str:
    """Quote `argument` for the shell, for use in a suggested command."""
    import shlex
    import subprocess

    join_arguments = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return escape_control_characters(join_arguments([str(argument)]))
