"""Write a replay as one self-contained web page, and open it."""

import argparse
from pathlib import Path

from tulips._storage.overwrite import check_overwrite
from tulips._text import escape_control_characters
from tulips.cli import options
from tulips.replay import Replay
from tulips.review import DEFAULT_NODES, review
from tulips.web.viewer import PAGE_FOOTER, open_page, write_page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("replay", type=Path, metavar="REPLAY", help="a replay from tulips or from CodinGame")
    add("-o", "--out", type=Path, metavar="FILE", help="the page (default: next to the replay)")
    add("--force", action="store_true", help="overwrite a file that was modified")
    add("--no-open", action="store_true", help="only write the page")
    add("--analyse", action="store_true", help="add the review: mistakes, win chance and lead")
    options.add_bot_options(parser, default=f"{DEFAULT_NODES} nodes")


def run(args: argparse.Namespace) -> None:
    replay = Replay.load(args.replay)
    page_path = args.out or args.replay.with_name(f"{args.replay.name.removesuffix('.json')}.html")
    check_overwrite(page_path, PAGE_FOOTER, force=args.force)
    has_bot_options = any(getattr(args, name) is not None for name in options.BOT_OPTION_NAMES)
    bot = options.create_bot(args, nodes=DEFAULT_NODES) if has_bot_options else None
    write_page(replay, page_path, review(replay, bot) if args.analyse else None)
    print(escape_control_characters(str(page_path)))
    if not args.no_open:
        open_page(page_path)
