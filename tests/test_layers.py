"""Imports follow the layers in docs/architecture.md, and have no cycle."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "python" / "tulips"
LAYERS = [
    {"_storage", "_executors"},
    {"replay", "stats"},
    {"players"},
    {"referee"},
    {"arena"},
    {"tuning", "review", "train", "rl", "export", "submission"},
    {"web"},
    {"cli", "bot", "lawn", "__main__"},
]
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


def iter_runtime_imports(node):
    """Yield the imported modules, also inside functions, but not those for type checking only."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        for alias in node.names:
            submodule = f"{node.module}.{alias.name}"
            yield submodule if submodule in MODULES else node.module
    is_for_typing = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    for child in node.orelse if is_for_typing else ast.iter_child_nodes(node):
        yield from iter_runtime_imports(child)


IMPORTS = {
    name: set(iter_runtime_imports(ast.parse(path.read_bytes()))) & MODULES.keys()
    for name, path in MODULES.items()
}


def get_layer(module):
    """Return the index of the module's layer, or -1 for a top-level utility module."""
    package = [*module.split("."), ""][1]
    return next((index for index, layer in enumerate(LAYERS) if package in layer), -1)


def test_no_module_imports_from_a_higher_layer():
    edges = [(name, imported) for name in IMPORTS for imported in IMPORTS[name]]
    assert ("tulips.referee.game", "tulips.players.session") in edges
    upward = [edge for edge in edges if 0 <= get_layer(edge[0]) < get_layer(edge[1])]
    assert upward == []


def test_imports_have_no_cycle():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(MODULES)
