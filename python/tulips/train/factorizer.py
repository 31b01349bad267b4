"""The feature factorizer: virtual features that the rows of a table share.

A row is trained as its own weights plus those of its virtual features, so that rare patterns learn
from common ones. The two are summed whenever a network is stored. Version 1 checkpoints store them
apart, so the factors of `plain_lines`, `arms` and `slots` are part of that format.
"""

import numpy as np
from numpy.typing import NDArray

from tulips.train.shape import ENEMY, GRASS, GRASS_ARMS, GRASSLESS_ARMS, OWN, ROCKS, SHAPE, SOIL

type _Factors = NDArray[np.float32]


def _encode_one_hot(values: NDArray[np.int64]) -> _Factors:
    return np.eye(values.max() + 1, dtype=np.float32)[values]


def _build_line_factors() -> _Factors:
    """Pair a line's count of own flowers with its harvest size, and with its count of enemies."""
    lines = np.array(SHAPE["line_factors"])
    _, first, second, harvest_size = lines[np.unique(lines[:, 0], return_index=True)[1]].T
    counts = (np.equal(SHAPE["arms"], tile).sum(axis=1) for tile in (OWN, ENEMY))
    own, enemy = (count[first] + count[second] for count in counts)
    return np.hstack([_encode_one_hot(7 * own + harvest_size), _encode_one_hot(7 * own + enemy)])


def _build_arm_factors() -> _Factors:
    """Give an arm a feature for its pattern without rocks, and one for each of its tiles."""
    without_rocks = np.where(GRASSLESS_ARMS == ROCKS, SOIL, GRASSLESS_ARMS)
    patterns = np.unique(without_rocks, axis=0, return_inverse=True)[1].ravel()
    tiles = (np.unique(column, return_inverse=True)[1] for column in GRASSLESS_ARMS.T)
    return np.hstack([_encode_one_hot(patterns), *map(_encode_one_hot, tiles)])


def _drop_empty_pattern(factors: _Factors) -> _Factors:
    """Zero the features of row 0. A cell sums it 12 times, so one step could kill a channel."""
    return np.asarray(factors * (1 - factors[0]), np.float32)


_POLICY_FACTORS = _build_arm_factors().repeat(SHAPE["arm_classes"], axis=0)
# By table: a matrix from its virtual features to its rows.
FACTORS: dict[str, _Factors] = {
    "plain_lines": _drop_empty_pattern(_build_line_factors()) / 3,
    "arms": _drop_empty_pattern(_build_arm_factors()) / 6,
    "grass": (GRASS_ARMS == GRASS).astype(np.float32) / 6,
    "slots": np.kron(np.eye(2), _POLICY_FACTORS).astype(np.float32) / 2,
}
