"""Interfaces for learning agents, on one encoding that `docs/learning.md` defines.

`tulips.rl.gym`, `tulips.rl.aec` and `tulips.rl.spiel` need the `rl` extra. This module does not.
"""

from tulips._engine import ENCODING_VERSION, action_mask, observation
from tulips.rl.batch import BatchEnv, Step
from tulips.rl.encoding import ACTIONS, OBSERVATION_SHAPE, to_action, to_move
from tulips.rl.samples import Examples, encode_samples
from tulips.rl.symmetry import SYMMETRIES, Symmetry
from tulips.train import games_to_samples, play_games, samples_to_games

__all__ = [
    "ACTIONS",
    "ENCODING_VERSION",
    "OBSERVATION_SHAPE",
    "SYMMETRIES",
    "BatchEnv",
    "Examples",
    "Step",
    "Symmetry",
    "action_mask",
    "encode_samples",
    "games_to_samples",
    "observation",
    "play_games",
    "samples_to_games",
    "to_action",
    "to_move",
]
