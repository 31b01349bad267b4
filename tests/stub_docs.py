"""Copies the built extension's docstrings, which are its Rust doc comments, into its stub.

Editors read only the stub. PyO3's own stubs are experimental, and would lose the overloads and
the types of moves, sides and arrays.
"""

import ast
import inspect
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

import tulips
import tulips.rl

STUB = Path(__file__).parents[1] / "python" / "tulips" / "_engine.pyi"

Definition = ast.ClassDef | ast.FunctionDef


def find_stale_docstrings(source: str) -> Iterator[tuple[Definition, str]]:
    """Yield each public definition whose docstring differs, with the expected docstring."""
    public = vars(tulips) | vars(tulips.rl)
    for node, docstring in _iter_documented(ast.parse(source), public):
        if ast.get_docstring(node) != docstring:
            yield node, docstring


def _iter_documented(
    parent: ast.Module | ast.ClassDef, names: dict
) -> Iterator[tuple[Definition, str]]:
    for node in parent.body:
        if isinstance(node, Definition) and node.name in names and node.name[0] != "_":
            if docstring := inspect.getdoc(names[node.name]):
                yield node, docstring
            if isinstance(node, ast.ClassDef):
                yield from _iter_documented(node, vars(names[node.name]))


def refresh_docstrings(source: str) -> str:
    lines = source.splitlines(keepends=True)
    for node, docstring in reversed(list(find_stale_docstrings(source))):
        end = '\n"""\n' if "\n" in docstring or docstring[-1] == '"' else '"""\n'
        text = textwrap.indent(
            '"""' + docstring.replace("\\", "\\\\") + end, " " * (node.col_offset + 4)
        )
        old = node.body[0]
        if isinstance(old, ast.Expr):  # a docstring, or the `...` after a signature
            signature = lines[old.lineno - 1][: old.col_offset].rstrip()
            lines[old.lineno - 1 : old.end_lineno] = [f"{signature}\n{text}".lstrip("\n")]
        else:
            lines.insert(node.lineno, text)
    return "".join(lines)


if __name__ == "__main__":
    STUB.write_text(refresh_docstrings(STUB.read_text("utf-8")), "utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "format", STUB], check=True)
