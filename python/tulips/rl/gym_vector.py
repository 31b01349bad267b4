"""The result of `gymnasium.make_vec`: Gymnasium's vector interface on one `BatchEnv`."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from tulips.rl._copying import DeepCopyMixin
from tulips.rl.batch import BatchEnv
from tulips.rl.gym import Observation, TulipsEnv
from tulips.rl.opponents import Opponent
from tulips.rl.rendering import render_game, validate_render_mode

type Info = dict[str, Any]
type Flags = NDArray[np.bool_]


def _create_info(
    masks: Flags, gold_changes: NDArray[np.int32], reasons: Any, is_present: Flags
) -> Info:
    """Gymnasium pairs each key with a mask of the games that have it."""
    info = {"action_mask": masks.view(np.int8), "gold_change": gold_changes, "reason": reasons}
    return info | {f"_{key}": is_present.copy() for key in info}


class TulipsVectorEnv(DeepCopyMixin, VectorEnv[Observation, Any, Any]):
    """`num_envs` games in any of Gymnasium's autoreset modes. `batch` holds them.

    `settings` are those of `tulips.rl.BatchEnv`, such as `side`, `turns` and `threads`.
    """

    metadata = TulipsEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        opponent: Opponent = "greedy",
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **settings: Any,
    ) -> None:
        self.batch = BatchEnv(num_envs, opponent, autoreset=False, **settings)
        self.metadata = self.metadata | {"autoreset_mode": AutoresetMode(autoreset_mode)}
        self.render_mode = validate_render_mode(render_mode, self.metadata)
        self.num_envs, single_env = self.batch.size, TulipsEnv()
        self.single_observation_space = single_env.observation_space
        self.single_action_space = single_env.action_space
        self.observation_space = batch_space(single_env.observation_space, num_envs)
        self.action_space = batch_space(single_env.action_space, num_envs)
        self._done = np.zeros(num_envs, bool)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """`options` are those of `BatchEnv.reset`, and `reset_mask` for only some of the games."""
        options = dict(options or {})
        reset_mask = options.pop("reset_mask", None)
        super().reset(seed=seed)
        batch_seed = int(self.np_random.integers(1 << 62))
        if reset_mask is None:
            reset_mask = np.ones(self.num_envs, bool)
            observations, masks = self.batch.reset(batch_seed, options)
        else:
            if np.shape(reset_mask) != (self.num_envs,) or np.asarray(reset_mask).dtype != bool:
                raise ValueError(f"reset_mask is an array of {self.num_envs} booleans")
            subset = self.batch.take(reset_mask)
            subset.reset(batch_seed, options)
            self.batch.put(reset_mask, subset)
            observations, masks = self.batch.observe()
        self._done[reset_mask] = False
        gold_changes = np.zeros((self.num_envs, 2), np.int32)
        return observations, _create_info(
            masks, gold_changes, np.full(self.num_envs, "", object), reset_mask
        )

    def step(self, actions: ArrayLike) -> tuple[Observation, Any, Flags, Flags, Info]:
        """Apply one action per game, then the opponent's replies."""
        step, mode = self.batch.step(actions), self.metadata["autoreset_mode"]
        observations, masks, rewards, done, gold_changes, final_observations = step
        reasons, info = step.reasons, {}
        is_restarted = np.zeros(self.num_envs, bool)
        if mode == AutoresetMode.NEXT_STEP:
            is_restarted, done = self._done, done & ~self._done
        elif mode == AutoresetMode.SAME_STEP and done.any():
            is_restarted, final_obs = done, np.full(self.num_envs, None, object)
            for slot, observation in zip(np.flatnonzero(done), final_observations, strict=True):
                final_obs[slot] = observation
            final_info = _create_info(masks.copy(), gold_changes.copy(), step.reasons, done)
            info = {"final_obs": final_obs, "final_info": final_info}
            info |= {f"_{key}": done.copy() for key in info}
        if is_restarted.any():
            observations[is_restarted], masks[is_restarted] = self.batch.restart(is_restarted)
            gold_changes[is_restarted], reasons[is_restarted] = 0, ""
        self._done = done.copy()
        info |= _create_info(masks, gold_changes, reasons, np.ones(self.num_envs, bool))
        return observations, rewards, done, np.zeros(self.num_envs, bool), info

    def action_masks(self) -> Flags:
        """Return the action mask of each game."""
        return self.batch.observe()[1]

    def render(self) -> Any:
        """Return each game as text or as an image."""
        return tuple(render_game(game, self.render_mode) for game in self.batch.games())
