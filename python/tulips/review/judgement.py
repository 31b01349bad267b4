"""One move, graded and explained."""

from collections.abc import Sequence
from typing import NamedTuple, SupportsIndex

from tulips._engine import Game
from tulips._termination import Termination
from tulips._text import escape_control_characters
from tulips._types import Move, Side
from tulips.replay import Forfeit
from tulips.review.evaluation import (
    DEEP_NODES,
    MISTAKE_LOSS,
    Comparison,
    Grade,
    PositionAnalysis,
)
from tulips.review.explanation import (
    describe_difference,
    describe_outlook,
    explain_mistake,
    find_evaluated_purpose,
    format_win_chance,
    select_line,
)
from tulips.review.lines import get_gold_pair, get_overwrite_cost
from tulips.review.messages import Message, compose_message
from tulips.review.purpose import Kind


class Judgement(NamedTuple):
    """A graded move and its explanation. `docs/review.md` describes each field."""

    ply: int
    side: Side
    move: Move | None
    kind: Kind
    title: Message
    text: Message
    cost: int
    better: Move | None
    line: tuple[Move, ...]
    played_line: tuple[Move, ...]
    tiles: tuple[Move, ...]
    plies: tuple[int, ...]
    retakes: bool
    grade: Grade
    feedback: Message
    win_chance: float
    lead: float
    best_win_chance: float
    best_lead: float


def judge(
    game: Game, move: Sequence[SupportsIndex], *, retakes: bool = True, nodes: int = DEEP_NODES
) -> Judgement:
    """Grade and explain a legal `move`, by searches of `nodes` simulations.

    `retakes` has no effect: it selected one of two measures, and there is now only one.
    """
    # `play` validates the move, and `history` holds it as a pair of plain integers.
    after = game.copy()
    after.play(move)
    return create_judgement(PositionAnalysis(game, nodes).compare_move(after.history[-1]))


def suggest_move(game: Game, *, nodes: int = DEEP_NODES) -> Judgement:
    """Return the best move of `game` with its reason. `judge` and `review` grade it "best"."""
    analysis = PositionAnalysis(game, nodes)
    return create_judgement(analysis.compare_move(analysis.best_move))


def create_judgement(comparison: Comparison) -> Judgement:
    game, played, best, _ = comparison
    purpose, line = find_evaluated_purpose(game, played), select_line(played)
    text = compose_message(purpose.describe(game, played.move), describe_outlook(game, played))
    judgement = Judgement(
        ply=comparison.ply,
        side=game.side,
        move=played.move,
        kind="good",
        title=compose_message(purpose.title),
        text=text,
        cost=0,
        better=None,
        line=line,
        played_line=line,
        tiles=purpose.tiles,
        plies=(comparison.ply,),
        retakes=True,
        grade=comparison.grade,
        feedback=text,
        win_chance=played.win_chance,
        lead=played.lead,
        best_win_chance=best.win_chance,
        best_lead=best.lead,
    )
    if comparison.is_good:
        return judgement
    explanation, spent = explain_mistake(comparison), played.fight_rounds * get_overwrite_cost(game)
    reveals_answer = any(span.tiles == (best.move,) for span in explanation.problem.to_spans())
    problem = t"{played.move:tile} is not good enough." if reveals_answer else explanation.problem
    return judgement._replace(
        kind=explanation.kind,
        title=explanation.title,
        text=compose_message(
            explanation.problem, explanation.advice, describe_difference(comparison)
        ),
        feedback=compose_message(problem, describe_outlook(game, played)),
        cost=spent if explanation.kind == "fight" else comparison.cost,
        better=best.move,
        line=explanation.line,
        played_line=explanation.played_line,
        tiles=explanation.star.tiles if explanation.star else (played.move,),
    )


def create_find(comparison: Comparison, alternative: Comparison) -> Judgement:
    """Praise the move of `comparison`, by what the move of `alternative` would have lost."""
    game, played, other = comparison.game, comparison.played, alternative.played
    if played.win_chance - other.win_chance >= MISTAKE_LOSS:
        contrast = (
            t"the engine gives {game.side:side} {format_win_chance(played.win_chance)} after it, "
            t"and {format_win_chance(other.win_chance)} after {other.move:tile}."
        )
    else:
        gain = round(played.lead) - round(other.lead)
        contrast = t"that is {gain:,} gold better than a waiting move, such as {other.move:tile}."
    text = compose_message(
        find_evaluated_purpose(game, played).describe(game, played.move), contrast
    )
    return create_judgement(comparison)._replace(text=text)


def judge_forfeit(game: Game, forfeit: Forfeit, nodes: int) -> Judgement | None:
    """Judge a forfeit by the mover in `game`. Resigning a lost position is not a mistake."""
    hint = suggest_move(game, nodes=nodes)
    side, (own_gold, opponent_gold) = game.side, get_gold_pair(game, game.side)
    cause = escape_control_characters(forfeit.cause)
    title, action = t"forfeited: {cause}", t"lost at once by a forfeit ({cause})"
    if forfeit.termination is Termination.RESIGNED:
        if hint.win_chance < MISTAKE_LOSS:
            return None
        title, action = t"resigned too soon", t"resigned"
    problem = t"{side:side} {action}, with {own_gold:,} gold against {opponent_gold:,}."
    win_chance = format_win_chance(hint.win_chance)
    advice = t"playing on with {hint.move:tile} had a win chance of {win_chance}."
    return hint._replace(
        move=None,
        kind="forfeit",
        title=compose_message(title),
        text=compose_message(problem, advice),
        cost=own_gold,
        better=hint.move,
        played_line=(),
        tiles=(),
        grade="blunder",
        feedback=compose_message(problem),
        win_chance=0.0,
        lead=-1.0 - opponent_gold,
    )
