"""Games, matches and ratings between commands, Python functions and the built-in players."""

from importlib import import_module
from typing import TYPE_CHECKING

from tulips.referee.game import Rules, referee
from tulips.replay import Forfeit, Replay, Turn, forfeit_of

if TYPE_CHECKING:
    from tulips.arena.listing import list_games, select_games
    from tulips.arena.match import Match
    from tulips.arena.performance import RatingEstimate
    from tulips.arena.rating import Rating, rate

__all__ = [
    "Forfeit",
    "Match",
    "Rating",
    "RatingEstimate",
    "Replay",
    "Rules",
    "Turn",
    "forfeit_of",
    "list_games",
    "rate",
    "referee",
    "select_games",
]
# These are imported on first use, because a program that plays single games does not need them.
_LAZY_MODULES = {
    "Match": "match",
    "Rating": "rating",
    "RatingEstimate": "performance",
    "list_games": "listing",
    "rate": "rating",
    "select_games": "listing",
}


def __getattr__(name: str) -> object:
    if name in _LAZY_MODULES:
        return getattr(import_module(f"{__name__}.{_LAZY_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
