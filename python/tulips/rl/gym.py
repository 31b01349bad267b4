"""A Gymnasium environment against any opponent, registered as `tulips/Tulips-v1`."""

from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from tulips._engine import (
    ENCODING_VERSION,
    Game,
    Player,
    action_mask,
    apply_action,
    get_rewards,
    observation,
)
from tulips._types import SIDES, Side
from tulips.rl import encoding
from tulips.rl._copying import DeepCopyMixin
from tulips.rl.opponents import FunctionOpponent, Opponent, resolve_opponent
from tulips.rl.rendering import render_game, validate_render_mode
from tulips.rl.start import Start

Observation = NDArray[np.uint8]


class TulipsEnv(DeepCopyMixin, gymnasium.Env[Observation, Any]):
    """The agent plays `side`, by default random for each game. `game` is the game in progress.

    `opponent`, `start`, `width`, `height` and `turns` are as for `tulips.rl.BatchEnv`.
    """

    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        opponent: Opponent = "greedy",
        side: Side | None = None,
        render_mode: str | None = None,
        *,
        start: Game | str | None = None,
        width: SupportsIndex | None = None,
        height: SupportsIndex | None = None,
        turns: SupportsIndex | None = None,
    ) -> None:
        if side not in (*SIDES, None):
            raise ValueError(f"a side is tulips or daisies, not {side!r}")
        self.observation_space = spaces.Box(0, 255, encoding.OBSERVATION_SHAPE, np.uint8)
        self.action_space = spaces.Discrete(encoding.ACTIONS)
        self.render_mode = validate_render_mode(render_mode, self.metadata)
        self._opponent_spec = resolve_opponent(opponent)
        self._fixed_side, self._start = side, Start.from_arguments(start, width, height, turns)
        self._start_game(self._start, 0, 0)

    def _start_game(self, start: Start, seed: int, side_index: int) -> None:
        self.game, self._is_terminated = start.create_game(seed), False
        self.side = self._fixed_side or SIDES[side_index]
        if not isinstance(self._opponent_spec, FunctionOpponent):
            self._opponent = Player(self._opponent_spec, seed)

    def _play_opponent(self) -> None:
        if self.game.side == self.side or self.game.outcome:
            return
        if isinstance(self._opponent_spec, FunctionOpponent):
            apply_action(self.game, self._opponent_spec.select_action(self.game.copy()))
        else:
            self.game.play(self._opponent(self.game))

    def _create_info(self, previous_gold: tuple[int, int]) -> dict[str, Any]:
        mask = self.action_masks().view(np.int8)
        return {"action_mask": mask, **encoding.create_info(previous_gold, self.game, self.side)}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`options` may give `start`, `width`, `height` and `turns` for this game only."""
        start = self._start.with_options(options)
        super().reset(seed=seed)
        self._start_game(start, *self.np_random.integers([1 << 62, 2]).tolist())
        self._play_opponent()
        return observation(self.game, self.side), self._create_info(self.game.gold)

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Apply the agent's action, then the opponent's reply."""
        if self._is_terminated and self.game.outcome:
            raise ValueError("the game is over: call reset")
        # It may still be the opponent's move, if no reset has succeeded.
        self._play_opponent()
        game, previous_gold = self.game, self.game.gold
        # The opponent's first move may have ended the game, which only a step can report.
        if not game.outcome:
            apply_action(game, action)
            try:
                self._play_opponent()
            except BaseException:
                game.undo()
                raise
        self._is_terminated = game.outcome is not None
        reward = get_rewards(game)[SIDES.index(self.side)]
        return (
            observation(game, self.side),
            reward,
            self._is_terminated,
            False,
            self._create_info(previous_gold),
        )

    def action_masks(self) -> NDArray[np.bool_]:
        """Return the action mask. sb3-contrib calls this method by name."""
        return action_mask(self.game)

    def render(self) -> Any:
        """Return the game as text, or as an image of shape (560, 512, 3)."""
        return render_game(self.game, self.render_mode)


gymnasium.register(
    f"tulips/Tulips-v{ENCODING_VERSION}",
    entry_point=f"{__name__}:TulipsEnv",
    vector_entry_point="tulips.rl.gym_vector:TulipsVectorEnv",
)
