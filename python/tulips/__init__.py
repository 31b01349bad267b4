"""Tulips and Daisies, a two-player bot game, and Dawn's Lawn, a mowing puzzle."""

# The bot and lawn commands pay for every import here, so all else is imported on first use.
from tulips._engine import (
    Analysis,
    Bot,
    Game,
    IllegalMoveError,
    Lawn,
    LawnError,
    LawnStep,
    LegalMoves,
    Outcome,
    Planting,
    __version__,
)
from tulips._serve import serve

__all__ = [
    "Analysis",
    "Bot",
    "Candidate",
    "Game",
    "IllegalMoveError",
    "Lawn",
    "LawnError",
    "LawnStep",
    "LegalMoves",
    "Move",
    "Outcome",
    "Planting",
    "Replay",
    "Side",
    "Termination",
    "__version__",
    "serve",
]

_LAZY_MODULES = {
    "Candidate": "tulips._candidate",
    "Move": "tulips._types",
    "Replay": "tulips.replay",
    "Side": "tulips._types",
    "Termination": "tulips._termination",
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tulips._candidate import Candidate
    from tulips._termination import Termination
    from tulips._types import Move, Side
    from tulips.replay import Replay
else:

    def __getattr__(name: str) -> object:
        if name not in _LAZY_MODULES:
            raise AttributeError(f"module 'tulips' has no attribute {name!r}")
        return getattr(__import__(_LAZY_MODULES[name], fromlist=[name]), name)

    def __dir__() -> list[str]:
        return [*globals(), *_LAZY_MODULES]
