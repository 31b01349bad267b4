"""Train the network of `agent.py` with JAX from random weights, and rate it as a bot.

The agent plays against itself, and in each position that it reaches it learns the policy of the
engine's network. So it also learns what to do after its own mistakes (the method is DAgger).
Then `tulips rate` plays it as a bot, with the referee's time limits. It needs the `train` extra.
"""

import argparse
import shlex
import subprocess
import sys
from pathlib import Path

import agent
import jax
import jax.numpy as jnp
import numpy as np
import optax
from agent import Array, Weights
from rich.progress import track

from tulips import Bot, Game
from tulips.rl import BatchEnv

BATCH_SIZE = 32
# Most games are decided by this turn, so later positions add little.
TURNS = 64


def train_network(weights: Weights, steps: int, rng: np.random.Generator) -> Weights:
    schedule = optax.warmup_cosine_decay_schedule(0, 0.05, steps // 20, steps)
    optimiser = optax.chain(optax.clip_by_global_norm(1), optax.adam(schedule, b2=0.99))

    @jax.jit
    def train_step(
        weights: Weights, state: Array, observations: Array, masks: Array, targets: Array
    ) -> Array:
        def compute_loss(weights: Weights) -> Array:
            logits = agent.compute_logits(jnp, weights, observations, masks)
            return optax.softmax_cross_entropy(logits, targets).mean(), logits

        gradients, logits = jax.grad(compute_loss, has_aux=True)(weights)
        updates, state = optimiser.update(gradients, state)
        return optax.apply_updates(weights, updates), state, logits

    # The first games have different lengths, so that every later batch mixes all stages of play.
    first_games = [
        Game(seed, turns_left=1 + seed * TURNS // BATCH_SIZE) for seed in range(BATCH_SIZE)
    ]
    env = BatchEnv.from_games(first_games, seed=0, turns=TURNS)
    observations, masks = env.observe()
    teacher, state = Bot(level=4), optimiser.init(weights)
    for _ in track(range(steps), "training"):
        _, policies = teacher.evaluate(env)
        weights, state, logits = train_step(weights, state, observations, masks, policies)
        actions = (np.asarray(logits) + rng.gumbel(size=masks.shape)).argmax(axis=1)
        observations, masks, *_ = env.step(actions)
    return weights


def measure_score(weights: Weights, opponent: str, games: int) -> float:
    """Return the mean score from 0 to 1 in whole games, playing the highest logit."""
    select_actions = jax.jit(
        lambda observations, masks: agent.compute_logits(jnp, weights, observations, masks).argmax(
            axis=1
        )
    )
    env, total = BatchEnv(games, opponent, autoreset=False), 0.0
    observations, masks = env.reset(seed=1)
    for _ in range(128):
        observations, masks, rewards, *_ = env.step(select_actions(observations, masks))
        total += float(rewards.mean())
    return (total + 1) / 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--steps", type=int, default=4000, help=f"batches of {BATCH_SIZE} positions"
    )
    parser.add_argument("--games", type=int, default=200, help="for each score, and the rating")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default="agent.npz", help="a new file for the weights")
    parser.add_argument("--no-clock", action="store_true", help="for rating on a busy machine")
    args = parser.parse_args()
    output_path = args.out.with_suffix(".npz")
    if output_path.exists() or not output_path.parent.is_dir():
        parser.error(f"{output_path} must be a new file in an existing directory")

    rng = np.random.default_rng(args.seed)
    weights = {
        name: rng.standard_normal(shape, np.float32) / shape[-2] ** 0.5
        for name, shape in agent.SHAPES.items()
    }
    weights = train_network(weights, args.steps, rng)
    np.savez(output_path, **weights)
    for opponent in ("random", "greedy"):
        print(f"{measure_score(weights, opponent, args.games):.0%} against {opponent}", flush=True)

    argv = [
        "rate",
        "agent=" + shlex.join([agent.__file__, str(output_path)]),
        "--games",
        str(args.games),
    ]
    argv += ["--no-clock"] * args.no_clock
    print(shlex.join(["tulips", *argv]), flush=True)
    subprocess.run([sys.executable, "-m", "tulips", *argv], check=True)


if __name__ == "__main__":
    main()
