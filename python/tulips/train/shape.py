"""The network's shape, as the engine defines it."""

from typing import NamedTuple

import numpy as np

from tulips import _engine


class Matrix(NamedTuple):
    name: str
    rows: int
    columns: int
    # The integer that represents 1 in a weights file.
    scale: int
    # Whether this is a dense layer, whose last row is its bias.
    has_bias: bool


SHAPE = _engine.get_network_shape()
LAYOUT = [Matrix(*matrix) for matrix in SHAPE["layout"]]
SOIL, GRASS, ROCKS, OWN, ENEMY, WALL = range(6)
# The three tiles of each arm, in one side's perspective.
_ARMS = np.array(SHAPE["arms"])
_HAS_GRASS = (_ARMS == GRASS).any(axis=1)
GRASSLESS_ARMS, GRASS_ARMS = _ARMS[~_HAS_GRASS], _ARMS[_HAS_GRASS]
