"""The bot as one Rust source file, bundled from the engine's own modules."""

import os
from itertools import batched

from tulips import _engine
from tulips.export.flatten import flatten_modules
from tulips.export.footers import MAX_FOOTER_LENGTH
from tulips.export.minify import LINE_LENGTH, minify_rust

# CodinGame is reported to accept 100,000 UTF-16 code units.
MAX_CHARACTERS = 98_000


def count_characters(source: str) -> int:
    """Return the length in UTF-16 code units, counting each line ending as CRLF."""
    return len(source.encode("utf-16-le")) // 2 + source.count("\n")


def generate_rust_source(
    weights: str | os.PathLike[str] | None = None, time_ms: float | None = None
) -> str:
    """Return the bot's source, with `weights` (default: shipped) and `time_ms` per move."""
    _engine.Bot(time_ms=time_ms)  # Validates time_ms.
    sources, packed_weights, checksum = _engine.get_export_parts(_engine.read_weights(weights))
    code = minify_rust(flatten_modules(sources), "play")
    time_argument = "None" if time_ms is None else f"Some({float(time_ms)!r})"
    weight_lines = "\n".join(map("".join, batched(packed_weights, LINE_LENGTH, strict=False)))
    source = (
        f"// Written by `tulips export`. Tulips and Daisies bot, tulips {_engine.__version__}.\n"
        "#![allow(warnings)]\n"
        "fn main() -> std::process::ExitCode {\n"
        f"    play(WEIGHTS, {checksum:#x}, {time_argument})\n"
        f'}}\n{code}\nconst WEIGHTS: &str = "\n{weight_lines}";\n'
    )
    if (size := count_characters(source) + MAX_FOOTER_LENGTH) > MAX_CHARACTERS:
        raise ValueError(
            f"the weights do not fit: the file would have {size:,} characters, "
            f"{size - MAX_CHARACTERS:,} more than {MAX_CHARACTERS:,}"
        )
    return source
