"""The options that set the fields of `Rules`."""

import argparse
from typing import Any

from tulips.cli.options import parse_positive_float
from tulips.referee.game import OFFICIAL


def add_game_options(parser: argparse.ArgumentParser, opening: int = 0) -> None:
    """`opening` is the default that the help text states."""
    add = parser.add_argument
    opening_help = f"seeded random plies before the players start (default: {opening})"
    add("--opening", type=int, metavar="PLIES", help=opening_help)
    turn_help = "time limit per answer, also for built-in players (default: 50, for programs only)"
    add("--turn-ms", type=parse_positive_float, metavar="N", help=turn_help)
    first_turn_help = "time limit of the first answer (default: 1000)"
    add("--first-turn-ms", type=parse_positive_float, metavar="N", help=first_turn_help)
    add("--no-clock", action="store_true", help="no time limits, for a debugger or node limits")
    debug_help = "build sources with line numbers and sanitizers, and drop the default time limits"
    add("--debug", action="store_true", help=debug_help)


def get_game_settings(args: argparse.Namespace) -> dict[str, Any]:
    """Return the fields of `Rules` that the command line sets."""
    no_limits = {"turn_ms": None, "first_turn_ms": None}
    settings: dict[str, Any] = {"debug": True, **no_limits} if args.debug else {}
    for name in ("opening", *no_limits):
        if (value := getattr(args, name)) is not None:
            settings[name] = value
    if args.no_clock:
        return settings | no_limits
    if args.turn_ms == OFFICIAL.turn_ms or args.first_turn_ms == OFFICIAL.first_turn_ms:
        return settings | {"clock_built_ins": True}
    return settings
