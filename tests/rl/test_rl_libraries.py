"""Gymnasium, PettingZoo and OpenSpiel, tested by their own checkers and conventions."""

import copy

import gymnasium
import numpy as np
import pyspiel
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import mcts

from models import STAR
from tulips import Game
from tulips.rl import BatchEnv, aec, observation, spiel, to_action, to_move

ID = "tulips.rl.gym:tulips/Tulips-v1"


def test_gymnasium_api():
    check_env(gymnasium.make(ID, render_mode="ansi").unwrapped)
    env = gymnasium.make(ID, opponent="random", side="tulips")
    env.reset(seed=0, options={"start": Game(rows=STAR), "turns": 1})
    assert env.unwrapped.action_masks().sum() == 64
    _, reward, terminated, truncated, info = env.step(to_action((3, 3)))
    assert (reward, terminated, truncated) == (1, True, False)
    assert (info["gold_change"][0], info["reason"]) == (196_417, "last turn")
    with pytest.raises(ValueError, match="call reset"):
        env.step(0)
    env.reset(options={"width": 8})
    assert env.unwrapped.game == Game(env.unwrapped.game.seed)
    _, reward, terminated, _, info = env.step(255)
    assert (reward, terminated, info["reason"]) == (-1, True, "invalid location")


@pytest.mark.parametrize("opponent", [lambda game: (2, 3), lambda observations, masks: [35]])
def test_gymnasium_function_opponent(opponent):
    env = gymnasium.make(ID, opponent=opponent, side="daisies").unwrapped
    env.reset(seed=0)
    env.step(0)
    assert env.game.history == ((2, 3), (0, 0), (2, 3))


def test_gymnasium_reports_opponent_forfeit_and_survives_its_error():
    env = gymnasium.make(ID, opponent=lambda game: (15, 15), side="daisies", width=8)
    assert not env.reset()[1]["action_mask"].any()
    assert env.step(0)[1:3] == (1, True)
    env = gymnasium.make(ID, opponent=lambda game: 1 / 0, side="tulips").unwrapped
    env.reset()
    with pytest.raises(ZeroDivisionError):
        env.step(0)
    assert env.game.history == ()


@pytest.mark.parametrize(
    "make",
    [lambda: gymnasium.make(ID), lambda: gymnasium.make_vec(ID), aec.env, lambda: BatchEnv(1)],
)
def test_unknown_option_is_error(make):
    with pytest.raises(ValueError, match="no option 'size': it takes start, width"):
        make().reset(options={"size": 8})


def test_frames_show_game_at_fixed_size():
    env = gymnasium.make(ID, render_mode="rgb_array", side="tulips")
    env.reset(options={"start": Game(rows=["TDGRSSSS"] + ["S" * 8] * 7)})
    frame = env.render()
    centres = [tuple(frame[48 + 128 + 16, 128 + 16 + 32 * col].tolist()) for col in range(3)]
    assert centres == [(0xF5, 0x45, 0x5C), (0xF7, 0xBD, 0x1F), (0x74, 0xA8, 0x4C)]
    env.reset(options={"width": 16, "height": 16})
    assert env.render().shape == frame.shape == (560, 512, 3)


def test_episode_frames_differ():
    env = gymnasium.make(ID, render_mode="rgb_array_list", turns=3)
    env.reset(seed=0)
    for action in range(3):
        env.step(action)
    frames = np.array(env.render())
    assert (frames.shape, frames.dtype) == ((4, 560, 512, 3), np.uint8)
    assert len({frame.tobytes() for frame in frames}) == 4


def assert_infos_equal(actual, reference):
    """Compare each key in the games that have it according to Gymnasium's mask."""
    for key in [key for key in reference if not key.startswith("_")]:
        is_present = reference[f"_{key}"]
        assert np.array_equal(actual[f"_{key}"], is_present)
        if key == "final_info":
            assert_infos_equal(actual[key], reference[key])
        else:
            assert actual[key].dtype == reference[key].dtype
            assert all(
                map(
                    np.array_equal,
                    actual[key][is_present],
                    reference[key][is_present],
                    strict=False,
                )
            )
    assert actual.keys() == reference.keys()


@pytest.mark.parametrize("mode", AutoresetMode)
def test_vector_env_matches_sync_vector_env(mode):
    settings = {"opponent": lambda game: (7, 7), "side": "daisies", "start": Game(rows=STAR)}
    actual = gymnasium.make_vec(ID, 5, autoreset_mode=mode, turns=3, **settings)
    reference = gymnasium.make_vec(ID, 5, "sync", {"autoreset_mode": mode}, turns=3, **settings)
    assert isinstance(actual.batch, BatchEnv)
    assert actual.metadata["autoreset_mode"] == mode
    assert actual.observation_space == reference.observation_space
    assert actual.action_space == reference.action_space

    def call_both(call):
        (*arrays, info), (*expected, expected_info) = call(actual), call(reference)
        assert all(map(np.array_equal, arrays, expected, strict=False))
        assert_infos_equal(info, expected_info)
        return arrays

    call_both(lambda env: env.reset(seed=0, options={"turns": 2}))
    for actions in np.random.default_rng(0).integers(10, size=(12, 5)):
        done = call_both(lambda env, actions=actions: env.step(actions))[2]
        if mode == AutoresetMode.DISABLED and done.any():
            call_both(lambda env, done=done: env.reset(options={"reset_mask": done}))


def test_vector_env_is_deterministic_and_supports_wrappers():
    env = gymnasium.make_vec(ID, 3, turns=2, threads=2, render_mode="rgb_array")
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(env)
    assert np.array_equal(env.reset(seed=1)[0], env.reset(seed=1)[0])
    env.step(np.zeros(3, int))
    assert env.step(np.ones(3, int))[4]["episode"]["l"].tolist() == [2] * 3
    duplicate, actions = copy.deepcopy(env), np.zeros(3, int)
    assert np.array_equal(duplicate.step(actions)[0], env.step(actions)[0])
    assert np.shape(env.render()) == (3, 560, 512, 3)


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")
def test_pettingzoo_api():
    from pettingzoo import make
    from pettingzoo.test import api_test, render_test, seed_test
    from pettingzoo.test.state_test import test_state, test_state_space

    api_test(aec.env(), num_cycles=300)
    api_test(aec.raw_env(turns=3, start=Game(1, side="daisies")), num_cycles=20)
    seed_test(aec.env)
    render_test(aec.env)
    test_state_space(aec.env())
    test_state(aec.env(), 10)
    env = make("aec", "tulips/Tulips-v1", width=8)
    env.reset(seed=0, options={"turns": 5})
    assert (env.game.width, env.game.turns_left) == (8, 5)
    env.step(0)
    assert np.array_equal(env.state(), observation(env.game, "daisies"))
    env.step(255)
    assert (env.agent_selection, *env.last()[1:3]) == ("tulips", 1, True)
    assert [info["reason"] for info in env.infos.values()] == ["invalid location"] * 2


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("make", [aec.env, lambda **mode: gymnasium.make(ID, **mode)])
def test_unknown_render_mode_is_error(make):
    with pytest.raises(ValueError, match="render_mode is one of ansi"):
        make(render_mode="svg")


@pytest.mark.parametrize(
    "parameters",
    [
        {"seed": 1},
        {"random_field": True, "width": 8, "turns": 4, "normalize": True},
        {"long_seed": str(2**63 + 5), "turns": 2},
        {"start": Game(1, side="daisies", turns_left=3, costs=(1, 2, 3, 4)).notation},
    ],
)
def test_openspiel_api_and_game_string(parameters):
    game = pyspiel.load_game("tulips", parameters)
    pyspiel.random_sim_test(game, 2, serialize=True, verbose=False)
    assert pyspiel.load_game(str(game)).new_initial_state().game == game.new_initial_state().game


def test_openspiel_python_mcts():
    game, rng = pyspiel.load_game("tulips(seed=2,turns=3)"), np.random.RandomState(0)
    bot = mcts.MCTSBot(game, 2, 20, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)
    state = game.new_initial_state()
    while not state.is_terminal():
        state.apply_action(bot.step(state))
    assert [to_move(action) for action in state.history()] == list(state.game.history)
    assert state.observation_tensor(1) == observation(state.game, "daisies").ravel().tolist()


@pytest.mark.parametrize("seed", [-(2**63), 2**31, 2**64 - 1])
def test_openspiel_accepts_64_bit_seed(seed):
    for game in (
        pyspiel.load_game(f"tulips(long_seed={seed:#x})"),
        spiel.TulipsGame({"seed": seed}),
    ):
        assert game.new_initial_state().game == Game(seed)


def test_openspiel_random_field_and_normalized_tensor():
    env = rl_environment.Environment("tulips(random_field=true,normalize=true)")
    env.seed(0)
    tensors = [env.reset().observations["info_state"][0] for _ in range(8)]
    assert len(set(map(tuple, tensors))) == 8
    assert tensors[-1] == pytest.approx(observation(env.get_state.game).ravel() / 255)


def test_openspiel_undoes_forfeits_moves_and_chance():
    def get_snapshot(state):
        players = [(entry.player, entry.action) for entry in state.full_history()]
        history = state.history(), state.history_str(), state.move_number(), players
        return history, state.is_initial_state(), state.game.notation, state.legal_actions()

    game, path = pyspiel.load_game("tulips(random_field=true,width=8)"), []
    state = game.new_initial_state()
    for action in [9, 0, 7, 200, 1, 2, 255]:
        path.append((state.current_player(), action, get_snapshot(state)))
        state.apply_action(action)
        assert state.history_str() == pyspiel.State.history_str(state)
    with pytest.raises(ValueError, match="not 2"):
        state.undo_action(1, 2)
    for player, action, before in reversed(path):
        state.undo_action(player, action)
        assert get_snapshot(state) == get_snapshot(state.clone()) == before
        assert get_snapshot(game.deserialize_state(state.serialize())) == before


@pytest.mark.parametrize("parameters", ["seed=1", "random_field=true,normalize=true"])
def test_openspiel_overrides_match_base_methods(parameters):
    state = pyspiel.load_game(f"tulips({parameters},turns=2)").new_initial_state()
    while True:
        calls = [
            ("legal_actions",),
            ("legal_actions", 0),
            ("legal_actions", 1),
            ("is_chance_node",),
        ]
        calls += [("legal_actions_mask",), ("legal_actions_mask", 1)]
        if not state.is_chance_node():
            calls += [("rewards",), ("observation_tensor", 0), ("observation_tensor", 1)]
        for name, *arguments in calls:
            assert getattr(state, name)(*arguments) == getattr(pyspiel.State, name)(
                state, *arguments
            )
        if state.is_terminal():
            break
        state.apply_action(state.legal_actions()[3])
