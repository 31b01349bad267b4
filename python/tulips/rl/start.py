"""The arguments that set where an environment's games start. `rl/start.rs` applies them."""

from collections.abc import Mapping
from typing import Any, NamedTuple, SupportsIndex

from tulips._engine import Game, create_start_game

type Options = Mapping[str, Any]


class Start(NamedTuple):
    """A fixed position, or else the size of official fields; and the mover's turns left."""

    start: Game | None = None
    width: SupportsIndex | None = None
    height: SupportsIndex | None = None
    turns: SupportsIndex | None = None

    @classmethod
    def from_arguments(
        cls,
        start: Game | str | None = None,
        width: SupportsIndex | None = None,
        height: SupportsIndex | None = None,
        turns: SupportsIndex | None = None,
    ) -> Start:
        """Validate an environment's arguments, and copy `start`."""
        if not isinstance(start, Game | str | None):
            raise TypeError(f"start must be a Game or its notation, got {start!r}")
        game = Game.from_notation(start) if isinstance(start, str) else start and start.copy()
        result = cls(game, width, height, turns)
        result.create_game(0)
        return result

    def with_options(self, options: Options | None) -> Start:
        """Return a copy with the `options` of a `reset`. The option `start` replaces all fields."""
        if not options:
            return self
        if unknown := [name for name in options if name not in self._fields]:
            expected = ", ".join(self._fields)
            raise ValueError(f"reset has no option {unknown[0]!r}: it takes {expected}")
        defaults = self._asdict() if options.get("start") is None else {}
        return self.from_arguments(**{**defaults, **options})

    def create_game(self, seed: int) -> Game:
        """Return a new game. `seed` selects the field, unless the position is fixed."""
        return create_start_game(self, seed)
