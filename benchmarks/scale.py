"""Checks the scale of `bot:elo=`: each setting should score 76% against the one 200 below it.

Levels 1 and 2 are not settings of the scale, and should score 50% against their own Elo. With
`--nodes`, the full bot plays each setting from `--low` to `--high` instead.
"""

import argparse
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from timing import print_table

from tulips import Bot, _engine
from tulips._types import SIDES
from tulips.arena import Rules
from tulips.arena.starts import derive_field_seed
from tulips.stats.pentanomial import PairStats

type Options = dict[str, Any]

ELO_GAP = 200
# A game ends once both sides have given one of them this win chance for this many plies. Settings
# below the minimum lose too many won games for that.
ADJUDICATION_CHANCE, ADJUDICATION_PLIES, MIN_ADJUDICATED_ELO = 0.99, 8, 3900


def play_game(players: list[Options], seed: int, opening_plies: int) -> int:
    """Return the half points of tulips, who are `players[0]`."""
    game, win_chances = Rules(opening=opening_plies).create_game(seed), []
    bots = {side: Bot(**options, seed=seed) for side, options in zip(SIDES, players, strict=True)}
    is_adjudicated = all(
        "nodes" in options or options.get("elo", 0) >= MIN_ADJUDICATED_ELO for options in players
    )
    while game.outcome is None:
        if not is_adjudicated:
            game.play(bots[game.side].choose(game))
            continue
        (best,) = bots[game.side].analyse(game, top=1)
        win_chances.append(best.win_chance if game.side == "tulips" else 1 - best.win_chance)
        recent = win_chances[-ADJUDICATION_PLIES:]
        is_decided = max(min(recent), 1 - max(recent)) > ADJUDICATION_CHANCE
        if len(recent) == ADJUDICATION_PLIES and is_decided:
            return 2 * round(recent[0])
        game.play(best.move)
    return {"tulips": 2, None: 1, "daisies": 0}[game.outcome.winner]


def play_match(first: Options, second: Options, args: argparse.Namespace) -> list[str]:
    def play_pair(index: int) -> tuple[int, int]:
        seed = derive_field_seed(f"{args.seed} {first}", index)
        as_tulips = play_game([first, second], seed, args.opening)
        return as_tulips, 2 - play_game([second, first], seed, args.opening)

    with ThreadPoolExecutor(args.jobs) as pool:
        pairs = list(pool.map(play_pair, range(args.games // 2)))
    counts = Counter(map(sum, pairs))
    return [
        *(
            ",".join(f"{name}={value}" for name, value in options.items())
            for options in (first, second)
        ),
        "{:.1%} ({:.1%} to {:.1%})".format(
            *PairStats([counts[points] for points in range(5)]).score
        ),
        *(f"{sum(half_points) / args.games:.0%}" for half_points in zip(*pairs, strict=True)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--low", type=int, default=0)
    parser.add_argument("--high", type=int, default=4000, help="above 4000, games take seconds")
    parser.add_argument("--step", type=int, default=ELO_GAP)
    parser.add_argument("--nodes", type=int, help="the full bot's simulations for each move")
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--opening", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=_engine.cores()[1])
    args = parser.parse_args()
    elos = range(args.low, args.high + 1, args.step)
    if args.nodes:
        # A time limit that is never reached makes the bot reuse its graph, as it does in play.
        pairings = [({"nodes": args.nodes, "time_ms": 60_000}, {"elo": elo}) for elo in elos]
    else:
        pairings = [
            ({"elo": elo + ELO_GAP}, {"elo": elo}) for elo in elos if elo + ELO_GAP <= args.high
        ]
        for level, elo in enumerate(_engine.LEVEL_ELOS[:2], 1):
            if args.low <= elo <= args.high:
                pairings.append(({"level": level}, {"elo": elo}))
    headings = ["player", "against", "score (95%)", "as tulips", "as daisies"]
    print_table(headings, [play_match(first, second, args) for first, second in pairings])


if __name__ == "__main__":
    main()
