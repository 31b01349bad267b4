"""Joins Rust files: inlines `mod` declarations and the `include` macros."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

import tree_sitter_rust
from tree_sitter import Language, Node, Parser

from tulips.submission.embedding import BITS_PER_CHARACTER, FIRST_CODE_POINT, encode_binary

_PARSER = Parser(Language(tree_sitter_rust.language()))
_COMMENTS = {"line_comment", "block_comment"}
_STRINGS = {"string_literal", "raw_string_literal"}
_INCLUDE_MACROS = {"include", "include_str", "include_bytes"}
# Runs at compile time. Each character takes three bytes of UTF-8.
_DECODER = f"""
const fn decode_embedded<const N: usize>(text: &str) -> [u8; N] {{
    let (utf8, mut data) = (text.as_bytes(), [0; N]);
    let (mut input, mut output, mut bits, mut bit_count) = (0, 0, 0u32, 0);
    while output < N {{
        if bit_count < 8 {{
            let code_point = (utf8[input] as u32 & 15) << 12
                | (utf8[input + 1] as u32 & 63) << 6
                | utf8[input + 2] as u32 & 63;
            bits = bits << {BITS_PER_CHARACTER} | (code_point - {FIRST_CODE_POINT});
            (input, bit_count) = (input + 3, bit_count + {BITS_PER_CHARACTER});
        }}
        bit_count -= 8;
        data[output] = (bits >> bit_count) as u8;
        output += 1;
    }}
    data
}}
"""


def bundle_rust(
    main_path: Path, library: tuple[str, Path] | None, environment: Mapping[str, str]
) -> str:
    """Return the crate at `main_path` as one text.

    `library` is the name and root of the package's library crate, if it has one. `environment`
    gives the values of `env!` in include paths.
    """
    if library is None:
        source = _Inliner(environment).inline_file(main_path, main_path.parent)
    else:
        # The library takes the crate root, where its macros' `$crate` paths stay valid.
        name, path = library
        source = _Inliner(environment).inline_file(path, path.parent)
        binary = _Inliner(environment, "binary").inline_file(main_path, main_path.parent)
        source += f"\nextern crate self as {name};\nuse binary::main;\nmod binary {{\n{binary}}}\n"
    return source + _DECODER * ("crate::decode_embedded(" in source)


def compact_rust(source: str) -> str:
    """Return `source` without comments, blank lines and indentation."""
    data, output, end = source.encode(), [], 0
    for token in _iter_tokens(_PARSER.parse(data).root_node):
        gap = data[end : token.start_byte]
        output += ["\n" if b"\n" in gap else " " * bool(gap), _get_text(token)]
        end = token.end_byte
    return "".join(output).lstrip() + "\n"


class _Inliner:
    """Inlines one crate. With a `module_name`, the crate's root becomes that module."""

    def __init__(self, environment: Mapping[str, str], module_name: str | None = None) -> None:
        self._environment, self._module_name = environment, module_name

    def inline_file(self, path: Path, module_directory: Path) -> str:
        """Return the text of `path`, whose `mod` declarations refer to `module_directory`."""
        data = path.read_text("utf-8-sig").encode()
        output, end = [], 0
        root = _PARSER.parse(data).root_node
        edits = [*self._inline_modules(root, module_directory, path.parent)]
        edits += self._rewrite_tokens([*_iter_tokens(root)], path, module_directory)
        for first, last, text in sorted(edits, key=lambda edit: edit[0].start_byte):
            output += [data[end : first.start_byte].decode(), text]
            end = last.end_byte
        return "".join(output) + data[end:].decode().removesuffix("\n") + "\n"

    def _inline_modules(
        self, parent: Node, directory: Path, attribute_directory: Path
    ) -> Iterator[tuple[Node, Node, str]]:
        for node in parent.named_children:
            if node.type != "mod_item":
                continue
            name = _get_text(node.children_by_field_name("name")[0]).removeprefix("r#")
            attributes = [*_iter_attributes(node)]
            custom = [_parse_string(item[2]) for item in attributes if _get_text(item[0]) == "path"]
            if body := node.child_by_field_name("body"):
                inner = attribute_directory / custom[0] if custom else directory / name
                yield from self._inline_modules(body, inner, inner)
                continue
            candidates = [(directory / f"{name}.rs", directory / name)]
            candidates += [(directory / name / "mod.rs", directory / name)]
            if custom:
                path = attribute_directory / custom[0]
                candidates = [(path, path.parent)]
            is_test = any("".join(map(_get_text, item)) == "cfg(test)" for item in attributes)
            # The build has succeeded, so a missing file belongs to a module that `cfg` disables.
            found = next((item for item in candidates if item[0].is_file() and not is_test), None)
            text = self.inline_file(*found) if found else ""
            yield node.children[-1], node.children[-1], f" {{\n{text}}}"

    def _rewrite_tokens(
        self, tokens: list[Node], path: Path, module_directory: Path
    ) -> Iterator[tuple[Node, Node, str]]:
        """Works on tokens, because the arguments of a macro have no syntax tree."""
        texts = [*map(_get_text, tokens), "", ""]
        for index, token in enumerate(tokens):
            text, following = texts[index : index + 2]
            if text in _INCLUDE_MACROS and following == "!" and (call := tokens[index + 2].parent):
                included = path.parent / self._evaluate_path(call)
                if not included.is_file():
                    continue
                first = tokens[index - 2] if texts[index - 1] == "::" else token
                semicolon = next(
                    (item for item in tokens if item.start_byte >= call.end_byte), call
                )
                is_item = text == "include" and _is_statement(token) and semicolon.type == ";"
                replacement = self._expand_include(text, included, module_directory, is_item)
                yield first, semicolon if is_item else call, replacement
            elif self._module_name and text in ("crate", "$crate") and following == "::":
                yield token, token, f"{text}::{self._module_name}"
            elif self._module_name and (text, following) == ("fn", "main"):
                item = token.parent
                if item and item.children[0] == token and item.parent and not item.parent.parent:
                    yield token, token, "pub fn"

    def _evaluate_path(self, call: Node) -> str:
        """Evaluate a string literal, or a `concat!` of literals and `env!` calls."""
        parts, is_variable = [], False
        for token in _iter_tokens(call):
            if token.type in _STRINGS:
                value = _parse_string(token)
                parts.append(self._environment.get(value, "") if is_variable else value)
            if token.type == "identifier" or token.type in _STRINGS:
                is_variable = _get_text(token) == "env"
        return "".join(parts)

    def _expand_include(self, macro: str, path: Path, module_directory: Path, is_item: bool) -> str:
        if macro == "include":
            text = self.inline_file(path, module_directory)
            return text if is_item else f"({text})"
        data = path.read_bytes()
        if macro == "include_str":
            text = data.decode()
            for character in '\\"':
                text = text.replace(character, f"\\{character}")
            escaped = (c if c.isprintable() or c == "\n" else f"\\u{{{ord(c):x}}}" for c in text)
            return f'"{"".join(escaped)}"'
        return (
            f"({{ #[allow(long_running_const_eval)] const DATA: &[u8; {len(data)}] = "
            f'&crate::decode_embedded("{encode_binary(data)}"); DATA }})'
        )


def _iter_tokens(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        node = stack.pop()
        if node.type in _COMMENTS:
            continue
        if node.type in _STRINGS or not node.child_count:
            yield node
        else:
            stack += reversed(node.children)


def _iter_attributes(item: Node) -> Iterator[list[Node]]:
    """Yield the tokens between the brackets of each outer attribute of `item`."""
    node = item.prev_named_sibling
    while node and node.type in {"attribute_item", *_COMMENTS}:
        if node.type == "attribute_item":
            yield [*_iter_tokens(node)][2:-1]
        node = node.prev_named_sibling


def _is_statement(macro_name: Node) -> bool:
    call = macro_name.parent
    container = call and call.parent
    return bool(container) and container.type in (  # type: ignore[union-attr]
        "source_file",
        "declaration_list",
        "expression_statement",
    )


def _parse_string(literal: Node) -> str:
    text = _get_text(literal)
    return text.removeprefix("r").strip("#")[1:-1] if text[0] == "r" else str(json.loads(text))


def _get_text(node: Node) -> str:
    return (node.text or b"").decode()
