"""The arena's own cost, with two compiled bots that answer immediately. Run it from a clone."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from timing import print_table, time_process_ms

from tulips.arena import Match, Replay, list_games

BOT_SOURCE = Path(__file__).parents[1] / "crates/td_engine/examples/instant_bot.rs"


def measure_arena(directory: Path, game_count: int) -> list[list[str]]:
    bot, match_directory = str(directory / "instant"), directory / "match"
    subprocess.run(["rustc", "-O", "--edition", "2021", BOT_SOURCE, "-o", bot], check=True)
    memory_mb: list[float] = []
    response_ms: list[float] = []
    ply_count = 0

    def record_game(number: int, replay: Replay) -> None:
        nonlocal ply_count
        ply_count += len(replay.turns)
        if number < 100:
            response_ms.extend(turn.ms for turn in replay.turns[2:])
        if number in (game_count // 10, game_count - 1):
            memory_mb.append(psutil.Process().memory_info().rss / 2**20)

    start_time = time.perf_counter()
    Match([bot, bot], game_count, seed=1, folder=match_directory).run(1, on_game=record_game)
    games_per_second = game_count / (time.perf_counter() - start_time)
    referee_argv = [sys.executable, "-m", "tulips", "referee", "-p1", bot, "-p2", bot, "--seed", 0]
    percentiles = statistics.quantiles(response_ms, n=100)
    rows = [
        [
            "games per second, one job",
            f"{games_per_second:.0f}, of {ply_count / game_count:.0f} plies",
        ],
        ["one game by `tulips referee`", f"{time_process_ms(referee_argv):.0f} ms"],
        [
            "response time: median, 99th percentile",
            f"{percentiles[49]:.3f} ms, {percentiles[98]:.3f} ms",
        ],
        [
            f"memory after {game_count // 10} and {game_count} games",
            "{:.1f} MB, {:.1f} MB".format(*memory_mb),
        ],
    ]
    readers = {"listing": list_games, "standings of": lambda path: Match.load(path).records}
    for name, read in readers.items():
        start_time = time.process_time()
        read(match_directory)
        rows.append(
            [
                f"{name} {game_count} saved games",
                f"{time.process_time() - start_time:.2f} s of CPU time",
            ]
        )
    return rows


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print_table(
            ["measure", "result"],
            measure_arena(Path(name), int(sys.argv[1]) if sys.argv[1:] else 10_000),
        )
