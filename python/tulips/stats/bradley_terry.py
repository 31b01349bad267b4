"""The Bradley-Terry model: one Elo for each player, fitted to all games at once."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from tulips.stats.elo import ELO_PER_LOGIT, PAIR_SCORES, SWEEP_CORRECTION, Z_95, Interval

# Pseudo-pairs of independent games, which keep the variance of a pairing positive.
_PSEUDO_PAIRS = 4
_MAX_NEWTON_STEPS = 200


def fit_ratings(pair_counts: Mapping[tuple[int, int], Sequence[int]]) -> list[Interval]:
    """Return the Elo of players 0, 1, ..., from the first player's pentanomial counts by pairing.

    Zero is the precision-weighted mean rating, so that a player who lost every game does not widen
    the other intervals. The intervals use the observed variance between pairs.
    """
    opponent_counts = Counter(player for pairing in pair_counts for player in pairing)
    player_count = len(opponent_counts)
    first, second = np.array(list(pair_counts)).T
    counts = np.array(list(pair_counts.values()), dtype=float)
    pairs, scores = counts.sum(axis=1), np.array(PAIR_SCORES)
    # Each player gets a fraction of a win and of a loss, divided among its pairings.
    divisors = [min(opponent_counts[player] for player in pairing) for pairing in pair_counts]
    prior_points = SWEEP_CORRECTION / np.array(divisors)
    games, points = 2 * (pairs + prior_points), 2 * counts @ scores + prior_points

    def build_laplacian(weights: np.ndarray) -> np.ndarray:
        adjacency = np.zeros((player_count, player_count))
        adjacency[first, second] = adjacency[second, first] = weights
        np.fill_diagonal(adjacency, -adjacency.sum(axis=1))
        return -adjacency

    # Newton's method. Adding 1 to the matrix fixes the sum of the ratings, which is undetermined.
    logits = np.zeros(player_count)
    for _ in range(_MAX_NEWTON_STEPS):
        expected = 1 / (1 + np.exp(logits[second] - logits[first]))
        game_variance, residuals = expected * (1 - expected), points - games * expected
        information = build_laplacian(games * game_variance)
        gradient = np.bincount(first, residuals, player_count)
        gradient -= np.bincount(second, residuals, player_count)
        step = np.linalg.solve(information + 1, gradient)
        logits += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-9:
            break

    squares = (counts * (scores - expected[:, None]) ** 2).sum(axis=1)
    pair_variance = (squares + _PSEUDO_PAIRS * game_variance / 2) / (pairs + _PSEUDO_PAIRS)
    centring = np.eye(player_count) - information.diagonal() / information.trace()
    influence = centring @ np.linalg.inv(information + 1)
    covariance = influence @ build_laplacian(2 * games * pair_variance) @ influence.T
    values = (ELO_PER_LOGIT * centring @ logits).tolist()
    margins = (ELO_PER_LOGIT * Z_95 * np.sqrt(covariance.diagonal())).tolist()
    return [
        Interval(value, value - margin, value + margin)
        for value, margin in zip(values, margins, strict=True)
    ]
