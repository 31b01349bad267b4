"""The options, the progress bar and the reporting that `match`, `rate` and `tune` share."""

import argparse
import json
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.markup import escape

from tulips._text import escape_control_characters
from tulips.arena.starts import DEFAULT_BALANCED_PLIES, read_start_notations
from tulips.arena.tournament import Tournament
from tulips.cli import options
from tulips.cli.game_options import add_game_options, get_game_settings
from tulips.cli.output import quote_argument
from tulips.cli.progress import create_progress_bar

_MAX_STATUS_LENGTH = 50
_PROGRESS_LINE_COUNT = 10

type AnyTournament = Tournament[Any, Any]


def add_tournament_options(
    parser: argparse.ArgumentParser, parent_directory: str, opening: int = 0
) -> None:
    """Add the shared options. New output directories are created in `parent_directory`."""
    add = parser.add_argument
    add("--seed", type=int, metavar="N", help="selects the fields (default: random, and reported)")
    add_game_options(parser, opening)
    add("--adjudicate", action="store_true", help="end a game early once one side cannot recover")
    jobs_help = "games at once (default: as many as fit the physical cores)"
    add("--jobs", type=options.parse_positive_int, metavar="N", help=jobs_help)
    options.add_scheduler_option(parser)
    add(
        "--out",
        metavar="DIR",
        help=f"the output directory (default: a new one in {parent_directory}/)",
    )
    add("--resume", nargs="?", const="", metavar="DIR", help="continue a run, or show its result")
    add("--force", action="store_true", help="replace an output that tulips did not write")
    add("--json", action="store_true", help="print the result as JSON")
    parser.set_defaults(parent_directory=parent_directory, balanced=False, starts=None)


def add_start_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    balanced_help = (
        f"random openings in which neither side leads (default: {DEFAULT_BALANCED_PLIES} plies)"
    )
    add("--balanced", action="store_true", help=balanced_help)
    add(
        "--starts",
        metavar="FILE",
        help="start from the positions of a suite or a list of notations",
    )


def get_rule_settings(args: argparse.Namespace) -> dict[str, Any]:
    """Return the given options as fields of `Rules`."""
    return get_game_settings(args) | ({"adjudicate": True} if args.adjudicate else {})


def get_new_directory(args: argparse.Namespace) -> Path:
    # The process id distinguishes runs that start in the same second.
    default_name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
    return Path(args.out or Path(args.parent_directory, default_name))


def load_tournament[T: AnyTournament](
    tournament_type: type[T], args: argparse.Namespace, **settings: object
) -> T:
    """Load the run to resume, and raise if an option differs from its saved settings.

    `settings` are more fields of its config, with `None` for an option that was not given.
    """
    if not (directory := args.resume or args.out):
        raise ValueError("--resume needs a directory")
    tournament = tournament_type.load(directory)
    config, rules = tournament.config, get_rule_settings(args)
    # Repeating an official limit sets this field, and is not a change.
    rules.pop("clock_built_ins", None)
    settings |= {"seed": args.seed, "balanced": args.balanced or None}
    for saved, given in ((config.rules, rules), (config, settings)):
        for name, value in given.items():
            if value != getattr(saved, name) and (value is not None or given is rules):
                raise ValueError(
                    f"{directory} began with {name} {getattr(saved, name)}, which cannot change"
                )
    if args.starts and read_start_notations(args.starts) != config.start_notations:
        raise ValueError(
            f"{directory} began with other starts than {args.starts}, which cannot change"
        )
    return tournament


@contextmanager
def report_result[T: AnyTournament](
    tournament: T, args: argparse.Namespace, print_result: Callable[[T], None]
) -> Iterator[None]:
    """Print the result of the games played on exit, also after an error, Ctrl-C or SIGTERM."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        if tournament.played and args.json:
            print(json.dumps(tournament.to_json()))
        elif tournament.played:
            print_result(tournament)
            if not tournament.finished:
                command, directory = tournament.config.COMMAND, quote_argument(tournament.folder)
                print(f"Unfinished. Continue with: tulips {command} --resume {directory}")


def run_with_progress(
    tournament: AnyTournament,
    args: argparse.Namespace,
    get_status: Callable[[], str],
    *,
    log_progress: bool = False,
) -> None:
    """Run `tournament` with a progress bar. Without a terminal, `log_progress` prints lines."""
    console = Console(stderr=True)
    with create_progress_bar(console) as bar:
        task = bar.add_task("playing", total=tournament.total, completed=tournament.played)

        def show_progress(*_: object) -> None:
            played, total = tournament.played, tournament.total
            if not bar.disable:
                description = escape(escape_control_characters(get_status())[:_MAX_STATUS_LENGTH])
                bar.update(task, total=total, completed=played, description=description)
            elif log_progress and played % max(1, total // _PROGRESS_LINE_COUNT) == 0:
                print(f"{played}/{total} games: {get_status()}", file=sys.stderr)

        tournament.run(args.jobs, scheduler=args.scheduler, on_game=show_progress, force=args.force)
