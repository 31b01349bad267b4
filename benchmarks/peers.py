"""Speed through Python beside the nearest games of other libraries; none of them has this one.

It needs the `bench` dependency group. pgx uses every core that the process may use, so
`taskset -c 0` compares the two on one.
"""

import os
import random
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
import pgx
import pyspiel
from pettingzoo.classic import connect_four_v3
from timing import print_table, time_call

from tulips import Game
from tulips.rl import BatchEnv
from tulips.rl.aec import TulipsAEC
from tulips.rl.spiel import TulipsGame

GOMOKU = pyspiel.load_game("gomoku(size=12)")
TULIPS = TulipsGame({"width": 12, "height": 12})
BATCH_SIZE = 1024
CORE_COUNT = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
# Fields of 12 by 12, like the gomoku board.
SEEDS = [seed for seed in range(0, 10**7, 997) if Game(seed).width == Game(seed).height == 12][:20]


def measure_throughput(run: Callable[[], int]) -> float:
    """Return operations per second. `run` returns its number of operations, which is constant."""
    return run() / time_call(run)


def play_random_games() -> list[Game]:
    random.seed(0)
    games = [Game(seed) for seed in SEEDS]
    for game in games:
        while moves := game.legal_moves():
            game.play(random.choice(moves))
    return games


def play_random_states(game: Any) -> list[Any]:
    random.seed(0)
    states = [game.new_initial_state() for _ in SEEDS]
    for state in states:
        while actions := state.legal_actions():
            state.apply_action(random.choice(actions))
    return states


def measure_random_states(game: Any) -> float:
    return measure_throughput(
        lambda: sum(state.move_number() for state in play_random_states(game))
    )


def measure_replay(scripts: list[tuple[Callable[[], Any], Any]], method: str) -> float:
    def run() -> int:
        for start, moves in scripts:
            play = getattr(start(), method)
            for move in moves:
                play(move)
        return sum(len(moves) for _, moves in scripts)

    return measure_throughput(run)


def measure_copy(copy: Callable[[], object]) -> float:
    def run() -> int:
        for _ in range(1000):
            copy()
        return 1000

    return measure_throughput(run)


def measure_batch_env(threads: int, steps: int = 64) -> float:
    """As for pgx, the games are created before the timing."""
    env, rng = BatchEnv(BATCH_SIZE, threads=threads), np.random.default_rng(0)
    masks, script = env.reset(seed=0)[1], []
    start = env.take(slice(None))
    for _ in range(steps):
        script.append((rng.random(masks.shape) * masks).argmax(axis=1))
        masks = env.step(script[-1]).masks

    def run() -> int:
        env.put(slice(None), start)
        for actions in script:
            env.step(actions)
        return steps * BATCH_SIZE

    return measure_throughput(run)


def measure_pgx_hex(steps: int = 64) -> float:
    env, rng = pgx.make("hex"), np.random.default_rng(0)
    step = jax.jit(jax.vmap(env.step))
    start = state = jax.jit(jax.vmap(env.init))(jax.random.split(jax.random.PRNGKey(0), BATCH_SIZE))
    script = []
    for _ in range(steps):
        masks = np.asarray(state.legal_action_mask)
        script.append(jax.numpy.asarray((rng.random(masks.shape) * masks).argmax(axis=1)))
        state = step(state, script[-1])

    def run() -> int:
        state = start
        for actions in script:
            state = step(state, actions)
        jax.block_until_ready(state)
        return steps * BATCH_SIZE

    return measure_throughput(run)


def measure_pettingzoo(env: Any) -> float:
    def run() -> int:
        steps, rng = 0, random.Random(0)
        for seed in range(10):
            env.reset(seed=seed)
            for _ in env.agent_iter():
                observation, _, terminated, _, _ = env.last()
                env.step(
                    None if terminated else rng.choice(observation["action_mask"].nonzero()[0])
                )
                steps += 1
        return steps

    return measure_throughput(run)


def main() -> None:
    games, states = play_random_games(), play_random_states(GOMOKU)
    tulips_scripts = [(Game(game.seed).copy, game.history) for game in games]
    gomoku_scripts = [(GOMOKU.new_initial_state().clone, state.history()) for state in states]
    longest_game = max(games, key=lambda game: len(game.history))
    hex_throughput = measure_pgx_hex()
    rows = [
        (
            "play a move",
            "OpenSpiel gomoku",
            measure_replay(tulips_scripts, "play"),
            measure_replay(gomoku_scripts, "apply_action"),
        ),
        (
            "copy at the start",
            "OpenSpiel gomoku",
            measure_copy(tulips_scripts[0][0]),
            measure_copy(gomoku_scripts[0][0]),
        ),
        (
            "copy late",
            "OpenSpiel gomoku",
            measure_copy(longest_game.copy),
            measure_copy(states[0].clone),
        ),
        (
            "random legal moves",
            "OpenSpiel gomoku",
            measure_throughput(lambda: sum(len(game.history) for game in play_random_games())),
            measure_random_states(GOMOKU),
        ),
        (
            "random legal moves through OpenSpiel",
            "OpenSpiel gomoku",
            measure_random_states(TULIPS),
            measure_random_states(GOMOKU),
        ),
        ("batched steps, one thread", "pgx hex", measure_batch_env(1), hex_throughput),
        (
            f"batched steps, threads={CORE_COUNT}",
            "pgx hex",
            measure_batch_env(CORE_COUNT),
            hex_throughput,
        ),
        (
            "PettingZoo steps",
            "connect_four_v3",
            measure_pettingzoo(TulipsAEC()),
            measure_pettingzoo(connect_four_v3.env()),
        ),
    ]
    cells = [
        (name, f"{own:,.0f}", peer, f"{other:,.0f}", f"{own / other:.1f}")
        for name, peer, own, other in rows
    ]
    print_table(["per second", "tulips", "peer", "its throughput", "ratio"], cells)


if __name__ == "__main__":
    main()
