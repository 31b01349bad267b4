"""Joins a C, C++, Rust or Python project into one file for CodinGame, and verifies it by play."""

import argparse
from pathlib import Path

from tulips._storage.atomic import write_atomically
from tulips._storage.overwrite import check_overwrite
from tulips._text import escape_control_characters
from tulips.export import count_characters
from tulips.export.footers import create_footer
from tulips.players.languages import get_language
from tulips.players.spec import Source, resolve_player
from tulips.submission.bundle import create_bundle, get_bundle_language
from tulips.submission.limits import MAX_SOURCE_LENGTH


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="SOURCE", help="the main file, or a Cargo project, as for a player")
    add("-o", "--out", type=Path, required=True, metavar="FILE", help="the file to write")
    add("--force", action="store_true", help="overwrite a modified or unrelated file")


def run(args: argparse.Namespace) -> None:
    source = resolve_player(args.source)
    language = get_bundle_language(source)
    assert isinstance(source, Source)
    if get_language(args.out) not in (language, None):
        raise ValueError(f"{args.out}: the bundle is {language.name}: use {language.extensions[0]}")
    if any(
        args.out.resolve() == Path(source.origin, name).resolve() for name in source.snapshot.files
    ):
        raise ValueError(f"{args.out} is a file of the project: choose another path")
    footer = create_footer("bundle", language)
    check_overwrite(args.out, footer, force=args.force)
    bundle = create_bundle(source)
    data = footer.append_to(bundle.text.encode())
    write_atomically(args.out, data)
    size = count_characters(data.decode())
    print(
        f"{escape_control_characters(str(args.out))}: {size:,} of {MAX_SOURCE_LENGTH:,} characters"
        + (", without comments" if bundle.is_compacted else "")
    )
    if bundle.identical_move_count is None:
        print("Built alone, it played whole games without an error.")
        print("The project's own moves vary between runs, so the moves could not be compared.")
    else:
        print(f"Built alone, it made the same {bundle.identical_move_count} moves as the project.")
    if size > MAX_SOURCE_LENGTH:
        raise ValueError(f"the bundle exceeds the limit by {size - MAX_SOURCE_LENGTH:,} characters")
