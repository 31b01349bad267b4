"""Measures how often adjudication picks the wrong winner, and the fraction of plies it saves."""

import argparse
from collections import Counter
from itertools import product

from timing import print_table

from tulips import Game
from tulips._engine import HEURISTICS
from tulips.arena import referee
from tulips.referee.adjudication import find_adjudicated_loser

PLAYERS = [*HEURISTICS, "bot:level=1", "bot:level=2", "bot:level=4", "bot:nodes=30"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("players", nargs="*", default=PLAYERS)
    parser.add_argument("--games", type=int, default=40, help="for each player in each seat")
    parser.add_argument("--seed", type=int, default=2_000_000)
    args = parser.parse_args()
    totals = {name: Counter[str]() for name in [*args.players, "all"]}
    for index, (*players, _) in enumerate(product(args.players, args.players, range(args.games))):
        replay = referee(*players, args.seed + index)
        game, counts = Game.from_notation(replay.start), Counter(games=1, plies=len(replay.turns))
        for ply, move in enumerate(replay.game().history, 1):
            game.play(move)
            if loser := find_adjudicated_loser(game):
                is_wrong = replay.outcome.winner in (loser, None)
                counts.update(adjudicated=1, wrong=int(is_wrong), saved=len(replay.turns) - ply)
                break
        for name in {*players, "all"}:
            totals[name] += counts
    rows = [
        [
            name,
            *(str(counts[key]) for key in ("games", "adjudicated", "wrong")),
            f"{counts['saved'] / counts['plies']:.0%}",
        ]
        for name, counts in totals.items()
    ]
    print_table(["player", "games", "adjudicated", "wrong winner", "plies saved"], rows)


if __name__ == "__main__":
    main()
