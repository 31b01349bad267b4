"""The command line of `tulips board`. A page can reach no other file and run no other program."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tulips._engine import Game
from tulips._types import SIDES, Side
from tulips.players.spec import Player, resolve_player
from tulips.replay import Replay
from tulips.web.opponents import HUMAN_NAMES, is_safe_opponent


class BoardConfig(NamedTuple):
    start: Game | Replay | None
    replay_directory: Path | None
    opponent: Player | None
    analysis_threads: int

    def resolve_opponent(self, name: str) -> Player:
        """Return the player that a page or a saved game calls `name`."""
        if self.opponent and name == self.opponent.name:
            return self.opponent
        if not is_safe_opponent(name):
            raise ValueError(f"to play against {name!r}, pass it to tulips board --opponent")
        return resolve_player(name)

    def resolve_opponents(self, replay: Replay) -> dict[Side, Player] | None:
        """Return the bots of a person's game by side, or None if `replay` cannot be continued."""
        seats = zip(SIDES, replay.players, strict=True)
        bot_names = {side: name for side, name in seats if name not in HUMAN_NAMES}
        if len(bot_names) < len(SIDES):
            with suppress(ValueError):
                return {side: self.resolve_opponent(name) for side, name in bot_names.items()}
        return None

    def matches_game(self, replay: Replay) -> bool:
        """Return True if `replay` is a person's game with this `start` and `opponent`."""
        if isinstance(self.start, Game):
            has_seed = self.start.seed is not None
            if replay.seed != self.start.seed if has_seed else replay.start != self.start.notation:
                return False
        if self.opponent and self.opponent.name not in replay.players:
            return False
        return self.resolve_opponents(replay) is not None
