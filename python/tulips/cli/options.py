"""Options that several commands share."""

import argparse

from tulips._engine import LEVELS, MAX_ELO, MAX_THREADS, SEARCH_SETTINGS, Bot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PLAYER_HELP = (
    "a source file, a command line, random, greedy, bot, or bot:elo=1000, bot:level=3, "
    "bot:time_ms=5,threads=2,weights=FILE ...; NAME=PLAYER names it"
)
_LIMIT_NAMES = ("time_ms", "nodes", "level", "elo")
# The destinations that `add_bot_options` adds.
BOT_OPTION_NAMES = (*_LIMIT_NAMES, "weights", "threads")


def parse_positive_float(text: str) -> float:
    try:
        if 0 < (number := float(text)) < float("inf"):
            return number
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"must be above 0 and finite, not {text!r}")


def parse_positive_int(text: str) -> int:
    try:
        if (number := int(text)) >= 1:
            return number
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"must be at least 1 and an integer, not {text!r}")


def add_weights_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--weights", metavar="FILE", help="a network from `tulips train`")


def add_threads_option(parser: argparse.ArgumentParser, default: str = "1") -> None:
    description = f"the number of search threads (default: {default})"
    parser.add_argument("--threads", type=parse_positive_int, metavar="N", help=description)


def add_scheduler_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="play on a Dask cluster")


def add_search_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("search settings")
    for name, default, (minimum, maximum), _, description in SEARCH_SETTINGS:
        group.add_argument(
            f"--{name.replace('_', '-')}",
            type=float,
            metavar="N",
            help=f"{description} From {minimum:g} to {maximum:g}; default: {default:.3g}.",
        )


def get_search_settings(args: argparse.Namespace) -> dict[str, Any]:
    settings = {name: getattr(args, name, None) for name, *_ in SEARCH_SETTINGS}
    return {name: value for name, value in settings.items() if value is not None}


def add_bot_options(
    parser: argparse.ArgumentParser, default: str, default_threads: str = "1"
) -> None:
    """Add `BOT_OPTION_NAMES`. `default` and `default_threads` are texts for the help."""
    for flag, parse, description in (
        ("--time-ms", parse_positive_float, f"time for each move (default: {default})"),
        ("--nodes", parse_positive_int, "simulations for each move; repeatable on one thread"),
        ("--level", int, f"a strength from 1 to {LEVELS}"),
        ("--elo", float, f"a strength from 0, which plays at random, to {MAX_ELO}"),
    ):
        parser.add_argument(flag, type=parse, metavar="N", help=description)
    add_weights_option(parser)
    add_threads_option(parser, default_threads)


def create_bot(
    args: argparse.Namespace,
    seed: int | None = None,
    default_threads: int = 1,
    **default_limit: int,
) -> Bot:
    """Create the bot that `args` describes. `default_limit` applies if `args` has no limit."""
    limits = {name: getattr(args, name) for name in _LIMIT_NAMES}
    if all(limit is None for limit in limits.values()):
        limits |= default_limit
    threads = args.threads or min(default_threads, MAX_THREADS)
    settings = get_search_settings(args)
    return Bot(**limits, seed=seed, weights=args.weights, threads=threads, **settings)
