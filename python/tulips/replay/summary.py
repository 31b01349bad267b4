"""A replay file without its turns, for listings and for resuming a tournament."""

from contextlib import suppress
from typing import NamedTuple, TypedDict

from tulips._engine import Game, Outcome
from tulips._storage.reading import read_file
from tulips._termination import Termination
from tulips._types import SIDES, Side, get_opponent
from tulips.replay.files import MAX_REPLAY_BYTES
from tulips.replay.format import decode_without_turns, get_forfeit_comment
from tulips.replay.loading import decode_replay
from tulips.replay.record import get_cause
from tulips.replay.sizes import classify_size


class Summary(NamedTuple):
    """`gold` is the final gold of each side. `detail` is the referee's comment on a forfeit."""

    players: tuple[str, str]
    start: str
    seed: int | None
    outcome: Outcome
    gold: tuple[int, int]
    ply_count: int
    width: int
    height: int
    detail: str


class Row(TypedDict):
    """One game of a listing. `docs/matches.md` describes the columns."""

    game: int | None
    tulips: str
    daisies: str
    winner: str | None
    loser: str | None
    loser_seat: Side | None
    reason: str
    cause: str
    detail: str
    tulips_gold: int
    daisies_gold: int
    plies: int
    width: int
    height: int
    size: str
    seed: int | None
    file: str
    termination: Termination


def read_summary(path: str) -> Summary:
    """Read and verify a regular file as `Replay.load` does, without building its turns."""
    return _summarize(read_file(path, MAX_REPLAY_BYTES, regular_only=True), path)


def _summarize(data: bytes, name: str) -> Summary:
    seed, start, players, turns, outcome, game = decode_replay(data, name)
    ply_count = len(turns) - (bool(turns) and turns[-1].move is None)
    detail = get_forfeit_comment(turns) if outcome.termination.is_forfeit else ""
    return Summary(
        players, start, seed, outcome, game.gold, ply_count, game.width, game.height, detail
    )


def _summarize_without_turns(data: bytes) -> Summary | None:
    if fields := decode_without_turns(data):
        seed, start, players, outcome = fields
        with suppress(ValueError):
            game = Game.from_notation(start)
            ply_count = 2 * game.turns_left - SIDES.index(game.side)
            return Summary(
                players,
                start,
                seed,
                outcome,
                outcome.scores,
                ply_count,
                game.width,
                game.height,
                "",
            )
    return None


def read_row(path: str, game_index: int | None = None, names: tuple[str, str] | None = None) -> Row:
    """Return the row of the replay at `path`. `names` replace the players' names in the file.

    For speed, the moves of a game that reached its last turn are not verified.
    """
    data = read_file(path, MAX_REPLAY_BYTES, regular_only=True)
    summary = _summarize_without_turns(data) or _summarize(data, path)
    outcome, names = summary.outcome, names or summary.players
    winner = outcome.winner
    loser = winner and get_opponent(winner)
    return {
        "game": game_index,
        "tulips": names[0],
        "daisies": names[1],
        "winner": winner and names[SIDES.index(winner)],
        "loser": loser and names[SIDES.index(loser)],
        "loser_seat": loser,
        "reason": outcome.reason,
        "cause": get_cause(outcome),
        "detail": summary.detail,
        "tulips_gold": summary.gold[0],
        "daisies_gold": summary.gold[1],
        "plies": summary.ply_count,
        "width": summary.width,
        "height": summary.height,
        "size": classify_size(summary.width, summary.height),
        "seed": summary.seed,
        "file": path,
        "termination": outcome.termination,
    }
