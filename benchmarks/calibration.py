"""Compares the bot's win chance with the results of its own games, in bins of 10%.

Half of the games have the official start, and half 3 random plies. Once the win chance has been
saturated for several plies, both sides finish the game with few nodes, and those plies are not
counted. The fitted factor would multiply `CALIBRATION_SCALE`, so 1 means calibrated.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numpy.typing import NDArray
from timing import print_table

from tulips import Bot, _engine
from tulips.arena import Rules

SATURATED_CHANCE, SATURATED_PLIES, FINISHING_NODES = 0.994, 6, 100


def collect_forecasts(seed: int, nodes: int, weights: str | None) -> NDArray[np.float64]:
    """Return a row for each ply: tulips' win chance in the mover's search, and tulips' score."""
    # A time limit that is never reached makes the bot reuse its graph, as it does in play.
    bot = Bot(nodes=nodes, time_ms=60_000, weights=weights, seed=seed)
    game, win_chances, saturated_count = Rules(opening=3 * (seed % 2)).create_game(seed), [], 0
    while game.outcome is None and saturated_count < SATURATED_PLIES:
        (best,) = bot.analyse(game, top=1)
        is_saturated = max(best.win_chance, 1 - best.win_chance) > SATURATED_CHANCE
        saturated_count = saturated_count + 1 if is_saturated else 0
        win_chances.append(best.win_chance if game.side == "tulips" else 1 - best.win_chance)
        game.play(best.move)
    while game.outcome is None:
        game.play(bot.choose(game, nodes=FINISHING_NODES))
    score = {"tulips": 1.0, None: 0.5, "daisies": 0.0}[game.outcome.winner]
    return np.array([(win_chance, score) for win_chance in win_chances])


def fit_factors(games: list[NDArray[np.float64]]) -> NDArray[np.float64]:
    """Return the maximum-likelihood factor on the log-odds for bootstrap samples of `games`."""
    factors, losses = np.linspace(0.4, 2, 161), []
    for game in games:
        win_chances, scores = game[abs(game[:, 0] - 0.5) < SATURATED_CHANCE - 0.5].T
        log_odds = np.outer(factors, np.log(win_chances / (1 - win_chances)))
        losses.append((np.logaddexp(0, log_odds) - scores * log_odds).sum(axis=1))
    counts = np.random.default_rng(0).poisson(size=(1000, len(games)))
    return np.take(factors, (counts @ losses).argmin(axis=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--nodes", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--weights")
    parser.add_argument("--jobs", type=int, default=_engine.cores()[1])
    args = parser.parse_args()
    play_game = partial(collect_forecasts, nodes=args.nodes, weights=args.weights)
    with ThreadPoolExecutor(args.jobs) as pool:
        games = list(pool.map(play_game, range(args.seed << 32, (args.seed << 32) + args.games)))
    # Each ply counts for both sides, so the bins below 50% mirror those above.
    win_chances, scores = (np.concatenate([column, 1 - column]) for column in np.vstack(games).T)
    rows = []
    for decile in range(5, 10):
        is_in_bin = np.minimum(10 * win_chances, 9).astype(int) == decile
        expected, actual = win_chances[is_in_bin].mean(), scores[is_in_bin].mean()
        cells = (f"{expected:.1%}", f"{actual:.1%}", f"{100 * (actual - expected):+.1f}")
        rows.append([f"{10 * decile} to {10 * decile + 10}%", is_in_bin.sum(), *cells])
    print_table(["win chance", "positions", "mean", "score", "difference"], rows)
    low, median, high = np.quantile(fit_factors(games), [0.025, 0.5, 0.975])
    print(f"fitted factor {median:.2f} (95%: {low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main()
