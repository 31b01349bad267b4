"""A performance rating: a player's Elo from games against opponents of known Elo."""

import math
from collections import Counter
from collections.abc import Callable, Iterable

from tulips.stats.elo import ELO_PER_LOGIT, SWEEP_CORRECTION, Z_95, Interval, compute_expected_score

# The opponent's Elo, and the points scored: 1, 0.5 or 0.
type Result = tuple[float, float]

# The search extends this many Elo beyond the weakest and the strongest opponent.
_SEARCH_MARGIN = 3000
_TOLERANCE = 0.01


def performance(results: Iterable[Result]) -> Interval:
    """Return the maximum-likelihood Elo and its 95% likelihood-ratio interval.

    If every game was won or every game was lost, the value is corrected by a quarter of a point,
    and one end of the interval is infinite. Without `results` the value is NaN.
    """
    game_counts: Counter[float] = Counter()
    points = 0.0
    for opponent_elo, game_points in results:
        game_counts[opponent_elo] += 1
        points += game_points
    if not (game_count := game_counts.total()):
        return Interval(math.nan, -math.inf, math.inf)

    def compute_expected_points(elo: float) -> float:
        scores = [compute_expected_score(elo - opponent_elo) for opponent_elo in game_counts]
        return math.sumprod(game_counts.values(), scores)

    def compute_log_likelihood(elo: float) -> float:
        logs = [
            math.log(compute_expected_score(opponent_elo - elo)) for opponent_elo in game_counts
        ]
        return points * elo / ELO_PER_LOGIT + math.sumprod(game_counts.values(), logs)

    min_elo, max_elo = min(game_counts) - _SEARCH_MARGIN, max(game_counts) + _SEARCH_MARGIN
    mode = _bisect(compute_expected_points, points, min_elo, max_elo)
    cutoff = compute_log_likelihood(mode) - Z_95**2 / 2
    corrected_points = min(max(points, SWEEP_CORRECTION), game_count - SWEEP_CORRECTION)
    return Interval(
        _bisect(compute_expected_points, corrected_points, min_elo, max_elo),
        _bisect(compute_log_likelihood, cutoff, min_elo, mode) if points else -math.inf,
        _bisect(compute_log_likelihood, cutoff, max_elo, mode) if points < game_count else math.inf,
    )


def _bisect(function: Callable[[float], float], target: float, below: float, above: float) -> float:
    """Solve `function(x) == target`, given `function(below) < target <= function(above)`."""
    while abs(above - below) > _TOLERANCE:
        middle = (below + above) / 2
        below, above = (middle, above) if function(middle) < target else (below, middle)
    return (below + above) / 2
