"""The SPRT's error rates and lengths on simulated pairs. No game is played."""

import argparse
import math
import random
from collections.abc import Sequence
from statistics import fmean

from timing import print_table

from tulips.stats.elo import NORMALIZED_ELO_SCALE
from tulips.stats.sprt import LLR_THRESHOLD, Bounds, compute_llr, get_sprt_result


def get_pair_probabilities(normalized_elo: float, tied_fraction: float) -> list[float]:
    """Return the probabilities of the five pair scores, for games without draws."""
    t_value = normalized_elo / NORMALIZED_ELO_SCALE
    advantage = t_value * math.sqrt((1 - tied_fraction) / (1 + t_value**2))
    lost, won = ((1 - tied_fraction + sign * advantage) / 2 for sign in (-1, 1))
    return [lost, 0, tied_fraction, 0, won]


def simulate_test(
    rng: random.Random, weights: Sequence[float], bounds: Bounds, *, llr_only: bool = False
) -> tuple[bool, int]:
    """Return whether one test accepts the upper bound, and its number of games."""
    counts = [0] * 5
    while True:
        counts[rng.choices(range(5), weights)[0]] += 1
        if llr_only and abs(llr := compute_llr(counts, bounds)) >= LLR_THRESHOLD:
            return llr > 0, 2 * sum(counts)
        if not llr_only and (result := get_sprt_result(counts, bounds)):
            return result == "H1", 2 * sum(counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--bounds", type=float, nargs=2, default=(0, 20))
    args, rows = parser.parse_args(), []
    cases = {f"{elo:g}": get_pair_probabilities(elo, 0.5) for elo in (*args.bounds, 100, 200)}
    for name, weights in (cases | {"every game won": [0, 0, 0, 0, 1]}).items():
        rows.append([name])
        for llr_only in (False, True):
            rngs = map(random.Random, range(args.trials))
            tests = (simulate_test(rng, weights, args.bounds, llr_only=llr_only) for rng in rngs)
            accepted, game_counts = zip(*tests, strict=True)
            rows[-1] += [f"{fmean(accepted):.1%}", f"{fmean(game_counts):.0f}"]
    print_table(["normalized Elo", "upper accepted", "games", "by the LLR alone", "games"], rows)


if __name__ == "__main__":
    main()
