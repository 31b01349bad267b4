"""Writes the bot as one Rust file to paste into CodinGame, or a starter bot."""

import argparse
from pathlib import Path

from tulips import export
from tulips._storage.atomic import write_atomically
from tulips._storage.overwrite import check_overwrite
from tulips._text import escape_control_characters
from tulips.cli import options
from tulips.export import starters
from tulips.export.footers import create_footer
from tulips.players.languages import get_language


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file",
        type=Path,
        metavar="FILE",
        help="a .rs file; a starter may be .py, .cpp, .java or .js too",
    )
    add("--starter", action="store_true", help="write a starter bot in the file's language")
    options.add_weights_option(parser)
    add(
        "--time-ms",
        type=options.parse_positive_float,
        metavar="N",
        help="the search time of each move (default: 29)",
    )
    add("--force", action="store_true", help="overwrite a modified or unrelated file")


def run(args: argparse.Namespace) -> None:
    if args.starter and (args.weights or args.time_ms):
        args.parser.error("the starter bot has no weights and no time limit")
    language = get_language(args.file)
    starter = starters.read_starter(args.file) if args.starter else None
    if not starter and language and language.name != "Rust":
        raise ValueError(
            f"{args.file}: the bot is Rust, not {language.name}: use the extension .rs"
        )
    footer = create_footer("export", language)
    check_overwrite(args.file, footer, force=args.force)
    source = starter or export.generate_rust_source(args.weights, args.time_ms)
    data = footer.append_to(source.encode())
    write_atomically(args.file, data)
    length = export.count_characters(data.decode())
    name = escape_control_characters(str(args.file))
    print(f"{name}: {length:,} of {export.MAX_CHARACTERS:,} characters")
