"""The review of a whole game: a shallow pass over every move, then deep searches of the worst."""

import copy
import math
import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from itertools import batched, takewhile
from statistics import fmean
from typing import NamedTuple

from tulips._engine import Bot, Game, cores, find_waiting_move
from tulips._termination import Termination
from tulips._types import SIDES, Move, Side, get_opponent
from tulips.replay import Replay, forfeit_of
from tulips.review.evaluation import (
    DEEP_NODES,
    MISTAKE_LOSS,
    SCREENING_RATIO,
    Grade,
    PositionAnalysis,
    SearchResult,
    is_decided,
    orient_lead,
)
from tulips.review.judgement import Judgement, create_find, create_judgement, judge_forfeit
from tulips.review.lines import is_recapture
from tulips.review.messages import Message, compose_message
from tulips.review.selection import (
    MAX_MISTAKES_PER_SIDE,
    GradedMove,
    MistakeGroup,
    find_turning_point,
    select_mistakes,
)
from tulips.review.summary import summarize_game

# The first pass yields a snapshot, and confirms one mistake per side, after this many plies.
_PLIES_PER_SNAPSHOT = 64
# These limits bound a review's simulations. A confirmation takes about three deep searches.
_MAX_CONFIRMATIONS_PER_SIDE, _MAX_FINDS_PER_SIDE = 11, 2
# Fixed, so that the result does not depend on the number of threads.
_CONFIRMATIONS_PER_BATCH = 2
_MAX_SUSPECTS_PER_SIDE = 3
_SCREENING_PROGRESS = 0.4
# A move's accuracy is `exp(-_ACCURACY_DECAY * loss)`.
_ACCURACY_DECAY = 5.0


class Review(NamedTuple):
    """The result of `review`. `docs/review.md` describes each field."""

    mistakes: tuple[Judgement, ...]
    summary: Message
    chances: tuple[float | None, ...]
    best: tuple[Move | None, ...]
    progress: float
    leads: tuple[float | None, ...]
    grades: tuple[Grade | None, ...]
    accuracy: dict[Side, float | None]
    finds: tuple[Judgement, ...]
    turning_point: int | None

    def of(self, side: Side) -> tuple[Judgement, ...]:
        """Return the mistakes of `side`, the most important first."""
        _validate_side(side)
        return tuple(mistake for mistake in self.mistakes if mistake.side == side)


def review(
    game: Replay | Game,
    bot: Bot | None = None,
    *,
    side: Side | None = None,
    nodes: int = DEEP_NODES,
    threads: int | None = None,
) -> Review:
    """Review a game, finished or not.

    Args:
        game: A replay, or a game with its history.
        bot: Gives `Review.chances` and `Review.best`. It does not affect the mistakes.
        side: Grade only this side's moves.
        nodes: The simulations of each deep search. The total time is proportional to it.
        threads: By default one per physical core. The result does not depend on it.
    """
    return deque(reviewing(game, bot, side=side, nodes=nodes, threads=threads), maxlen=1)[0]


def reviewing(
    game: Replay | Game,
    bot: Bot | None = None,
    *,
    side: Side | None = None,
    nodes: int = DEEP_NODES,
    threads: int | None = None,
) -> Generator[Review]:
    """Yield increasingly complete reviews, up to that of `review`. Closing it stops the work."""
    if side is not None:
        _validate_side(side)
    if nodes < 1:
        raise ValueError(f"nodes must be at least 1, got {nodes}")
    replay = game if isinstance(game, Replay) else Replay.of(game)
    executor = ThreadPoolExecutor(cores()[1] if threads is None else threads)
    try:
        yield from _Reviewer(
            replay, bot, (side,) if side else SIDES, nodes, executor
        ).generate_snapshots()
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


def _validate_side(side: object) -> None:
    if side not in SIDES:
        raise ValueError(f"side must be 'tulips' or 'daisies', got {side!r}")


class _ThreadLocalBot(threading.local):
    def __init__(self, bot: Bot) -> None:
        self.bot = copy.copy(bot)


class _PositionSummary(NamedTuple):
    """Tulips' win chance and lead, and the best move."""

    win_chance: float
    lead: float
    best_move: Move | None


class _Screening(NamedTuple):
    """The first pass's result for a move.

    `surprise` is the win chance that was lost between its position and the next. `gain` is the loss
    that it avoids, compared with `alternative`.
    """

    move: GradedMove
    surprise: float
    gain: float
    alternative: Move


class _Reviewer:
    """The state of one review. Only the calling thread changes it; `executor` runs the searches."""

    def __init__(
        self, replay: Replay, bot: Bot | None, sides: Sequence[Side], nodes: int, executor: Executor
    ) -> None:
        self.replay, self.sides, self.nodes, self.executor = replay, sides, nodes, executor
        self.user_bot = bot and _ThreadLocalBot(bot)
        self.positions = replay.positions()
        self.moves = self.positions[-1].history
        self.analyses = [
            PositionAnalysis(game, max(nodes // SCREENING_RATIO, 1)) for game in self.positions
        ]
        # Both lists grow by position. The second is filled only if there is a `user_bot`.
        self.summaries: list[_PositionSummary] = []
        self.user_summaries: list[_PositionSummary] = []
        # The rest is keyed by ply.
        self.screenings: dict[int, _Screening] = {}
        self.graded: dict[int, GradedMove] = {}
        self.finds: list[Judgement] = []
        self.forfeit: Judgement | None = None

    def generate_snapshots(self) -> Iterator[Review]:
        for indices in batched(range(len(self.positions)), _PLIES_PER_SNAPSHOT, strict=False):
            self.screen_positions(indices)
            self.confirm_moves(self.select_unconfirmed(batch_size=1))
            yield self.create_snapshot(
                _SCREENING_PROGRESS * len(self.summaries) / len(self.positions)
            )
        self.forfeit = self.judge_ending()
        progress = _SCREENING_PROGRESS
        limit = len(self.sides) * (_MAX_CONFIRMATIONS_PER_SIDE + _MAX_FINDS_PER_SIDE)
        while plies := self.select_unconfirmed(_CONFIRMATIONS_PER_BATCH):
            self.confirm_moves(plies)
            progress += (1 - _SCREENING_PROGRESS) * len(plies) / limit
            yield self.create_snapshot(progress)
        finds = filter(None, self.executor.map(self.confirm_find, self.select_finds()))
        # Repeated defences against one star have one title, and count as one find.
        self.finds = [*{(find.side, find.title): find for find in finds}.values()]
        yield self.create_snapshot(1.0)

    def screen_positions(self, indices: Sequence[int]) -> None:
        """Search the positions at `indices`, and grade the moves that led to them."""
        self.summaries += self.executor.map(self.summarize_position, indices)
        if self.user_bot:
            self.user_summaries += self.executor.map(self.query_user_bot, indices)
        plies = [ply for ply in indices if ply and self.positions[ply - 1].side in self.sides]
        for ply, screening in zip(plies, self.executor.map(self.screen_move, plies), strict=True):
            self.screenings[ply], self.graded[ply] = screening, screening.move

    def summarize_position(self, index: int) -> _PositionSummary:
        game, analysis = self.positions[index], self.analyses[index]
        if game.outcome:
            win_chance = {"tulips": 1.0, "daisies": 0.0, None: 0.5}[game.outcome.winner]
            tulips_score, daisies_score = game.outcome.scores
            return _PositionSummary(win_chance, tulips_score - daisies_score, None)
        choice = analysis.candidates[0]
        analysis.search_results[choice.move] = SearchResult(choice.win_chance, choice.line)
        win_chance = _orient_win_chance(choice.win_chance, game.side)
        is_graded = game.side in self.sides
        best_move = analysis.best_move if is_graded else choice.move
        return _PositionSummary(win_chance, orient_lead(analysis.lead, game.side), best_move)

    def query_user_bot(self, index: int) -> _PositionSummary:
        game, summary = self.positions[index], self.summaries[index]
        if game.outcome or not self.user_bot:
            return summary
        choice = self.user_bot.bot.analyse(game, top=1)[0]
        win_chance = _orient_win_chance(choice.win_chance, game.side)
        return summary._replace(win_chance=win_chance, best_move=choice.move)

    def screen_move(self, ply: int) -> _Screening:
        analysis, move = self.analyses[ply - 1], self.moves[ply - 1]
        choice, *others = analysis.candidates
        win_chance = _orient_win_chance(self.summaries[ply].win_chance, analysis.game.side)
        # The search of the next position is the search of this move.
        replies = () if self.positions[ply].outcome else self.analyses[ply].candidates[0].line
        analysis.search_results.setdefault(move, SearchResult(win_chance, (move, *replies)))
        graded_move = GradedMove(analysis, move, self.count_fight_rounds(ply), is_confirmed=False)
        gains = [(0.0, move)]
        if graded_move.comparison.is_good and not is_recapture(analysis.game, move):
            if move == choice.move and others:
                margin = min(win_chance, choice.win_chance) - others[0].win_chance
                gains.append((margin, others[0].move))
            if is_decided(choice.win_chance):
                waiting_move = find_waiting_move(analysis.game)
                gains.append((analysis.estimate_gain(move, waiting_move), waiting_move))
        return _Screening(graded_move, choice.win_chance - win_chance, *max(gains))

    def count_fight_rounds(self, ply: int) -> int:
        """Return how often both sides really planted on the tile of `ply`, from that ply on."""
        return len([*takewhile(self.moves[ply - 1].__eq__, self.moves[ply - 1 :])]) // 2

    def select_unconfirmed(self, batch_size: int) -> list[int]:
        """Return up to `batch_size` plies of each side that need the deep searches."""
        plies = []
        for side in self.sides:
            moves = self.get_moves(side)
            listed = [group.representative for group in self.select_groups(side)]
            # A shallow search may approve a move and see the loss one ply later.
            surprises = sorted(
                (-self.screenings[move.ply].surprise, move.ply)
                for move in moves
                if self.screenings[move.ply].move.comparison.is_good
            )
            suspects = [
                self.graded[ply]
                for negated_surprise, ply in surprises[:_MAX_SUSPECTS_PER_SIDE]
                if -negated_surprise >= MISTAKE_LOSS
            ]
            pending = [
                move.ply for move in (*listed[:1], *suspects, *listed[1:]) if not move.is_confirmed
            ]
            budget = _MAX_CONFIRMATIONS_PER_SIDE - sum(move.is_confirmed for move in moves)
            plies += [*dict.fromkeys(pending)][: min(batch_size, budget)]
        return plies

    def confirm_moves(self, plies: Sequence[int]) -> None:
        def grade_move(ply: int) -> GradedMove:
            analysis = PositionAnalysis(self.positions[ply - 1], self.nodes)
            fight_rounds = self.count_fight_rounds(ply)
            return GradedMove(analysis, self.moves[ply - 1], fight_rounds, is_confirmed=True)

        for ply, move in zip(plies, self.executor.map(grade_move, plies), strict=True):
            self.graded[ply] = move
            # The chart must agree with the figures of the listed mistakes.
            game, played, best, _ = move.comparison
            self.summaries[ply - 1] = self.summaries[ply - 1]._replace(
                win_chance=_orient_win_chance(best.win_chance, game.side), best_move=best.move
            )
            self.summaries[ply] = self.summaries[ply]._replace(
                win_chance=_orient_win_chance(played.win_chance, game.side)
            )

    def select_finds(self) -> Iterator[int]:
        for side in self.sides:
            plies = [move.ply for move in self.get_moves(side) if move.comparison.is_good]
            plies.sort(key=lambda ply: -self.screenings[ply].gain)
            yield from (
                ply
                for ply in plies[:_MAX_FINDS_PER_SIDE]
                if self.screenings[ply].gain >= MISTAKE_LOSS
            )

    def confirm_find(self, ply: int) -> Judgement | None:
        analysis = PositionAnalysis(self.positions[ply - 1], self.nodes)
        if not (comparison := analysis.compare_move(self.moves[ply - 1])).is_good:
            return None
        alternative = analysis.compare_move(self.screenings[ply].alternative)
        is_find = alternative.loss - comparison.loss >= MISTAKE_LOSS
        return create_find(comparison, alternative) if is_find else None

    def judge_ending(self) -> Judgement | None:
        forfeit, game = forfeit_of(self.replay), self.positions[-1]
        if not forfeit or forfeit.side != game.side or game.side not in self.sides or game.outcome:
            return None
        return judge_forfeit(game, forfeit, self.nodes)

    def get_moves(self, side: Side) -> list[GradedMove]:
        return [move for move in self.graded.values() if move.comparison.game.side == side]

    def get_win_chances(self, side: Side) -> list[float]:
        return [_orient_win_chance(summary.win_chance, side) for summary in self.summaries]

    def get_loser(self) -> Side | None:
        """Return the loser, or the side that is behind in an unfinished game, once it is known."""
        outcome = self.replay.outcome
        if len(self.summaries) < len(self.positions):
            return None
        if outcome.termination is Termination.UNFINISHED:
            return SIDES[self.summaries[-1].win_chance > 0.5]
        return outcome.winner and get_opponent(outcome.winner)

    def find_turning_point(self, side: Side) -> int | None:
        if side != self.get_loser():
            return None
        if self.forfeit and self.forfeit.best_win_chance >= MISTAKE_LOSS:
            return self.forfeit.ply
        return find_turning_point(self.get_moves(side), self.get_win_chances(side))

    def select_groups(self, side: Side) -> list[MistakeGroup]:
        return select_mistakes(self.get_moves(side), self.find_turning_point(side))

    def list_mistakes(self, side: Side) -> list[Judgement]:
        mistakes = [
            _create_mistake(group)
            for group in self.select_groups(side)
            if group.representative.is_confirmed
        ]
        if self.forfeit and self.forfeit.side == side:
            follows_turning_point = mistakes and mistakes[0].ply == self.find_turning_point(side)
            mistakes[MAX_MISTAKES_PER_SIDE - 1 :] = []
            mistakes.insert(1 if follows_turning_point else 0, self.forfeit)
        return mistakes

    def compute_accuracy(self, side: Side) -> float | None:
        losses = [move.comparison.loss for move in self.get_moves(side)]
        accuracies = [100 * math.exp(-_ACCURACY_DECAY * loss) for loss in losses]
        return round(fmean(accuracies), 1) if accuracies else None

    def create_snapshot(self, progress: float) -> Review:
        loser = self.get_loser()
        sides = sorted(self.sides, key=lambda side: side != loser)
        mistakes = tuple(mistake for side in sides for mistake in self.list_mistakes(side))
        is_turning = loser and mistakes and mistakes[0].ply == self.find_turning_point(loser)
        turning_point = mistakes[0] if is_turning else None
        summary = Message()
        if progress == 1:
            win_chances = self.get_win_chances(loser) if loser else []
            summary = summarize_game(self.replay, loser, turning_point, mistakes, win_chances)
        shown = self.user_summaries if self.user_bot else self.summaries
        padding = (None,) * (len(self.positions) - len(shown))
        graded_moves = map(self.graded.get, range(1, len(self.moves) + 1))
        return Review(
            mistakes=mistakes,
            summary=summary,
            chances=(*(round(position.win_chance, 4) for position in shown), *padding),
            best=(*(position.best_move for position in shown), *padding),
            progress=progress,
            leads=(*(round(position.lead, 1) for position in shown), *padding),
            grades=tuple(move.comparison.grade if move else None for move in graded_moves),
            accuracy={side: self.compute_accuracy(side) for side in SIDES},
            finds=tuple(self.finds),
            turning_point=turning_point.ply if turning_point else None,
        )


def _orient_win_chance(win_chance: float, side: Side) -> float:
    """Convert the win chance of `side` to that of tulips, or back."""
    return win_chance if side == SIDES[0] else 1 - win_chance


def _create_mistake(group: MistakeGroup) -> Judgement:
    mistake, plies = create_judgement(group.representative.comparison), group.plies
    if len(plies) == 1 or mistake.kind == "fight":
        return mistake._replace(plies=plies)
    repetition = (
        t"{mistake.side:side} made this mistake on {len(plies)} turns, "
        t"from {plies[0]:ply} to {plies[-1]:ply}."
    )
    return mistake._replace(plies=plies, text=compose_message(mistake.text, repetition))
