"""Times the bot's calls on many games, and its search on an external evaluator.

Each section prints one table: `network` needs cargo, and `peers` needs mctx and OpenSpiel.
"""

import argparse
import subprocess
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from timing import print_table

from tulips import Bot, Game
from tulips.rl import BatchEnv

GAME_COUNT, NODES, PEER_NODES = 256, 200, 50


def create_midgames(count: int) -> BatchEnv:
    """Return positions after 20 to 40 plies of the noisy play of level 4."""
    games, bot = [Game(seed) for seed in range(min(count, GAME_COUNT))], Bot(level=4)
    for index, game in enumerate(games):
        for _ in range(20 + index % 21):
            game.play(bot.choose(game))
    return BatchEnv.from_games(games[index % len(games)] for index in range(count))


def measure_us(call: Callable[[], object], unit_count: int, run_count: int = 3) -> float:
    """Return the microseconds per unit in the fastest run."""
    return 1e6 * min(timeit.repeat(call, number=1, repeat=run_count)) / unit_count


def time_network() -> None:
    def measure_row(count: int) -> list[str]:
        bot, env = Bot(), create_midgames(count)
        games = [env.game(index) for index in range(count)]
        rust_seconds = subprocess.check_output(
            ["cargo", "run", "--quiet", "--release", "--example", "evaluate"],
            cwd=Path(__file__).parents[1],
            input="\n".join(game.notation for game in games).encode(),
        )
        calls = (
            lambda: bot.evaluate(games),
            lambda: bot.evaluate(env),
            lambda: list(map(bot.evaluate, games)),
        )
        # The Rust example also takes the fastest of 20 runs.
        times = [
            1e6 * float(rust_seconds) / count,
            *(measure_us(call, count, 20) for call in calls),
        ]
        return [f"{count:,}", *(f"{us:.2f}" for us in times)]

    headings = ["µs per game", "plain Rust", "a list", "a BatchEnv", "one by one"]
    print_table(headings, map(measure_row, (16, 1024, 16_384)))


def time_calls() -> None:
    rows, envs = [], [create_midgames(count) for count in (1, 16, 1024)]
    games = [envs[-1].game(index) for index in range(GAME_COUNT)]
    for name in ("evaluate", "choose", "analyse", "search", "estimate_lead"):
        call = getattr(Bot(nodes=NODES), name)
        threaded_call = getattr(Bot(nodes=NODES, threads=2), name)
        times = [measure_us(lambda call=call: list(map(call, games)), len(games), 2)]
        times += [measure_us(partial(call, env), env.size, 2) for env in envs]
        times.append(measure_us(partial(threaded_call, envs[-1]), envs[-1].size, 2))
        rows.append([name, *(f"{us:,.1f}" for us in times)])
    print_table(["µs per game", "one by one", "1", "16", "1,024", "1,024, 2 threads"], rows)


def measure_external_search(
    env: BatchEnv, nodes: int, leaves_per_game: int | None = None
) -> list[float]:
    """Return the total µs per simulation, and the µs spent outside the evaluator."""
    network, evaluator_seconds, runs = Bot(), 0.0, []

    def evaluate(leaves: BatchEnv) -> Any:
        nonlocal evaluator_seconds
        evaluator_seconds -= time.perf_counter()
        outputs = network.evaluate(leaves)
        evaluator_seconds += time.perf_counter()
        return outputs

    bot = Bot(evaluator=evaluate, nodes=nodes, leaves_per_game=leaves_per_game)
    for _ in range(3):
        evaluator_seconds = 0.0
        seconds = timeit.timeit(lambda: bot.search(env), number=1)
        runs.append(
            [1e6 * part / bot.nodes_searched for part in (seconds, seconds - evaluator_seconds)]
        )
    return min(runs)


def time_evaluator() -> None:
    rows = []
    for count, nodes, leaves in (
        (1, 5000, 8),
        (1, 5000, 64),
        (256, 32, 8),
        (256, 200, 8),
        (256, 800, 8),
    ):
        env, bot = create_midgames(count), Bot(nodes=nodes)
        built_in_us = measure_us(partial(bot.search, env), 1) / bot.nodes_searched
        total_us, search_us = measure_external_search(env, nodes, leaves)
        times = (built_in_us, total_us, total_us / built_in_us, search_us)
        rows.append([count, nodes, leaves, *(f"{number:.2f}" for number in times)])
    print_table(
        [
            "games",
            "nodes",
            "leaves per game",
            "built in, µs",
            "Bot().evaluate, µs",
            "ratio",
            "the search's share, µs",
        ],
        rows,
    )


def measure_mctx(values: Any, policies: Any) -> float:
    """Return mctx's µs per simulation, with a model that only looks up stored outputs."""
    import jax
    import jax.numpy as jnp
    import mctx

    values, logits = jnp.asarray(values), jnp.log(policies + 1e-9)

    def step(_params: Any, _key: Any, actions: Any, states: Any) -> Any:
        states = (31 * states + actions + 1) % GAME_COUNT
        rewards, discounts = jnp.zeros(GAME_COUNT), -jnp.ones(GAME_COUNT)
        return mctx.RecurrentFnOutput(
            reward=rewards, discount=discounts, prior_logits=logits[states], value=values[states]
        ), states

    root = mctx.RootFnOutput(prior_logits=logits, value=values, embedding=jnp.arange(GAME_COUNT))
    search = jax.jit(lambda key: mctx.muzero_policy((), key, root, step, PEER_NODES).action_weights)
    # The first run compiles, and the fastest run excludes that.
    return measure_us(
        lambda: search(jax.random.key(0)).block_until_ready(), GAME_COUNT * PEER_NODES
    )


def measure_open_spiel(policy: Any) -> float:
    """Return the µs per simulation of OpenSpiel's MCTS on its gomoku, with constant outputs.

    Only its Python search accepts an evaluator that is written in Python.
    """
    import pyspiel
    from open_spiel.python.algorithms import mcts

    class ConstantEvaluator(mcts.Evaluator):
        def evaluate(self, _state: Any) -> list[float]:
            return [0.0, 0.0]

        def prior(self, state: Any) -> list[tuple[int, float]]:
            return [(action, policy[action]) for action in state.legal_actions()]

    game = pyspiel.load_game("gomoku", {"size": 12})
    bot = mcts.MCTSBot(
        game, 1.5, PEER_NODES, ConstantEvaluator(), child_selection_fn=mcts.SearchNode.puct_value
    )
    return measure_us(lambda: bot.mcts_search(game.new_initial_state()), PEER_NODES)


def time_peers() -> None:
    env = create_midgames(GAME_COUNT)
    values, policies = Bot().evaluate(env)
    times = {
        "tulips": measure_external_search(env, PEER_NODES)[1],
        "mctx": measure_mctx(values, policies),
        "OpenSpiel": measure_open_spiel(sorted(policies[0].tolist(), reverse=True)),
    }
    rows = ([name, f"{us:.2f}", f"{us / times['tulips']:.1f}"] for name, us in times.items())
    print_table(["search", "µs per simulation, without the model", "ratio"], rows)


def main() -> None:
    sections = {
        "network": time_network,
        "calls": time_calls,
        "evaluator": time_evaluator,
        "peers": time_peers,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", choices=sections, help="default: all")
    for name in parser.parse_args().sections or sections:
        sections[name]()


if __name__ == "__main__":
    main()
