"""Hints, graded moves, game reviews and position suites. See `docs/review.md`."""

from tulips._suite_format import SuiteEntry, encode_suite
from tulips.review.evaluation import (
    DEEP_NODES,
    SCREENING_RATIO,
    Grade,
    RankedMove,
    compute_fair_gold,
    estimate_move_lead,
    rank_moves,
)
from tulips.review.game_review import Review, review, reviewing
from tulips.review.judgement import Judgement, judge, suggest_move
from tulips.review.lines import Harvest, find_harvests
from tulips.review.messages import Message, Span, format_line
from tulips.review.purpose import Kind
from tulips.review.suite import (
    THEMES,
    AnswerScore,
    create_suite_entry,
    load_suite,
    rate_difficulty,
    score_answer,
)

__all__ = [
    "DEEP_NODES",
    "DEFAULT_NODES",
    "THEMES",
    "AnswerScore",
    "Grade",
    "Harvest",
    "Judgement",
    "Kind",
    "Message",
    "Mistake",
    "RankedMove",
    "Review",
    "Span",
    "SuiteEntry",
    "compute_fair_gold",
    "create_suite_entry",
    "encode_suite",
    "estimate_move_lead",
    "find_harvests",
    "format_line",
    "judge",
    "load_suite",
    "rank_moves",
    "rate_difficulty",
    "review",
    "reviewing",
    "score_answer",
    "suggest_move",
]

Mistake = Judgement
# The simulations behind each of `Review.chances`.
DEFAULT_NODES = DEEP_NODES // SCREENING_RATIO
