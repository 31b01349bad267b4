"""What a Python callable refers to, found by following references between live objects."""

import gc
import hashlib
import os
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from types import FunctionType, ModuleType

from tulips._engine import Bot
from tulips.players.tracing import is_installed

_MAX_OBJECTS = 100_000


@dataclass
class CallableReferences:
    """The user's modules that a callable comes from, and the objects that are bound to it."""

    module_paths: set[str] = field(default_factory=set)
    # The main script, if it defines part of the callable. Its other imports are not followed.
    script_path: str | None = None
    # The digests of bound floating-point arrays, such as a model's weights.
    array_digests: set[str] = field(default_factory=set)
    uses_engine: bool = False


def find_references(function: object) -> CallableReferences:
    """Follow the closures, arguments, attributes and user modules that `function` refers to."""
    references, stack = CallableReferences(), [function]
    # The values keep the objects alive, so that no id is reused.
    visited: dict[int, object] = {}
    while stack and len(visited) < _MAX_OBJECTS:
        if id(value := stack.pop()) not in visited:
            visited[id(value)] = value
            stack += _visit_object(value, references)
    return references


def _visit_object(value: object, references: CallableReferences) -> list[object]:
    """Record `value` in `references`, and return the objects to visit next."""
    # `isinstance` would call the `__class__` property of a proxy object.
    value_type = type(value)
    if value is Bot or value_type is Bot:
        references.uses_engine = True
        return [value.evaluator] if type(value) is Bot else []
    if issubclass(value_type, ModuleType):
        return _visit_module(vars(value), references)
    if issubclass(value_type, type):
        return [sys.modules.get(value.__module__)]
    if type(value) is FunctionType:
        bots = [item for item in value.__globals__.values() if item is Bot or type(item) is Bot]
        bound = [value.__closure__, value.__defaults__, value.__kwdefaults__, vars(value)]
        return [sys.modules.get(value.__module__), *bound, *bots]
    if hasattr(value_type, "__array__"):
        references.array_digests.update(_hash_float_array(value))
        return []
    return gc.get_referents(value)


def _visit_module(namespace: dict[str, object], references: CallableReferences) -> list[object]:
    path = namespace.get("__file__")
    if not isinstance(path, str) or not os.path.isfile(path) or is_installed(path):
        return []
    if namespace["__name__"] == "__main__":
        references.script_path = os.path.abspath(path)
        return []
    references.module_paths.add(os.path.abspath(path))
    imported_types = (ModuleType, FunctionType, type)
    return [value for value in namespace.values() if issubclass(type(value), imported_types)]


def _hash_float_array(value: object) -> list[str]:
    import numpy as np

    # A library may refuse the conversion, for example for a tensor that requires gradients.
    with suppress(Exception):
        if (array := np.asarray(value)).dtype.kind == "f" and array.ndim:
            return [hashlib.sha256(array.tobytes()).hexdigest()[:16]]
    return []
