"""A PettingZoo environment in which the agents `tulips` and `daisies` take turns."""

from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv, register, utils

from tulips._engine import (
    ENCODING_VERSION,
    Game,
    action_mask,
    apply_action,
    get_rewards,
    observation,
)
from tulips._types import SIDES, Side, get_opponent
from tulips.rl import encoding
from tulips.rl._copying import DeepCopyMixin
from tulips.rl.rendering import render_game, validate_render_mode
from tulips.rl.start import Start


class TulipsAEC(DeepCopyMixin, AECEnv):  # type: ignore[misc]
    """`game` is the game in progress. The keywords are as for `tulips.rl.BatchEnv`."""

    metadata = {  # noqa: RUF012
        "name": f"tulips_v{ENCODING_VERSION}",
        "render_modes": ["ansi", "human", "rgb_array"],
        "render_fps": 8,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        render_mode: str | None = None,
        *,
        start: Game | str | None = None,
        width: SupportsIndex | None = None,
        height: SupportsIndex | None = None,
        turns: SupportsIndex | None = None,
    ) -> None:
        super().__init__()
        self.render_mode = validate_render_mode(render_mode, self.metadata)
        self._start = Start.from_arguments(start, width, height, turns)
        self.state_space = spaces.Box(0, 255, encoding.OBSERVATION_SHAPE, np.uint8)
        self.possible_agents = list(SIDES)
        self.action_spaces: dict[str, Any] = {
            side: spaces.Discrete(encoding.ACTIONS) for side in SIDES
        }
        self.observation_spaces: dict[str, Any] = {
            side: spaces.Dict(
                observation=spaces.Box(0, 255, encoding.OBSERVATION_SHAPE, np.uint8),
                action_mask=spaces.Box(0, 1, (encoding.ACTIONS,), np.int8),
            )
            for side in SIDES
        }
        self._rng = np.random.default_rng()

    def observation_space(self, agent: str) -> Any:
        """Return the space of the planes, as `observation`, and of `action_mask`."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        """Return the space of the 256 actions."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """`options` may give `start`, `width`, `height` and `turns` for this game only."""
        # PettingZoo's api_test requires that this dummy option be accepted.
        start = self._start.with_options(None if options == {"options": 1} else options)
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self.game = start.create_game(int(self._rng.integers(1 << 62)))
        self.agents = list(SIDES)
        self.agent_selection: Side = self.game.side
        self.rewards = dict.fromkeys(SIDES, 0.0)
        self._cumulative_rewards = dict.fromkeys(SIDES, 0.0)
        self.terminations = dict.fromkeys(SIDES, False)
        self.truncations = dict.fromkeys(SIDES, False)
        self._gold_at_action = dict.fromkeys(SIDES, self.game.gold)
        self._update_infos()

    def _update_infos(self) -> None:
        # Like a reward, an agent's change in gold accumulates from its own last action.
        self.infos = {
            side: encoding.create_info(gold, self.game, side)
            for side, gold in self._gold_at_action.items()
        }
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: Side) -> dict[str, Any]:
        """Return the agent's observation. Its mask is empty unless it is the mover."""
        mask = action_mask(self.game).view(np.int8)
        if agent != self.game.side:
            mask.fill(0)
        return {"observation": observation(self.game, agent), "action_mask": mask}

    def state(self) -> NDArray[np.uint8]:
        """Return the mover's observation, whose last plane identifies the mover."""
        return observation(self.game)

    def step(self, action: Any) -> None:
        """Apply the selected agent's action, which is None once the game is over."""
        game, actor = self.game, self.agent_selection
        if self.terminations[actor] or self.truncations[actor]:
            self._was_dead_step(action)
            return
        self._gold_at_action[actor] = game.gold
        apply_action(game, action)
        self.agent_selection = get_opponent(actor)
        self._update_infos()
        if game.outcome:
            self.rewards = dict(zip(SIDES, get_rewards(game), strict=True))
            self.terminations = dict.fromkeys(SIDES, True)
            self._accumulate_rewards()

    def render(self) -> Any:
        """Return the game as text or as an image. The mode `human` prints the text."""
        return render_game(self.game, self.render_mode)

    def close(self) -> None:
        """Do nothing. PettingZoo requires this method in a class that has `render`."""


raw_env = TulipsAEC


def env(**settings: Any) -> AECEnv:
    """Return a `TulipsAEC` in PettingZoo's wrappers, which check actions and call order."""
    return utils.OrderEnforcingWrapper(utils.AssertOutOfBoundsWrapper(TulipsAEC(**settings)))


register("aec", f"tulips/Tulips-v{ENCODING_VERSION}", f"{__name__}:env")
