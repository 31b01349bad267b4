"""Strength on the smallest, the largest and the narrowest fields, from official starts."""

import argparse
import random

from timing import print_table

from tulips import Game
from tulips.arena import Rules
from tulips.arena.runner import Entrant, running
from tulips.arena.schedule import Schedule
from tulips.arena.standings import Pairing, PlayerStats

SIDE_LENGTHS = {"8 x 8": {8}, "16 x 16": {16}, "8 x 16, 16 x 8": {8, 16}}


def find_seeds(side_lengths: set[int], seed_count: int, rng: random.Random) -> list[int]:
    seeds: list[int] = []
    while len(seeds) < seed_count:
        game = Game(seed := rng.getrandbits(48))
        if {game.width, game.height} == side_lengths:
            seeds.append(seed)
    return seeds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("players", nargs=2)
    parser.add_argument("--pairs", type=int, default=25)
    parser.add_argument("--seed", type=int, default=1)
    args, rows = parser.parse_args(), []
    entrants = [Entrant.of(player) for player in args.players]
    for shape, side_lengths in SIDE_LENGTHS.items():
        seeds = find_seeds(side_lengths, args.pairs, random.Random(args.seed))
        pairing = Pairing(*map(PlayerStats, args.players))
        with running(entrants, Rules(None, None)) as runner:
            for game, replay in runner.play(Schedule([(0, 1)], 2 * args.pairs, seeds)):
                pairing.add(game.number, replay)
        score = "{:.0%} ({:.0%} to {:.0%})".format(*pairing.stats.score)
        rows.append(
            [shape, score, f"{pairing.as_tulips.score:.0%}", f"{pairing.as_daisies.score:.0%}"]
        )
    print_table(["field", "score (95%)", "as tulips", "as daisies"], rows)


if __name__ == "__main__":
    main()
