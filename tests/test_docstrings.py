import inspect
import pkgutil

import pytest

import stub_docs
import tulips

PACKAGES = [info.name for info in pkgutil.iter_modules(tulips.__path__, "tulips.") if info.ispkg]
MODULES = ["tulips", *PACKAGES, "tulips.rl.aec", "tulips.rl.gym", "tulips.rl.spiel"]
MODULES.remove("tulips.cli")


def iter_public_objects(module):
    defined_names = [
        name
        for name, value in vars(module).items()
        if getattr(value, "__module__", None) == module.__name__
    ]
    for name in getattr(module, "__all__", defined_names):
        if name[0] != "_" and callable(value := getattr(module, name)):
            yield name, value
            if inspect.isclass(value):
                yield from ((f"{name}.{key}", member) for key, member in iter_members(value))


def iter_members(cls):
    for attribute in inspect.classify_class_attrs(cls):
        is_defined_here = attribute.defining_class.__module__.startswith("tulips")
        is_code = attribute.kind != "data" or inspect.isgetsetdescriptor(attribute.object)
        if attribute.name[0] != "_" and is_defined_here and is_code:
            yield attribute.name, getattr(cls, attribute.name)


def is_documented(name, value):
    # An inherited class docstring does not count, nor does a generated signature.
    docstring = value.__doc__ if inspect.isclass(value) else inspect.getdoc(value)
    return docstring and not docstring.startswith(f"{name}(")


@pytest.mark.parametrize("name", MODULES)
def test_every_public_name_has_a_docstring(name):
    module = pytest.importorskip(name)
    objects = [(name, module), *iter_public_objects(module)]
    assert [name for name, value in objects if not is_documented(name, value)] == []


def test_stub_docstrings_match_the_extension():
    stale = [
        node.name for node, _ in stub_docs.find_stale_docstrings(stub_docs.STUB.read_text("utf-8"))
    ]
    assert not stale, "run: python tests/stub_docs.py"
