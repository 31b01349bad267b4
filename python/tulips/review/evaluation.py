"""The one measure of a move, which hints, analysis, reviews, puzzles and suites share."""

import math
import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from tulips._candidate import Candidate
from tulips._engine import Bot, Game, find_forcing_line, find_waiting_move, propose_moves
from tulips._types import SIDES, Move, Side
from tulips.review.lines import (
    Line,
    count_lost_fight_rounds,
    get_gold_pair,
    get_overwrite_cost,
    play_moves,
)

type Grade = Literal["best", "good", "inaccuracy", "mistake", "blunder"]

# Simulations of each search behind a hint, a judged move or a listed mistake.
DEEP_NODES = 20_000
# The deep search has this many times the simulations of a review's first pass.
SCREENING_RATIO = 20

# The minimum loss of each grade. A loss is in win chance, from 0 to 1.
INACCURACY_LOSS, MISTAKE_LOSS, BLUNDER_LOSS = 0.1, 0.2, 0.3
# A position is decided if one side's win chance is at least this.
DECIDED_WIN_CHANCE = 0.9
# Converts a drop in `Evaluation.advantage` to a loss: halving the lead is about a blunder.
_LOSS_PER_ADVANTAGE = 0.6
# Added to the trailing side's gold in `Evaluation.advantage`, so that small sums count little.
_ADVANTAGE_GOLD_OFFSET = 50
# From a lead of this many overwrites, the handicap of `Bot.estimate_lead` decides fights.
_ONE_SIDED_OVERWRITES = 2
# A proposal replaces the engine's choice if it saves this loss. From a lead of
# `_LARGE_LEAD_OVERWRITES` that choice is arbitrary, so a proposal wins a tie too.
_MIN_PROPOSAL_GAIN, _TIED_PROPOSAL_GAIN, _LARGE_LEAD_OVERWRITES = 0.05, -0.005, 10
# Win chances that differ by no more than this are equal.
_WIN_CHANCE_TOLERANCE = 0.01
# A single recapture is not evaluated as a fight.
_MIN_FIGHT_ROUNDS = 2

_thread_state = threading.local()


class SearchResult(NamedTuple):
    """The mover's win chance after the first move of `line`, and the play that follows."""

    win_chance: float
    line: tuple[Move, ...]


class LeadEstimate(NamedTuple):
    """The mover's lead in gold after the first move of `forcing_line`.

    `advantage` is the lead on a logarithmic scale, relative to the gold that the trailing side has
    left to fight with. `is_played_out` says that it was estimated at the end of the line.
    `fight_rounds` is the number of recaptures that the line starts with.
    """

    lead: float
    advantage: float
    forcing_line: Line
    is_played_out: bool
    fight_rounds: int


class Evaluation(NamedTuple):
    """The fields of a move's `SearchResult` and `LeadEstimate`."""

    win_chance: float
    engine_line: tuple[Move, ...]
    lead: float
    advantage: float
    forcing_line: Line
    is_played_out: bool
    fight_rounds: int

    @property
    def move(self) -> Move:
        return self.engine_line[0]


class Comparison(NamedTuple):
    """A move against the best move of `game`. `loss` determines its grade."""

    game: Game
    played: Evaluation
    best: Evaluation
    loss: float

    @property
    def ply(self) -> int:
        return len(self.game.history) + 1

    @property
    def grade(self) -> Grade:
        return "best" if self.played.move == self.best.move else grade_loss(self.loss)

    @property
    def is_good(self) -> bool:
        return self.loss < INACCURACY_LOSS

    @property
    def win_chance_loss(self) -> float:
        return self.best.win_chance - self.played.win_chance

    @property
    def cost(self) -> int:
        """The lead that the move loses, in gold."""
        return max(round(self.best.lead) - round(self.played.lead), 0)


class PositionAnalysis:
    """Lazily cached searches of `nodes` simulations each, in a position that is not over.

    Leads are estimated by searches of `sqrt(nodes)` simulations. The results are repeatable.
    """

    def __init__(self, game: Game, nodes: int = DEEP_NODES) -> None:
        self.game, self.nodes = game, nodes
        # A caller that knows the result for a move may add it, which saves the search.
        self.search_results: dict[Move, SearchResult] = {}
        self._lead_estimates: dict[tuple[Move, ...], LeadEstimate] = {}

    @cached_property
    def candidates(self) -> list[Candidate]:
        """The engine's first and second choice."""
        return get_thread_bot().analyse(self.game, nodes=self.nodes, top=2)

    @cached_property
    def lead(self) -> float:
        return self._estimate_position_lead(self.game)

    @cached_property
    def best_move(self) -> Move:
        return self.select_best_move(self.candidates[0])

    def select_best_move(self, engine_choice: Candidate) -> Move:
        """Return the engine's choice, unless the game is decided and a move wins much more gold.

        The engine maximizes the win chance, so it is indifferent to gold in a decided position.
        The tactical search proposes moves there, and the engine's lead and win chance select one.
        """
        if not (is_decided(engine_choice.win_chance) and self._is_one_sided):
            return engine_choice.move
        moves = propose_moves(self.game)
        gains = {move: self.estimate_gain(move, engine_choice.move) for move in moves}
        is_large_lead = abs(self.lead) >= _LARGE_LEAD_OVERWRITES * get_overwrite_cost(self.game)
        for move in sorted(moves, key=gains.__getitem__, reverse=True):
            if gains[move] < (_TIED_PROPOSAL_GAIN if is_large_lead else _MIN_PROPOSAL_GAIN):
                break
            min_win_chance = engine_choice.win_chance - _WIN_CHANCE_TOLERANCE
            if min_win_chance <= 0 or self.search_move(move).win_chance >= min_win_chance:
                return move
        return engine_choice.move

    def search_move(self, move: Move) -> SearchResult:
        if move not in self.search_results:
            (candidate,) = get_thread_bot().analyse(self.game, nodes=self.nodes, moves=[move])
            self.search_results[move] = SearchResult(candidate.win_chance, candidate.line)
        return self.search_results[move]

    def estimate_lead(self, move: Move, max_fight_rounds: float = math.inf) -> LeadEstimate:
        """Estimate the lead after `move`, or after up to `max_fight_rounds` of its lost fight."""
        round_count = int(min(count_lost_fight_rounds(self.game, move), max_fight_rounds))
        if round_count >= _MIN_FIGHT_ROUNDS and self._is_one_sided and self.lead < 0:
            return self._estimate_line((move,) * 2 * round_count, round_count)
        return self._estimate_line((move,))

    def estimate_gain(self, move: Move, other_move: Move) -> float:
        """Return the loss, by the lead alone, of `other_move` compared with `move`."""
        difference = self.estimate_lead(move).advantage - self.estimate_lead(other_move).advantage
        return _LOSS_PER_ADVANTAGE * difference

    def evaluate_move(self, move: Move, max_fight_rounds: float = math.inf) -> Evaluation:
        win_chance, line = self.search_move(move)
        return Evaluation(win_chance, line, *self.estimate_lead(move, max_fight_rounds))

    def compare_move(self, move: Move, max_fight_rounds: float = math.inf) -> Comparison:
        """Compare `move` with the best move. The engine's own choice has no loss."""
        comparison = self.compare_moves(move, self.best_move, max_fight_rounds)
        # The engine takes a very large harvest by a fixed rule, so that choice is not exempt.
        is_exempt = move == self.candidates[0].move and not self.game.preview(move).earned
        return comparison._replace(loss=0.0) if is_exempt else comparison

    def compare_moves(
        self, move: Move, best_move: Move, max_fight_rounds: float = math.inf
    ) -> Comparison:
        """Compare `move` with a given `best_move`."""
        best = self.evaluate_move(best_move)
        played = best if move == best_move else self.evaluate_move(move, max_fight_rounds)
        if self._is_one_sided and not played.fight_rounds and played.advantage < best.advantage:
            # A move that only postpones `best_move` by one turn loses nothing.
            postponed = self._estimate_postponement(played.forcing_line, best_move)
            if postponed and postponed.advantage > played.advantage:
                played = Evaluation(played.win_chance, played.engine_line, *postponed)
        return Comparison(self.game, played, best, _compute_loss(best, played))

    def _estimate_postponement(self, line: Line, best_move: Move) -> LeadEstimate | None:
        """Estimate the lead after the first move of `line`, its reply, and `best_move`."""
        game = play_moves(self.game, line.moves[0])
        if game.outcome:
            return None
        reply = line.moves[1] if line.moves[1:] else find_waiting_move(game)
        game.play(reply)
        is_legal = best_move in game.legal_moves()
        return self._estimate_line((line.moves[0], reply, best_move)) if is_legal else None

    def _estimate_line(self, prefix: tuple[Move, ...], fight_rounds: int = 0) -> LeadEstimate:
        """Estimate the lead after `prefix`.

        `Bot.estimate_lead` gives gold to the trailing side, which can then pay for cuts that it
        cannot afford in the real game. So in a one-sided position the forcing moves are played
        first, with the real gold.
        """
        if prefix not in self._lead_estimates:
            game = self.game
            line = Line.from_moves(game, find_forcing_line(game, prefix))
            end = line.end if self._is_one_sided else play_moves(game, *prefix)
            lead = self._estimate_position_lead(end)
            trailing_gold = get_gold_pair(game, game.side)[lead > 0]
            trailing_gold -= fight_rounds * get_overwrite_cost(game)
            advantage = math.log1p(abs(lead) / (trailing_gold + _ADVANTAGE_GOLD_OFFSET))
            self._lead_estimates[prefix] = LeadEstimate(
                lead, math.copysign(advantage, lead), line, self._is_one_sided, fight_rounds
            )
        return self._lead_estimates[prefix]

    @property
    def _is_one_sided(self) -> bool:
        return abs(self.lead) >= _ONE_SIDED_OVERWRITES * get_overwrite_cost(self.game)

    def _estimate_position_lead(self, game: Game) -> float:
        lead = get_thread_bot().estimate_lead(game, nodes=math.isqrt(self.nodes))
        return lead if game.side == self.game.side else -lead


class RankedMove(NamedTuple):
    """A move that the engine searched, and the mover's lead in gold after it."""

    candidate: Candidate
    lead: float


def get_thread_bot() -> Bot:
    """Return the calling thread's engine. A `Bot` runs one search at a time."""
    if not hasattr(_thread_state, "bot"):
        _thread_state.bot = Bot()
    bot: Bot = _thread_state.bot
    return bot


def is_decided(win_chance: float) -> bool:
    return max(win_chance, 1 - win_chance) >= DECIDED_WIN_CHANCE


def _compute_loss(best: Evaluation, played: Evaluation) -> float:
    """Return the win chance that `played` loses or, in a decided position, its loss by the lead."""
    loss = best.win_chance - played.win_chance
    if is_decided(best.win_chance) and loss >= -_WIN_CHANCE_TOLERANCE:
        loss = max(loss, _LOSS_PER_ADVANTAGE * (best.advantage - played.advantage))
    return min(max(loss, 0.0), 1.0)


def grade_loss(loss: float) -> Grade:
    if loss >= MISTAKE_LOSS:
        return "blunder" if loss >= BLUNDER_LOSS else "mistake"
    return "inaccuracy" if loss >= INACCURACY_LOSS else "good"


def estimate_move_lead(game: Game, move: Move) -> float:
    """Return the mover's lead in gold after `move`, as a hint or a review gives it."""
    return _get_cached_analysis(game).estimate_lead(move).lead


def rank_moves(game: Game, candidates: Sequence[Candidate]) -> list[RankedMove]:
    """Add the leads to the `candidates` of a search, and put first the move that a hint selects.

    In a decided position, that move may be one that `candidates` lacks. The result has their
    length. Repeated calls for one position reuse the estimates.
    """
    analysis = _get_cached_analysis(game)
    best_move = analysis.select_best_move(candidates[0])
    best = next((candidate for candidate in candidates if candidate.move == best_move), None)
    best = best or _create_candidate(game.notation, best_move)
    ranked = [best, *(candidate for candidate in candidates if candidate is not best)]
    return [
        RankedMove(candidate, analysis.estimate_lead(candidate.move).lead)
        for candidate in ranked[: len(candidates)]
    ]


def compute_fair_gold(game: Game) -> tuple[int, int]:
    """Return the gold of tulips and daisies at which the engine rates `game` even."""
    lead = round(get_thread_bot().estimate_lead(game, nodes=DEEP_NODES // SCREENING_RATIO))
    tulips_lead = orient_lead(lead, game.side)
    return game.gold[0] + max(-tulips_lead, 0), game.gold[1] + max(tulips_lead, 0)


def orient_lead[T: (int, float)](lead: T, side: Side) -> T:
    """Convert the lead of `side` to tulips' lead, or back."""
    return lead if side == SIDES[0] else -lead


def _get_cached_analysis(game: Game) -> PositionAnalysis:
    """Cache by the previous position and the last move, which determine what is a recapture."""
    previous = game.copy()
    last_move = previous.undo() if game.history and not game.outcome else None
    return _create_analysis(previous.notation, last_move)


@lru_cache(maxsize=16)
def _create_analysis(notation: str, move: Move | None) -> PositionAnalysis:
    game = Game.from_notation(notation)
    return PositionAnalysis(play_moves(game, move) if move else game)


@lru_cache(maxsize=16)
def _create_candidate(notation: str, move: Move) -> Candidate:
    game = Game.from_notation(notation)
    return get_thread_bot().analyse(game, nodes=DEEP_NODES, moves=[move])[0]
