"""Requests that do not change the tab's game. An iterator's items are streamed to the page."""

from collections.abc import Iterator, Sequence

from tulips._candidate import Candidate
from tulips._engine import Bot, Game
from tulips._types import Move, Side
from tulips.replay import Replay
from tulips.review import judge, rank_moves, reviewing, suggest_move
from tulips.web.board.progress import record_own_puzzles
from tulips.web.opponents import get_human_side
from tulips.web.serialization import (
    Json,
    serialize_frame,
    serialize_frames,
    serialize_judgement,
    serialize_review,
)

# A search can be cancelled between two slices.
_SLICE_MS = 30
_SLICES_PER_REPORT = 8


def play_variation(notation: str, moves: Sequence[Move]) -> list[Json]:
    """Return the frame after each of `moves`."""
    return serialize_frames(Replay.of(_play_moves(notation, moves)), first_ply=1)


def validate_position(
    rows: list[str], gold: list[int], side: Side, turns_left: int, costs: list[int]
) -> Json:
    """Return the frame of an edited position, or raise `ValueError` if it cannot occur."""
    game = Game(rows=rows, gold=gold, side=side, turns_left=turns_left, costs=costs)
    return serialize_frame(game)


def get_hint(notation: str, moves: Sequence[Move], human_side: Side | None) -> Json:
    return serialize_judgement(suggest_move(_play_moves(notation, moves)), human_side)


def judge_attempt(
    notation: str, moves: Sequence[Move], move: Move, human_side: Side | None, always_play: bool
) -> Json:
    """Judge `move` after `moves`. If it is good or `always_play`, add its frame and the reply's."""
    game = _play_moves(notation, moves)
    judgement = judge(game, move)
    frames = []
    if always_play or judgement.kind == "good":
        game.play(move)
        if game.outcome is None:
            replies = judgement.played_line[1:]
            game.play(replies[0] if replies else suggest_move(game).line[0])
        frames = serialize_frames(Replay.of(game), first_ply=len(moves) + 1)
    return {"judgement": serialize_judgement(judgement, human_side), "frames": frames}


def stream_analysis(notation: str, top: int, threads: int) -> Iterator[Json | None]:
    """Yield reports of a deepening search, and None at the cancellation points between them."""
    game = Game.from_notation(notation)
    analysis = Bot(threads=threads).analysis(game, top=top, every_ms=_SLICE_MS)

    def serialize_report(candidates: list[Candidate], is_done: bool) -> Json:
        rows = [
            {
                "move": candidate.move,
                "winChance": candidate.win_chance,
                "lead": lead,
                "visits": candidate.visits,
                "isProven": candidate.proven,
                "line": candidate.line,
            }
            for candidate, lead in rank_moves(game, candidates)[:top]
        ]
        return {"nodeCount": analysis.nodes_searched, "candidates": rows, "isDone": is_done}

    for slice_index, candidates in enumerate(analysis):
        yield None if slice_index % _SLICES_PER_REPORT else serialize_report(candidates, False)
    yield serialize_report(candidates, True)


def stream_review(replay: Replay, is_saved_game: bool) -> Iterator[Json]:
    """Yield the review's snapshots. The mistakes of a saved game then become puzzles."""
    for review in reviewing(replay):
        yield serialize_review(review, get_human_side(replay))
    if is_saved_game:
        record_own_puzzles(replay, review)


def _play_moves(notation: str, moves: Sequence[Move]) -> Game:
    game = Game.from_notation(notation)
    for move in moves:
        game.play(move)
    return game
