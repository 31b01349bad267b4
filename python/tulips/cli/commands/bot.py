"""Plays Tulips and Daisies on standard input and output, under any referee."""

import argparse
import signal

from tulips.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_bot_options(parser, default="34, and 350 on the first turn")
    parser.add_argument("--seed", type=int, metavar="N", help="breaks ties between moves")
    parser.add_argument("--verbose", action="store_true", help="log each search to standard error")
    options.add_search_options(parser)


def run(args: argparse.Namespace) -> None:
    # Python's handler would not run until the current search returns.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    options.create_bot(args, args.seed).serve(verbose=args.verbose)
