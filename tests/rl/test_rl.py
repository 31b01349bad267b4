import copy
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from models import field
from tulips import Bot, Game
from tulips.rl import (
    BatchEnv,
    Symmetry,
    action_mask,
    encode_samples,
    observation,
    to_action,
    to_move,
)


def sample_actions(masks, rng):
    return (rng.random(masks.shape) * masks).argmax(axis=1)


def test_encoding():
    game = Game(rows=field("TDRG"), gold=(200_000, 4), side="daisies", turns_left=5)
    planes = observation(game)
    assert (planes.shape, planes.dtype) == ((9, 16, 16), np.uint8)
    assert planes[:5, 0, :5].argmax(axis=0).tolist() == [1, 0, 4, 3, 2]
    assert planes[:5].sum(axis=0).tolist() == np.pad(np.full((8, 8), 255), (0, 8)).tolist()
    assert planes[5:, 15, 15].tolist() == [4, 255, 5, 255]
    assert observation(game, "tulips")[5:, 0, 0].tolist() == [255, 4, 4, 0]
    assert [observation(Game(gold=(g, 0)))[5, 0, 0] for g in (128, 1000, 10**9)] == [128, 163, 255]
    assert [to_move(action) for action in np.flatnonzero(action_mask(game))] == list(
        game.legal_moves()
    )
    assert to_action((3, 4)) == 52


def transform_grid(grid, number):
    grid = grid[:, ::-1] if number & 1 else grid
    grid = grid[::-1] if number & 2 else grid
    return grid.T if number & 4 else grid


def transform_game(game, number):
    rows = map("".join, transform_grid(np.array([list(row) for row in game.rows]), number))
    return Game(rows=list(rows), gold=game.gold, side=game.side, turns_left=game.turns_left)


def test_symmetry_matches_transformed_game():
    env, rng = BatchEnv(200), np.random.default_rng(0)
    planes, masks = env.reset(seed=0)
    for _ in range(41):
        planes, masks, *_ = env.step(sample_actions(masks, rng))
    numbers, actions = np.arange(200) % 8, sample_actions(masks, rng)
    symmetry = Symmetry(numbers, planes)
    transformed = BatchEnv.from_games(
        transform_game(env.game(index), numbers[index]) for index in range(200)
    )
    assert np.array_equal(symmetry.observations(planes), transformed.observe()[0])
    assert np.array_equal(symmetry.masks(masks), transformed.observe()[1])
    assert (masks != planes[:, :5].any(axis=1).reshape(-1, 256)).any(), (
        "some tiles are unaffordable"
    )

    after, transformed_after = env.step(actions), transformed.step(symmetry.actions(actions))
    assert not after.done.any()
    assert np.array_equal(symmetry.observations(after.observations), transformed_after.observations)
    policies, inverse = rng.random(masks.shape), symmetry.inverse()
    assert np.array_equal(inverse.observations(transformed_after.observations), after.observations)
    assert np.array_equal(inverse.policies(symmetry.policies(policies)), policies)
    assert np.array_equal(
        inverse.actions(symmetry.policies(policies).argmax(1)), policies.argmax(1)
    )


def test_symmetry_accepts_any_batch_shape_and_validates():
    planes = observation(Game(rows=["S" * 9] * 12))
    corners = [to_move(Symmetry(number, planes).actions(to_action((0, 1)))) for number in range(8)]
    assert corners == [(0, 1), (0, 7), (11, 1), (11, 7), (1, 0), (7, 0), (1, 11), (7, 11)]
    stacked = np.broadcast_to(planes, (2, 8, *planes.shape))
    transformed = Symmetry(np.arange(8), stacked).observations(stacked)
    assert np.array_equal(transformed[1, 5], Symmetry(5, planes).observations(planes))
    for invalid_call in (
        lambda: Symmetry(8, planes),
        lambda: Symmetry(-1, planes),
        lambda: Symmetry(1, planes[0]),
        lambda: Symmetry(1, planes).actions(-1),
        lambda: Symmetry(1, planes).observations(stacked),
        lambda: Symmetry(1, planes).observations(planes / 255),
    ):
        with pytest.raises(ValueError, match=r"from 0 to|shape|uint8"):
            invalid_call()


def test_samples_encode_to_observations_and_targets():
    from tulips.train import load_samples

    samples = load_samples(Path(__file__).parents[1] / "data" / "release-0.1" / "run")[::7]
    examples = encode_samples(samples)
    assert len(samples) == len(examples.observations) > 10
    for sample, planes, mask, policy, value in zip(samples, *examples, strict=True):
        rows = ["".join("SGRTD "[tile] for tile in row).strip() for row in sample["tiles"]]
        plies = int(sample["plies_left"])
        game = Game(
            rows=list(filter(None, rows)),
            gold=sample["gold"].tolist(),
            side=("tulips", "daisies")[plies % 2],
            turns_left=(plies + 1) // 2,
        )
        assert np.array_equal(planes, observation(game))
        assert np.array_equal(mask, action_mask(game))
        assert policy[mask].sum() == pytest.approx(1)
        assert policy[sample["moves"][0]] == pytest.approx(sample["shares"][0] / 65535, abs=1e-3)
        assert value == sample["value"]
    assert encode_samples(samples[:0]).policies.shape == (0, 256)
    with pytest.raises(TypeError, match="load_samples"):
        encode_samples(np.zeros(3))


def test_batch_matches_single_games():
    env, rng = BatchEnv(12), np.random.default_rng(0)
    _, masks = env.reset(seed=1)
    games, finished_count = [env.game(index) for index in range(12)], 0
    assert len({(game.width, game.height) for game in games}) > 6
    for _ in range(270):
        actions = sample_actions(masks, rng)
        step = env.step(actions)
        final_observations, masks = iter(step.final_observations), step.masks
        for index, game in enumerate(games):
            side, planting = game.side, game.play(to_move(actions[index]))
            assert step.gold_changes[index].tolist() == [planting.earned - planting.cost, 0]
            assert step.done[index] == (game.outcome is not None)
            winner = game.outcome and game.outcome.winner
            assert step.rewards[index] == (0 if winner is None else 1 if winner == side else -1)
            if game.outcome:
                assert np.array_equal(next(final_observations), observation(game, side))
                games[index], finished_count = env.game(index), finished_count + 1
            assert np.array_equal(step.observations[index], observation(games[index]))
            assert np.array_equal(masks[index], action_mask(games[index]))
    assert finished_count >= 12


@pytest.mark.parametrize(("opponent", "side"), [("greedy", "tulips"), ("bot:level=4", "daisies")])
def test_batch_with_opponent_is_deterministic(opponent, side):
    def run(env):
        rng, (_, masks), rewards = np.random.default_rng(0), env.reset(seed=2), []
        for _ in range(128):
            assert {env.game(index).side for index in range(4)} == {side}
            step = env.step(sample_actions(masks, rng))
            masks = step.masks
            rewards += step.rewards[step.done].tolist()
        return rewards, step.observations.tobytes()

    env = BatchEnv(4, opponent, side)
    assert run(env) == run(env)
    assert set(run(env)[0]) == {-1}


def test_masked_action_forfeits_and_invalid_action_changes_nothing():
    env = BatchEnv(3, "random")
    with pytest.raises(ValueError, match="reset"):
        env.step([0, 0, 0])
    _, masks = env.reset(seed=3)
    before = env.game(0)
    for actions in ([0, 0], [0, 0, 256], [0, -1, 0], [0.0, 1.0, 2.0]):
        with pytest.raises(ValueError, match=r"action|integers"):
            env.step(actions)
    assert env.game(0) == before
    step = env.step(masks.argmin(axis=1))
    assert (step.done.all(), step.rewards.tolist()) == (True, [-1] * 3)


with_copy_functions = pytest.mark.parametrize(
    "clone",
    [copy.copy, copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))],
    ids=["copy", "deepcopy", "pickle"],
)


def choose_last_move(game):
    return game.legal_moves()[-1]


OPPONENTS = [
    "random",
    "greedy",
    "bot:level=2",
    pytest.param(Bot(level=1, seed=5), id="Bot"),
    choose_last_move,
]


def run_batch(env, steps):
    rng, trajectory = np.random.default_rng(0), []
    for _ in range(steps):
        masks = np.array([action_mask(env.game(index)) for index in range(env.size)])
        trajectory.append([array.tobytes() for array in env.step(sample_actions(masks, rng))])
    return trajectory


def run_gymnasium(env, steps):
    trajectory = []
    for _ in range(steps):
        action = env.action_space.sample(env.unwrapped.action_masks().view(np.int8))
        planes, reward, done, _, info = env.step(action)
        trajectory.append((planes.tobytes(), reward, repr(info)))
        if done:
            env.reset()
    return trajectory


def run_pettingzoo(env, steps):
    trajectory = []
    for _ in range(steps):
        if not env.agents:
            env.reset()
        (planes, reward, done, _, info), agent = env.last(), env.agent_selection
        trajectory.append((agent, planes["observation"].tobytes(), reward, repr(info)))
        env.step(None if done else env.action_space(agent).sample(planes["action_mask"]))
    return trajectory


@with_copy_functions
@pytest.mark.parametrize("opponent", [None, *OPPONENTS])
def test_copied_batch_continues_identically(clone, opponent):
    env = BatchEnv(3, opponent)
    assert np.array_equal(clone(env).reset(seed=1)[0], env.reset(seed=1)[0])
    run_batch(env, 20)
    duplicate = clone(env)
    assert run_batch(duplicate, 260) == run_batch(env, 260)


@with_copy_functions
@pytest.mark.parametrize("opponent", OPPONENTS)
def test_copied_gymnasium_env_continues_identically(clone, opponent):
    import gymnasium

    env = gymnasium.make("tulips.rl.gym:tulips/Tulips-v1", opponent=opponent)
    # A shallow copy of one of Gymnasium's wrappers shares the wrapped environment.
    env = env.unwrapped if clone is copy.copy else env
    env.reset(seed=1)
    env.action_space.seed(1)
    run_gymnasium(env, 20)
    duplicate = clone(env)
    assert run_gymnasium(duplicate, 140) == run_gymnasium(env, 140)


@with_copy_functions
def test_copied_pettingzoo_env_continues_identically(clone):
    from tulips.rl import aec

    env = clone(aec.TulipsAEC() if clone is copy.copy else aec.env())
    env.reset(seed=1)
    for seed, agent in enumerate(env.agents):
        env.action_space(agent).seed(seed)
    run_pettingzoo(env, 21)
    duplicate = clone(env)
    assert run_pettingzoo(duplicate, 280) == run_pettingzoo(env, 280)


@with_copy_functions
def test_copied_openspiel_state_continues_identically(clone):
    import pyspiel

    import tulips.rl.spiel  # noqa: F401

    game = clone(pyspiel.load_game("tulips(seed=3,turns=4)"))
    state = game.new_initial_state()
    assert (state.game, game.max_game_length()) == (Game(3, turns_left=4), 8)
    state.apply_action(0)
    duplicate = clone(state)
    assert duplicate.get_game().new_initial_state().game == Game(3, turns_left=4)
    for copied_state in (duplicate, state):
        while not copied_state.is_terminal():
            copied_state.apply_action(copied_state.legal_actions()[0])
    assert len(duplicate.history()) == 8
    assert (duplicate.game, duplicate.history()) == (state.game, state.history())
    assert duplicate.observation_tensor(0) == state.observation_tensor(0)
    assert clone(state).returns() == state.returns() != [0, 0]


def test_pickles_load_in_new_process():
    import gymnasium
    import pyspiel

    import tulips.rl.spiel  # noqa: F401

    batch, env = BatchEnv(2, "random"), gymnasium.make("tulips.rl.gym:tulips/Tulips-v1")
    batch.reset(seed=1)
    env.reset(seed=1)
    state = pyspiel.load_game("tulips(seed=3)").new_initial_state()
    results = "batch.step([0, 1])[0].sum(), env.step(0)[0].sum(), state.child(0).game.key"
    load = "import pickle, sys; batch, env, state = pickle.load(sys.stdin.buffer)"
    program = f"{load}; print(({results}))"
    saved = pickle.dumps((batch, env, state))
    stdout = subprocess.check_output([sys.executable, "-c", program], input=saved)
    assert stdout.decode().strip() == str(eval(results))


def test_import_loads_no_learning_library():
    heavy = {"gymnasium", "pettingzoo", "pyspiel", "jax", "PIL", "tulips.arena"}
    check = f"import sys, tulips.rl, tulips.train; sys.exit(bool({heavy} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_example_agent_learns_and_is_rated(tmp_path):
    pytest.importorskip("jax")
    example = Path(__file__).parents[2] / "examples" / "learn.py"
    command = [sys.executable, example, "--steps", "600", "--games", "8", "--out", "my agent"]
    stdout = subprocess.check_output([*command, "--no-clock"], cwd=tmp_path, encoding="utf-8")
    assert int(re.search(r"(\d+)% against random", stdout)[1]) > 80
    assert int(re.search(r"agent: Elo (\d+)", stdout)[1]) > 500
    assert b"a new file" in subprocess.run(command, cwd=tmp_path, capture_output=True).stderr
