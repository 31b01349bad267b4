"""Simulations per second of a timed search by its number of threads, over the moves of games."""

import argparse
import time

from timing import print_table

from tulips import Bot, Game

GAME_COUNT = 2
PLY_COUNT = 60


def generate_positions() -> list[Game]:
    """Return the positions of tulips in games of the bot against itself."""
    bot, positions = Bot(nodes=1500), []
    for seed in range(GAME_COUNT):
        game = Game(seed)
        for _ in range(PLY_COUNT // 2):
            positions.append(game.copy())
            game.play(bot.choose(game))
            game.play(bot.choose(game))
    return positions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("threads", type=int, nargs="+")
    parser.add_argument("--time-ms", type=float, default=34)
    args, positions, speeds, rows = parser.parse_args(), generate_positions(), [], []
    for thread_count in args.threads:
        bot, simulation_count = Bot(time_ms=args.time_ms, threads=thread_count), 0
        start = time.perf_counter()
        for position in positions:
            bot.choose(position)
            simulation_count += bot.nodes_searched
        seconds = time.perf_counter() - start
        speeds.append(speed := simulation_count / seconds)
        mean_ms = 1e3 * seconds / len(positions)
        rows.append([thread_count, f"{speed:,.0f}", f"{speed / speeds[0]:.2f}", f"{mean_ms:.1f}"])
    print_table(["threads", "simulations per second", "ratio", "mean ms"], rows)


if __name__ == "__main__":
    main()
