"""Minifies the engine's own Rust. It works on tokens, and the tests compile its output."""

import re
from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from itertools import chain, count, product, starmap
from string import ascii_letters

LINE_LENGTH = 1000

_TOKEN = re.compile(
    r"""b?"(?:\\.|[^"\\])*"|b?'(?:\\u\{\w+\}|\\.|[^'\\])'|//[^\n]*|\s+|\w+|::|.""", re.DOTALL
)
# The item or statement that follows one of these markers is omitted.
_OMISSION_MARKER = re.compile(r"// Not exported\.|#\[cfg\(test\)\]")
_FORMAT_ARGUMENT = re.compile(r"(?<=\{)\w+(?=[:}])")
_DELIMITERS = set("{}()[],;")
# Adjacent symbols that would be read as one operator.
_OPERATOR = re.compile(r"&&|\|\||\.[.=]|<[<=-]|>[>=]|[-=]>|::|/[*/]|==")
# Keywords, primitive types, fragment specifiers, `drop`, the fields of `Range`, and `std::arch`.
_LANGUAGE_NAME = re.compile(
    r"""_|as|async|await|break|const|continue|crate|do|dyn|else|enum|extern|false|fn|for|gen|if
    |impl|in|let|loop|macro_rules|match|mod|move|mut|pub|raw|ref|return|self|Self|static|struct
    |super|trait|true|try|type|unsafe|use|where|while|std|bool|char|str|[iuf](?:\d+|size)
    |block|expr|ident|item|literal|tt|ty|drop|start|end
    |arch|x86_64|is_x86_feature_detected|_\w+_\w+|__m\w+""",
    re.VERBOSE,
)
# Every name in an attribute, a `cfg!` or an import from `std` is the compiler's.
_COMPILER_SYNTAX = re.compile(r"#!?\[[^$]*?\]|\bcfg!\(.*?\)|\buse std::.*?;")
# Captures names that can be referred to like a variable.
_UNQUALIFIED_ITEM = re.compile(
    r"""(?: (?<![.\w]) (?<!::) (?<!fn[ ]) (?=\w+\()              # A call without receiver or path.
          | \bfn[ ] (?=\w+ (?:<.*?>)? \( (?!&?(?:mut[ ])?self))  # A function without `self`.
          | macro_rules! | \bmod[ ]
        ) (\w+)""",
    re.VERBOSE,
)


def _tokenize(source: str) -> list[str]:
    """Return the tokens without comments or omitted items. A run of white space is one space."""
    source = _OMISSION_MARKER.sub("\0", source)
    remaining = (
        " " if token.isspace() or token.startswith("//") else token
        for token in _TOKEN.findall(source)
    )
    tokens: list[str] = []
    for token in remaining:
        if token == "\0":
            _take_item(remaining)
        elif token != " " or tokens[-1:] != [" "]:
            tokens.append(token)
    return tokens


def _take_item(tokens: Iterator[str]) -> list[str]:
    """Consume and return an item or statement up to its `;` or `}`, or a field up to its `,`."""
    item: list[str] = []
    depth, is_field = 0, None
    for token in tokens:
        # In formatted code, angle brackets follow no space, and comparisons do.
        if is_field and item[-1] not in (" ", "-", "="):
            depth += (token == "<" and item[-1] != "<") - (token == ">" and item[-2:] != [" ", ">"])
        item.append(token)
        depth += (token in ("{", "(", "[")) - (token in ("}", ")", "]"))
        if is_field is None and depth == 0 and token not in (" ", "pub", ")"):
            is_field = token.isidentifier() and not _LANGUAGE_NAME.fullmatch(token)
        if depth == 0 and token in (";", "," if is_field else "}"):
            break
    return item


def _abbreviate_inline_attributes(tokens: list[str]) -> list[str]:
    """Replace `#[inline(always)]` on functions by a macro call, which is 13 characters shorter."""
    attribute, remaining = _tokenize("#[inline(always)] fn"), iter(tokens)
    result: list[str] = []
    for token in remaining:
        result.append(token)
        if token == "fn" and result[-len(attribute) :] == attribute:
            result[-len(attribute) :] = ["always_inline", "!", "{", "fn"]
            result += [*_take_item(chain(["fn"], remaining))[1:], "}"]
    macro = "macro_rules! always_inline { ($function:item) => { #[inline(always)] $function } }"
    return _tokenize(macro) + result


def _needs_space(left: str, right: str) -> bool:
    if left in _DELIMITERS or right in _DELIMITERS:
        return False
    is_word = [character.isalnum() or character in "_\"'#" for character in (left, right)]
    if is_word[0] != is_word[1]:
        return left.isdigit() and right == "."
    return is_word[0] or bool(_OPERATOR.fullmatch(left + right))


def _remove_separators(tokens: list[str]) -> list[str]:
    """Remove redundant spaces and trailing commas."""
    tokens = [
        token
        for left, token, right in zip([";", *tokens], tokens, [*tokens[1:], ";"], strict=False)
        if token != " " or _needs_space(left[-1], right[0])
    ]
    pairs = zip(tokens, [*tokens[1:], ""], strict=True)
    return [token for token, right in pairs if token != "," or right not in ("}", "]")]


def _find_reserved_tokens(tokens: list[str]) -> list[bool]:
    """Return, for each token, whether it may refer to the language or to `std`.

    A name of `std` is reserved where it is called or is part of a path. Elsewhere it is a variable
    or a field, unless the name also has a use that cannot be told from a variable's.
    """
    text, code = files(__package__).joinpath("std_names.txt").read_text("utf-8"), "".join(tokens)
    own_types = re.findall(r"\b(?:struct|enum|trait) (\w+)", code)
    std_names = set(re.sub(r"#.*", "", text).split()).difference(own_types)
    reserved = set(re.findall(r"\w+\b(?!::)", " ".join(_COMPILER_SYNTAX.findall(code))))
    reserved |= {name for name in std_names if name[0].isupper()}
    reserved |= std_names.intersection(_UNQUALIFIED_ITEM.findall(code))
    padded = ["", "", *tokens, "", ""]

    def is_reserved(index: int) -> bool:
        keyword, left, token, right, after_right = padded[index : index + 5]
        is_item = (keyword, left) == ("fn", " ") or left == "::" or right in ("(", "::")
        is_item |= right == "!" and after_right != "="
        return (
            token in reserved
            or (is_item and token in std_names)
            or bool(_LANGUAGE_NAME.fullmatch(token))
        )

    return list(map(is_reserved, range(len(tokens))))


def _generate_short_names(reserved: set[str]) -> Iterator[str]:
    for length in count(1):
        for name in map("".join, product(ascii_letters, repeat=length)):
            if name not in reserved and not _LANGUAGE_NAME.fullmatch(name):
                yield name


def _shorten_names(tokens: list[str], entry_point: str) -> list[str]:
    """Rename every identifier that is not reserved. The most frequent get the shortest names."""
    pairs = list(zip(tokens, _find_reserved_tokens(tokens), strict=True))
    counts = Counter(token for token, is_reserved in pairs if not is_reserved)
    own_names = [
        name for name, _ in counts.most_common() if name.isidentifier() and name != entry_point
    ]
    short_names = _generate_short_names({token for token, is_reserved in pairs if is_reserved})
    names = dict(zip(own_names, short_names, strict=False))

    def rename_token(token: str, is_reserved: bool) -> str:
        if token.startswith('"'):
            return _FORMAT_ARGUMENT.sub(lambda match: names.get(match[0], match[0]), token)
        return token if is_reserved else names.get(token, token)

    return list(starmap(rename_token, pairs))


def minify_rust(source: str, entry_point: str) -> str:
    """Return `source` minified, in lines of about `LINE_LENGTH`. `entry_point` keeps its name."""
    tokens = _remove_separators(_abbreviate_inline_attributes(_tokenize(source)))
    lines = [""]
    for token in _shorten_names(tokens, entry_point):
        if token == " " and len(lines[-1]) > LINE_LENGTH:
            lines.append("")
        else:
            lines[-1] += token
    return "\n".join(lines)
