"""Generates the shipped position suite, and measures how well it orders players of known Elo."""

import argparse
import math
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import count, islice
from pathlib import Path
from statistics import fmean

from timing import print_table

from tulips import Bot, Game, Move
from tulips.review import (
    DEEP_NODES,
    SuiteEntry,
    encode_suite,
    load_suite,
    rate_difficulty,
    score_answer,
    suggest_move,
)
from tulips.review.purpose import find_purpose
from tulips.review.suite import SHIPPED_SUITE_NAME

SHIPPED_PATH = Path(__file__).parents[1] / "python" / "tulips" / "review" / SHIPPED_SUITE_NAME
SOURCE_ELOS = (1200, 2000, 2600, 3300, 3700, 3960)
FIRST_PLY, LAST_PLY, PLY_STEP = 12, 150, 3
MAX_ENTRIES_PER_GAME = 3
# A position is rebalanced by at most this much gold, so that the mover leads by `TARGET_LEAD`.
MAX_HANDICAP, TARGET_LEAD = 150, 4
# The best move has at least this win chance, and every other move is worse by `MIN_MARGIN`.
MIN_WIN_CHANCE, MIN_MARGIN = 0.75, 0.4
FILTER_NODES, SWEEP_NODES = 2_000, 24
# The suite is stratified by theme and by the network's prior of the best move. Some strata are
# rare, so each may take more than an equal share.
PRIOR_BOUNDS, MAX_STRATUM_FRACTION = (0.08, 0.25, 0.6), 0.09

engine = Bot()


def sample_positions(seed: int) -> Iterator[Game]:
    """Yield rebalanced positions of one game between two bots of equal Elo."""
    game, bot = Game(seed), Bot(elo=SOURCE_ELOS[seed % len(SOURCE_ELOS)], seed=seed)
    for ply in range(LAST_PLY):
        if game.outcome:
            return
        if ply >= FIRST_PLY and ply % PLY_STEP == 0:
            handicap = round(engine.estimate_lead(game, nodes=64)) - TARGET_LEAD
            gold, mover_index = [*game.gold], game.side == "daisies"
            gold[mover_index ^ (handicap > 0)] += abs(handicap)
            if abs(handicap) <= MAX_HANDICAP:
                yield Game(rows=game.rows, gold=gold, side=game.side, turns_left=game.turns_left)
        game.play(bot.choose(game))


def has_margin(game: Game, win_chance: float, rivals: list[Move], nodes: int) -> bool:
    """Return True if `win_chance` is high, and `MIN_MARGIN` above that of each of `rivals`."""
    searches = (engine.analyse(game, nodes=nodes, moves=[rival])[0] for rival in rivals)
    return win_chance >= MIN_WIN_CHANCE and all(
        rival.win_chance <= win_chance - MIN_MARGIN for rival in searches
    )


def is_only_good_move(game: Game, move: Move) -> bool:
    """Check `move` by the deep searches of a hint, against the best of all other legal moves."""
    hint = suggest_move(game)
    if hint.move != move:
        return False
    others = [other for other in game.legal_moves() if other != move]
    sweep = engine.analyse(game, nodes=SWEEP_NODES, moves=others)
    sweep.sort(key=lambda candidate: -candidate.win_chance)
    searched = engine.analyse(game, nodes=5 * FILTER_NODES, top=4)
    rivals = [rival.move for rival in (*searched, *sweep[:8]) if rival.move != move]
    rechecked = engine.analyse(game, nodes=FILTER_NODES, moves=dict.fromkeys(rivals))
    rechecked.sort(key=lambda candidate: -candidate.win_chance)
    return has_margin(game, hint.win_chance, [rival.move for rival in rechecked[:3]], DEEP_NODES)


def generate_entries(first_seed: int, max_per_stratum: int) -> Iterator[SuiteEntry]:
    counts: Counter[tuple[str, int]] = Counter()
    for seed in count(first_seed):
        best_moves: set[Move] = set()
        for game in sample_positions(seed):
            best, *others = engine.analyse(game, nodes=FILTER_NODES, top=3)
            theme = find_purpose(game, best.move).kind
            stratum = theme, bisect(PRIOR_BOUNDS, best.prior)
            if (
                best.move not in best_moves
                and counts[stratum] < max_per_stratum
                and has_margin(game, best.win_chance, [c.move for c in others], FILTER_NODES // 2)
                and is_only_good_move(game, best.move)
            ):
                counts[stratum] += 1
                best_moves.add(best.move)
                entry = SuiteEntry(game.notation, best.move, theme)
                yield entry._replace(difficulty=rate_difficulty(entry))
            if len(best_moves) == MAX_ENTRIES_PER_GAME:
                break


def generate_suite(path: Path, entry_count: int, first_seed: int) -> None:
    max_per_stratum = math.ceil(entry_count * MAX_STRATUM_FRACTION)
    entries = [*islice(generate_entries(first_seed, max_per_stratum), entry_count)]
    entries.sort(key=lambda entry: entry.difficulty or 0)
    path.write_bytes(encode_suite(entries))
    print_table(["theme", "positions"], Counter(entry.theme for entry in entries).most_common())


def measure_ordering(path: Path, seed_count: int) -> None:
    """Score `bot:elo=` at steps of 400, once for each of `seed_count` seeds of the bot."""
    entries, rows, score_cached = load_suite(path), [], cache(score_answer)
    games = [Game.from_notation(entry.notation) for entry in entries]
    for elo in range(0, 4401, 400):
        bots = [Bot(elo=elo, seed=seed) for seed in range(seed_count)]
        runs = [[*map(score_cached, entries, map(bot.choose, games), strict=True)] for bot in bots]
        solved = [fmean(score.is_solved for score in run) for run in runs]
        lost = fmean(score.win_chance_loss for run in runs for score in run)
        rows.append([elo, *(f"{x:.1%}" for x in (fmean(solved), min(solved), max(solved), lost))])
    print_table(["Elo", "solved", "lowest", "highest", "win chance lost"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["generate", "order"])
    parser.add_argument("--suite", type=Path, default=SHIPPED_PATH, help="default: the shipped one")
    parser.add_argument("--positions", type=int, default=310, help="to generate")
    parser.add_argument("--seed", type=int, default=5_000_000, help="of the first source game")
    parser.add_argument("--runs", type=int, default=3, help="seeds of each bot to score")
    args = parser.parse_args()
    if args.task == "generate":
        generate_suite(args.suite, args.positions, args.seed)
    else:
        measure_ordering(args.suite, args.runs)


if __name__ == "__main__":
    main()
