"""Play, learn, analyse and review games in the browser, until Ctrl-C."""

import argparse
import asyncio
import os
import sys
import threading
from pathlib import Path
from urllib.parse import urlsplit

from tulips._engine import Game, cores
from tulips.cli import options
from tulips.players.spec import resolve_player
from tulips.replay import Replay
from tulips.replay.positions import load_position
from tulips.web.board.config import BoardConfig
from tulips.web.board.links import decode_link, parse_link
from tulips.web.board.server import serve_board
from tulips.web.browser import open_in_browser

_NO_BROWSER_MESSAGE = """\
No graphical browser was found, and the board needs one. To use a browser on another computer, run
    ssh -L {port}:127.0.0.1:{port} THIS_COMPUTER
there, and open the address above. To play in this terminal instead, run: tulips play"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "start",
        nargs="*",
        metavar="START",
        help="a seed, a notation, a replay, a copied link, or a directory of games",
    )
    add("--opponent", metavar="PLAYER", help=options.PLAYER_HELP)
    add("--port", type=_parse_port, default=0, metavar="N", help="default: any free port")
    options.add_threads_option(parser, default="the physical cores")
    add("--no-open", action="store_true", help="only print the address")


def run(args: argparse.Namespace) -> None:
    def open_browser(one_time_url: str) -> None:
        if not open_in_browser(one_time_url):
            print(_NO_BROWSER_MESSAGE.format(port=urlsplit(one_time_url).port), file=sys.stderr)

    def print_address(url: str, one_time_url: str) -> None:
        print(url, flush=True)
        print("Ctrl-C stops the board. Your games are saved.", file=sys.stderr)
        if not args.no_open:
            # Some browser commands return only when their window closes.
            threading.Thread(target=open_browser, args=[one_time_url], daemon=True).start()

    start = " ".join(args.start)
    is_directory = os.path.isdir(start)
    config = BoardConfig(
        start=_load_start(start) if start and not is_directory else None,
        replay_directory=Path(start) if is_directory else None,
        opponent=None if args.opponent is None else resolve_player(args.opponent),
        analysis_threads=args.threads or cores()[0],
    )
    asyncio.run(serve_board(config, args.port, print_address))


def _parse_port(text: str) -> int:
    if not (text.isdecimal() and int(text) <= 65535):
        raise argparse.ArgumentTypeError(f"must be an integer from 0 to 65535, got {text}")
    return int(text)


def _load_start(argument: str) -> Game | Replay:
    return decode_link(link) if (link := parse_link(argument)) else load_position(argument)
