"""The Elo model, and the constants and types that the statistics modules share."""

import math
from typing import NamedTuple

Z_95 = 1.959964
ELO_PER_LOGIT = 400 / math.log(10)
# The possible mean scores of a pair: two games from one start, with the seats swapped.
PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
# Normalized Elo is this multiple of the t-value, (mean - 1/2) / standard deviation of a pair.
NORMALIZED_ELO_SCALE = 800 / (math.sqrt(2) * math.log(10))
# The points that are taken from a perfect score, or added to zero, so that its Elo is finite.
SWEEP_CORRECTION = 0.25


class Interval(NamedTuple):
    """An estimate and its 95% confidence interval."""

    value: float
    low: float
    high: float


def convert_score_to_elo(score: float, game_count: int) -> float:
    """Return the Elo difference that predicts the mean `score` of `game_count` games."""
    min_score = SWEEP_CORRECTION / game_count
    score = min(max(score, min_score), 1 - min_score)
    return 400 * math.log10(score / (1 - score))


def compute_expected_score(elo_difference: float) -> float:
    """Return the mean score of a player that is `elo_difference` above its opponent."""
    return 1 / (1 + math.exp(-elo_difference / ELO_PER_LOGIT))
