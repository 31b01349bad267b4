"""The network that `learn.py` trains, and a bot that plays with it: `python agent.py WEIGHTS`.

The network takes its array library as the parameter `xp`. It is trained with JAX and plays with
NumPy, because importing JAX and compiling would exceed the referee's limit for a first answer.
"""

import sys
from typing import Any

import numpy as np

import tulips
from tulips.rl import action_mask, observation, to_move

Array = Any
Weights = dict[str, Array]

# A harvest takes up to three tiles in each of eight directions: the arms of a star.
# ARMS[distance, direction, tile] is the tile at that distance on that arm, or 256 off the grid.
GRID = np.pad(np.arange(256).reshape(16, 16), 3, constant_values=256)
DIRECTIONS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]
ARMS = np.array(
    [
        [
            GRID[3 + distance * down :, 3 + distance * right :][:16, :16].ravel()
            for down, right in DIRECTIONS
        ]
        for distance in (1, 2, 3)
    ]
)
PATTERNS, CHANNELS, HIDDEN = 6**3, 4, 32
SHAPES = {
    "arm": (PATTERNS, CHANNELS),
    "centre": (9, CHANNELS),
    "reach": (3, PATTERNS, CHANNELS),
    "hidden": (9 + 3 * CHANNELS, HIDDEN),
    "score": (HIDDEN, 1),
}


def compute_logits(xp: Any, weights: Weights, observations: Array, masks: Array) -> Array:
    """Return a logit per action. Intermediate arrays have the axes tile, game and channel."""
    planes = xp.sqrt(observations.reshape(-1, 9, 256).transpose(2, 0, 1).astype("float32") / 255)
    tile_types = (planes[..., :5] @ xp.arange(1.0, 6.0)).astype("int32")  # 0 is off the field.
    near, middle, far = xp.pad(tile_types, ((0, 1), (0, 0)))[ARMS]
    patterns = 36 * near + 6 * middle + far

    # Each flower multiplies a harvest, so a star's potential is a product over its arms.
    log_potential = weights["arm"][patterns].sum(axis=0) + planes @ weights["centre"]
    potential = xp.pad(
        xp.exp(log_potential) * (tile_types > 0)[..., None], ((0, 1), (0, 0), (0, 0))
    )
    # A move builds or blocks the stars on its own arms, depending on the tiles between.
    arm_potential = sum(
        (xp.exp(weights["reach"][index])[patterns] * potential[ARMS[index]]).sum(axis=0)
        for index in range(3)
    )
    total_potential = xp.broadcast_to(potential.sum(axis=0), arm_potential.shape)

    star_features = xp.concatenate(
        [log_potential, xp.log(arm_potential + 1e-3), xp.log(total_potential)], axis=-1
    )
    hidden = xp.maximum(xp.concatenate([planes, star_features / 3], axis=-1) @ weights["hidden"], 0)
    return xp.where(masks, (hidden @ weights["score"])[..., 0].T, -1e9)


def main() -> None:
    weights = dict(np.load(sys.argv[1]))

    def choose_move(game: tulips.Game) -> tulips.Move:
        return to_move(compute_logits(np, weights, observation(game), action_mask(game)).argmax())

    tulips.serve(choose_move)


if __name__ == "__main__":
    main()
