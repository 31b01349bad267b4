"""The start of a pair of games: a seed, a position, or a balanced opening.

Saved tournaments depend on every formula and constant in this module.
"""

import functools
import os
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tulips._engine import Bot, Game
from tulips._suite_format import read_positions
from tulips.referee.game import Rules
from tulips.replay import Replay

DEFAULT_BALANCED_PLIES = 3
# An opening is balanced if the lead that this level estimates is at most this much gold.
_REFERENCE_LEVEL, _MAX_LEAD = 10, 1.0
_MAX_CANDIDATES = 64

# A suite or a list of notations in a file, or positions.
type StartList = str | os.PathLike[str] | Iterable[Game | str]


def derive_field_seed(seed: int | str, index: int) -> int:
    """Return the seed of field `index` of a tournament with `seed`."""
    return random.Random(f"{seed}/{index}").getrandbits(48)


class BalancedOpening(NamedTuple):
    """The first balanced one of the random openings that `seed` generates."""

    seed: int

    def iter_candidate_seeds(self) -> Iterator[int]:
        return (derive_field_seed(self.seed, index) for index in range(_MAX_CANDIDATES))


type Start = int | Game | BalancedOpening


@dataclass(frozen=True)
class SeededStarts:
    """An unlimited sequence of starts that depends only on `seed`."""

    seed: int | str
    balanced: bool = False

    def get_start(self, index: int) -> Start:
        field_seed = derive_field_seed(self.seed, index)
        return BalancedOpening(field_seed) if self.balanced else field_seed


def create_start_game(start: Start, rules: Rules) -> Game:
    """Return the position that the players see first."""
    if isinstance(start, BalancedOpening):
        start = _find_balanced_seed(start, rules.opening)
    return start.copy() if isinstance(start, Game) else rules.create_game(start)


def has_start(replay: Replay, start: Start, rules: Rules) -> bool:
    """Return True if `replay` began at `start`. It runs no search for a balanced opening."""
    if isinstance(start, BalancedOpening):
        if replay.seed is None or replay.seed not in start.iter_candidate_seeds():
            return False
        start = replay.seed
    return replay.start == create_start_game(start, rules).notation


@functools.lru_cache(maxsize=1024)
def _find_balanced_seed(opening: BalancedOpening, ply_count: int) -> int:
    """Return the first balanced candidate, or else the one with the smallest lead."""
    rules, leads = Rules(opening=ply_count), {}
    bot = Bot(level=_REFERENCE_LEVEL)
    for seed in opening.iter_candidate_seeds():
        leads[seed] = abs(bot.estimate_lead(rules.create_game(seed)))
        if leads[seed] <= _MAX_LEAD:
            break
    return min(leads, key=leads.__getitem__)


def read_start_notations(starts: StartList) -> list[str]:
    """Return the notations of `starts` in order, without duplicates."""
    positions = read_positions(starts) if isinstance(starts, str | os.PathLike) else starts
    games = [item if isinstance(item, Game) else Game.from_notation(item) for item in positions]
    return list(dict.fromkeys(game.notation for game in games))
