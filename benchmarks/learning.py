"""Time each call of the learning interfaces, for few games and for many.

It needs the `rl` extra.
"""

import itertools
import pickle
from collections.abc import Callable
from pathlib import Path

import gymnasium
import numpy as np
import pyspiel
from timing import print_table, time_call

from tulips import Game
from tulips.rl import BatchEnv, Symmetry, aec, encode_samples, spiel
from tulips.train import load_samples

ID = "tulips.rl.gym:tulips/Tulips-v1"
SIZES = (1, 1024, 16_384)
SAMPLES = load_samples(Path(__file__).parents[1] / "tests" / "data" / "release-0.1" / "run")
Calls = dict[str, Callable[[], object]]


def create_stepper(env: BatchEnv | gymnasium.vector.VectorEnv, size: int) -> Callable[[], object]:
    """Return a call that steps `env`, cycling through the top left 8 by 8 tiles."""
    actions = itertools.cycle(np.full(size, 16 * row + col) for row, col in np.ndindex(8, 8))
    env.reset(seed=0)
    return lambda: env.step(next(actions))


def create_batch_calls(size: int) -> Calls:
    env, rng = BatchEnv(size), np.random.default_rng(0)
    observations, masks = env.reset(seed=0)
    slots, numbers = rng.permutation(size), rng.integers(8, size=size)
    games, taken, symmetry = [Game(1)] * size, env.take(slots), Symmetry(numbers, observations)
    samples = SAMPLES[rng.integers(len(SAMPLES), size=size)]
    return {
        "step": create_stepper(BatchEnv(size), size),
        "step, threads=2": create_stepper(BatchEnv(size, threads=2), size),
        "step against greedy": create_stepper(BatchEnv(size, "greedy"), size),
        "step against a batch function": create_stepper(
            BatchEnv(size, lambda _, masks: masks.argmax(1)), size
        ),
        "step against a Game function": create_stepper(BatchEnv(size, lambda _: (7, 7)), size),
        "make_vec step against random": create_stepper(
            gymnasium.make_vec(ID, size, opponent="random"), size
        ),
        "reset": env.reset,
        "reset to a size and turns": lambda: env.reset(0, {"width": 8, "height": 8, "turns": 9}),
        "restart": lambda: env.restart(slots),
        "observe": env.observe,
        "gold": lambda: env.gold,
        "results": lambda: env.results,
        "games": env.games,
        "from_games": lambda: BatchEnv.from_games(games),
        "take": lambda: env.take(slots),
        "put a batch": lambda: env.put(slots, taken),
        "put Games": lambda: env.put(slots, games),
        "pickle, unpickle": lambda: pickle.loads(pickle.dumps(env)),
        "Symmetry": lambda: Symmetry(numbers, observations),
        "Symmetry.observations": lambda: symmetry.observations(observations),
        "Symmetry.masks": lambda: symmetry.masks(masks),
        "Symmetry.actions": lambda: symmetry.actions(numbers),
        "encode_samples": lambda: encode_samples(samples),
    }


def create_single_calls(size: int) -> Calls:
    settings = {"width": size, "height": size}
    gym, aec_env = gymnasium.make(ID, render_mode="rgb_array"), aec.env(**settings)
    gym.reset(options=settings)
    aec_env.reset()
    random_field_game = spiel.TulipsGame({"random_field": True, **settings})
    state = pyspiel.load_game("tulips", {"normalize": True, **settings}).new_initial_state()
    for _ in range(0 if size == 8 else 200):
        state.apply_action(state.legal_actions()[state.move_number() * 7 % 50])
    action = state.legal_actions()[0]
    return {
        "Gymnasium reset with options": lambda: gym.reset(options=settings),
        "rgb_array frame": gym.render,
        "PettingZoo state": aec_env.state,
        "OpenSpiel random field": lambda: random_field_game.new_initial_state().child(1),
        "OpenSpiel apply, undo": lambda: (state.apply_action(action), state.undo_action(0, action)),
        "OpenSpiel legal_actions": state.legal_actions,
        "OpenSpiel clone": state.clone,
        "OpenSpiel history": state.history,
        "OpenSpiel tensor": state.observation_tensor,
    }


def report_calls(headings: list[str], columns: list[Calls]) -> None:
    cells = {name: [1e6 * time_call(calls[name]) for calls in columns] for name in columns[0]}
    print_table(
        headings, ([name, *(f"{time:,.1f}" for time in row)] for name, row in cells.items())
    )


def main() -> None:
    report_calls(
        ["µs", *(f"{size:,} games" for size in SIZES)], [create_batch_calls(size) for size in SIZES]
    )
    report_calls(
        ["µs", "8 x 8, start", "16 x 16, late"], [create_single_calls(size) for size in (8, 16)]
    )


if __name__ == "__main__":
    main()
