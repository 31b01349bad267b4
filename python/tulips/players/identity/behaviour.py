"""The behaviour check: send a player the input of its saved games again, and compare answers."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from itertools import zip_longest
from typing import NamedTuple

from tulips._engine import Game
from tulips._types import SIDES, Move
from tulips.players.identity.files import FileMonitor, FileState
from tulips.players.session import request_moves
from tulips.players.spec import Player
from tulips.replay import Replay, Turn

# A difference counts only if it occurs in this many attempts, as a timed search is noisy.
_ATTEMPT_COUNT = 3
# Before repeatability is known, fewer different moves may come from a slow start of the process.
_MIN_DIFFERENT_MOVES = 3
_MIN_TIMEOUT_MS, _TIMEOUT_FACTOR = 10_000, 10

type _Answer = tuple[Move | None, str]


class Repeatability(StrEnum):
    """What a player repeats for the same input. The values are stored."""

    ANSWERS = "answers"  # Moves and comments.
    MOVES = "moves"
    NOTHING = "nothing"


class Transcript(NamedTuple):
    """A saved game for the `player` in `seat`. `start` has the seed and history that it saw."""

    game_index: int
    player: Player
    seat: int
    start: Game
    replay: Replay

    def get_turns(self) -> list[tuple[Game, Turn]]:
        """Return each turn in which the player moved, with the position before it."""
        game, turns = self.start.copy(), []
        for turn in self.replay.turns:
            if turn.move is not None:
                if game.side == SIDES[self.seat]:
                    turns.append((game.copy(), turn))
                game.play(turn.move)
        return turns


class BehaviourReport(NamedTuple):
    """`different_game` is the index of a game that proves a change. `files` were used meanwhile."""

    repeatability: Repeatability
    different_game: int | None
    files: dict[str, FileState]


class _Attempts:
    """Repetitions of one transcript, each in a fresh process."""

    def __init__(self, transcript: Transcript, check: Callable[[], None] | None) -> None:
        self._transcript, self._check = transcript, check
        self._turns = transcript.get_turns()
        self._answers: list[list[_Answer]] = []
        self.saved: list[_Answer] = [(turn.move, turn.comment) for _, turn in self._turns]
        self.paths: set[str] = set()

    def __getitem__(self, attempt: int) -> list[_Answer]:
        while len(self._answers) <= attempt:
            slowest_ms = max(turn.ms for _, turn in self._turns)
            responses, usage = request_moves(
                self._transcript.player,
                [game for game, _ in self._turns],
                seed=self._transcript.start.seed or 0,
                seat=self._transcript.seat,
                timeout_ms=max(_MIN_TIMEOUT_MS, _TIMEOUT_FACTOR * slowest_ms),
                trace=not self._answers,
                check=self._check,
            )
            self.paths |= usage.files
            self._answers.append([(item.turn.move, item.turn.comment) for item in responses])
        return self._answers[attempt]


def _find_differences(first: list[_Answer], second: list[_Answer]) -> tuple[set[int], set[int]]:
    """Return the indices of the turns whose moves differ, and of those whose comments differ."""
    pairs = list(enumerate(zip_longest(first, second, fillvalue=(None, ""))))
    moves, comments = (
        {index for index, (left, right) in pairs if left[field] != right[field]} for field in (0, 1)
    )
    return moves, comments


def check_behaviour(
    transcripts: Sequence[Transcript],
    known: Repeatability | None,
    check: Callable[[], None] | None = None,
) -> BehaviourReport:
    """Repeat `transcripts`. If `known` is `None`, determine the player's repeatability too."""
    monitor, paths = FileMonitor({}), set[str]()
    repeatability, different_game = known or Repeatability.ANSWERS, None
    for transcript in transcripts:
        if repeatability is Repeatability.NOTHING:
            break
        attempts = _Attempts(transcript, check)
        has_changed = _has_changed(attempts, known)
        paths |= attempts.paths
        if has_changed:
            different_game = transcript.game_index
            break
        moves, comments = _find_differences(attempts.saved, attempts[0])
        if known is None and (moves or comments):
            repeatability = Repeatability.NOTHING if moves else Repeatability.MOVES
    return BehaviourReport(repeatability, different_game, monitor.get_states(paths))


def _has_changed(attempts: _Attempts, known: Repeatability | None) -> bool:
    """Return True if every attempt differs from the saved game in the same turns.

    Comments count only if most differ, because they may report times. If the repeatability is not
    `known`, the attempts must also agree with each other.
    """
    min_moves = 1 if known else min(_MIN_DIFFERENT_MOVES, len(attempts.saved))
    moves, comments = _find_differences(attempts.saved, attempts[0])
    for attempt in range(_ATTEMPT_COUNT):
        new_moves, new_comments = _find_differences(attempts.saved, attempts[attempt])
        moves, comments = moves & new_moves, comments & new_comments
        unstable_moves, unstable_comments = _find_differences(attempts[0], attempts[attempt])
        if known is None and unstable_moves:
            return False
        if known is Repeatability.MOVES or (known is None and unstable_comments):
            comments = set()
        if len(moves) < min_moves and 2 * len(comments) <= len(attempts.saved):
            return False
    return True
