"""The types of a side and a move."""

from typing import Literal

type Side = Literal["tulips", "daisies"]
type Move = tuple[int, int]

# In seat order: tulips move first.
SIDES: tuple[Side, Side] = ("tulips", "daisies")


def get_opponent(side: Side) -> Side:
    return SIDES[side == SIDES[0]]
