"""The sentences that open a review: the result, and where the loser lost."""

from collections.abc import Sequence
from string.templatelib import Template

from tulips._termination import Termination
from tulips._text import escape_control_characters
from tulips._types import Side, get_opponent
from tulips.replay import Replay, forfeit_of
from tulips.review.evaluation import DECIDED_WIN_CHANCE
from tulips.review.explanation import format_win_chance
from tulips.review.judgement import Judgement
from tulips.review.lines import get_gold_pair
from tulips.review.messages import Message, compose_message


def summarize_game(
    replay: Replay,
    loser: Side | None,
    turning_point: Judgement | None,
    mistakes: Sequence[Judgement],
    win_chances: Sequence[float],
) -> Message:
    """`win_chances` holds those of `loser`, by position."""
    sentences = [_describe_result(replay)]
    if turning_point and turning_point.move:
        before, after = map(
            format_win_chance, (turning_point.best_win_chance, turning_point.win_chance)
        )
        sentences.append(
            t"the turning point was {turning_point.ply:ply}, where "
            t"{turning_point.side:possessive} win chance fell from {before} to {after}."
        )
    elif loser and not turning_point:
        sentences += _describe_decline(loser, mistakes, win_chances)
    return compose_message(*sentences)


def _describe_result(replay: Replay) -> Template:
    game, outcome = replay.game(), replay.outcome
    if outcome.winner is None:
        tulips_gold, daisies_gold = game.gold
        if outcome.termination is not Termination.UNFINISHED:
            return t"the game is a draw, with {tulips_gold:,} gold each."
        return (
            t"the game is unfinished: {'tulips':side} have {tulips_gold:,} gold, "
            t"and {'daisies':side} {daisies_gold:,}."
        )
    winner, loser = outcome.winner, get_opponent(outcome.winner)
    gold = "{:,} gold against {:,}".format(*get_gold_pair(game, winner))
    match outcome.termination, forfeit_of(replay):
        case Termination.NO_AFFORDABLE_TILE, _:
            ply = len(game.history) + 1
            return t"{winner:side} win: {loser:side} ran out of gold at {ply:ply}."
        case Termination.RESIGNED, _:
            return t"{winner:side} win: {loser:side} resigned."
        case Termination.ADJUDICATED, _:
            return t"{winner:side} win by adjudication, with {gold}."
        case _, None:
            return t"{winner:side} win, with {gold}."
        case _, forfeit:
            cause = escape_control_characters(forfeit.cause)
            return t"{winner:side} win: {loser:side} forfeited ({cause})."


def _describe_decline(
    loser: Side, mistakes: Sequence[Judgement], win_chances: Sequence[float]
) -> list[Template]:
    """Describe a loss without a turning point. No move in a lost position is blamed for it."""
    threshold = 1 - DECIDED_WIN_CHANCE
    open_indices = [index for index, chance in enumerate(win_chances) if chance >= threshold]
    if not open_indices:
        sentences = [t"the engine gives {loser:side} under {threshold:.0%} from the start."]
    elif (ply := open_indices[-1] + 1) < len(win_chances):
        sentences = [
            t"no single move decided the game.",
            t"from {ply:ply} on, the engine gives {loser:side} under {threshold:.0%}.",
        ]
    else:
        return []
    own_mistakes = (mistake for mistake in mistakes if mistake.side == loser and mistake.move)
    if largest := next(own_mistakes, None):
        sentences.append(t"{loser:possessive} largest mistake was {largest.ply:ply}.")
    return sentences
