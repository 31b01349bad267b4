"""A game that people play, against each other or against any player."""

from collections.abc import Mapping

from tulips._engine import Game, Planting
from tulips._termination import Termination
from tulips._types import SIDES, Move, Side, get_opponent
from tulips.players.model import calls_user_function
from tulips.players.session import MAX_STDERR_LENGTH, MOVE_TIMEOUT_MS, Check, PlayerSession
from tulips.players.spec import PlayerLike, resolve_player
from tulips.replay import Replay, Turn

# The name of a person who plays against an opponent, and the names of two people.
YOU = "you"
TWO_PEOPLE = ("first player", "second player")


def get_playable_game(replay: Replay, ply: int) -> Game:
    """Return the game after `ply` turns, or raise `ValueError` if play cannot continue there."""
    if not 0 <= ply <= (last_ply := replay.last_playable_ply):
        raise ValueError(f"this game can be continued from plies 0 to {last_ply}, not {ply}")
    return replay.game(ply)


class LiveGame:
    """A game with undo and resignation. People play the sides that are not in `opponents`.

    It continues `start` after `ply` moves, by default from its last playable position.
    Call `close` to end the opponents' processes.
    """

    def __init__(
        self,
        start: Game | Replay,
        opponents: Mapping[Side, PlayerLike] | None = None,
        ply: int | None = None,
    ) -> None:
        replay = start if isinstance(start, Replay) else Replay.of(start)
        ply = replay.last_playable_ply if ply is None else ply
        self.game = get_playable_game(replay, ply)
        self.turns, self.seed = list(replay.turns[:ply]), replay.seed
        self._opponents = {side: resolve_player(spec) for side, spec in (opponents or {}).items()}
        self._sessions: dict[Side, PlayerSession] = {}

    @property
    def players(self) -> tuple[str, str]:
        """The names of tulips and daisies."""
        if not self._opponents:
            return TWO_PEOPLE
        names = {side: player.name for side, player in self._opponents.items()}
        first, second = (names.get(side, YOU) for side in SIDES)
        return first, second

    @property
    def awaits_opponent(self) -> bool:
        """Whether an opponent is to move, so that `answer` must be called."""
        return self.game.outcome is None and self.game.side in self._opponents

    def play(self, move: Move) -> Planting:
        """Play a person's move."""
        planting = self.game.play(move)
        self.turns.append(Turn(self.game.history[-1]))
        return planting

    def answer(self, check: Check = None) -> Turn:
        """Play the opponent's move or forfeit. `check` may raise to cancel the wait."""
        side = self.game.side
        opponent, is_first_turn = self._opponents[side], side not in self._sessions
        if is_first_turn:
            self._sessions[side] = PlayerSession([opponent], self.seed or 0)
        limit_ms = None if calls_user_function(opponent) else MOVE_TIMEOUT_MS
        try:
            turn, _ = self._sessions[side].play_move(0, self.game, is_first_turn, limit_ms, check)
        except BaseException:
            # Otherwise the late answer would be read as the next one.
            self.close()
            raise
        stderr = self._sessions[side].get_earlier_stderr(0) + turn.stderr
        self.turns.append(turn._replace(stderr=stderr[-MAX_STDERR_LENGTH:]))
        return self.turns[-1]

    def undo(self) -> bool:
        """Undo a resignation, or else a person's last move and its replies. False if none."""
        if self.game.outcome and self.game.outcome.termination is Termination.RESIGNED:
            self.game.undo()
            return True
        game = self.game.copy()
        for turn_count in reversed(range(len(self.turns))):
            game.undo()
            if game.side not in self._opponents:
                self.game, self.turns = game, self.turns[:turn_count]
                # A bot may keep state from the undone turns, so it is restarted.
                self.close()
                return True
        return False

    def resign(self, side: Side | None = None) -> None:
        """Resign for `side`: by default the person, or the mover if both sides are people."""
        person = get_opponent(self.game.side) if self.awaits_opponent else self.game.side
        self.game.forfeit(Termination.RESIGNED, side or person)

    def replay(self) -> Replay:
        """Return the game so far, finished or not."""
        return Replay.of(self.game, self.players)._replace(seed=self.seed, turns=tuple(self.turns))

    def close(self) -> None:
        """End the opponents' processes. The next `answer` restarts them."""
        while self._sessions:
            self._sessions.popitem()[1].close()
