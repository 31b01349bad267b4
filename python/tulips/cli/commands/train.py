"""Trains the bot's network by self-play. Run it again on the same directory to resume."""

import argparse
import time
from collections.abc import Callable
from dataclasses import fields
from datetime import timedelta
from pathlib import Path

import rich.progress
from rich.console import Console

from tulips import _engine
from tulips._executors.threads import open_workers
from tulips._text import escape_control_characters
from tulips.cli.options import add_scheduler_option, parse_positive_float, parse_positive_int
from tulips.train.config import TrainingConfig
from tulips.train.history import GenerationMetrics
from tulips.train.progress import Progress
from tulips.train.samples import SAMPLE
from tulips.train.selfplay import MAX_LEAVES, MAX_NODES


def _create_range_parser[T: (int, float)](minimum: T, maximum: T) -> Callable[[str], T]:
    def parse_number(text: str) -> T:
        if not minimum <= (value := type(minimum)(text)) <= maximum:
            raise argparse.ArgumentTypeError(f"must be from {minimum} to {maximum:,}, got {text}")
        return value

    # argparse reports text that is not a number as an "invalid NAME value".
    parse_number.__name__ = type(minimum).__name__
    return parse_number


_OPTIONS: dict[str, tuple[Callable[[str], float], str]] = {
    "minutes": (
        _create_range_parser(1e-9, 1e7),
        "total training time, including the time before a resume",
    ),
    "nodes": (_create_range_parser(1, MAX_NODES), "simulations of a full search for a move"),
    "full_fraction": (
        _create_range_parser(0.01, 1.0),
        "fraction of moves with a full search; the rest get a quarter, and train only the value",
    ),
    "leaves": (_create_range_parser(0, MAX_LEAVES), "leaves of each move's search to train on"),
    "leaf_nodes": (_create_range_parser(1, MAX_NODES), "simulations for each of those leaves"),
    "generation": (_create_range_parser(1, 10**8), "minimum new positions per round of learning"),
    "window": (
        _create_range_parser(1, 10**9),
        f"maximum positions in memory, at {SAMPLE.itemsize} bytes each",
    ),
    "reuse": (parse_positive_float, "positions trained on per round, in units of --generation"),
    "batch": (_create_range_parser(1, 10**6), "positions per gradient step; 256 use one thread"),
    "rate": (_create_range_parser(1e-9, 1.0), "learning rate at minute 0"),
    "final_rate": (_create_range_parser(0.0, 1.0), "learning rate at the last minute"),
    "match_every": (parse_positive_int, "generations between the matches that rate and promote"),
    "match_pairs": (_create_range_parser(1, 10**6), "pairs of games in a match"),
    "seed": (parse_positive_int, "seed of the games and of a random network"),
    "samples_gb": (parse_positive_float, "delete this run's oldest samples beyond N gigabytes"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("directory", nargs="?", type=Path, default="runs/default", help="default: %(default)s")
    add(
        "--weights",
        metavar="FILE",
        help="the initial network: a file, `levels` (the default), `shipped`, or `none` for random",
    )
    for name, (parse, description) in _OPTIONS.items():
        default = getattr(TrainingConfig, name)
        description += f" (default: {default})" if default else ""
        add(
            f"--{name.replace('_', '-')}",
            type=parse,
            default=default,
            metavar="N",
            help=description,
        )
    add("--jobs", type=parse_positive_int, metavar="N", help="threads (default: one per core)")
    add_scheduler_option(parser)
    add("--force", action="store_true", help="replace outputs that this run did not write")


def _read_initial_weights(name: str | None) -> bytes | None:
    if name == "none":
        return None
    if name in (None, "levels"):
        return _engine.get_level_weights()
    return _engine.read_weights(None if name == "shipped" else name)


def run(args: argparse.Namespace) -> None:
    weights, jobs = _read_initial_weights(args.weights), args.jobs or _engine.cores()[0]
    config = TrainingConfig(*(getattr(args, field.name) for field in fields(TrainingConfig)))
    display = _Display()
    display.print_line(f"Training in {args.directory} until minute {config.minutes:g}")
    # JAX takes seconds to import, which `--help` and a bad option should not wait for.
    from tulips.train.directory import BEST, LATEST, open_run_directory
    from tulips.train.run import TrainingRun

    with (
        open_run_directory(args.directory, args.force, display.print_line) as directory,
        open_workers(jobs, args.scheduler) as workers,
    ):
        training = TrainingRun(directory, config, workers, weights, jobs, display.show_progress)
        if minutes := training.history.seconds / 60:
            note = ", so --weights is ignored" if args.weights else ""
            display.print_line(f"Resuming from the checkpoint at minute {minutes:.1f}{note}")
        display.deadline, rows = training.deadline, []
        with display.bars:
            for row in training.iter_generations():
                display.print_metrics(row)
                rows.append(row)
    best, latest = args.directory / BEST, args.directory / LATEST
    if any(row.promoted for row in rows):
        display.print_line(f"The best network is {best}")
    elif rows:
        origin = "is unchanged" if minutes else "is the initial network"
        display.print_line(f"No network was promoted: {best} {origin}, and the last is {latest}")
    elif minutes >= config.minutes:
        display.print_line(f"The run has used its --minutes; the best network is {best}")
    else:
        display.print_line("No network was promoted: no game finished within --minutes")


class _Display:
    """A progress bar for each active phase. A log gets one line when a phase first starts."""

    def __init__(self) -> None:
        self._console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
        columns = "{task.description}", rich.progress.BarColumn(20), "{task.fields[text]}"
        self.bars = rich.progress.Progress(
            *columns, console=self._console, transient=True, disable=not self._console.is_terminal
        )
        self.deadline, self._tasks = 0.0, dict[str, rich.progress.TaskID]()

    def print_line(self, text: str) -> None:
        self._console.print(escape_control_characters(text))

    def show_progress(self, progress: Progress) -> None:
        size = f"{progress.total:,} {progress.unit}"
        if progress.name not in self._tasks:
            self._tasks[progress.name] = self.bars.add_task(progress.name, text="")
            if self.bars.disable:
                self.print_line(f"{progress.name}: {size}")
        self.bars.update(
            self._tasks[progress.name],
            total=progress.total,
            completed=progress.completed,
            visible=progress.completed < progress.total,
            text=f"{size}, {progress.units_per_second:,.0f}/s; {self._format_time_left()}",
        )

    def print_metrics(self, row: GenerationMetrics) -> None:
        self.print_line(
            f"generation {row.generation}: {row.positions:,} positions, "
            f"{row.positions_per_second:,}/s; held-out value {row.held_out_value_loss:.4f}, "
            f"policy {row.held_out_policy_loss:.3f}; {self._format_time_left()}"
        )
        if row.elo is not None:
            self.print_line(
                f"  Elo {row.elo:.0f} (95%: {row.low:.0f} to {row.high:.0f}); "
                f"{row.score:.1%} against the best: {'' if row.promoted else 'not '}promoted"
            )

    def _format_time_left(self) -> str:
        return f"{timedelta(seconds=round(max(0, self.deadline - time.monotonic())))} left"
