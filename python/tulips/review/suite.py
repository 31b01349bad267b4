"""Position suites: entries from mistakes, their difficulty, and the score of a player's answers."""

import os
from importlib.resources import as_file, files
from typing import NamedTuple

from tulips._engine import Bot, Game
from tulips._suite_format import SuiteEntry, read_suite
from tulips._types import Move
from tulips.replay import Replay
from tulips.review.evaluation import (
    DEEP_NODES,
    MISTAKE_LOSS,
    SCREENING_RATIO,
    PositionAnalysis,
)
from tulips.review.judgement import Judgement
from tulips.review.purpose import find_purpose

THEMES = {
    "star": "Stop a star",
    "missed": "Take a harvest",
    "early": "Grow a star",
    "fight": "Count a fight",
    "waste": "Save gold",
    "broke": "Keep enough gold",
    "position": "Find the best move",
}
SHIPPED_SUITE_NAME = "shipped.suite"

# Difficulty is measured with this many seeds of a bot at every step of the Elo scale.
_ELO_STEP, _MAX_ELO, _SEEDS_PER_ELO = 200, 4600, 3


class AnswerScore(NamedTuple):
    """Whether a move solves a position, and the win chance that it loses, from 0 to 1."""

    is_solved: bool
    win_chance_loss: float


def load_suite(path: str | os.PathLike[str] | None = None) -> list[SuiteEntry]:
    """Return the entries of the suite at `path`, or by default of the shipped suite."""
    if path is not None:
        return read_suite(path)
    with as_file(files(__package__) / SHIPPED_SUITE_NAME) as shipped_path:
        return read_suite(shipped_path)


def create_suite_entry(replay: Replay, mistake: Judgement) -> SuiteEntry | None:
    """Return the position before `mistake` as a puzzle.

    Return None for a good move, a forfeit, or a lost fight, which is not the fault of one move.
    """
    if mistake.move is None or mistake.better is None or mistake.kind == "fight":
        return None
    game = replay.game(mistake.ply - 1)
    theme = find_purpose(game, mistake.better).kind if mistake.kind == "position" else mistake.kind
    return SuiteEntry(game.notation, mistake.better, theme, played=mistake.move)


def rate_difficulty(entry: SuiteEntry) -> int:
    """Return the Elo at which `Bot(elo=)` plays `entry.best` half of the time.

    This is the Spearman-Karber estimate: the failure rate, integrated over the Elo scale.
    """
    game = Game.from_notation(entry.notation)
    failure_count = sum(
        Bot(elo=elo, seed=elo + index).choose(game) != entry.best
        for elo in range(_ELO_STEP // 2, _MAX_ELO, _ELO_STEP)
        for index in range(_SEEDS_PER_ELO)
    )
    return int(round(_ELO_STEP * failure_count / _SEEDS_PER_ELO, -1))


def score_answer(entry: SuiteEntry, move: Move | None) -> AnswerScore:
    """Score a legal `move`, or None for a forfeit. A move as good as `entry.best` solves it.

    A shallow search rejects most other moves. The deep search decides on the rest.
    """
    if move == entry.best:
        return AnswerScore(True, 0.0)
    game = Game.from_notation(entry.notation)
    for nodes in DEEP_NODES // SCREENING_RATIO, DEEP_NODES:
        analysis = PositionAnalysis(game, nodes)
        if move is None:
            return AnswerScore(False, analysis.search_move(entry.best).win_chance)
        comparison = analysis.compare_moves(move, entry.best)
        if comparison.loss >= MISTAKE_LOSS:
            break
    return AnswerScore(comparison.is_good, max(comparison.win_chance_loss, 0.0))
