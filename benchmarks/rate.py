"""Checks `tulips rate`: its intervals by simulation, and its ratings against direct matches."""

import argparse
import random
from collections.abc import Callable
from itertools import combinations
from statistics import fmean

from timing import print_table

from tulips._engine import MAX_ELO
from tulips.arena import Match, Rating, RatingEstimate
from tulips.arena.rating import DEFAULT_MARGIN, SCALE_RULES
from tulips.stats.elo import compute_expected_score

# A simulated player's win probability by its Elo difference. Each is 1/2 at 0.
SCORE_CURVES: dict[str, Callable[[float], float]] = {
    "the Elo model": compute_expected_score,
    "1.5 times as steep": lambda difference: compute_expected_score(1.5 * difference),
    "0.75 times as steep": lambda difference: compute_expected_score(0.75 * difference),
    "a tenth of the results random": lambda difference: (
        0.05 + 0.9 * compute_expected_score(difference)
    ),
}


def simulate_rating(
    curve: Callable[[float], float], true_elo: float, rng: random.Random
) -> RatingEstimate:
    estimate = RatingEstimate()
    while indices := estimate.get_pending_games(DEFAULT_MARGIN):
        opponent_elo = estimate.opponent_elo
        for index in indices:
            has_won = rng.random() < curve(true_elo - opponent_elo)
            estimate.add_result(index, (opponent_elo, float(has_won)))
    return estimate


def report_coverage(trial_count: int, seed: int) -> None:
    rows, rng = [], random.Random(seed)
    for name, curve in SCORE_CURVES.items():
        true_elos = [rng.uniform(0, MAX_ELO) for _ in range(trial_count)]
        estimates = {elo: simulate_rating(curve, elo, rng) for elo in true_elos}
        coverage = fmean(estimate.low < elo < estimate.high for elo, estimate in estimates.items())
        game_counts = [estimate.games for estimate in estimates.values()]
        rows.append([name, f"{coverage:.1%}", f"{fmean(game_counts):.0f}", max(game_counts)])
    print_table(["score curve", "coverage", "mean games", "maximum"], rows)


def report_agreement(players: list[str], margin: float, game_count: int, seed: int) -> None:
    ranked = Rating(players, margin=margin, seed=seed).run().leaderboard
    rows = [
        [estimate.name, *(f"{value:.0f}" for value in estimate.interval)] for estimate in ranked
    ]
    print_table(["player", "Elo", "low", "high"], rows)
    rows = []
    for first, second in combinations(ranked, 2):
        match = Match([first.name, second.name], game_count, seed=seed, rules=SCALE_RULES).run()
        score = "{:.0%} ({:.0%} to {:.0%})".format(*match.pairings[0].stats.score)
        rows.append(
            [
                first.name,
                second.name,
                f"{compute_expected_score(first.elo - second.elo):.0%}",
                score,
            ]
        )
    print_table(["player", "opponent", "predicted", "in a match (95%)"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "players", nargs="*", default=["greedy", "builder", "miser", "spoiler", "random"]
    )
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--margin", type=float, default=25)
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    report_coverage(args.trials, args.seed)
    report_agreement(args.players, args.margin, args.games, args.seed)


if __name__ == "__main__":
    main()
