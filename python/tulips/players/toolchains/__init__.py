"""One module for each toolchain, and what they share.

Each module has `compile_source(job)`, which may return the absolute paths of the files that it
read. If its language can use other files, it also has `list_dependencies(job) -> Dependencies`.
"""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tulips._errors import MultilineError
from tulips._text import escape_control_characters
from tulips.players.languages import EXECUTABLE_NAME, Language

# In a flag, this stands for the directory of the snapshot's files.
SNAPSHOT_VARIABLE = "$SNAPSHOT"
_MAX_ERROR_LINES, _MAX_ERROR_LINE_LENGTH = 40, 300

type Result = subprocess.CompletedProcess[str]


class BuildError(MultilineError):
    """A source player does not compile."""


class Dependencies(NamedTuple):
    """What a toolchain reports for a main file. All paths are absolute."""

    files: Sequence[str]
    # Options with a path that must point into the snapshot, such as ("-I", directory).
    path_flags: Sequence[tuple[str, str]] = ()
    # The environment variables that the source reads at compile time, and their values as flags.
    variables: Sequence[str] = ()
    defines: Sequence[str] = ()


class Job(NamedTuple):
    """One use of a toolchain on `main`, a path relative to `root`."""

    player_name: str
    language: Language
    tool: str
    version: str
    root: str
    main: str
    flags: list[str]
    # Relative paths in the user's flags start here.
    working_directory: str
    environment: dict[str, str]
    output_directory: str
    cache_directory: str
    original_path: str

    @property
    def main_path(self) -> str:
        return os.path.normpath(os.path.join(self.root, self.main))

    @property
    def executable_path(self) -> str:
        return os.path.join(self.output_directory, EXECUTABLE_NAME)

    def split_defines(self) -> tuple[list[str], dict[str, str]]:
        """Return the flags other than `-DNAME[=VALUE]`, and the values by name, by default 1."""
        defines = (flag[2:].partition("=") for flag in self.flags if flag.startswith("-D"))
        other_flags = [flag for flag in self.flags if not flag.startswith("-D")]
        return other_flags, {name: value if equals else "1" for name, equals, value in defines}

    def try_run(self, argv: Sequence[str], directory: str | None = None) -> Result:
        """Run `argv` in `directory`, by default `root`."""
        return run_tool(argv, directory or self.root, self.environment)

    def run(self, argv: Sequence[str], directory: str | None = None) -> Result:
        """As `try_run`, but raise `BuildError` with the tool's output if it fails."""
        result = self.try_run(argv, directory)
        if result.returncode:
            fallback = f"{argv[0]} exited with status {result.returncode}"
            raise self.create_error(result.stderr or result.stdout or fallback)
        return result

    def create_error(self, output: str) -> BuildError:
        """Return an error with the first lines of `output`, with paths relative to `root`."""
        lines = output.replace(os.path.join(self.root, ""), "").rstrip().splitlines()
        if len(lines) > _MAX_ERROR_LINES:
            lines[_MAX_ERROR_LINES:] = [f"... and {len(lines) - _MAX_ERROR_LINES:,} more lines"]
        shortened = (line.expandtabs(4)[:_MAX_ERROR_LINE_LENGTH].rstrip() for line in lines)
        heading = f"cannot build {self.player_name!r}:"
        return BuildError("\n    ".join(map(escape_control_characters, [heading, *shortened])))


def find_tool(player_name: str, language: Language, names: Sequence[str]) -> str:
    """Return the path of the first of `names` that is on the PATH, or raise `ValueError`."""
    if tool := next(filter(None, map(shutil.which, names)), None):
        return os.path.abspath(tool)
    raise ValueError(
        f"cannot build {player_name!r}: {language.name} needs {' or '.join(names)} on the PATH"
    )


def run_tool(argv: Sequence[str], directory: str, environment: Mapping[str, str]) -> Result:
    return subprocess.run(
        argv,
        cwd=directory,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
    )


def parse_makefile_rules(text: str, directory: str) -> list[str]:
    """Return the prerequisites in a compiler's dependency rules, joined to `directory`."""
    paths = []
    for line in text.replace("\\\n", " ").splitlines():
        if not line.startswith("#"):
            for token in line.replace("\\ ", "\0").partition(": ")[2].split(" "):
                paths.append(token.replace("\0", " ").replace("\\#", "#").replace("$$", "$"))
    return list(dict.fromkeys(os.path.normpath(os.path.join(directory, p)) for p in paths if p))
