"""The result of an analysis."""

from dataclasses import dataclass

from tulips._types import Move


@dataclass(frozen=True)
class Candidate:
    """An analysed move. `pandas.DataFrame` accepts a list of them.

    Attributes:
        move: Its row and column.
        win_chance: The mover's expected score after the move, with a draw counting half.
        visits: Its fraction of the root's visits, scaled so that all moves sum to about
            `nodes_searched`. It is 0 for a move that the search did not try.
        prior: Its probability in the policy of `Bot.evaluate`.
        proven: Whether `win_chance` and `value` are the exact result of best play.
        line: The principal variation, starting with the move.
        value: The search's value for the mover, from -1 to 1. It is not calibrated or clamped.
    """

    __module__ = "tulips"

    move: Move
    win_chance: float
    visits: int
    prior: float
    proven: bool
    line: tuple[Move, ...]
    value: float
