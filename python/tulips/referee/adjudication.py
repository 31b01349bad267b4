"""Early ending of decided games. `benchmarks/adjudication.py` checks the rule on whole games."""

from tulips._engine import Game
from tulips._types import SIDES, Side

# The mover must trail by `MIN_DEFICIT + DEFICIT_PER_TURN * turns_left` gold.
MIN_DEFICIT, DEFICIT_PER_TURN = 200, 8
# A harvest of this many flowers may be the start of a star.
MIN_THREAT_SIZE = 8


def find_adjudicated_loser(game: Game) -> Side | None:
    """Return the mover if it is far behind, cannot afford to overwrite a flower, and has no star.

    No deficit suffices alone, because one star can repay any. The engine is not consulted: its
    evaluation assumes strong play on both sides, and changes with its network.
    """
    gold, seat = game.gold, SIDES.index(game.side)
    is_far_behind = gold[1 - seat] - gold[seat] >= MIN_DEFICIT + DEFICIT_PER_TURN * game.turns_left
    if not is_far_behind or gold[seat] >= game.costs[-1] or game.outcome:
        return None
    has_star = any(game.preview(move).harvested >= MIN_THREAT_SIZE for move in game.legal_moves())
    return None if has_star else game.side
