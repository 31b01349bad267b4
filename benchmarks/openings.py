"""How many games an SPRT between two close bots needs from each kind of start.

It plays a match for each kind, and then simulates tests by resampling that match's pairs.
"""

import argparse
import random
from statistics import fmean

from sprt import simulate_test
from timing import print_table

from tulips.arena import Match, Rules

# The number of opening plies, and whether the openings are balanced.
STARTS = {"official": (0, False), "--opening 3": (3, False), "--balanced": (3, True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("players", nargs="*", default=["bot:nodes=400", "bot:nodes=280"])
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int)
    args, rows = parser.parse_args(), []
    for name, (ply_count, balanced) in STARTS.items():
        rules = Rules(None, None, ply_count, adjudicate=True)
        match = Match(args.players, args.games, seed=args.seed, rules=rules, balanced=balanced)
        stats, rng = match.run(args.jobs).pairings[0].stats, random.Random(args.seed)
        game_counts = (simulate_test(rng, stats.counts, (0, 20))[1] for _ in range(args.trials))
        normalized_elo = "{:.0f} ({:.0f} to {:.0f})".format(*stats.normalized_elo)
        rows.append(
            [name, f"{stats.tied_fraction:.0%}", normalized_elo, f"{fmean(game_counts):.0f}"]
        )
    print_table(["starts", "tied pairs", "normalized Elo (95%)", "mean games of --sprt 0 20"], rows)


if __name__ == "__main__":
    main()
