"""The schema of a replay file, with its encoder and decoder. `docs/replays.md` documents it."""

import json
import sys
from contextlib import suppress
from typing import Annotated, Final, Literal, NamedTuple

import msgspec

from tulips._engine import Game, Outcome, play_moves
from tulips._storage.versioned import decode_versioned
from tulips._termination import Termination
from tulips._types import SIDES, Move, Side, get_opponent
from tulips.replay.record import GameRecord, Turn, apply_outcome

FORMAT: Final = "tulips-replay"
VERSION: Final = 1

# Releases before 0.3.0 stored the cause of a timeout only as the start of the last comment.
_TIMEOUT_COMMENT_PREFIXES = {
    "no answer within": Termination.NO_ANSWER,
    "answered after": Termination.LATE_ANSWER,
    "the process ended (exit status: 0)": Termination.EARLY_EXIT,
    "the process ended (exit code: 0)": Termination.EARLY_EXIT,
    "the process ended": Termination.CRASH,
    "the function raised": Termination.CRASH,
    "the process closed its output": Termination.CLOSED_OUTPUT,
    "10,000 bytes": Termination.ENDLESS_LINE,
}


class StoredTurn(msgspec.Struct, omit_defaults=True, gc=False):
    move: Move | None
    # The encoder always writes it.
    ms: Annotated[float, msgspec.Meta(ge=0, le=sys.float_info.max)] | None = None
    comment: str = ""
    stderr: str = ""


class _StoredOutcome(msgspec.Struct, omit_defaults=True):
    winner: Side | None
    reason: str
    scores: tuple[int, int]
    # Written only if it differs from the result of `_derive_termination`.
    termination: Termination | None = None


class _StoredReplay[Turns](msgspec.Struct, kw_only=True):
    format: Literal["tulips-replay"]
    version: Literal[1]
    seed: int | None = None
    # Defaults to the field of `seed`.
    start: str | None = None
    players: tuple[str, str]
    turns: Turns
    outcome: _StoredOutcome


_SCHEMA = _StoredReplay[list[StoredTurn]]
_DECODER = msgspec.json.Decoder(_SCHEMA)
_DECODER_WITHOUT_TURNS = msgspec.json.Decoder(_StoredReplay[msgspec.Raw])


class DecodedReplay(NamedTuple):
    """A verified replay. A listing reads it without the cost of `to_record`."""

    seed: int | None
    start: str
    players: tuple[str, str]
    turns: list[StoredTurn]
    outcome: Outcome
    final_game: Game

    def to_record(self) -> GameRecord:
        turns = [Turn(turn.move, turn.ms or 0.0, turn.comment, turn.stderr) for turn in self.turns]
        return GameRecord(self.seed, self.start, self.players, tuple(turns), self.outcome)


def get_forfeit_comment(turns: list[StoredTurn]) -> str:
    return turns[-1].comment if turns and turns[-1].move is None else ""


def _derive_termination(reason: str, turns: list[StoredTurn]) -> Termination:
    """Return the termination of a replay that does not store one."""
    termination = Outcome(None, reason, (0, 0)).termination
    if termination is Termination.TIMEOUT:
        comment = get_forfeit_comment(turns)
        for prefix, cause in _TIMEOUT_COMMENT_PREFIXES.items():
            if comment.startswith(prefix):
                return cause
    return termination


def encode_record(record: GameRecord) -> bytes:
    """Return the JSON of `record`, in ASCII."""
    outcome, turns = record.outcome, [StoredTurn(*turn) for turn in record.turns]
    stored_outcome = _StoredOutcome(outcome.winner, outcome.reason, outcome.scores)
    if outcome.termination is Termination.UNFINISHED:
        # Version 1 stores an unfinished game as a loss for the side to move.
        side, (first, second) = record.game().side, outcome.scores
        stored_outcome.winner = get_opponent(side)
        stored_outcome.scores = (-1, second) if side == SIDES[0] else (first, -1)
    # The moves imply NO_AFFORDABLE_TILE.
    implied = _derive_termination(outcome.reason, turns), Termination.NO_AFFORDABLE_TILE
    if outcome.termination not in implied:
        stored_outcome.termination = outcome.termination
    stored = _StoredReplay(
        format=FORMAT,
        version=VERSION,
        seed=record.seed,
        start=record.start,
        players=record.players,
        turns=turns,
        outcome=stored_outcome,
    )
    # Unlike msgspec's encoder, `json` escapes the lone surrogates of an undecodable file name.
    return json.dumps(msgspec.to_builtins(stored), separators=(",", ":")).encode()


def decode_text(text: str, name: str) -> DecodedReplay:
    """Decode a replay, and verify its outcome by its moves. Error messages start with `name`."""
    try:
        stored = _DECODER.decode(text)
    except ValueError, RecursionError:
        # This second pass accepts lone surrogates, and reports a wrong version as such.
        stored = decode_versioned(text, _SCHEMA, name=name, format_name=FORMAT, version=VERSION)
    try:
        return _verify_replay(stored)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{name}: the replay is damaged: {error}") from None


def decode_without_turns(data: bytes) -> tuple[int | None, str, tuple[str, str], Outcome] | None:
    """Return the seed, start, players and unverified outcome of a game that reached its last turn.

    Return `None` for any other `data`, whose result depends on its turns.
    """
    # Cutting the turns out is faster than skipping them. No JSON string can hold these markers.
    head, turns_key, rest = data.partition(b'"turns":[')
    if (outcome_index := rest.rfind(b'],"outcome":')) >= 0:
        data = head + turns_key + rest[outcome_index:]
    with suppress(ValueError, RecursionError, OverflowError):
        stored = _DECODER_WITHOUT_TURNS.decode(data)
        outcome = Outcome(stored.outcome.winner, stored.outcome.reason, stored.outcome.scores)
        if (
            stored.start
            and outcome.termination is Termination.LAST_TURN
            and min(outcome.scores) >= 0
        ):
            return stored.seed, stored.start, stored.players, outcome
    return None


def _verify_replay(stored: _StoredReplay[list[StoredTurn]]) -> DecodedReplay:
    if stored.start is None and stored.seed is None:
        raise ValueError("it has neither a start nor a seed")
    start = Game(stored.seed).notation if stored.start is None else stored.start
    moves = [turn.move for turn in stored.turns]
    if not all(moves[:-1]):
        raise ValueError("a turn before the last has no move")
    game = play_moves(start, moves)
    winner, reason, scores, termination = msgspec.structs.astuple(stored.outcome)
    termination = termination or _derive_termination(reason, stored.turns)
    apply_outcome(game, Outcome(winner, reason, scores, termination))
    outcome = game.outcome
    is_consistent = outcome and (
        outcome.termination is Termination.UNFINISHED
        or (outcome.winner, outcome.reason, outcome.scores) == (winner, reason, scores)
    )
    if not (outcome and is_consistent):
        actual = f"{outcome.reason!r} with scores {outcome.scores}" if outcome else "no outcome"
        raise ValueError(
            f"its moves do not lead to its outcome: they give {actual}, "
            f"but it states {reason[:40]!r} with scores {scores} and winner {winner}"
        )
    return DecodedReplay(stored.seed, start, stored.players, stored.turns, outcome, game)
