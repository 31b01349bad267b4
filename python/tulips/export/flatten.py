"""Joins the engine's Rust modules into one namespace, which needs no `pub` and few imports."""

import re
from collections import Counter, defaultdict

_INTERNAL_DECLARATION = re.compile(r"(?m)^(?:use (?!std::)[^;]*|(?:pub )?mod \w+);")
_STD_IMPORT = re.compile(r"(?m)^use std::([\w:]*?)(\w+|\{[^;]*\});")
_VISIBILITY = re.compile(r"\bpub(?:\(\w+\))? ")
_ITEM_NAME = re.compile(r"(?m)^(pub\S* )?(?:const fn|const|static|fn|struct|enum|trait|type) (\w+)")
# The minifier can shorten an alias, but not a name of the language or the prelude.
_ALIASED_NAMES = ("usize", "u64", "u32", "i32", "i16", "f32", "bool", "Option", "Some", "String")


def _rename_private_items(source: str, duplicates: set[str], suffix: int) -> str:
    """Append `suffix` to each private item of `source` whose name is in `duplicates`."""
    for visibility, name in _ITEM_NAME.findall(source):
        if not visibility and name in duplicates:
            source = re.sub(rf"(?<!(?<!\.)\.)\b{name}\b", f"{name}_{suffix}", source)
    return source


def _format_imports(source: str) -> str:
    """Return one import for each parent of the names that `source` imports from `std`."""
    children = defaultdict(set)
    for parent, names in _STD_IMPORT.findall(source):
        children[parent].update(re.findall(r"[\w:]+", names))
    imports = (f"{parent}{{{','.join(sorted(names))}}}" for parent, names in children.items())
    return f"use std::{{{','.join(imports)}}};"


def flatten_modules(sources: list[tuple[str, str]]) -> str:
    """Join `sources`, as (path, text). No two public items may share a name.

    A module with an inner attribute, such as `#![cfg(..)]`, remains a module.
    """
    counts = Counter(name for _, source in sources for _, name in _ITEM_NAME.findall(source))
    duplicates = {name for name, count in counts.items() if count > 1}
    flat, nested, module_names = "", "", {"crate", "super"}
    for index, (path, source) in enumerate(sources):
        source = _INTERNAL_DECLARATION.sub("", source)
        if "\n#![" in source:
            nested += f"mod {path.rpartition('/')[2]} {{\n{source} use super::*; }}\n"
        else:
            flat += _VISIBILITY.sub("", _rename_private_items(source, duplicates, index))
            module_names.update(path.split("/"))
    flat = re.sub(rf"(?<![:\w])(?:(?:{'|'.join(module_names)})::)+(?=\w)", "", flat)
    code = _format_imports(flat) + _STD_IMPORT.sub("", flat) + nested
    for name in _ALIASED_NAMES:
        code = f"use {name} as {name}_alias;" + re.sub(rf"(?<!::)\b{name}\b", f"{name}_alias", code)
    return code
