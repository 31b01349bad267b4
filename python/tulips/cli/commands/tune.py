"""Tunes a bot's parameters by play: tulips tune './bot {x} {y}' x=0.0..10.0 y=1..20"""

import argparse
import math
from functools import partial

from tulips.cli import options
from tulips.cli.output import quote_argument
from tulips.cli.standings_table import Printer, format_cause_counts, format_elo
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
from tulips.stats.elo import Interval
from tulips.tuning.parameters import Parameter, Values, format_decimal, parse_ranges
from tulips.tuning.run import DEFAULT_GAMES, Tuning

_UNICODE_BARS, _ASCII_BARS = "▁▂▃▄▅▆▇█", "01234567"
_SPARKLINE_WIDTH = 24
# If the best value is within this fraction of an end of its range, the optimum may be outside.
_BOUNDARY_FRACTION = 0.05
_HIGH_TIED_FRACTION = 0.8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("template", nargs="?", metavar="PLAYER", help="a player with {name} for each parameter")
    ranges_help = "an integer if both ends are; append @START to start elsewhere than in the middle"
    add("ranges", nargs="*", metavar="NAME=LOW..HIGH", help=ranges_help)
    add("--against", metavar="PLAYER", help="the opponent (default: the bot itself)")
    games_help = f"the number of tuning games (default: {DEFAULT_GAMES})"
    add("--games", type=options.parse_positive_int, metavar="N", help=games_help)
    closing_help = (
        "for each final test of the tuned and the start values (default: a fifth of --games)"
    )
    add("--closing-games", type=options.parse_positive_int, metavar="N", help=closing_help)
    add_start_options(parser)
    add_tournament_options(parser, "tunes")


def run(args: argparse.Namespace) -> None:
    tuning = _create_tuning(args) if args.resume is None else _load_tuning(args)
    with report_result(tuning, args, _print_result):
        if args.resume is not None:
            tuning.prepare(args.template, args.against)
        run_with_progress(tuning, args, partial(_format_status, tuning), log_progress=True)


def _create_tuning(args: argparse.Namespace) -> Tuning:
    if args.template is None:
        raise ValueError("name a player and its parameters: tulips tune './bot {x}' x=0.0..10.0")
    return Tuning(
        args.template,
        parse_ranges(args.ranges),
        args.games or DEFAULT_GAMES,
        against=args.against,
        closing_games=args.closing_games,
        seed=args.seed,
        rules=Rules(**get_rule_settings(args)),
        balanced=args.balanced,
        starts=args.starts,
        folder=get_new_directory(args),
    )


def _load_tuning(args: argparse.Namespace) -> Tuning:
    tuning = load_tournament(Tuning, args, games=args.games, closing_games=args.closing_games)
    saved = {parameter.name: parameter for parameter in tuning.parameters}
    for name, bounds in parse_ranges(args.ranges).items():
        # `repr` distinguishes an integer range from a real one.
        if name not in saved or repr(Parameter.from_range(name, bounds, saved[name].start)) != repr(
            saved[name]
        ):
            ranges = " ".join(
                f"{parameter}@{format_decimal(parameter.start)}" for parameter in saved.values()
            )
            raise ValueError(f"{tuning.folder} began with {ranges}, which cannot change")
    return tuning


def _format_status(tuning: Tuning) -> str:
    if tuning.closing:
        return "external test" if tuning.closing.finished and tuning.external else "closing match"
    return " ".join(f"{name}={format_decimal(value)}" for name, value in tuning.best.items())


def _format_sparkline(parameter: Parameter, trajectory: list[tuple[int, Values]], bars: str) -> str:
    width = min(_SPARKLINE_WIDTH, len(trajectory))
    indices = (column * (len(trajectory) - 1) // max(1, width - 1) for column in range(width))
    fractions = (parameter.normalize(trajectory[index][1][parameter.name]) for index in indices)
    return "".join(bars[round(fraction * (len(bars) - 1))] for fraction in fractions)


def _compare_ratings(tuned: Interval, start: Interval) -> str:
    """Return a sentence on two independent estimates, by the 95% interval of their difference."""
    difference = tuned.value - start.value
    if difference > math.hypot(tuned.value - tuned.low, start.high - start.value):
        return "tuned is stronger there than start."
    if -difference > math.hypot(tuned.high - tuned.value, start.value - start.low):
        return "start is stronger there than tuned."
    return "These games do not show which is stronger there."


def _print_tests(printer: Printer, tuning: Tuning) -> None:
    if tuning.closing and (pairing := tuning.closing.pairings[0]).stats.pairs:
        tally = pairing.tally
        score = f"{tally.wins} wins, {tally.draws} draws, {tally.losses} losses"
        printer.print_line(f"tuned against start, on new fields: {score}")
        printer.print_line(f"Elo {format_elo(pairing.stats.elo)}. {pairing.conclusion()}")
    if ratings := tuning.external_ratings:
        reference = f"Elo against {tuning.against}" if tuning.against else "Elo on the scale"
        tuned, start = (format_elo(rating, "+" if tuning.against else "") for rating in ratings)
        printer.print_line(f"{reference}: tuned {tuned}, start {start}")
        printer.print_line(_compare_ratings(*ratings))


def _print_result(tuning: Tuning) -> None:
    printer, best, trajectory, directory = (
        Printer(),
        tuning.best,
        tuning.path,
        quote_argument(tuning.folder),
    )
    bars = _UNICODE_BARS if printer.console.encoding.startswith("utf") else _ASCII_BARS
    rows: list[list[object]] = []
    for parameter in tuning.parameters:
        values = map(format_decimal, (parameter.start, best[parameter.name]))
        rows.append([parameter, *values, _format_sparkline(parameter, trajectory, bars)])
    printer.print_table(["parameter", "start", "best", "path"], rows)
    printer.print_line()
    for parameter in tuning.parameters:
        is_interior = (
            _BOUNDARY_FRACTION < parameter.normalize(best[parameter.name]) < 1 - _BOUNDARY_FRACTION
        )
        is_boolean = parameter.denormalize(0.5) == parameter.high
        if not (is_interior or is_boolean):
            printer.print_line(
                f"{parameter.name} is at an end of its range: a wider one may do better."
            )
    if tuning.tied_fraction > _HIGH_TIED_FRACTION:
        advice = (
            ", or an opponent of its own strength"
            if tuning.against
            else ""
            if tuning.config.balanced
            else ", or --balanced"
        )
        printer.print_line(
            f"{tuning.tied_fraction:.0%} of the steps tied: try wider ranges{advice}."
        )
    if tuning.faults:
        printer.print_line(f"Forfeits counted as losses: {format_cause_counts(tuning.faults)}")
        printer.print_line(f"List them: tulips games {directory} --cause forfeit")
    _print_tests(printer, tuning)
    printer.print_line(f"Best: {tuning.best_player}", "bold")
    printer.print_line(f"{tuning.played} games (--seed {tuning.seed}) are in {directory}")
    if tuning.plot_path and tuning.plot_path.exists():
        printer.print_line(f"The paths are plotted in {quote_argument(tuning.plot_path)}")
