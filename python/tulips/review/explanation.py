"""Why the engine prefers one move to another. Nothing here affects a grade.

Every harvest that a sentence names occurs in one of the two lines that are shown with it, or is a
threat on the field before or after the better move.
"""

from string.templatelib import Template
from typing import NamedTuple

from tulips._engine import Game
from tulips._termination import Termination
from tulips._types import Move, get_opponent
from tulips.review.evaluation import INACCURACY_LOSS, Comparison, Evaluation
from tulips.review.lines import (
    Harvest,
    Line,
    find_harvests,
    get_flower_owner,
    get_gold_pair,
    get_overwrite_cost,
    get_star_earnings,
    play_moves,
)
from tulips.review.messages import Message, Span, compose_message, format_count
from tulips.review.purpose import (
    Kind,
    Purpose,
    describe_action,
    describe_harvest,
    describe_recapture_risk,
    find_purpose,
)

# A tactic explains a cost if the gold that it loses is within these multiples of that cost.
_MIN_TACTIC_RATIO, _MAX_TACTIC_RATIO = 0.5, 3.0
_MIN_TACTIC_GOLD, _MIN_STAR_GOLD = 5, 10
# The engine's line is shown for this many tiles. Its later moves have few visits.
_SHOWN_TILE_COUNT = 5


class Explanation(NamedTuple):
    """`problem` describes the played move, and `advice` the better one."""

    kind: Kind
    title: Message
    problem: Message
    advice: Message
    line: tuple[Move, ...]
    played_line: tuple[Move, ...]
    star: Harvest | None = None


def explain_mistake(comparison: Comparison) -> Explanation:
    """Return the tactic that accounts for the cost, or else the engine's own lines."""
    return (
        _explain_bankruptcy(comparison)
        or _explain_fight(comparison)
        or _explain_star(comparison)
        or _explain_waste(comparison)
        or _explain_position(comparison)
    )


def describe_outlook(game: Game, evaluation: Evaluation) -> Template:
    """State the mover's win chance and lead after a move."""
    lead = round(evaluation.lead)
    standing = f"a {'lead' if lead > 0 else 'deficit'} of {abs(lead):,} gold" if lead else "no lead"
    chance = format_win_chance(evaluation.win_chance)
    return t"the engine then gives {game.side:side} a win chance of {chance}, with {standing}."


def describe_difference(comparison: Comparison) -> Template:
    """State by how much the best move is better, in the measure that graded the move."""
    side, best, played, cost = (
        comparison.game.side,
        comparison.best,
        comparison.played,
        comparison.cost,
    )
    if comparison.win_chance_loss < INACCURACY_LOSS:
        is_fight = played.fight_rounds > 0
        return t"" if is_fight else t"the engine rates {best.move:tile} {cost:,} gold better."
    return (
        t"the engine gives {side:side} {format_win_chance(best.win_chance)} after "
        t"{best.move:tile}, and {format_win_chance(played.win_chance)} after {played.move:tile}."
    )


def format_win_chance(win_chance: float) -> str:
    """Only a proven result reads 0% or 100%."""
    return f"{win_chance if win_chance in (0, 1) else min(max(win_chance, 0.01), 0.99):.0%}"


def truncate_line(line: tuple[Move, ...]) -> tuple[Move, ...]:
    """Return the reliable start of an engine line. A fight for one tile counts as one move."""
    starts = [index for index, move in enumerate(line) if not index or move != line[index - 1]]
    return line[: starts[_SHOWN_TILE_COUNT]] if starts[_SHOWN_TILE_COUNT:] else line


def select_line(evaluation: Evaluation) -> tuple[Move, ...]:
    """Return the line behind the lead. The engine's own line is arbitrary after a large lead."""
    if evaluation.is_played_out:
        return evaluation.forcing_line.moves
    return truncate_line(evaluation.engine_line)


def find_evaluated_purpose(game: Game, evaluation: Evaluation) -> Purpose:
    """Return the purpose of a move, consistent with `select_line`."""
    line = evaluation.forcing_line if evaluation.is_played_out else None
    return find_purpose(game, evaluation.move, line)


def _describe_remainder(earned: int) -> str:
    return f"only {earned:,}" if earned else "nothing"


def _describe_line(game: Game, moves: tuple[Move, ...]) -> Template:
    """Describe the replies in `moves`, and their largest harvest."""
    line = Line.from_moves(game, moves)
    if not moves[1:]:
        continuation = "the game ends" if line.end.outcome else "neither side can force a harvest"
        return t"after {moves[0]:tile}, {continuation}."
    replies = t"the expected line after {moves[0]:tile} is {moves[1:]:line}"
    later_harvests = (harvest for index, harvest in line.harvests.items() if index)
    if harvest := max(later_harvests, key=lambda harvest: harvest.earned, default=None):
        return t"{replies}, in which {harvest.side:side} harvest {describe_harvest(harvest)}."
    return t"{replies}."


def _create_tactical_explanation(
    comparison: Comparison,
    kind: Kind,
    title: Template,
    problem: list[Template],
    advice: list[Template],
    star: Harvest | None = None,
) -> Explanation:
    return Explanation(
        kind,
        compose_message(title),
        compose_message(*problem),
        compose_message(*advice),
        comparison.best.forcing_line.moves,
        comparison.played.forcing_line.moves,
        star,
    )


def _explain_position(comparison: Comparison) -> Explanation:
    """Show the lines behind the measure that graded the move."""
    game, played, best, _ = comparison
    is_by_win_chance = comparison.win_chance_loss >= INACCURACY_LOSS
    title = t"lost {comparison.cost:,} gold of lead"
    line, played_line = select_line(best), select_line(played)
    if is_by_win_chance:
        before, after = map(format_win_chance, (best.win_chance, played.win_chance))
        title = t"win chance fell from {before} to {after}"
        played_line = truncate_line(played.engine_line)
    advice = compose_message(
        find_evaluated_purpose(game, best).describe(game, best.move, is_better=True),
        t"" if is_by_win_chance else _describe_line(game, line),
    )
    problem = compose_message(_describe_line(game, played_line))
    return Explanation("position", compose_message(title), problem, advice, line, played_line)


def _explain_bankruptcy(comparison: Comparison) -> Explanation | None:
    """Explain a move after which the engine's line ends with the mover unable to pay."""
    game, side = comparison.game, comparison.game.side

    def ends_in_bankruptcy(evaluation: Evaluation) -> bool:
        outcome = play_moves(game, *evaluation.engine_line).outcome
        if outcome is None or outcome.winner == side:
            return False
        return outcome.termination is Termination.NO_AFFORDABLE_TILE

    played, best = comparison.played, comparison.best
    if not ends_in_bankruptcy(played) or ends_in_bankruptcy(best):
        return None
    played_gold, best_gold = (
        get_gold_pair(play_moves(game, evaluation.move), side)[0] for evaluation in (played, best)
    )
    problem = compose_message(
        t"{describe_action(game, played.move)} leaves {side:side} {played_gold:,} gold "
        t"for {format_count(game.turns_left - 1, 'more turn')}.",
        t"after {played.engine_line[1:]:line}, {side:side} cannot pay for any tile, and lose.",
    )
    advice = compose_message(t"{describe_action(game, best.move)} leaves {best_gold:,} gold.")
    title, line = compose_message(t"let the gold run out"), truncate_line(best.engine_line)
    return Explanation("broke", title, problem, advice, line, played.engine_line)


def _explain_fight(comparison: Comparison) -> Explanation | None:
    game, played = comparison.game, comparison.played
    side, (own_gold, opponent_gold) = game.side, get_gold_pair(game, game.side)
    spent = played.fight_rounds * get_overwrite_cost(game)
    if spent <= comparison.cost:
        return None
    problem = [
        t"with {own_gold:,} gold against {opponent_gold:,}, {side:side} cannot keep "
        t"{played.move:tile}: {get_opponent(side):side} can always take it back.",
        t"retaking it {played.fight_rounds} times costs each side {spent:,} gold, "
        t"and leaves {side:side} {own_gold - spent:,} to cut stars with.",
    ]
    advice = [t"{describe_action(game, comparison.best.move)} gives up the tile, not the gold."]
    title = t"spent {spent:,} on a fight that could not be won"
    return _create_tactical_explanation(comparison, "fight", title, problem, advice)


def _accounts_for_cost(gold: int, comparison: Comparison) -> bool:
    minimum = max(_MIN_TACTIC_RATIO * comparison.cost, _MIN_TACTIC_GOLD)
    return minimum <= gold <= _MAX_TACTIC_RATIO * comparison.cost


def _explain_star(comparison: Comparison) -> Explanation | None:
    """Explain the star whose earnings differ most between the two forcing lines."""
    side = comparison.game.side
    best = comparison.best.forcing_line.harvests.values()
    played = comparison.played.forcing_line.harvests.values()
    losses = [
        (star.earned - get_star_earnings(played, star), star) for star in best if star.side == side
    ]
    losses += (
        (star.earned - get_star_earnings(best, star), star) for star in played if star.side != side
    )
    gold, star = max(losses, default=(0, None))
    if star is None or gold < _MIN_STAR_GOLD or not _accounts_for_cost(gold, comparison):
        return None
    # A star that exists only later in the line is not on the field for the player to see.
    moves = () if star.side == side else (comparison.played.move,)
    if not get_star_earnings(find_harvests(play_moves(comparison.game, *moves)), star):
        return None
    if star.side != side:
        return _explain_open_star(comparison, star)
    return _explain_early_harvest(comparison, star) or _explain_missed_harvest(comparison, star)


def _explain_open_star(comparison: Comparison, star: Harvest) -> Explanation:
    game, best = comparison.game, comparison.best
    harvests = best.forcing_line.harvests.values()
    remainder = get_star_earnings(harvests, star)
    defence = next((move for move in best.forcing_line.moves[::2] if move in star.tiles), best.move)
    follow_up = t"" if defence == best.move else t" and then {defence:tile}"
    effect = t"that star pays {_describe_remainder(remainder)}"
    others = (other for other in harvests if other.side == star.side and other.earned > remainder)
    if other := max(others, key=lambda harvest: harvest.earned, default=None):
        effect += t", though {star.side:side} still harvest {describe_harvest(other)}"
    advice = [t"after {describe_action(game, best.move)}{follow_up}, {effect}."]
    advice.append(describe_recapture_risk(game, best.move))
    move = comparison.played.move
    problem = [t"after {move:tile}, {star.side:side} can harvest {describe_harvest(star)}."]
    title = t"left {Span(f'a star of {star.earned:,}', star.tiles)} open"
    return _create_tactical_explanation(comparison, "star", title, problem, advice, star)


def _explain_early_harvest(comparison: Comparison, star: Harvest) -> Explanation | None:
    game, line = comparison.game, comparison.best.forcing_line
    taken = comparison.played.forcing_line.harvests.get(0)
    index = next(index for index, harvest in line.harvests.items() if harvest is star)
    growths = line.moves[:index:2]
    if not (taken and growths and taken.is_same_star(star) and taken.move in star.tiles):
        return None
    opponent, (own_gold, opponent_gold) = get_opponent(game.side), get_gold_pair(game, game.side)
    problem = [
        t"harvesting at {taken.move:tile} takes {Span(f'{taken.earned:,} gold', taken.tiles)} "
        t"from a star that can still grow."
    ]
    advice = [t"after {growths:line} it pays {describe_harvest(star)}."]
    if opponent_gold < get_overwrite_cost(game):
        advice.append(t"{opponent:side} have {opponent_gold:,} gold, too little to cut it.")
    elif own_gold > opponent_gold:
        advice.append(
            t"{game.side:side} have more gold to defend it, {own_gold:,} against {opponent_gold:,}."
        )
    title = t"harvested too early: {taken.earned:,} instead of {star.earned:,}"
    return _create_tactical_explanation(comparison, "early", title, problem, advice, star)


def _explain_missed_harvest(comparison: Comparison, star: Harvest) -> Explanation | None:
    game = comparison.game
    line, best_line = comparison.played.forcing_line, comparison.best.forcing_line
    move, taken = line.moves[0], line.harvests.get(0)
    remainder = _describe_remainder(get_star_earnings(line.harvests.values(), star))
    harvest_indices = (
        index for index, harvest in line.harvests.items() if harvest.is_same_star(star)
    )
    replies = line.moves[1 : next(harvest_indices, None) : 2]
    cut = next((reply for reply in replies if reply in star.tiles and reply != star.move), None)
    own_star = t"{game.side:possessive} {Span('star', star.tiles)}"
    if taken and set(taken.tiles).intersection(star.tiles):
        problem = (
            t"harvesting at {move:tile} uses up flowers of {own_star} for {taken.earned:,} gold."
        )
    elif cut:
        problem = (
            t"after {move:tile}, {get_opponent(game.side):side} can cut {own_star} at {cut:tile}, "
            t"and it pays {remainder}."
        )
    elif game.turns_left == 1:
        problem = (
            t"{move:tile} is {game.side:possessive} last turn, and leaves {own_star} unharvested."
        )
    else:
        return None
    if best_line.harvests.get(0) is star:
        advice = t"harvesting it at once earns {describe_harvest(star)}."
    else:
        action = describe_action(game, best_line.moves[0])
        advice = t"after {action}, it pays {describe_harvest(star)}."
    title = t"missed {Span(f'a harvest of {star.earned:,}', star.tiles)}"
    return _create_tactical_explanation(comparison, "missed", title, [problem], [advice], star)


def _explain_waste(comparison: Comparison) -> Explanation | None:
    """Explain a cost that the price of the tile accounts for."""
    game, move, best_move = comparison.game, comparison.played.move, comparison.best.move
    planting, best_price = game.preview(move), game.preview(best_move).cost
    is_own_flower = get_flower_owner(game, move) == game.side
    overpayment = planting.cost - (0 if is_own_flower else best_price)
    is_exact = comparison.played.forcing_line.end.outcome and 0 < overpayment == comparison.cost
    if planting.earned or not (is_exact or _accounts_for_cost(overpayment, comparison)):
        return None
    problem = t"{game.side:side} pay {planting.cost:,} gold for {move:tile}"
    if is_own_flower:
        problem += t", which already holds {game.side:possessive} flower"
    if best_price < planting.cost:
        problem += t", where {best_move:tile} costs {best_price or 'nothing'}"
    return _explain_position(comparison)._replace(
        kind="waste",
        title=compose_message(t"overpaid for {move:tile}"),
        problem=compose_message(t"{problem}."),
    )
