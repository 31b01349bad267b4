"""Score and Elo with confidence intervals, from pairs of games with the seats swapped."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tulips.stats.elo import NORMALIZED_ELO_SCALE, PAIR_SCORES, Z_95, Interval, convert_score_to_elo
from tulips.stats.sprt import Bounds, SprtResult, compute_llr, get_sprt_result

# Until this many pairs differ from the most frequent score, the sample variance is unreliable.
_MIN_DISTINCT_PAIRS = 30
_MAX_PSEUDO_COUNT = 2


@dataclass(frozen=True)
class PairStats:
    """`counts` are the numbers of pairs in which a player scored 0, 1/4, 1/2, 3/4 and 1."""

    counts: Sequence[int]

    @property
    def pairs(self) -> int:
        """The number of pairs."""
        return sum(self.counts)

    @property
    def mean(self) -> float:
        """The mean score, or 1/2 without pairs."""
        return math.sumprod(self.counts, PAIR_SCORES) / self.pairs if self.pairs else 0.5

    @property
    def tied_fraction(self) -> float:
        """The fraction of the pairs that scored 1/2."""
        return self.counts[2] / max(1, self.pairs)

    @property
    def score(self) -> Interval:
        """The mean score and its 95% interval."""
        pair_count, mean, variance = self._compute_regularized_moments()
        margin = Z_95 * math.sqrt(variance / pair_count)
        low, high = min(mean - margin, self.mean), max(mean + margin, self.mean)
        return Interval(self.mean, max(0.0, low), min(1.0, high))

    @property
    def elo(self) -> Interval:
        """The Elo difference. An end is infinite if the score interval reaches 0 or 1."""
        if not self.pairs:
            return Interval(0.0, -math.inf, math.inf)
        return self._convert_score(
            [convert_score_to_elo(end, 2 * self.pairs) for end in self.score]
        )

    @property
    def normalized_elo(self) -> Interval:
        """The difference in units of a pair's standard deviation, scaled to resemble Elo."""
        scale = NORMALIZED_ELO_SCALE / math.sqrt(self._compute_regularized_moments()[2])
        return self._convert_score([(end - 0.5) * scale for end in self.score])

    def llr(self, bounds: Bounds) -> float:
        """Return the SPRT's log-likelihood ratio for `bounds` in normalized Elo."""
        return compute_llr(self.counts, bounds)

    def verdict(self, bounds: Bounds) -> SprtResult | None:
        """Return "H0" or "H1" if the SPRT accepts the lower or the upper of `bounds`."""
        return get_sprt_result(self.counts, bounds)

    def _convert_score(self, converted: Sequence[float]) -> Interval:
        """Return the `converted` score interval, with infinity for an end at 0 or 1."""
        (value, low, high), score = converted, self.score
        return Interval(
            value, low if score.low > 0 else -math.inf, high if score.high < 1 else math.inf
        )

    def _compute_regularized_moments(self) -> tuple[float, float, float]:
        """Return the pair count, mean and variance, with Agresti-Coull pseudo-counts.

        The pseudo-counts at the scores 0 and 1 keep the variance positive.
        """
        distinct_count = self.pairs - max(self.counts)
        pseudo_count = _MAX_PSEUDO_COUNT * max(0.0, 1 - distinct_count / _MIN_DISTINCT_PAIRS)
        counts = [self.counts[0] + pseudo_count, *self.counts[1:4], self.counts[4] + pseudo_count]
        pair_count = sum(counts)
        mean = math.sumprod(counts, PAIR_SCORES) / pair_count
        squares = [(score - mean) ** 2 for score in PAIR_SCORES]
        return pair_count, mean, math.sumprod(counts, squares) / pair_count
