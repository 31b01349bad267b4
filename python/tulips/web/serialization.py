"""Games and reviews as JSON for the pages, which implement no rules.

`static/js/shared/types.js` documents each field.
"""

from typing import Any

from tulips._engine import Game, Outcome
from tulips._types import Side
from tulips.replay import Replay, Turn
from tulips.review import Judgement, Message, Review, find_harvests
from tulips.web.opponents import HUMAN_NAMES, format_player_name, get_human_side

type Json = dict[str, Any]


def serialize_game(replay: Replay, first_ply: int = 0) -> Json:
    """Return `replay` with the frames from `first_ply` on."""
    return {
        "players": replay.players,
        "displayNames": format_display_names(replay.players),
        "humanSide": get_human_side(replay),
        # A string, because a JavaScript number cannot hold 64 bits.
        "seed": None if replay.seed is None else str(replay.seed),
        "outcome": _serialize_outcome(replay.outcome, replay.result),
        "frames": serialize_frames(replay, first_ply),
    }


def format_display_names(players: tuple[str, str]) -> list[str]:
    """Return the names to show. Games between bots keep the names that the commands use."""
    has_human = any(name in HUMAN_NAMES for name in players)
    return [format_player_name(name) if has_human else name for name in players]


def serialize_frames(replay: Replay, first_ply: int = 0) -> list[Json]:
    """Return the position at each ply from `first_ply` on, with the turn that led to it."""
    return [
        serialize_frame(
            replay.game(ply),
            _serialize_turn(replay.game(ply - 1), replay.turns[ply - 1]) if ply else None,
        )
        for ply in range(first_ply, len(replay.turns) + 1)
    ]


def serialize_frame(game: Game, turn: Json | None = None) -> Json:
    rows = game.rows
    return {
        "rows": rows,
        "gold": game.gold,
        "side": game.side,
        "turnsLeft": game.turns_left,
        "notation": game.notation,
        "outcome": game.outcome and _serialize_outcome(game.outcome, str(game.outcome)),
        "costs": dict(zip("SGRTD", (*game.costs, game.costs[-1]), strict=True)),
        "affordableLetters": "".join(sorted({rows[row][col] for row, col in game.legal_moves()})),
        "harvests": [harvest._asdict() for harvest in find_harvests(game)],
        "turn": turn,
    }


def serialize_review(review: Review, human_side: Side | None) -> Json:
    """Return `review`, with texts that address `human_side` as "you"."""
    return {
        "mistakes": [serialize_judgement(mistake, human_side) for mistake in review.mistakes],
        "finds": [serialize_judgement(find, human_side) for find in review.finds],
        "summary": _serialize_message(review.summary, human_side),
        "winChances": review.chances,
        "leads": review.leads,
        "grades": review.grades,
        "accuracy": review.accuracy,
        "turningPoint": review.turning_point,
        "progress": review.progress,
    }


def serialize_judgement(judgement: Judgement, human_side: Side | None) -> Json:
    return {
        "ply": judgement.ply,
        "side": judgement.side,
        "move": judgement.move,
        "grade": judgement.grade,
        "isGood": judgement.kind == "good",
        "title": judgement.title.format_for(human_side),
        "explanation": _serialize_message(judgement.text, human_side),
        "feedback": _serialize_message(judgement.feedback, human_side),
        "betterMove": judgement.better,
        "betterLine": judgement.line,
        "playedLine": judgement.played_line,
        "tiles": judgement.tiles,
        "repeatCount": len(judgement.plies),
        "winChance": judgement.win_chance,
        "lead": judgement.lead,
        "bestWinChance": judgement.best_win_chance,
        "bestLead": judgement.best_lead,
    }


def _serialize_message(message: Message, human_side: Side | None) -> list[Json]:
    return [span._asdict() for span in message.to_spans(human_side)]


def _serialize_outcome(outcome: Outcome, text: str) -> Json:
    name, cause = outcome.termination.name, outcome.termination.value
    return {"winner": outcome.winner, "termination": name, "cause": cause, "text": text}


def _serialize_turn(game: Game, turn: Turn) -> Json:
    """Return `turn`, which was played in the position `game`."""
    fields = {"side": game.side, "input": game.to_input(), **turn._asdict()}
    if turn.move is None:
        return fields
    planting, tiles = game.preview(turn.move), game.harvest(turn.move)
    return fields | {"cost": planting.cost, "earned": planting.earned, "harvestedTiles": tiles}
