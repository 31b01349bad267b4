"""The model of a recorded game. It does no I/O."""

import operator
import reprlib
from functools import cached_property
from typing import NamedTuple, Self, SupportsIndex

from tulips._engine import Game, Outcome, play_moves, rewind_game
from tulips._termination import Termination
from tulips._text import escape_control_characters
from tulips._types import SIDES, Move, Side

_MAX_STDERR_LINE_LENGTH = 200


class Turn(NamedTuple):
    """One answer of a player. On a forfeit, `move` is `None` and `comment` has the details."""

    move: Move | None
    ms: float = 0.0
    comment: str = ""
    stderr: str = ""


def get_losing_side(outcome: Outcome) -> Side | None:
    """Return the side whose score is -1, if there is one."""
    return SIDES[outcome.scores.index(-1)] if -1 in outcome.scores else None


def apply_outcome(game: Game, outcome: Outcome) -> None:
    """Record in `game` the forfeit, adjudication or interruption that `outcome` states."""
    termination, side = outcome.termination, get_losing_side(outcome)
    if side or termination is Termination.UNFINISHED:
        game.forfeit(termination if termination.reason == outcome.reason else outcome.reason, side)


class _Fields(NamedTuple):
    seed: int | None
    # The notation of the first position that a player saw.
    start: str
    players: tuple[str, str]
    turns: tuple[Turn, ...]
    outcome: Outcome


class GameRecord(_Fields):
    """A game's start, players, turns and outcome."""

    @classmethod
    def of(cls, game: Game, players: tuple[str, str] = SIDES) -> Self:
        """Return the record of a game that was played without the referee, finished or not."""
        if game.outcome is None:
            game = game.copy()
            game.forfeit(Termination.UNFINISHED)
        assert game.outcome
        turns = tuple(map(Turn, game.history))
        return cls(game.seed, rewind_game(game, 0).notation, players, turns, game.outcome)

    @property
    def result(self) -> str:
        """How the game ended, as a sentence."""
        return str(self.outcome)

    @property
    def last_playable_ply(self) -> int:
        """The last ply from which play can continue: the mover has a turn and a legal move."""
        game = self._final_game
        return max(0, len(game.history) - (game.outcome is not None))

    @cached_property
    def _final_game(self) -> Game:
        """The game after every move, without a forfeit. It is shared, so it must not be changed."""
        return play_moves(self.start, [turn.move for turn in self.turns])

    def game(self, ply: SupportsIndex | None = None) -> Game:
        """Return a new game at the position after `ply` turns, by default at the end."""
        turn_count = len(self.turns)
        index = turn_count if ply is None else operator.index(ply)
        if not 0 <= index <= turn_count:
            raise ValueError(f"this replay's plies are 0 to {turn_count}, not {index}")
        game = rewind_game(self._final_game, index)
        if ply is None or (index and self.turns[index - 1].move is None):
            apply_outcome(game, self.outcome)
        return game

    def positions(self) -> list[Game]:
        """Return the game before each turn, and after the last turn if that was a move."""
        game = Game.from_notation(self.start)
        games = [game.copy()]
        for move in self._final_game.history:
            game.play(move)
            games.append(game.copy())
        return games

    def turns_of(self, side: Side) -> tuple[Turn, ...]:
        """Return the turns of `side`."""
        if side not in SIDES:
            raise ValueError(f"side must be 'tulips' or 'daisies', got {side!r}")
        return self.turns[Game.from_notation(self.start).side != side :: 2]

    def input_of(self, side: Side) -> str:
        """Return all the input that the referee sent to `side`."""
        games = get_turn_positions(self, side)
        return "".join(game.to_input(opening=game is games[0]) for game in games)

    def __getstate__(self) -> None:
        """Leave the cached game out of pickles."""

    def __repr__(self) -> str:
        first, second = map(reprlib.repr, self.players)
        return f"<Replay of {first} and {second}, {len(self.turns)} plies: {self.result!r}>"


def format_stderr_tail(stderr: str, line_count: int) -> list[str]:
    """Return the last `line_count` lines of `stderr`, shortened and safe to print."""
    return [
        escape_control_characters(line.expandtabs(4)[-_MAX_STDERR_LINE_LENGTH:])
        for line in stderr.rstrip().splitlines()[-line_count:]
    ]


class Forfeit(NamedTuple):
    """A forfeit's side, its cause, the referee's comment, and the side's whole standard error.

    `cause` is the value of a `Termination`, or the text that was given to `Game.forfeit`.
    """

    side: Side
    cause: str
    detail: str
    stderr: str

    @property
    def termination(self) -> Termination:
        """`cause` as an enum member."""
        return Termination(self.cause) if self.cause in Termination else Termination.OTHER

    def get_stderr_tail(self, line_count: int) -> list[str]:
        """Return the last `line_count` lines of `stderr`, shortened and safe to print."""
        return format_stderr_tail(self.stderr, line_count)

    def __str__(self) -> str:
        return self.cause if self.detail in ("", self.cause) else f"{self.cause}: {self.detail}"


def get_cause(outcome: Outcome) -> str:
    """Return the value of the termination, or the caller's own reason if it is `OTHER`."""
    return outcome.reason if outcome.termination is Termination.OTHER else outcome.termination.value


def forfeit_of(replay: GameRecord) -> Forfeit | None:
    """Return the forfeit that ended `replay`, or `None` if its termination is not a forfeit."""
    side = get_losing_side(replay.outcome)
    if side is None or not replay.outcome.termination.is_forfeit:
        return None
    detail = "".join(turn.comment for turn in replay.turns[-1:] if turn.move is None)
    stderr = "".join(turn.stderr for turn in replay.turns_of(side))
    return Forfeit(side, get_cause(replay.outcome), detail, stderr)


def get_turn_positions(record: GameRecord, side: Side) -> list[Game]:
    """Return the position before each turn of `side`."""
    games = [game for game in record.positions() if game.side == side]
    return games[: len(record.turns_of(side))]
