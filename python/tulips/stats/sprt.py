"""The generalized sequential probability ratio test (SPRT), with bounds in normalized Elo.

`counts` are pentanomial counts: the number of pairs with each of `PAIR_SCORES`.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Literal

from tulips.stats.elo import NORMALIZED_ELO_SCALE, PAIR_SCORES

type Bounds = tuple[float, float]
# H0 accepts the lower bound, and H1 the upper bound.
type SprtResult = Literal["H0", "H1"]

# The threshold for error rates of 5% in each direction.
LLR_THRESHOLD = math.log(0.95 / 0.05)
# The e-value test adds at most 1 / E_VALUE_THRESHOLD to each error rate.
E_VALUE_THRESHOLD = 2000
_BET_FRACTIONS = (0.25, 0.5, 0.75, 0.999)
_GRID_INTERVALS, _GOLDEN_SECTION_STEPS, _MAX_NEWTON_STEPS = 8, 14, 100
_GOLDEN_FRACTION = (3 - math.sqrt(5)) / 2


def compute_llr(counts: Sequence[int], bounds: Bounds) -> float:
    """Return the log-likelihood ratio of the upper bound to the lower bound.

    The likelihood of a bound is that of the most likely distribution with that normalized Elo.
    """
    lower, upper = (
        _compute_log_likelihood(tuple(counts), bound / NORMALIZED_ELO_SCALE) for bound in bounds
    )
    return upper - lower


def get_sprt_result(counts: Sequence[int], bounds: Bounds) -> SprtResult | None:
    """Return the hypothesis that the LLR or else the e-value test accepts, if any."""
    llr = compute_llr(counts, bounds)
    if abs(llr) >= LLR_THRESHOLD:
        return "H1" if llr > 0 else "H0"
    if _exceeds_e_value_threshold(counts, bounds[0]):
        return "H1"
    return "H0" if _exceeds_e_value_threshold(counts[::-1], -bounds[1]) else None


def _exceeds_e_value_threshold(counts: Sequence[int], bound: float) -> bool:
    """Return True if an e-value test rejects `normalized Elo <= bound`.

    It detects a large difference sooner than the LLR does. The e-value is the largest wealth over
    `_BET_FRACTIONS`, at odds that are fair for the highest mean that `bound` permits. Ville's
    inequality bounds the false-positive rate by 1 / `E_VALUE_THRESHOLD`.
    """
    t_value = max(0.0, bound / NORMALIZED_ELO_SCALE)
    max_mean = 0.5 + 0.5 * t_value / math.hypot(1, t_value)
    payoffs = [score / max_mean - 1 for score in PAIR_SCORES]
    log_wealth = max(
        math.sumprod(counts, [math.log1p(fraction * payoff) for payoff in payoffs])
        for fraction in _BET_FRACTIONS
    )
    return log_wealth >= math.log(E_VALUE_THRESHOLD * len(_BET_FRACTIONS))


@functools.lru_cache(maxsize=16)
def _compute_log_likelihood(counts: tuple[int, ...], t_value: float) -> float:
    """Return the maximum log-likelihood with that `t_value`, minus the unconstrained maximum.

    For t > 0 and any s > 0, let y = (score - 1/2) / s and g = y - t ((y - t)^2 + 1) / 2. E[g] = 0
    is the plane tangent to the constraint where the standard deviation is s. The distributions
    with a t-value of at most t form a convex set, so the optimum lies on the tangent plane that
    maximizes the signed likelihood loss.
    """
    if t_value < 0:
        counts, t_value = counts[::-1], -t_value

    def compute_loss(log_deviation: float) -> float:
        scaled = [(score - 0.5) / math.exp(log_deviation) for score in PAIR_SCORES]
        return _compute_signed_loss(
            counts, [y - t_value * ((y - t_value) ** 2 + 1) / 2 for y in scaled]
        )

    if t_value < 1e-12:
        return -abs(compute_loss(0))
    # The extreme deviations are those of the scores {1/2, 3/4} and {0, 1}.
    max_deviation = 0.5 / math.hypot(1, t_value)
    min_deviation = 0.25 * t_value / (1 + t_value**2)
    return -abs(_maximize(compute_loss, math.log(min_deviation), math.log(max_deviation)))


def _compute_signed_loss(counts: Sequence[int], values: Sequence[float]) -> float:
    """Return the log-likelihood that E[values] = 0 costs, with the sign of the observed mean.

    By duality it is the maximum of sum(count * log(1 + multiplier * value)), over the multipliers
    that keep every 1 + multiplier * value non-negative.
    """
    if math.sumprod(counts, values) < 0:
        return -_compute_signed_loss(counts, [-value for value in values])
    terms = [(count, value) for count, value in zip(counts, values, strict=True) if count and value]
    if not terms:
        return 0.0
    if min(values) >= 0:
        return math.inf
    low, high = 0.0, (1 - 1e-12) / -min(values)
    multiplier = 0.0
    if sum(count * value / (1 + high * value) for count, value in terms) >= 0:
        low = multiplier = high
    for _ in range(_MAX_NEWTON_STEPS):
        slope = curvature = 0.0
        for count, value in terms:
            ratio = value / (1 + multiplier * value)
            slope += count * ratio
            curvature += count * ratio * ratio
        if low == high or slope * slope < 1e-9 * curvature:
            break
        low, high = (multiplier, high) if slope > 0 else (low, multiplier)
        multiplier += slope / curvature
        if not low < multiplier < high:
            multiplier = (low + high) / 2
    return sum(count * math.log1p(multiplier * value) for count, value in terms)


def _maximize(function: Callable[[float], float], low: float, high: float) -> float:
    """Return the maximum on [`low`, `high`], by a grid and then a golden-section search."""
    step = (high - low) / _GRID_INTERVALS
    grid = [low + index * step for index in range(_GRID_INTERVALS + 1)]
    best_value, best = max((function(point), point) for point in grid)
    low, high = max(low, best - step), min(high, best + step)
    for _ in range(_GOLDEN_SECTION_STEPS):
        point = best + _GOLDEN_FRACTION * max(low - best, high - best, key=abs)
        if (value := function(point)) > best_value:
            best_value, best, point = value, point, best
        low, high = (point, high) if point < best else (low, point)
    return best_value
