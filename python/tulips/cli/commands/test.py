"""Asks a player for its move in each position of a suite, and scores the answers."""

import argparse
import json
from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table

from tulips._engine import Game, cores
from tulips._executors.threads import open_workers, raise_if_cancelled
from tulips._text import escape_control_characters
from tulips.cli.options import PLAYER_HELP, parse_positive_float, parse_positive_int
from tulips.cli.progress import create_progress_bar
from tulips.cli.review_output import print_bot_output, print_indented
from tulips.players.session import request_moves
from tulips.players.spec import Player, resolve_player
from tulips.replay.responses import MoveResponse
from tulips.review import THEMES, AnswerScore, SuiteEntry, format_line, load_suite, score_answer
from tulips.review.messages import format_count

DEFAULT_TIMEOUT_MS = 10_000
# A player that gives no legal move in this many positions at the start is not asked again.
_MAX_INITIAL_FORFEITS = 5
_SHOWN_FAILURE_COUNT = 3


class _Answer(NamedTuple):
    entry: SuiteEntry
    response: MoveResponse
    score: AnswerScore


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("player", metavar="PLAYER", help=PLAYER_HELP)
    add("suite", metavar="SUITE", nargs="?", help="a suite file (default: the shipped suite)")
    add("--json", action="store_true", help="print the totals and every answer as JSON")
    add(
        "--timeout-ms",
        type=parse_positive_float,
        default=DEFAULT_TIMEOUT_MS,
        metavar="N",
        help=f"the time limit of an answer (default: {DEFAULT_TIMEOUT_MS})",
    )
    jobs_help = "positions at once (default: the physical cores)"
    add("-j", "--jobs", type=parse_positive_int, metavar="N", help=jobs_help)


def run(args: argparse.Namespace) -> None:
    if not (entries := load_suite(args.suite)):
        raise ValueError(f"{args.suite}: the suite has no positions")
    player = resolve_player(args.player)
    answers = _collect_answers(player, entries, args.timeout_ms, args.jobs or cores()[1])
    console = Console(highlight=False, markup=False, emoji=False)
    if len(answers) < len(entries):
        _print_failure(Console(stderr=True, highlight=False, markup=False, emoji=False), answers[0])
        raise ValueError(f"{player.name} gave no legal move in the first {len(answers)} positions")
    themes = sorted({entry.theme for entry in entries})
    totals = {
        theme: _compute_totals([answer for answer in answers if answer.entry.theme == theme])
        for theme in themes
    }
    if args.json:
        result = {"player": player.name, **_compute_totals(answers), "themes": totals}
        print(json.dumps(result | {"answers": [*map(_serialize_answer, answers)]}))
        return
    console.print(_create_table(player.name, totals, _compute_totals(answers)))
    _print_failures(console, answers)


def _collect_answers(
    player: Player, entries: Sequence[SuiteEntry], timeout_ms: float, job_count: int
) -> list[_Answer]:
    """Return the answers in order. They end early if the first ones are all forfeits."""
    answers: list[_Answer] = []
    with create_progress_bar() as bar, open_workers(job_count, None) as workers:
        request_answer = partial(_request_answer, player, timeout_ms)
        results = workers.executor.map(request_answer, range(len(entries)), entries)
        for answer in bar.track(results, total=len(entries), description="testing"):
            answers.append(answer)
            is_at_limit = len(answers) == _MAX_INITIAL_FORFEITS
            if is_at_limit and all(answer.response.termination for answer in answers):
                break
    return answers


def _request_answer(player: Player, timeout_ms: float, index: int, entry: SuiteEntry) -> _Answer:
    """Restart the player. `index` seeds a built-in one, so its random moves are independent."""
    game = Game.from_notation(entry.notation)
    (response,), _ = request_moves(
        player, [game], seed=index, timeout_ms=timeout_ms, check=raise_if_cancelled
    )
    response = response.apply_to(game)
    return _Answer(entry, response, score_answer(entry, response.turn.move))


def _compute_totals(answers: Sequence[_Answer]) -> dict[str, float]:
    return {
        "positions": len(answers),
        "solved": sum(answer.score.is_solved for answer in answers),
        "forfeits": sum(answer.response.termination is not None for answer in answers),
        "win_chance_lost": round(fmean(answer.score.win_chance_loss for answer in answers), 4),
    }


def _create_table(
    player_name: str, totals_by_theme: dict[str, dict[str, float]], overall: dict[str, float]
) -> Table:
    table = Table("theme", title=escape_control_characters(player_name), box=box.HORIZONTALS)
    for heading in "positions", "solved", "share", "win chance lost":
        table.add_column(heading, justify="right")

    def add_row(label: str, totals: dict[str, float]) -> None:
        positions, solved = totals["positions"], totals["solved"]
        share, loss = f"{solved / positions:.1%}", f"{totals['win_chance_lost']:.1%}"
        table.add_row(escape_control_characters(label), str(positions), str(solved), share, loss)

    for theme, totals in totals_by_theme.items():
        add_row(THEMES.get(theme, theme), totals)
    table.add_section()
    add_row("all", overall)
    return table


def _print_failures(console: Console, answers: Sequence[_Answer]) -> None:
    """Print the first forfeit, and the easiest positions that got a wrong move."""
    if forfeits := [answer for answer in answers if answer.response.termination]:
        console.print(f"No legal move in {format_count(len(forfeits), 'position')}. The first:")
        _print_failure(console, forfeits[0])
    unsolved = [
        answer for answer in answers if answer.response.turn.move and not answer.score.is_solved
    ]
    if unsolved:
        console.print("The easiest unsolved positions:")
        unsolved.sort(key=lambda answer: answer.entry.difficulty or 0)
        for answer in unsolved[:_SHOWN_FAILURE_COUNT]:
            _print_failure(console, answer)


def _print_failure(console: Console, answer: _Answer) -> None:
    entry, turn, termination = answer.entry, answer.response.turn, answer.response.termination
    console.print(f'tulips analyse "{entry.notation}"', style="bold", soft_wrap=True)
    played = format_line([turn.move]) if turn.move else termination
    print_indented(console, f"played: {played}; best: {format_line([entry.best])}")
    print_bot_output(console, turn.comment, turn.stderr)


def _serialize_answer(answer: _Answer) -> dict[str, object]:
    entry, turn, score = answer.entry, answer.response.turn, answer.score
    return entry._asdict() | {
        "move": turn.move,
        "solved": score.is_solved,
        "win_chance_lost": round(score.win_chance_loss, 4),
        "forfeit": answer.response.termination,
        "ms": turn.ms,
        "comment": turn.comment,
        "stderr": turn.stderr,
    }
