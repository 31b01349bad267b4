"""Intervals, the SPRT, the joint fit and performance ratings."""

import math
import random
from itertools import combinations

import pytest

from tulips.arena.stats import PairStats
from tulips.stats.bradley_terry import fit_ratings
from tulips.stats.elo import NORMALIZED_ELO_SCALE, PAIR_SCORES, compute_expected_score
from tulips.stats.performance import performance
from tulips.stats.sprt import LLR_THRESHOLD, compute_llr, get_sprt_result

PUBLISHED_COUNTS = [134, 987, 1944, 1102, 147]


def sample_counts(rng, probabilities, pair_count):
    samples = rng.choices(range(5), probabilities, k=pair_count)
    return [samples.count(index) for index in range(5)]


def test_published_fastchess_result():
    stats = PairStats(PUBLISHED_COUNTS)
    for interval, value, margin in ((stats.elo, 5.68, 4.47), (stats.normalized_elo, 9.31, 7.33)):
        assert round(interval.value, 2) == value
        assert round((interval.high - interval.low) / 2, 2) == margin
    assert round(stats.llr((-3, 1)), 2) == 2.94


@pytest.mark.parametrize(
    ("counts", "expected"),
    [((0, 0, 500, 0, 0), -3.294), ((10, 0, 20, 0, 60), 4.322), ((0, 0, 200, 0, 12), 3.622)],
)
def test_llr_matches_fishtest(counts, expected):
    assert compute_llr(counts, (0, 20)) == pytest.approx(expected, abs=0.01)
    assert compute_llr(counts[::-1], (-20, 0)) == pytest.approx(-expected, abs=0.01)


@pytest.mark.parametrize("seed", range(20))
def test_llr_is_bounded_by_the_loss_of_any_distribution_on_the_bound(seed):
    # The upper bound is the observed t-value, so the LLR is the likelihood loss of the lower one.
    def compute_normalized_elo(probabilities):
        mean = math.sumprod(probabilities, PAIR_SCORES)
        variance = math.sumprod(probabilities, [(score - mean) ** 2 for score in PAIR_SCORES])
        return NORMALIZED_ELO_SCALE * (mean - 0.5) / math.sqrt(variance)

    rng = random.Random(seed)
    counts, weights = ([rng.randint(1, 9) ** 3 for _ in range(5)] for _ in range(2))
    observed, other = ([value / sum(values) for value in values] for values in (counts, weights))
    loss = math.sumprod(counts, [math.log(p / q) for p, q in zip(observed, other, strict=True)])
    bounds = compute_normalized_elo(other), compute_normalized_elo(observed)
    assert 0 < compute_llr(counts, bounds) <= loss


def test_llr_of_a_sweep_stops_after_38_pairs():
    assert compute_llr([0, 0, 0, 0, 37], (0, 20)) < LLR_THRESHOLD
    assert compute_llr([0, 0, 0, 0, 38], (0, 20)) > LLR_THRESHOLD


@pytest.mark.parametrize("bounds", [(300, 500), (0, 900), (-500, -300), (5000, 9999)])
def test_sweep_never_accepts_the_lower_bound(bounds):
    results = {get_sprt_result([0, 0, 0, 0, 4**power], bounds) for power in range(11)}
    assert results - {None} == {"H1"}


@pytest.mark.parametrize("pair_count", [1, 3, 50, 5000])
def test_sweep_has_a_finite_estimate_and_one_infinite_end(pair_count):
    won, lost = PairStats([0, 0, 0, 0, pair_count]).elo, PairStats([pair_count, 0, 0, 0, 0]).elo
    assert won.low < won.value < won.high == math.inf
    assert lost == pytest.approx((-won.value, -math.inf, -won.low))
    assert (won.low > 0) == (pair_count >= 50)


def test_only_tied_pairs_give_a_wide_interval():
    stats = PairStats([0, 0, 10, 0, 0])
    assert stats.elo.low < -50 < 50 < stats.elo.high
    assert (stats.tied_fraction, stats.verdict((0, 20))) == (1, None)


def test_no_pairs_give_the_interval_of_the_pseudo_counts():
    # Two lost and two won pairs have a standard error of 1/4.
    stats, margin = PairStats([0] * 5), 1.959964 * 0.25
    assert stats.score == pytest.approx((0.5, 0.5 - margin, 0.5 + margin))
    assert stats.elo == (0, -math.inf, math.inf)
    assert (stats.tied_fraction, stats.llr((0, 20))) == (0, 0)


@pytest.mark.parametrize("pair_count", [5, 20, 200])
@pytest.mark.parametrize("probabilities", [(0.08, 0, 0.8, 0, 0.12), (0.01, 0, 0.09, 0, 0.9)])
def test_score_interval_coverage(pair_count, probabilities):
    rng, true_score = random.Random(pair_count), math.sumprod(probabilities, PAIR_SCORES)
    scores = (PairStats(sample_counts(rng, probabilities, pair_count)).score for _ in range(1000))
    assert sum(score.low <= true_score <= score.high for score in scores) >= 915


@pytest.mark.parametrize("bounds", [(0, 20), (0, 2), (-3, 1), (-20, 0), (10, 50)])
def test_e_value_decides_a_sweep_between_10_and_19_pairs(bounds):
    for pair_count, expected in ((10, [None, None]), (19, ["H1", "H0"])):
        won = [0, 0, 0, 0, pair_count]
        assert [get_sprt_result(counts, bounds) for counts in (won, won[::-1])] == expected


@pytest.mark.parametrize("bound", [0, 100])
def test_e_value_false_positive_rate(bound):
    # Exact for the maximum variance: each pair is won or lost. The bounds are so close that the
    # LLR never decides.
    t_value = bound / NORMALIZED_ELO_SCALE
    win_probability = 0.5 + 0.5 * t_value / math.hypot(1, t_value)
    error_rate, undecided = 0, {0: 1.0}
    for pair_count in range(1, 60):
        undecided = {
            wins: undecided.get(wins - 1, 0) * win_probability
            + undecided.get(wins, 0) * (1 - win_probability)
            for wins in range(pair_count + 1)
        }
        for wins in undecided:
            if get_sprt_result([pair_count - wins, 0, 0, 0, wins], (bound, bound + 0.1)) == "H1":
                error_rate, undecided[wins] = error_rate + undecided[wins], 0
    assert 0 < error_rate < 0.0005


def test_joint_fit_of_two_players_equals_their_difference():
    first, second = fit_ratings({(0, 1): PUBLISHED_COUNTS})
    assert first.value - second.value == pytest.approx(5.68, abs=0.01)
    assert first.high - first.low == pytest.approx(4.47, abs=0.01)


@pytest.mark.parametrize("pair_count", [5, 50])
def test_joint_interval_coverage(pair_count):
    rng, true_elos, covered_count = random.Random(pair_count), [-150, -50, 50, 150], 0

    def sample_pairing(first, second):
        win = compute_expected_score(true_elos[first] - true_elos[second])
        return sample_counts(rng, [(1 - win) ** 2, 0, 2 * win * (1 - win), 0, win**2], pair_count)

    for _ in range(250):
        ratings = fit_ratings({key: sample_pairing(*key) for key in combinations(range(4), 2)})
        covered_count += sum(
            rating.low <= elo <= rating.high for rating, elo in zip(ratings, true_elos, strict=True)
        )
    assert 925 <= covered_count <= 985


def test_player_without_wins_does_not_widen_other_intervals():
    even, sweep = [25, 0, 50, 0, 25], [0, 0, 0, 0, 100]
    first, second, last = fit_ratings({(0, 1): even, (0, 2): sweep, (1, 2): sweep})
    assert first.high - first.low < 60
    assert -math.inf < last.low < last.high < second.low


def test_joint_fit_orders_a_chain_of_sweeps_and_accepts_an_empty_pairing():
    pair_counts = {pairing: [0, 0, 0, 0, 5000] for pairing in combinations(range(12), 2)}
    values = [rating.value for rating in fit_ratings(pair_counts | {(0, 12): [0] * 5})]
    assert values[:12] == sorted(values[:12], reverse=True)
    assert values[12] == pytest.approx(values[0])


def test_performance_has_the_likelihood_ratio_interval():
    rating = performance([(1000, 1)] * 70 + [(1000, 0.5)] * 10 + [(1000, 0)] * 20)
    scores = [1 / (1 + 10 ** ((1000 - elo) / 400)) for elo in rating]
    deviances = [150 * math.log(0.75 / p) + 50 * math.log(0.25 / (1 - p)) for p in scores]
    assert scores[1] < 0.75 < scores[2]
    assert deviances == pytest.approx([0, 3.841, 3.841], abs=0.01)
    assert performance([(800, 1), (1200, 0)]).value == pytest.approx(1000, abs=0.1)
