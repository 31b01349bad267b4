"""AlphaZero in JAX on the engine's search: self-play, training, and a rating at the end.

The network starts from random weights and never sees the built-in one. It trains on short games
on 8 x 8 fields, and plays any field size. It needs the `train` extra.
"""

import argparse
import time
from collections import deque
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from tulips import Bot, Game
from tulips.arena import rate
from tulips.rl import BatchEnv

Array = Any
Params = dict[str, Array]

TRAINING_SIZE, MAX_TURNS, BATCH_SIZE, REPLAY_ITERATIONS, TD_LAMBDA = 8, 24, 128, 12, 0.8
DIRECTIONS = [(0, 1), (1, 0), (1, 1), (1, -1)]
SHAPES = {"arm": (216, 16), "tile": (27, 32), "policy": (32, 1), "pool": (69, 32), "value": (32, 1)}
OPTIMIZER = optax.chain(optax.clip_by_global_norm(1), optax.scale_by_adam(b2=0.99))


@jax.jit
def apply_network(params: Params, planes: Array, masks: Array) -> tuple[Array, Array]:
    """Return values and logits for `planes`, which may be cropped to any square size."""
    count, _, size, _ = planes.shape
    tiles = jnp.moveaxis(planes[:, :5], 1, -1) // 255
    kinds = (tiles * jnp.arange(1, 6)).sum(axis=-1)  # 0 is outside the field.
    padded = jnp.pad(kinds, ((0, 0), (3, 3), (3, 3)))

    def embed_arm(down: int, right: int) -> Array:
        shifted = (padded[:, 3 + k * down :, 3 + k * right :][:, :size, :size] for k in (1, 2, 3))
        return params["arm"][sum(6**k * arm_kinds for k, arm_kinds in enumerate(shifted))]

    own_gold, opponent_gold, turns, side = planes[:, 5:, 0, 0].T.astype(float)
    lead = own_gold - opponent_gold
    scalars = jnp.tanh(jnp.stack([lead / 4, lead / 30, own_gold / 20, turns / 6, side], axis=-1))
    lines = sum(
        jax.nn.relu(embed_arm(*step) + embed_arm(-step[0], -step[1])) for step in DIRECTIONS
    )
    is_on_field = (kinds > 0)[..., None]
    broadcast_scalars = jnp.broadcast_to(scalars[:, None, None], (count, size, size, 5))
    features = jnp.concatenate([lines, tiles, broadcast_scalars, is_on_field], axis=-1)
    hidden = jax.nn.relu(features @ params["tile"]) * is_on_field
    mean = hidden.sum(axis=(1, 2)) / jnp.maximum(is_on_field.sum(axis=(1, 2)), 1)
    pooled = jnp.concatenate([hidden.max(axis=(1, 2)), mean, scalars], axis=-1)
    values = jnp.tanh(jax.nn.relu(pooled @ params["pool"]) @ params["value"])[:, 0]
    logits = jnp.pad((hidden @ params["policy"])[..., 0], ((0, 0), (0, 16 - size), (0, 16 - size)))
    return values, jnp.where(masks, logits.reshape(count, 256), -1e9)


@jax.jit
def predict(params: Params, planes: Array, masks: Array) -> tuple[Array, Array]:
    values, logits = apply_network(params, planes, masks)
    return values, jax.nn.softmax(logits)


def create_bot(params: Params, size: int, **options: Any) -> Bot:
    def evaluate(leaves: BatchEnv) -> tuple[Array, Array]:
        planes, masks = leaves.observe()
        # JAX compiles once per shape, so the leaves go through in batches of a fixed size.
        batch_size = BATCH_SIZE if leaves.size > 8 else 8
        batches = np.resize(np.arange(leaves.size), (-(-leaves.size // batch_size), batch_size))
        outputs = [predict(params, planes[rows, :, :size, :size], masks[rows]) for rows in batches]
        values, policies = (
            np.concatenate(parts)[: leaves.size] for parts in zip(*outputs, strict=True)
        )
        return values, policies

    return Bot(evaluator=evaluate, **options)


def play_games(bot: Bot, game_count: int, rng: np.random.Generator) -> list[Array]:
    """Return the planes, masks, policy targets and value targets of self-play games."""
    starts = []
    for seed in rng.integers(1 << 32, size=game_count):
        rows = [row[:TRAINING_SIZE] for row in Game(seed).rows[:TRAINING_SIZE]]
        gold = rng.integers(100) + rng.integers(12, size=2)
        starts.append(Game(rows=rows, gold=gold, turns_left=rng.integers(4, MAX_TURNS + 1)))
    env, steps = BatchEnv.from_games(starts, autoreset=False), []
    for _ in range(2 * MAX_TURNS + 1):
        planes, masks = env.observe()
        values, visits, actions = bot.search(env)  # A finished game has its result as its value.
        # With few simulations the visits are mostly noise, so the best action gets half the weight.
        fractions = visits / np.maximum(visits.sum(axis=1, keepdims=True), 1)
        policies = (fractions + (np.arange(256) == actions[:, None])) / 2
        steps.append((planes[:, :, :TRAINING_SIZE, :TRAINING_SIZE], masks, policies, values))
        env.step(actions)
    planes, masks, policies, values = map(np.stack, zip(*steps, strict=True))
    is_playing = masks.any(axis=2)
    for ply in reversed(range(2 * MAX_TURNS)):
        blended = (1 - TD_LAMBDA) * values[ply] - TD_LAMBDA * values[ply + 1]
        values[ply] = np.where(is_playing[ply], blended, values[ply])
    return [array[is_playing] for array in (planes, masks, policies.astype("float32"), values)]


@jax.jit
def update_params(params: Params, state: Array, learning_rate: float, batch: list[Array]) -> Array:
    def compute_loss(params: Params) -> Array:
        planes, masks, policies, targets = batch
        values, logits = apply_network(params, planes, masks)
        return (optax.softmax_cross_entropy(logits, policies) + 2 * (values - targets) ** 2).mean()

    loss, gradients = jax.value_and_grad(compute_loss)(params)
    updates, state = OPTIMIZER.update(gradients, state)
    return optax.apply_updates(params, optax.tree.scale(-learning_rate, updates)), state, loss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="of CPU time for training")
    parser.add_argument("--games", type=int, default=128, help="in each iteration")
    parser.add_argument("--nodes", type=int, default=32, help="simulations for each move")
    parser.add_argument("--margin", type=float, default=80, help="of the rating, in Elo")
    args = parser.parse_args()

    rng = np.random.default_rng(0)
    params = {name: rng.normal(0, 0.15, shape).astype("float32") for name, shape in SHAPES.items()}
    state, replay_buffer = OPTIMIZER.init(params), deque[list[Array]](maxlen=REPLAY_ITERATIONS)
    start_time, progress, position_count = time.process_time(), 0.0, 0
    while progress < 1:
        bot = create_bot(params, TRAINING_SIZE, nodes=args.nodes, root_noise=1, root_width=64)
        replay_buffer.append(play_games(bot, args.games, rng))
        arrays = [np.concatenate(parts) for parts in zip(*replay_buffer, strict=True)]
        position_count += (new_count := len(replay_buffer[-1][0]))
        for rows in rng.integers(
            len(arrays[0]), size=(1 + 2 * new_count // BATCH_SIZE, BATCH_SIZE)
        ):
            batch = [array[rows] for array in arrays]
            params, state, loss = update_params(params, state, 0.01 * (1 - progress), batch)
        progress = (time.process_time() - start_time) / (60 * args.minutes)
        print(f"{position_count:,} positions, loss {loss:.3f}", flush=True)

    rating = rate(create_bot(params, 16, nodes=args.nodes), margin=args.margin, seed=0, jobs=1)
    print(f"Elo {rating.elo:.0f} (95%: {rating.low:.0f} to {rating.high:.0f})")


if __name__ == "__main__":
    main()
