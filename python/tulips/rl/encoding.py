"""Action numbers and the `info` dictionary, which all the interfaces share."""

import operator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tulips._engine import PLANES, Game
from tulips._types import Move, Side

GRID = 16
ACTIONS = GRID * GRID
OBSERVATION_SHAPE = (PLANES, GRID, GRID)


def to_action(move: tuple[SupportsIndex, SupportsIndex]) -> int:
    """Return the action of a move `(row, col)`."""
    row, col = map(operator.index, move)
    if not (0 <= row < GRID and 0 <= col < GRID):
        raise ValueError(f"{move} is not on a field of {GRID} by {GRID}")
    return row * GRID + col


def to_move(action: SupportsIndex) -> Move:
    """Return the move `(row, col)` of an action."""
    if not 0 <= (index := operator.index(action)) < ACTIONS:
        raise ValueError(f"an action is from 0 to {ACTIONS - 1}, not {action}")
    return divmod(index, GRID)


def validate_actions(actions: ArrayLike, count: int) -> NDArray[np.int64]:
    """Return `actions` as a contiguous array, or raise unless they are `count` integers."""
    array = np.asarray(actions)
    if array.dtype.kind not in "iu" or array.shape != (count,):
        raise ValueError(f"expected {count} integers, not {array.dtype} of {array.shape}")
    return np.ascontiguousarray(array, np.int64)


def create_info(previous_gold: tuple[int, int], game: Game, side: Side) -> dict[str, Any]:
    """Return the changes since `previous_gold`, that of `side` first, and the outcome's reason."""
    (tulips, daisies), outcome = game.gold, game.outcome
    changes = tulips - previous_gold[0], daisies - previous_gold[1]
    return {
        "gold_change": np.array(changes if side == "tulips" else changes[::-1], np.int32),
        "reason": outcome.reason if outcome else "",
    }
