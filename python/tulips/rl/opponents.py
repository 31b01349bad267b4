"""The opponents of an agent, in one game or in a batch."""

import inspect
import operator
from collections.abc import Callable
from typing import Any, SupportsIndex, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tulips._engine import HEURISTICS, Batch, Bot, Game, action_mask, observation
from tulips._types import Move
from tulips.rl.encoding import to_action, validate_actions

type MoveFunction = Callable[[Game], Move | SupportsIndex]
type Policy = Callable[[NDArray[np.uint8], NDArray[np.bool_]], ArrayLike]
type Opponent = str | Bot | MoveFunction | Policy


class FunctionOpponent:
    """A `MoveFunction`, or a `Policy` if the function needs two arguments."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        try:
            inspect.signature(function).bind(None)
            self._is_policy = False
        except TypeError:
            self._is_policy = True

    def select_action(self, game: Game) -> int:
        """Return the action in `game`, which the function may change."""
        if self._is_policy:
            actions = self._function(observation(game)[None], action_mask(game)[None])
            return int(validate_actions(actions, 1)[0])
        answer = self._function(game)
        if isinstance(answer, tuple) or np.ndim(answer):
            return to_action(cast(Move, answer))
        return operator.index(answer)

    def __call__(self, batch: Batch) -> NDArray[np.int64]:
        """Return the action in each game of `batch`."""
        if self._is_policy:
            return validate_actions(self._function(*batch.observe()), len(batch))
        return validate_actions(list(map(self.select_action, batch.get_games())), len(batch))


class _EvaluatorOpponent(FunctionOpponent):
    """A Bot with an evaluator. It searches a batch's games together, to batch their leaves."""

    def __init__(self, bot: Bot) -> None:
        super().__init__(bot.choose)
        self._bot = bot

    def __call__(self, batch: Batch) -> NDArray[np.int64]:
        return validate_actions(self._bot.search(batch.get_games())[2], len(batch))


def resolve_opponent(opponent: Opponent) -> FunctionOpponent | str | Bot:
    """Wrap a function, or return a built-in player in the form that the extension takes."""
    if callable(opponent):
        return FunctionOpponent(opponent)
    if isinstance(opponent, Bot) and opponent.evaluator is not None:
        return _EvaluatorOpponent(opponent)
    # A served agent imports `tulips.rl` within its first turn's time limit, and needs no players.
    from tulips.players.spec import resolve_built_in

    if isinstance(opponent, str | Bot) and (built_in := resolve_built_in(opponent)):
        return built_in.kind
    error = ValueError if isinstance(opponent, str) else TypeError
    raise error(f"an opponent is {', '.join(HEURISTICS)}, a bot or a function, not {opponent!r}")
