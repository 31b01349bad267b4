"""Joins C and C++ files. The preprocessor reports each `#include` that it executes."""

import codecs
import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tulips._text import escape_control_characters

# A line of the preprocessor's output: `# line "path" flags`.
_LINE_MARKER = re.compile(rb'# (\d+) "(.*)"((?: \d)*)')
_INCLUDE = re.compile(rb'#include(?:_next)? ["<](.*?)[">]')
_ENTER_FLAG, _RETURN_FLAG, _SYSTEM_FLAG = b"1", b"2", b"3"


@dataclass
class _OpenFile:
    path: str
    is_system: bool
    line_number: int = 1
    include_line_number: int = 0
    # The text that replaces the `#include` at each line number.
    replacements: dict[int, str] = field(default_factory=dict)

    def render(self) -> str:
        with open(self.path, encoding="utf-8-sig", errors="replace") as file:
            lines = enumerate(file, 1)
            output = []
            for number, line in lines:
                if number in self.replacements:
                    output.append(line.partition("#")[0].strip() + self.replacements[number])
                    while line.endswith("\\\n"):
                        _, line = next(lines)
                elif line.partition("//")[0].replace("#", "# ").split() != ["#", "pragma", "once"]:
                    output.append(line)
        return "".join(output).removesuffix("\n") + "\n"


class Expansion(NamedTuple):
    text: str
    # The names in the remaining `#include` directives, such as "vector".
    system_headers: set[str]


def expand_includes(
    compiler: Sequence[str], translation_units: Sequence[str], directory: str
) -> Expansion:
    """Join the `translation_units` into one text, with their local includes inlined.

    `compiler` is the command with its flags and `-x` language, and runs in `directory`.
    Conditionals, macros and system includes stay as written, so the platform evaluates them.
    """
    root_source = "".join(f'#include "{path}"\n' for path in translation_units)
    output = _preprocess([*compiler, "-dI"], root_source, directory)
    stack, local_paths = [_OpenFile("<stdin>", is_system=False)], set[str]()
    included_names = set[str]()
    for line in output.splitlines():
        current = stack[-1]
        if marker := _LINE_MARKER.fullmatch(line):
            flags = marker[3].split()
            if _ENTER_FLAG in flags:
                name = os.fsdecode(codecs.escape_decode(marker[2])[0])
                is_system = _SYSTEM_FLAG in flags or name.startswith("<")
                stack.append(_OpenFile(os.path.normpath(Path(directory, name)), is_system))
                local_paths.update([] if is_system else [stack[-1].path])
            elif _RETURN_FLAG in flags and not stack.pop().is_system:
                stack[-1].replacements[stack[-1].include_line_number] = current.render()
            stack[-1].line_number = int(marker[1])
            continue
        if not current.is_system and (include := _INCLUDE.match(line)):
            current.include_line_number = current.line_number
            # A local header that its guard skips is not entered again, and leaves no text.
            included_names.add(name := os.fsdecode(include[1]))
            if _is_local(name, local_paths):
                current.replacements[current.line_number] = ""
        current.line_number += 1
    system_headers = {name for name in included_names if not _is_local(name, local_paths)}
    return Expansion("".join(stack[0].replacements.values()), system_headers)


def _is_local(header_name: str, local_paths: set[str]) -> bool:
    suffix = os.sep + os.path.normpath(os.sep + header_name).lstrip(os.sep)
    return any(path.endswith(suffix) for path in local_paths)


def compact_c(compiler: Sequence[str], source: str) -> str:
    """Return `source` without comments, blank lines and indentation."""
    command = [*compiler, "-fpreprocessed", "-dD", "-P"]
    # Line ends and indentation are part of a raw string's value.
    if 'R"' in source:
        return _preprocess(command, source, ".").decode()
    lines = _preprocess(command, source.replace("\\\n", ""), ".").decode().split("\n")
    return "".join(f"{line.strip()}\n" for line in lines if line.strip())


def _preprocess(command: Sequence[str], source: str, directory: str) -> bytes:
    result = subprocess.run(
        [*command, "-w", "-E", "-"], input=source.encode(), capture_output=True, cwd=directory
    )
    if result.returncode:
        message = escape_control_characters(result.stderr.decode(errors="replace").strip())
        raise ValueError(f"the preprocessor failed: {message}")
    return result.stdout
