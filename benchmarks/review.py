"""Measures how often a review finds a planted blunder, how it grades hints, and its time."""

import argparse
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from timing import print_table

from tulips import Bot, Game
from tulips.arena import referee
from tulips.review import DEEP_NODES, review, reviewing, suggest_move

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from blunders import BLUNDERS, get_rank, plant_blunder

TIMED_PLAYERS = ("random", "bot:level=1", "greedy", "bot:level=4", "bot:level=7")
HINT_OPPONENT_LEVELS = (1, 5, 9)
CALIBRATION_POSITION_STEP = 16


def measure_blunders(args: argparse.Namespace) -> None:
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for index, blunder in enumerate(BLUNDERS):
        first_seed = args.seed + index * args.games
        for seed in range(first_seed, first_seed + args.games):
            for planted in plant_blunder(seed, blunder, use_largest_stake=args.task == "blunders"):
                result = review(planted.game, side=planted.side, nodes=args.nodes)
                rank = get_rank(planted, result)
                for group in blunder.__name__.replace("_", " "), planted.standing, "all":
                    totals[group].update(
                        games=1,
                        graded=result.grades[planted.ply - 1] not in ("best", "good"),
                        listed=rank is not None,
                        top_three=rank in (1, 2, 3),
                    )
    rows = (
        [group, counts["games"], counts["graded"], counts["listed"], counts["top_three"]]
        for group, counts in sorted(totals.items())
    )
    print_table(["blunder", "games", "graded as an error", "listed", "in the first three"], rows)


def measure_hints(args: argparse.Namespace) -> None:
    """Review games of 30 turns in which tulips always play the hint."""
    rows = []
    for index, level in enumerate(HINT_OPPONENT_LEVELS):
        game, opponent = Game(args.seed + index, turns_left=30), Bot(level=level)
        while game.outcome is None:
            is_hint = game.side == "tulips"
            game.play(
                suggest_move(game, nodes=args.nodes).move if is_hint else opponent.choose(game)
            )
        grades = Counter(review(game, side="tulips", nodes=args.nodes).grades[::2])
        rows.append([level, *(grades[grade] for grade in ("inaccuracy", "mistake", "blunder"))])
    print_table(["opponent's level", "inaccuracies", "mistakes", "blunders"], rows)


def measure_time(args: argparse.Namespace) -> None:
    """Time reviews on the largest fields, in CPU time and in simulations that take as long."""
    fields = (Game(seed) for seed in range(args.seed, args.seed + 10_000))
    largest_fields = (game for game in fields if game.width == game.height == 16)
    rows = []
    for player in TIMED_PLAYERS:
        replay = referee(player, player, next(largest_fields))
        speed = measure_search_speed(replay.positions()[:-1:CALIBRATION_POSITION_STEP])
        start = time.process_time()
        snapshots = reviewing(replay, nodes=args.nodes)
        times = [time.process_time() - start for snapshot in snapshots if snapshot.mistakes]
        seconds = times[0], times[-1]
        rows.append(
            [player, *(f"{s:.1f}" for s in seconds), *(f"{s * speed:,.0f}" for s in seconds)]
        )
    headings = ["CPU s, first mistake", "CPU s, all", "nodes, first mistake", "nodes, all"]
    print_table(["players", *headings], rows)


def measure_search_speed(games: list[Game]) -> float:
    """Return the simulations per CPU second of deep searches in `games`."""
    bot, node_count, start = Bot(), 0, time.process_time()
    for game in games:
        bot.choose(game, nodes=DEEP_NODES)
        node_count += bot.nodes_searched
    return node_count / (time.process_time() - start)


def main() -> None:
    tasks = {
        "blunders": measure_blunders,
        "small-blunders": measure_blunders,
        "hints": measure_hints,
        "timing": measure_time,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("--games", type=int, default=12, help="seeds for each kind of blunder")
    parser.add_argument("--seed", type=int, default=3_000_000)
    parser.add_argument("--nodes", type=int, default=DEEP_NODES, help="of each deep search")
    args = parser.parse_args()
    tasks[args.task](args)


if __name__ == "__main__":
    main()
