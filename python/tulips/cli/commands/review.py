"""Finds the mistakes that lost a game, or each game in a directory."""

import argparse
import json
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table

from tulips._engine import cores
from tulips._executors.threads import open_workers, raise_if_cancelled
from tulips._storage.atomic import write_atomically
from tulips._storage.overwrite import check_overwrite
from tulips._suite_format import SUITE_FOOTER
from tulips._text import escape_control_characters
from tulips._types import SIDES, Side
from tulips.arena.listing import list_games, select_games
from tulips.cli.options import parse_positive_int
from tulips.cli.output import quote_argument
from tulips.cli.progress import create_progress_bar
from tulips.cli.review_output import (
    print_bot_output,
    print_indented,
    print_judgement,
)
from tulips.replay import Replay, Turn
from tulips.replay.summary import Row, read_row
from tulips.review import (
    DEEP_NODES,
    Judgement,
    Review,
    SuiteEntry,
    create_suite_entry,
    encode_suite,
    rate_difficulty,
    reviewing,
)
from tulips.review.messages import format_count

PHASES = ("start", "middle", "end")
# The start is each side's first turns, and the end its last.
_PHASE_TURN_COUNT = 20


class _Task(NamedTuple):
    """A game to review, for `side` or for both."""

    row: Row
    side: Side | None


class _Mistake(NamedTuple):
    judgement: Judgement
    phase: str
    turn: Turn
    is_turning_point: bool


class _Result(NamedTuple):
    task: _Task
    review: Review
    mistakes: list[_Mistake]
    suite_entries: list[SuiteEntry]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="PATH", help="a replay, or the directory of a match or of replays")
    add("--player", metavar="NAME", help="review only this player; a part of its name is enough")
    add("--json", action="store_true", help="print every mistake as JSON")
    add("--suite", metavar="FILE", help="save the positions of the mistakes, for `tulips test`")
    add("--force", action="store_true", help="replace FILE even if it was modified")
    add(
        "--nodes",
        type=parse_positive_int,
        default=DEEP_NODES,
        metavar="N",
        help=f"simulations of each deep search (default: {DEEP_NODES})",
    )
    add("-j", "--jobs", type=parse_positive_int, metavar="N", help="threads (default: all cores)")


def run(args: argparse.Namespace) -> None:
    if args.suite is not None:
        check_overwrite(args.suite, SUITE_FOOTER, force=args.force)
    is_directory = os.path.isdir(args.path)
    tasks = _select_losses(args) if is_directory else [_select_game(args)]
    console, results = Console(highlight=False, markup=False, emoji=False), []
    for result in _review_games(tasks, args):
        results.append(result)
        if not args.json:
            _print_result(console, result, show_all=not is_directory)
    mistakes = [mistake for result in results for mistake in result.mistakes]
    entries = {entry.notation: entry for result in results for entry in result.suite_entries}
    if entries:
        write_atomically(args.suite, encode_suite(entries.values()))
    if args.json:
        games = [*map(_serialize_result, results)]
        print(json.dumps({"games": games, "totals": _count_mistakes(mistakes)}))
        return
    if mistakes:
        console.print(_create_totals_table(mistakes, len(results)))
    else:
        print("No mistakes found." if results else "No lost games to review.")
    if entries:
        print(f"Saved {format_count(len(entries), 'position')}. Test a player on them:")
        print(f"  tulips test PLAYER {quote_argument(args.suite)}")
    elif args.suite is not None:
        print(f"No positions to save: {quote_argument(args.suite)} was not written.")


def _select_losses(args: argparse.Namespace) -> list[_Task]:
    if not (rows := list_games(args.path)):
        raise ValueError(f"{args.path} holds no games: expected a replay, or a directory of them")
    losses = select_games(rows, loser=args.player)
    return [_Task(row, row["loser_seat"]) for row in losses if row["loser_seat"]]


def _select_game(args: argparse.Namespace) -> _Task:
    row = read_row(args.path)
    if args.player is None:
        return _Task(row, None)
    sides = [side for side in SIDES if select_games([row], player=args.player, seat=side)]
    return _Task(row, sides[0] if len(sides) == 1 else None)


def _review_games(tasks: Sequence[_Task], args: argparse.Namespace) -> Iterator[_Result]:
    """Yield the results in order. The progress bar is hidden while the caller prints one."""
    thread_count = args.jobs or cores()[0]
    job_count = max(min(thread_count, len(tasks)), 1)
    with create_progress_bar() as bar, open_workers(job_count, None) as workers:
        bar_id = bar.add_task(f"reviewing {format_count(len(tasks), 'game')}", total=len(tasks))
        review_game = partial(
            _review_game,
            nodes=args.nodes,
            thread_count=-(-thread_count // job_count),
            create_suite=args.suite is not None,
            advance=partial(bar.advance, bar_id),
        )
        for result in workers.executor.map(review_game, tasks):
            bar.stop()
            yield result
            bar.start()


def _review_game(
    task: _Task, nodes: int, thread_count: int, create_suite: bool, advance: Callable[[float], None]
) -> _Result:
    replay, progress = Replay.load(task.row["file"]), 0.0
    for review in reviewing(replay, side=task.side, nodes=nodes, threads=thread_count):
        raise_if_cancelled()
        advance(review.progress - progress)
        progress = review.progress
    mistakes = [
        _Mistake(
            judgement,
            _get_phase(replay, judgement.ply),
            replay.turns[judgement.ply - 1] if judgement.ply <= len(replay.turns) else Turn(None),
            judgement.ply == review.turning_point,
        )
        for judgement in review.mistakes
    ]
    entries = [
        entry._replace(
            difficulty=rate_difficulty(entry), source=f"{task.row['file']} ply {judgement.ply}"
        )
        for judgement in (review.mistakes if create_suite else ())
        if judgement.grade != "inaccuracy" or judgement.ply == review.turning_point
        if (entry := create_suite_entry(replay, judgement))
    ]
    return _Result(task, review, mistakes, entries)


def _get_phase(replay: Replay, ply: int) -> str:
    if replay.game(ply - 1).turns_left <= _PHASE_TURN_COUNT:
        return "end"
    return "start" if ply <= 2 * _PHASE_TURN_COUNT else "middle"


def _count_mistakes(mistakes: Sequence[_Mistake]) -> dict[str, dict[str, int]]:
    """Return, for each kind in descending order of count, the count in each phase and overall."""
    totals = {}
    for kind, count in Counter(mistake.judgement.kind for mistake in mistakes).most_common():
        of_kind = [mistake for mistake in mistakes if mistake.judgement.kind == kind]
        totals[str(kind)] = {
            **{phase: sum(mistake.phase == phase for mistake in of_kind) for phase in PHASES},
            "total": count,
            "turning_points": sum(mistake.is_turning_point for mistake in of_kind),
        }
    return totals


def _create_totals_table(mistakes: Sequence[_Mistake], game_count: int) -> Table:
    table = Table(
        "kind", title=f"Mistakes in {format_count(game_count, 'game')}", box=box.HORIZONTALS
    )
    for heading in (*PHASES, "total", "turning points"):
        table.add_column(heading, justify="right")
    totals = _count_mistakes(mistakes)
    for kind, counts in totals.items():
        table.add_row(kind, *map(str, counts.values()))
    table.add_section()
    columns = zip(*(counts.values() for counts in totals.values()), strict=True)
    table.add_row("all", *(str(sum(column)) for column in columns))
    return table


def _print_result(console: Console, result: _Result, *, show_all: bool) -> None:
    """Print every mistake and find, or without `show_all` only the first mistake."""
    row, review = result.task.row, result.review
    heading = f"{row['file']}: {row['tulips']} (tulips) against {row['daisies']} (daisies)"
    console.print(escape_control_characters(heading), style="bold underline", soft_wrap=True)
    accuracies = [f"{side} {value:.0f}%" for side, value in review.accuracy.items() if value]
    accuracy = f" Accuracy: {', '.join(accuracies)}." if accuracies else ""
    print_indented(console, review.summary + accuracy)
    for mistake in result.mistakes if show_all else result.mistakes[:1]:
        if show_all:
            console.print()
        print_judgement(console, mistake.judgement, " (turning point)" * mistake.is_turning_point)
        print_bot_output(console, mistake.turn.comment, mistake.turn.stderr)
    for find in review.finds if show_all else ():
        console.print()
        print_judgement(console, find, " (a good find)")
    if result.mistakes:
        ply = result.mistakes[0].judgement.ply - 1
        command = f"tulips analyse {quote_argument(row['file'])} --ply {ply}"
        console.print(f"{'\n' * show_all}See the position: {command}", style="dim", soft_wrap=True)
    console.print()


def _serialize_result(result: _Result) -> dict[str, object]:
    row, review = result.task.row, result.review
    mistakes = [
        judgement._asdict() | {"phase": phase, "comment": turn.comment, "stderr": turn.stderr}
        for judgement, phase, turn, _ in result.mistakes
    ]
    return {
        "file": row["file"],
        "players": {side: row[side] for side in SIDES},
        "loser": row["loser_seat"],
        "summary": review.summary,
        "turning_point": review.turning_point,
        "accuracy": review.accuracy,
        "mistakes": mistakes,
        "finds": [find._asdict() for find in review.finds],
    }
