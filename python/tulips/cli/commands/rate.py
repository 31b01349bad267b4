"""Estimates each player's Elo on the fixed scale of bot:elo=, on which random is 0."""

import argparse
import math
from functools import partial

from tulips._engine import LEVEL_ELOS, MAX_ELO
from tulips.arena.performance import RatingEstimate
from tulips.arena.rating import DEFAULT_MARGIN, SCALE_RULES, Rating
from tulips.cli import options
from tulips.cli.output import quote_argument
from tulips.cli.standings_table import Printer, format_cause_counts, print_snapshot_hint
from tulips.cli.tournament_options import (
    add_tournament_options,
    get_new_directory,
    get_rule_settings,
    load_tournament,
    report_result,
    run_with_progress,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("players", nargs="*", metavar="PLAYER", help=options.PLAYER_HELP)
    margin_help = (
        f"play until the 95%% interval is within this on each side (default: {DEFAULT_MARGIN})"
    )
    add("--margin", type=options.parse_positive_float, metavar="ELO", help=margin_help)
    add("--games", type=int, metavar="N", help="the maximum for each player")
    add_tournament_options(parser, "ratings", opening=SCALE_RULES.opening)


def run(args: argparse.Namespace) -> None:
    if args.resume is not None:
        rating = load_tournament(Rating, args)
    elif args.players:
        rating = Rating(
            args.players,
            margin=args.margin or DEFAULT_MARGIN,
            games=args.games,
            seed=args.seed,
            rules=SCALE_RULES._replace(**get_rule_settings(args)),
            folder=get_new_directory(args),
        )
    else:
        raise ValueError("name a player: tulips rate bot.py")
    with report_result(rating, args, _print_result):
        if args.resume is not None:
            rating.prepare(args.players, margin=args.margin, games=args.games)
        run_with_progress(rating, args, partial(_format_status, rating))


def _format_status(rating: Rating) -> str:
    return f"Elo about {rating.estimates[0].opponent_elo} for {rating.estimates[0].name}"


def _format_interval(estimate: RatingEstimate) -> str:
    _, low, high = estimate.interval
    if math.isinf(low):
        return f"below {round(high)}"
    return f"above {round(low)}" if math.isinf(high) else f"{round(low)} to {round(high)}"


def _print_result(rating: Rating) -> None:
    printer, ranked, directory = Printer(), rating.leaderboard, quote_argument(rating.folder)
    if len(rating.estimates) == 1:
        (estimate,) = ranked
        printer.print_line(
            f"{estimate.name}: Elo {round(estimate.elo)} (95%: {_format_interval(estimate)})",
            "bold",
        )
        printer.print_line(
            f"The nearest level is {estimate.level}, at {LEVEL_ELOS[estimate.level - 1]}."
        )
    else:
        printer.print_table(
            ["player", "Elo", "95%", "nearest level", "games"],
            [
                [
                    f"{rank} {estimate.name}",
                    round(estimate.elo),
                    _format_interval(estimate),
                    estimate.level,
                    estimate.games,
                ]
                for rank, estimate in enumerate(ranked, 1)
            ],
        )
        printer.print_line()
    for estimate in ranked:
        if estimate.high < 0:
            printer.print_line(f"{estimate.name} is below random, where the scale starts.")
        if estimate.low > MAX_ELO:
            printer.print_line(f"{estimate.name} is above the top of the scale.")
        if estimate.faults:
            printer.print_line(
                f"{estimate.name} lost by forfeit: {format_cause_counts(estimate.faults)}"
            )
    if rating.games and rating.finished:
        if any(estimate.get_pending_games(rating.margin) for estimate in ranked):
            printer.print_line(
                f"--games {rating.games} stopped it before it reached --margin {rating.margin:g}."
            )
        else:
            printer.print_line(
                f"--margin {rating.margin:g} is reached: a smaller one plays more games."
            )
    printer.print_line(f"{rating.played} games (--seed {rating.seed}) are in {directory}")
    first_name = next(estimate.name for estimate in rating.estimates if estimate.games)
    printer.print_line(
        f"List losses: tulips games {directory} --loser={quote_argument(first_name)}"
    )
    print_snapshot_hint(printer, rating)
