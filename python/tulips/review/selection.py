"""Which mistakes a review lists, and in which order."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from tulips._types import Move
from tulips.review.evaluation import INACCURACY_LOSS, PositionAnalysis
from tulips.review.explanation import Explanation, explain_mistake
from tulips.review.lines import get_overwrite_cost

MAX_MISTAKES_PER_SIDE = 8
# This many of a side's largest losses of win chance are listed, however little gold they cost.
_RESERVED_COUNT = 4
# A loss of the whole win chance weighs as much as a blunder of this much gold.
_GOLD_PER_WIN_CHANCE = 20
# Gold from a star that had yet to be grown has this fraction of its weight.
_GROWTH_DISCOUNT = 0.5
# Each further mistake of one kind has this fraction of its weight.
_REPETITION_DISCOUNT = 0.5
# Mistakes with one star or one better move are grouped if at most this many plies apart.
_MAX_GROUP_GAP = 12


class GradedMove:
    """A played move. It is confirmed if `analysis` has the deep searches."""

    def __init__(
        self, analysis: PositionAnalysis, move: Move, fight_rounds: int, *, is_confirmed: bool
    ) -> None:
        self.comparison = analysis.compare_move(move, fight_rounds)
        self.ply, self.is_confirmed = self.comparison.ply, is_confirmed
        self.is_engine_choice = move == analysis.candidates[0].move

    @cached_property
    def explanation(self) -> Explanation:
        return explain_mistake(self.comparison)

    @cached_property
    def weight(self) -> float:
        """The loss, multiplied by the gold at stake."""
        game, played, _, loss = self.comparison
        gold: float = max(self.comparison.cost, played.fight_rounds * get_overwrite_cost(game))
        gold += _GOLD_PER_WIN_CHANCE * max(self.comparison.win_chance_loss, 0)
        return loss * gold * (_GROWTH_DISCOUNT if self.forgoes_growth else 1)

    @cached_property
    def forgoes_growth(self) -> bool:
        """Whether the lost gold is that of an own star which the best move grows first."""
        is_own_star = self.explanation.kind in ("early", "missed")
        return is_own_star and 0 not in self.comparison.best.forcing_line.harvests

    @cached_property
    def is_premature_harvest(self) -> bool:
        return self.forgoes_growth and 0 in self.comparison.played.forcing_line.harvests


class MistakeGroup(NamedTuple):
    """Repetitions of one mistake. The review shows `representative`, and names all `plies`."""

    representative: GradedMove
    plies: tuple[int, ...]
    weight: float


def select_mistakes(moves: Iterable[GradedMove], turning_point: int | None) -> list[MistakeGroup]:
    """Return the mistakes to list among one side's `moves`, the most important first."""
    groups: list[list[GradedMove]] = []
    for move in moves:
        if not move.comparison.is_good:
            group = next((group for group in groups if _is_repetition(group[-1], move)), None)
            if group is None:
                groups.append(group := [])
            group.append(move)
    # An early harvest that the engine would take too counts only as a repetition of another.
    groups = [group for group in groups if not all(move.is_engine_choice for move in group)]
    mistakes = _discount_repeated_kinds(
        [_summarize_group(group, turning_point) for group in groups]
    )
    mistakes.sort(key=lambda group: (turning_point not in group.plies, -group.weight))

    def get_win_chance_loss(group: MistakeGroup) -> tuple[float, int]:
        return group.representative.comparison.win_chance_loss, group.representative.ply

    reserved = [
        group
        for group in sorted(mistakes, key=get_win_chance_loss)[-_RESERVED_COUNT:]
        if get_win_chance_loss(group)[0] >= INACCURACY_LOSS
    ]
    by_priority = sorted(
        mistakes, key=lambda group: not (turning_point in group.plies or group in reserved)
    )
    return [group for group in mistakes if group in by_priority[:MAX_MISTAKES_PER_SIDE]]


def find_turning_point(moves: Sequence[GradedMove], win_chances: Sequence[float]) -> int | None:
    """Return the ply at which the loser lost the game, if one of its `moves` did.

    That is its largest loss of win chance from the last position in which it was not behind.
    `win_chances` holds the loser's, by position.
    """
    last_even_index = max(
        (index for index, chance in enumerate(win_chances) if chance >= 0.5), default=0
    )
    losses = [
        (move.comparison.win_chance_loss, move.ply)
        for move in moves
        if move.ply > last_even_index and not move.comparison.is_good
    ]
    loss, ply = max(losses, default=(0.0, None))
    return ply if loss >= INACCURACY_LOSS else None


def _is_repetition(previous: GradedMove, move: GradedMove) -> bool:
    first, second = previous.explanation, move.explanation
    if previous.is_premature_harvest or move.is_premature_harvest:
        return previous.is_premature_harvest == move.is_premature_harvest
    if first.kind != second.kind:
        return False
    if first.kind == "fight":
        return move.ply == previous.ply + 2
    if move.ply - previous.ply > _MAX_GROUP_GAP:
        return False
    if first.star and second.star:
        return first.star.is_same_star(second.star)
    return previous.comparison.best.move == move.comparison.best.move


def _summarize_group(group: list[GradedMove], turning_point: int | None) -> MistakeGroup:
    """Prefer a confirmed move as the representative, unless another weighs twice as much."""
    weight = max(move.weight for move in group)
    representative = max(
        (move for move in group if not move.is_engine_choice),
        key=lambda move: (move.ply == turning_point, move.weight * (1 + move.is_confirmed)),
    )
    return MistakeGroup(representative, tuple(move.ply for move in group), weight)


def _discount_repeated_kinds(groups: list[MistakeGroup]) -> list[MistakeGroup]:
    kinds: list[str] = []
    discounted = []
    for group in sorted(groups, key=lambda group: -group.weight):
        kind = group.representative.explanation.kind
        discounted.append(
            group._replace(weight=group.weight * _REPETITION_DISCOUNT ** kinds.count(kind))
        )
        kinds.append(kind)
    return discounted
