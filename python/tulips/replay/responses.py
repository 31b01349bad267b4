"""A player's answer, and the referee's ruling on it."""

from typing import NamedTuple

from tulips._engine import Game, IllegalMoveError, parse_answer
from tulips._termination import Termination
from tulips.replay.record import Turn

MAX_COMMENT_LENGTH = 200


class MoveResponse(NamedTuple):
    """A turn, and the cause of the forfeit if the turn has no move."""

    turn: Turn
    termination: Termination | None = None

    @staticmethod
    def parse(line: str, ms: float, stderr: str) -> MoveResponse:
        """Parse a bot's output `line` as the official referee does."""
        if (parsed := parse_answer(line)) is None:
            comment = f"cannot read the answer {line[:MAX_COMMENT_LENGTH]!r}"
            return MoveResponse(Turn(None, ms, comment, stderr), Termination.UNREADABLE_ANSWER)
        move, comment = parsed
        return MoveResponse(Turn(move, ms, comment[:MAX_COMMENT_LENGTH], stderr))

    def apply_to(self, game: Game) -> MoveResponse:
        """Play the move in `game`, or record the forfeit. An illegal move becomes a forfeit."""
        turn, termination = self
        if turn.move is not None:
            try:
                game.play(turn.move)
            except IllegalMoveError as error:
                if error.termination is None:
                    raise
                turn, termination = turn._replace(move=None, comment=str(error)), error.termination
        if termination is None:
            return self
        game.forfeit(termination)
        return MoveResponse(turn, termination)
