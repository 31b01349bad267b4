"""Thousands of games that are stepped in one call."""

import operator
import random
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple, Self, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tulips._engine import Batch, Game
from tulips._termination import Termination
from tulips._types import Side
from tulips.rl._copying import DeepCopyMixin
from tulips.rl.encoding import validate_actions
from tulips.rl.opponents import FunctionOpponent, Opponent, resolve_opponent
from tulips.rl.start import Options, Start

type Observations = tuple[NDArray[np.uint8], NDArray[np.bool_]]
type Slots = ArrayLike | slice

# Indexed by the engine's termination codes. Only `put` can add a game with a reason that no step
# gives, and `Step.reasons` reports all of those as "forfeit".
_STEP_REASONS = ("last turn", "out of gold", "invalid location")
_REASONS = np.array(
    [
        "",
        *(member.reason if member.reason in _STEP_REASONS else "forfeit" for member in Termination),
    ],
    object,
)


class _StepArrays(NamedTuple):
    observations: NDArray[np.uint8]
    masks: NDArray[np.bool_]
    rewards: NDArray[np.float32]
    done: NDArray[np.bool_]
    gold_changes: NDArray[np.int32]
    final_observations: NDArray[np.uint8]


class Step(_StepArrays):
    """The six arrays of a step as a named tuple, with `reasons` as an extra attribute.

    `rewards` are for the side that acted. `gold_changes` are that side's, then its opponent's.
    `final_observations` has that side's last observation of each game in `np.flatnonzero(done)`.
    Where autoreset has replaced a game, `observations` and `masks` are those of the new game.
    """

    _termination_codes: NDArray[np.uint8] | None = None

    @property
    def reasons(self) -> NDArray[np.object_]:
        """The `Outcome.reason` of each finished game, and "" for each other game."""
        if self._termination_codes is None:
            raise AttributeError("this Step has no reasons: it was built from its six arrays")
        reasons: NDArray[np.object_] = _REASONS[self._termination_codes]
        return reasons

    def _replace(self, **arrays: Any) -> Self:
        step = super()._replace(**arrays)
        step._termination_codes = self._termination_codes
        return step

    __replace__ = _replace


@lru_cache(maxsize=4)
def _get_slot_indices(size: int) -> NDArray[np.int64]:
    return np.arange(size, dtype=np.int64)


def _resolve_seed(seed: SupportsIndex | None) -> SupportsIndex:
    return random.SystemRandom().getrandbits(64) if seed is None else seed


class BatchEnv(DeepCopyMixin):
    """`size` games, one per slot. Without an `opponent`, the agent plays both sides.

    Args:
        opponent: A built-in player's name, a Bot, a function from a Game to a move, or a function
            from observations and masks to actions.
        side: The agent's side. By default it is random for each game.
        start: A Game or a notation at which every game starts, instead of an official field.
        width, height: Restrict the official fields to this size.
        turns: The turns of each side, instead of 128.
        autoreset: Replace a finished game in the same step.
        threads: The results are the same for any number.
    """

    _callback: FunctionOpponent | None = None
    _start = Start()
    _autoreset = False

    def __init__(
        self,
        size: SupportsIndex,
        opponent: Opponent | None = None,
        side: Side | None = None,
        *,
        start: Game | str | None = None,
        width: SupportsIndex | None = None,
        height: SupportsIndex | None = None,
        turns: SupportsIndex | None = None,
        autoreset: bool = True,
        threads: SupportsIndex = 1,
    ) -> None:
        if side is not None and opponent is None:
            raise ValueError("side needs an opponent: without one, the agent plays both sides")
        built_in = None if opponent is None else resolve_opponent(opponent)
        if isinstance(built_in, FunctionOpponent):
            self._callback, built_in = built_in, None
        self._batch = Batch(size, built_in, self._callback is not None, side, threads)
        self._start, self._autoreset = Start.from_arguments(start, width, height, turns), autoreset

    @classmethod
    def from_games(
        cls, games: Iterable[Game], seed: SupportsIndex | None = None, **settings: Any
    ) -> Self:
        """Return a batch of `games` that is ready to step. `settings` are the constructor's."""
        games = list(games)
        env = cls(len(games), **settings)
        env._batch.load(games, _resolve_seed(seed))
        return env

    @property
    def size(self) -> int:
        """The number of slots."""
        return len(self._batch)

    @property
    def gold(self) -> NDArray[np.int32]:
        """The exact gold of tulips and daisies in each game, with shape (size, 2)."""
        return self._batch.get_gold()

    @property
    def sides(self) -> NDArray[np.int8]:
        """The side to move in each game: 0 for tulips and 1 for daisies."""
        return self._batch.get_sides()

    @property
    def turns_left(self) -> NDArray[np.int32]:
        """The mover's turns left in each game."""
        return self._batch.get_turns_left()

    @property
    def done(self) -> NDArray[np.bool_]:
        """Whether each game is over."""
        return self._batch.get_done()

    @property
    def results(self) -> NDArray[np.float32]:
        """1, 0 or -1 for each finished game, for the side that `observe` shows; otherwise 0."""
        return self._batch.get_results()

    def reset(
        self, seed: SupportsIndex | None = None, options: Options | None = None
    ) -> Observations:
        """Start a new game in every slot. Return the observations and the action masks.

        `options` may give `start`, `width`, `height` and `turns` for these games only.
        """
        start = self._start.with_options(options)
        return self._batch.reset(_resolve_seed(seed), start, self._callback)

    def restart(self, slots: Slots, options: Options | None = None) -> Observations:
        """Start the next game in `slots`, as autoreset would. Return their observations."""
        indices = self._resolve_slots(slots)
        batch = self._batch.take(indices)
        observations = batch.reset(None, self._start.with_options(options), self._callback)
        self._batch.put(indices, batch)
        return observations

    def step(self, actions: ArrayLike) -> Step:
        """Apply one action per game, then the opponent's replies. Return new arrays."""
        restart = self._start if self._autoreset else None
        (observations, masks), (rewards, codes, gold_changes, final_observations) = (
            self._batch.step(validate_actions(actions, len(self._batch)), restart, self._callback)
        )
        done = codes.astype(bool)
        step = Step(observations, masks, rewards, done, gold_changes, final_observations)
        step._termination_codes = codes
        return step

    def observe(self) -> Observations:
        """Return the current observations and action masks."""
        return self._batch.observe()

    def game(self, index: SupportsIndex) -> Game:
        """Return a copy of the game in one slot, without its history."""
        index = operator.index(index)
        return self._batch.get_game(index + self.size if -self.size <= index < 0 else index)

    def games(self) -> list[Game]:
        """Return a copy of the game in each slot, without its history."""
        return self._batch.get_games()

    def take(self, slots: Slots) -> Self:
        """Return a new batch with these settings, and copies of the games in `slots`.

        `slots` is a NumPy index: integers, which may repeat, a boolean mask or a slice.
        """
        env = object.__new__(type(self))
        vars(env).update(vars(self), _batch=self._batch.take(self._resolve_slots(slots)))
        return env

    def put(self, slots: Slots, games: BatchEnv | Iterable[Game] | Game) -> None:
        """Copy one game into each of `slots`. The agent plays the mover of a given Game."""
        indices = self._resolve_slots(slots)
        if isinstance(games, Game):
            games = [games] * len(indices)
        self._batch.put(indices, games._batch if isinstance(games, BatchEnv) else list(games))

    def _resolve_slots(self, slots: Any) -> NDArray[np.int64]:
        indices = _get_slot_indices(len(self._batch))
        return np.ravel(indices[slots if isinstance(slots, slice) else (slots,)])


def wrap_batch(batch: Batch) -> BatchEnv:
    """Return `batch` as a `BatchEnv` without an opponent or autoreset. The extension calls this."""
    env = object.__new__(BatchEnv)
    env._batch = batch
    return env
