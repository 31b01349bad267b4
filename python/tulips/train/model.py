"""The network's trainable parameters: initialization, and conversion to and from weights files."""

from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from tulips import _engine
from tulips.train.factorizer import FACTORS
from tulips.train.shape import ENEMY, GRASSLESS_ARMS, LAYOUT, OWN, ROCKS, SHAPE, WALL

type Params = dict[str, jax.Array]

_BOUNDS = {matrix.name: SHAPE["max_weight"] / matrix.scale for matrix in LAYOUT}
# Coarser quantization of the large tables costs no strength, and shortens the exported bot.
_QUANTIZATION_STEPS = {"plain_lines": 2, "slots": 4, "buckets": 4}


def build_params(matrices: Mapping[str, NDArray[np.floating[Any]]]) -> Params:
    """Return parameters equivalent to `matrices`. A smaller network is padded with zeros."""
    params = {}
    for name, row_count, column_count, _, has_bias in LAYOUT:
        padded, matrix = np.zeros((row_count, column_count)), matrices.get(name, np.zeros((0, 0)))
        rows = [*range(len(matrix) - 1), -1] if has_bias else range(len(matrix))
        padded[rows, : matrix.shape[1]] = matrix
        params[name] = padded
        if name in FACTORS:
            params[f"{name}_factors"] = np.zeros((FACTORS[name].shape[1], column_count))
    return {name: jax.device_put(array.astype(np.float32)) for name, array in params.items()}


def init_params(seed: int) -> Params:
    rng = np.random.default_rng(seed)
    matrices = {name: np.zeros((rows, columns), np.float32) for name, rows, columns, *_ in LAYOUT}
    for name, gain in (("trunk", 1.0), ("branches", 1.0), ("value", 0.1), ("steering", 0.1)):
        weights = matrices[name][:-1]
        weights[:] = rng.normal(0, gain / np.sqrt(len(weights)), weights.shape)
    matrices["steering"][-1, slice(*SHAPE["gates"])] = 2.0
    matrices["centres"][:] = rng.normal(0, 0.1, matrices["centres"].shape)
    # Each channel starts as a random weighted count of tiles; attention channels count own flowers.
    arms, tiles = matrices["arms"], GRASSLESS_ARMS
    distributions = {OWN: (0.1, 0.15), ENEMY: (-0.03, 0.1), ROCKS: (0, 0.03), WALL: (-0.02, 0.03)}
    for tile, (mean, deviation) in distributions.items():
        by_channel = rng.normal(mean, deviation, arms.shape[1])
        arms += (tiles == tile) @ (by_channel + rng.normal(0, deviation / 2, (3, arms.shape[1])))
    heads = [0.8, 0.6, 0.4], [0.6, 0.6, 0.6]
    for channel, by_distance in zip(SHAPE["attention_channels"], heads, strict=True):
        arms[:, channel] = ((tiles == OWN) - 0.4 * (tiles == ENEMY)) @ by_distance
    return build_params(matrices)


def reinitialize_dead_units(params: Params) -> Params:
    """Give random inputs to the trunk units that padding added, which would get no gradient.

    Their outgoing weights stay zero, so the network's outputs do not change.
    """
    trunk = np.array(params["trunk"])
    is_dead = ~trunk.any(axis=0) & ~np.asarray(params["branches"])[:-1].any(axis=1)
    initial = np.random.default_rng(0).normal(0, len(trunk) ** -0.5, trunk.shape)
    trunk[:, is_dead] = initial[:, is_dead]
    return params | {"trunk": jax.device_put(trunk)}


def clip_dense_layers(params: Params) -> Params:
    """Clip the dense layers to the range of a weights file."""
    names = (matrix.name for matrix in LAYOUT if matrix.has_bias)
    return params | {name: jnp.clip(params[name], -_BOUNDS[name], _BOUNDS[name]) for name in names}


@jax.jit
def coalesce_params(params: Params) -> Params:
    """Return the matrices of a weights file before rounding. The gradient ignores the clipping."""
    matrices = {name: params[name] for name in _BOUNDS}
    for name, factors in FACTORS.items():
        matrices[name] += factors @ params[f"{name}_factors"]
    return {
        name: matrix + jax.lax.stop_gradient(matrix.clip(-_BOUNDS[name], _BOUNDS[name]) - matrix)
        for name, matrix in matrices.items()
    }


@jax.jit
def flatten_params(params: Params) -> jax.Array:
    """Return the weights as the flat array that `_engine.GradientComputer` takes."""
    matrices = coalesce_params(params)
    return jnp.concatenate([matrices[matrix.name].ravel() for matrix in LAYOUT])


def encode_weights(params: Params, steps: Mapping[str, int] = _QUANTIZATION_STEPS) -> bytes:
    """Return a weights file, with the integers of each matrix in `steps` multiples of its step."""
    matrices, parts = jax.device_get(coalesce_params(params)), []
    for name, _, _, scale, _ in LAYOUT:
        step = steps.get(name, 1)
        limit = SHAPE["max_weight"] // step
        parts.append(np.rint(matrices[name].ravel() * scale / step).clip(-limit, limit) * step)
    return _engine.pack_weights(np.concatenate(parts).astype(np.int16).tolist())


def decode_weights(data: bytes) -> Params:
    integers, matrices = np.array(_engine.unpack_weights(data), np.float32), {}
    for name, row_count, column_count, scale, _ in LAYOUT:
        matrix, integers = np.split(integers, [row_count * column_count])
        matrices[name] = matrix.reshape(row_count, column_count) / scale
    return build_params(matrices)
