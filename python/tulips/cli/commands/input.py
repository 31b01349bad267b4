"""Print the input that one side of a replay received, to feed to a bot under a debugger."""

import argparse
import sys

from tulips._types import SIDES
from tulips.replay import Replay


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("replay", metavar="REPLAY", help="a replay file, from tulips or CodinGame")
    parser.add_argument("side", choices=SIDES)


def run(args: argparse.Namespace) -> None:
    # Bytes, so that Windows does not turn the referee's line feeds into CRLF.
    sys.stdout.buffer.write(Replay.load(args.replay).input_of(args.side).encode())
