"""How often the tuner ends within a tenth of the range of a known optimum, in simulation."""

import argparse
import math
import random
from collections.abc import Callable

from timing import print_table

from tulips.stats.elo import compute_expected_score
from tulips.tuning import Gains, Parameter
from tulips.tuning.spsa import Spsa

PARAMETERS = [Parameter.from_range("x", (0.0, 10.0)), Parameter.from_range("y", (1, 20))]
# The Elo that one parameter loses, by its normalized signed distance from the optimum.
LOSS_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "parabola, 60": lambda distance: 60 * (2 * distance) ** 2,
    "parabola, 200": lambda distance: 200 * (2 * distance) ** 2,
    "cone, 100": lambda distance: 100 * abs(2 * distance),
    "cone, 2000": lambda distance: 2000 * abs(2 * distance),
    "asymmetric, 200 and 800": lambda distance: (
        (800 if distance > 0 else 200) * (2 * distance) ** 2
    ),
    "narrow Gaussian, 250": lambda distance: 250 * (1 - math.exp(-((distance / 0.2) ** 2) / 2)),
}


def finds_optimum(loss: Callable[[float], float], gains: Gains, game_count: int, seed: int) -> bool:
    rng, spsa = random.Random(seed), Spsa(PARAMETERS, game_count // 2, seed, gains)
    optimum = {item: item.normalize(item.denormalize(rng.uniform(0.1, 0.9))) for item in PARAMETERS}

    def get_distances(values: dict[str, float]) -> list[float]:
        return [item.normalize(values[item.name]) - fraction for item, fraction in optimum.items()]

    def simulate_step(step: int) -> int:
        plus, minus = (sum(map(loss, get_distances(values))) for values in spsa.probes(step))
        return sum(rng.random() < compute_expected_score(minus - plus) for _ in range(2)) - 1

    while spsa.pending_steps:
        spsa.finish_round([simulate_step(step) for step in spsa.pending_steps])
    return max(map(abs, get_distances(spsa.best))) < 0.1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=50)
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--gains", type=float, nargs=2, default=Gains(), metavar=("PROBE", "SHIFT"))
    args, rows = parser.parse_args(), []
    for name, loss in LOSS_FUNCTIONS.items():
        trials = (
            finds_optimum(loss, Gains(*args.gains), args.games, seed) for seed in range(args.trials)
        )
        rows.append([name, f"{sum(trials)} of {args.trials}"])
    print_table(["Elo lost half a range away", "found"], rows)


if __name__ == "__main__":
    main()
