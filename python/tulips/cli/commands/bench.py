"""Searches fixed positions, and prints the speed and a signature of the results.

On one thread, the signature is the same on every machine. It changes only with the search or the
weights.
"""

import argparse
import time

from tulips._engine import BENCH_NODES, Bot, bench_search
from tulips.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--nodes",
        type=options.parse_positive_int,
        default=BENCH_NODES,
        metavar="N",
        help=f"simulations for each position (default: {BENCH_NODES})",
    )
    parser.add_argument("--portable", action="store_true", help="disable AVX2 and NEON")
    options.add_weights_option(parser)
    options.add_threads_option(parser)
    options.add_search_options(parser)


def run(args: argparse.Namespace) -> None:
    bot = Bot(
        nodes=args.nodes,
        weights=args.weights,
        threads=args.threads,
        portable=args.portable,
        **options.get_search_settings(args),
    )
    start_time = time.perf_counter()
    position_count, simulation_count, signature = bench_search(bot, args.nodes)
    speed = simulation_count / (time.perf_counter() - start_time)
    print(f"{simulation_count:,} simulations in {position_count} positions, {bot.simd}")
    print(f"{speed:,.0f} simulations a second")
    if bot.threads == 1:
        print(f"signature {signature:08x}")
