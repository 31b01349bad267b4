"""Plays games between each two players, in pairs with the seats swapped, and rates them."""

import argparse
import re
from itertools import takewhile
from typing import Any

from tulips.arena.match import DEFAULT_GAMES, DEFAULT_SPRT_GAMES, Match
from tulips.cli import options
from tulips.cli.standings_table import print_standings
from tulips.cli.tournament_options import (
    add_start_options,
    add_tournament_options,
    get_new_directory,
    get_rule_settings,
    load_tournament,
    report_result,
    run_with_progress,
)
from tulips.referee.game import Rules

_DEFAULT_BOUNDS = (0.0, 20.0)
_NUMBER_PATTERN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("players", nargs="*", metavar="PLAYER", help=options.PLAYER_HELP)
    games_help = (
        f"for each two players (default: {DEFAULT_GAMES}; {DEFAULT_SPRT_GAMES} with --sprt)"
    )
    add("--games", type=int, metavar="N", help=games_help)
    add("--gauntlet", action="store_true", help="only the first player against each of the others")
    sprt_help = "stop when a sequential test accepts one of two normalized Elos (default: 0 20)"
    add("--sprt", nargs="*", metavar="NELO", help=sprt_help)
    add_start_options(parser)
    add_tournament_options(parser, "matches")


def run(args: argparse.Namespace) -> None:
    sprt: Any = None if args.sprt is None else _parse_bounds(args)
    if args.resume is None:
        match = Match(
            args.players,
            args.games,
            seed=args.seed,
            rules=Rules(**get_rule_settings(args)),
            sprt=sprt,
            gauntlet=args.gauntlet,
            balanced=args.balanced,
            starts=args.starts,
            folder=get_new_directory(args),
        )
    else:
        match = load_tournament(Match, args, sprt=sprt, gauntlet=args.gauntlet or None)
    with report_result(match, args, print_standings):
        if args.resume is not None:
            match.prepare(args.players, args.games)
        run_with_progress(match, args, lambda: _format_status(match))


def _parse_bounds(args: argparse.Namespace) -> tuple[float, ...]:
    """Return the numbers after `--sprt`, and move any other arguments to `args.players`."""
    numbers = list(takewhile(_NUMBER_PATTERN.fullmatch, args.sprt))
    if players := args.sprt[len(numbers) :]:
        if args.players:
            args.parser.error(f"--sprt takes two numbers or none, got {players[0]!r}")
        args.players = players
    return tuple(map(float, numbers)) or _DEFAULT_BOUNDS


def _format_status(match: Match) -> str:
    name, tally = match.records[0].name, match.records[0].tally
    note = " (identical moves)" if match.pairings[0].has_identical_moves else ""
    return f"+{tally.wins} ={tally.draws} -{tally.losses}{note} for {name}"
