"""Joins a Python project: one script that holds its files, extracts them and runs the main one."""

import ast
import os
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from tulips.submission.embedding import BITS_PER_CHARACTER, FIRST_CODE_POINT, encode_binary

# Real files keep packages, `__file__`, `importlib.resources` and `multiprocessing` working.
_LOADER = f"""
def decode(text, size):
    bits = "".join(f"{{ord(c) - {FIRST_CODE_POINT}:0{BITS_PER_CHARACTER}b}}" for c in text)
    return zlib.decompress(int(bits[: 8 * size], 2).to_bytes(size, "big"))


# A referee kills the bot, so a later run removes the directories of processes that have ended.
for directory in pathlib.Path(tempfile.gettempdir()).glob("bundled-bot-[0-9]*-*"):
    with contextlib.suppress(OSError, ValueError):
        try:
            os.name == "posix" and os.kill(int(directory.name.split("-")[2]), 0)
        except ProcessLookupError:
            shutil.rmtree(directory)

with tempfile.TemporaryDirectory(prefix=f"bundled-bot-{{os.getpid()}}-") as root:
    for name, content in FILES.items():
        path = pathlib.Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else decode(*content))
    main_path = pathlib.Path(root, MAIN)
    sys.path[0] = str(main_path.parent)
    os.makedirs(os.path.join(root, WORKING_DIRECTORY), exist_ok=True)
    os.chdir(os.path.join(root, WORKING_DIRECTORY))
    runpy.run_path(str(main_path), run_name="__main__")
"""


def find_local_imports(main_path: Path, known_paths: set[Path]) -> set[Path]:
    """Return `known_paths` and the modules beside `main_path` that they import, transitively.

    This finds the imports in branches that a trial game does not execute.
    """
    found, pending = set[Path](), [main_path, *known_paths]
    while pending:
        if (path := pending.pop()) not in found and path.is_file():
            found.add(path)
            if path.suffix == ".py":
                pending += _iter_import_candidates(path, main_path.parent)
    return found


def _iter_import_candidates(path: Path, root: Path) -> Iterator[Path]:
    for node in ast.walk(ast.parse(path.read_bytes(), path)):
        if isinstance(node, ast.Import):
            base, names = root, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = path.parents[node.level - 1] if node.level else root
            names = [f"{node.module or ''}.{alias.name}" for alias in node.names]
        else:
            continue
        for name in names:
            package = base
            for part in filter(None, name.split(".")):
                yield from (package / f"{part}.py", package / part / "__init__.py")
                package /= part


def bundle_python(files: Mapping[Path, bytes], main_path: Path, working_directory: Path) -> str:
    """Return one script that runs `main_path` among `files`. All paths are absolute."""
    if len(files) == 1:
        return files[main_path].decode("utf-8-sig")
    root = Path(os.path.commonpath([path.parent for path in files]))
    # A bot may open its data by a path relative to the working directory.
    if root.is_relative_to(working_directory) and any(path.suffix != ".py" for path in files):
        root = working_directory
    elif not working_directory.is_relative_to(root):
        working_directory = root
    entries = "".join(
        f"    {path.relative_to(root).as_posix()!r}: {_format_content(path, files[path])},\n"
        for path in sorted(files)
    )
    return (
        "import contextlib, os, pathlib, runpy, shutil, sys, tempfile, zlib\n\n"
        f"MAIN = {main_path.relative_to(root).as_posix()!r}\n"
        f"WORKING_DIRECTORY = {working_directory.relative_to(root).as_posix()!r}\n"
        f"FILES = {{\n{entries}}}\n\n{_LOADER}"
    )


def compact_python(source: bytes) -> bytes:
    """Return `source` without comments and blank lines."""
    return ast.unparse(ast.parse(source)).encode()


def _format_content(path: Path, data: bytes) -> str:
    """Return a module as a readable string literal, and any other file compressed."""
    if path.suffix == ".py" and (text := data.decode(errors="replace")).encode() == data:
        escaped = text.replace("\\", "\\\\").replace("\r\n", "\n").replace("'''", r"\'\'\'")
        return f"'''{escaped}\n'''"
    compressed = zlib.compress(data, level=9)
    return repr((encode_binary(compressed), len(compressed)))


def extract_modules(script: bytes) -> dict[str, str]:
    """Return the modules by path in a script from `bundle_python`, and none for another script."""
    if _LOADER.encode() not in script.replace(b"\r\n", b"\n"):
        return {}
    assignments = (node for node in ast.parse(script).body if isinstance(node, ast.Assign))
    files = next(node.value for node in assignments if ast.unparse(node.targets[0]) == "FILES")
    return {name: text for name, text in ast.literal_eval(files).items() if isinstance(text, str)}
