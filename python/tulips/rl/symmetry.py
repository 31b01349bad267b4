"""The eight symmetries of a field, which stays at the top left of the planes."""

import copy
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tulips._engine import PLANES, permute_planes
from tulips.rl.encoding import ACTIONS, GRID, OBSERVATION_SHAPE

SYMMETRIES = 8


@cache
def _build_permutations() -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Return each cell's source index and target index, by symmetry, height and width."""
    sources = np.empty((SYMMETRIES, GRID + 1, GRID + 1, ACTIONS), np.uint8)
    for number, height, width in np.ndindex(sources.shape[:3]):
        cells = np.arange(ACTIONS).reshape(GRID, GRID)
        if number & 1:
            cells[:, :width] = cells[:, :width][:, ::-1]
        if number & 2:
            cells[:height] = cells[:height][::-1]
        sources[number, height, width] = (cells.T if number & 4 else cells).ravel()
    return sources, sources.argsort(kind="stable").astype(np.uint8)


class Symmetry:
    """Rotates and mirrors the games of `observations`: one game, or an array of any shape.

    `number` is from 0 to 7, for all games or for each. Add 1 to mirror left and right, 2 to mirror
    top and bottom, and 4 to swap rows and columns after that.
    """

    def __init__(self, number: ArrayLike, observations: ArrayLike) -> None:
        numbers, planes = np.asarray(number), np.asarray(observations)
        if numbers.dtype.kind not in "iu" or ((numbers < 0) | (numbers >= SYMMETRIES)).any():
            raise ValueError(f"a symmetry is a number from 0 to {SYMMETRIES - 1}")
        self._batch_shape = planes.shape[:-3]
        tiles = self._validate_shape(planes, "observations", OBSERVATION_SHAPE)[..., :5, :, :]
        heights, widths = (edge.any(-2).sum(-1) for edge in (tiles[..., 0], tiles[..., 0, :]))
        key = np.broadcast_to(numbers, self._batch_shape), heights, widths
        self._sources, self._targets = (table[key] for table in _build_permutations())

    def observations(self, observations: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """Return the observations of the transformed games."""
        planes = self._validate_shape(observations, "observations", OBSERVATION_SHAPE)
        if planes.dtype != np.uint8:
            raise ValueError(f"observations are uint8, not {planes.dtype}")
        flat = np.ascontiguousarray(planes).reshape(-1, PLANES, ACTIONS)
        return permute_planes(flat, self._sources.reshape(-1, ACTIONS)).reshape(planes.shape)

    def masks[T: np.generic](self, masks: NDArray[T]) -> NDArray[T]:
        """Transform masks, policies or any other array with one entry per action."""
        return np.take_along_axis(
            self._validate_shape(masks, "masks", (ACTIONS,)), self._sources, -1
        )

    policies = masks

    def actions(self, actions: ArrayLike) -> NDArray[np.int64]:
        """Map one action per game to the same action in the transformed game."""
        indices = self._validate_shape(actions, "actions", ())
        if indices.dtype.kind not in "iu" or ((indices < 0) | (indices >= ACTIONS)).any():
            raise ValueError(f"an action is from 0 to {ACTIONS - 1}")
        return np.take_along_axis(self._targets, indices[..., None], -1)[..., 0].astype(np.int64)

    def inverse(self) -> Self:
        """Return the inverse symmetry."""
        inverse = copy.copy(self)
        inverse._sources, inverse._targets = self._targets, self._sources
        return inverse

    def _validate_shape(
        self, values: ArrayLike, name: str, item_shape: tuple[int, ...]
    ) -> NDArray[Any]:
        array, shape = np.asarray(values), (*self._batch_shape, *item_shape)
        if array.shape != shape:
            raise ValueError(f"expected {name} of shape {shape}, not {array.shape}")
        return array
