"""Finds the modules, headers and language features that a source needs and CodinGame lacks."""

import ast
import sys
from collections.abc import Iterator
from pathlib import PurePosixPath

import vermin

from tulips.players.languages import CPP, PLATFORM_PYTHON_PACKAGES, PYTHON, C
from tulips.players.spec import Source
from tulips.submission.bundle import expand_c_includes
from tulips.submission.limits import PYTHON_VERSION
from tulips.submission.python_bundler import extract_modules

# The subdirectories of gcc's and glibc's headers.
_SYSTEM_HEADER_DIRECTORIES = {
    *("arpa", "asm", "bits", "debug", "experimental", "ext", "linux", "net", "netinet"),
    *("parallel", "sys", "tr1", "tr2"),
}
_HEADERS_AFTER_GCC_11 = {
    *("expected", "flat_map", "flat_set", "format", "generator", "inplace_vector", "mdspan"),
    *("print", "spanstream", "stacktrace", "stdbit.h", "stdckdint.h", "stdfloat"),
}


def find_missing_imports(source: Source) -> list[str]:
    """Return what `source` needs and the platform lacks, where a build here would not show it."""
    if source.language is PYTHON:
        return sorted(set(_iter_missing_python(source.snapshot.files[source.snapshot.main])))
    if source.language in (C, CPP):
        headers = expand_c_includes(source).system_headers
        return sorted(f"<{name}>" for name in headers if not _is_platform_header(name))
    return []


def _is_platform_header(name: str) -> bool:
    *directories, _ = PurePosixPath(name).parts
    if directories:
        return directories[0] in _SYSTEM_HEADER_DIRECTORIES
    return name not in _HEADERS_AFTER_GCC_11 and not name.endswith(".hpp")


def _iter_missing_python(script: bytes) -> Iterator[str]:
    modules = extract_modules(script)
    local_names = {part.removesuffix(".py") for name in modules for part in name.split("/")}
    available = {*sys.stdlib_module_names, *PLATFORM_PYTHON_PACKAGES, *local_names}
    for code in (script, *map(str.encode, modules.values())):
        yield from set(_iter_required_imports(ast.parse(code))) - available
        version = (vermin.detect(code) or [None, None])[1]
        if version and version > PYTHON_VERSION:
            yield "Python {}.{} (the platform has {}.{})".format(*version, *PYTHON_VERSION)


def _iter_required_imports(node: ast.AST) -> Iterator[str]:
    """Yield the top-level package of each import, unless an `except` makes it optional."""
    if isinstance(node, ast.Import):
        yield from (alias.name.partition(".")[0] for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        yield node.module.partition(".")[0]
    optional = node.body if _is_optional_block(node) else []  # type: ignore[attr-defined]
    for child in ast.iter_child_nodes(node):
        if child not in optional:
            yield from _iter_required_imports(child)


def _is_optional_block(node: ast.AST) -> bool:
    if isinstance(node, ast.Try):
        caught = (ast.unparse(handler.type or ast.Name("ImportError")) for handler in node.handlers)
        return any("ImportError" in names or "ModuleNotFoundError" in names for names in caught)
    return isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")
