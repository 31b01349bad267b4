"""Bundling of a page's sources into one HTML document with a strict content security policy."""

import json
import posixpath
import re
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

_PLACEHOLDER = re.compile(r"\{\{([\w./-]+)\}\}")
# These match the only import and export forms in `static/`, as biome formats them.
_MODULE_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_MODULE_EXPORT = re.compile(r"^export (?=(?:async function|function|const) (\w+))", re.MULTILINE)
_STYLE_IMPORT = re.compile(r'^@import "([^"]+)";$', re.MULTILINE)


def bundle_page(page_name: str, data: object = None, connect_source: str = "'none'") -> str:
    """Return the HTML of `page_name` ("viewer" or "board"), with `data` embedded as JSON.

    The page runs only its own script and style, and can connect only to `connect_source`.
    """
    script, style = _bundle_script(f"js/{page_name}.js"), _bundle_style(f"css/{page_name}.css")
    values = {
        "script": script,
        "style": style,
        "policy": f"default-src 'none'; script-src {_format_hash_source(script)}; "
        f"style-src {_format_hash_source(style)}; img-src data:; connect-src {connect_source}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
        # With "<" escaped, no string in `data` can close the script element.
        "data": json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    }

    def render_template(path: str) -> str:
        return _PLACEHOLDER.sub(
            lambda match: values.get(match[1]) or render_template(_resolve_path(path, match[1])),
            _read_source(path),
        )

    return render_template(f"html/{page_name}.html")


def _read_source(path: str) -> str:
    return files("tulips").joinpath(posixpath.normpath(f"web/static/{path}")).read_text("utf-8")


def _resolve_path(importer: str, relative_path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(importer), relative_path))


def _bundle_style(path: str) -> str:
    source = _read_source(path)
    return _STYLE_IMPORT.sub(lambda match: _bundle_style(_resolve_path(path, match[1])), source)


def _bundle_script(entry_path: str) -> str:
    """Concatenate `entry_path` and its imports in dependency order, each in a function scope."""
    modules: dict[str, str] = {}

    def add_module(path: str) -> None:
        def replace_import(match: re.Match[str]) -> str:
            dependency = _resolve_path(path, match[2])
            if dependency not in modules:
                add_module(dependency)
            return f'const {match[1]} = modules["{dependency}"];'

        code = _MODULE_IMPORT.sub(replace_import, _read_source(path))
        exports = ", ".join(_MODULE_EXPORT.findall(code))
        body = f"{_MODULE_EXPORT.sub('', code)}return {{ {exports} }};"
        modules[path] = f'modules["{path}"] = (() => {{\n{body}\n}})();\n'

    add_module(entry_path)
    script = "const modules = {};\n" + "".join(modules.values())
    # The hash of an ASCII script stays valid if an exported notebook is read in another encoding.
    return script.encode("ascii", "backslashreplace").decode()


def _format_hash_source(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
