"""The slots, threads, opponents and arrays of `BatchEnv`."""

import copy
import multiprocessing
import pickle
import signal
import sys
import zlib

import numpy as np
import pytest

from models import STAR, field
from tulips import Bot, Game
from tulips.rl import BatchEnv, action_mask, observation, to_action, to_move


def compute_run_checksum(env, steps, seed=0):
    """Return a checksum of every array of a run. About one action in 500 is masked."""
    rng, (_, masks), checksum = np.random.default_rng(0), env.reset(seed), 0
    for _ in range(steps):
        actions = (rng.random(masks.shape) * masks).argmax(axis=1)
        step = env.step(np.where(rng.random(env.size) < 0.002, masks.argmin(axis=1), actions))
        masks, checksum = step.masks, zlib.crc32(b"".join(map(np.ndarray.tobytes, step)), checksum)
    return checksum


@pytest.mark.parametrize(("opponent", "checksum"), [(None, 3740924703), ("greedy", 3248153531)])
def test_seed_reproduces_first_release(opponent, checksum):
    assert compute_run_checksum(BatchEnv(20, opponent), 300) == checksum


@pytest.mark.parametrize(
    ("opponent", "size"), [(None, 1500), ("random", 700), ("greedy", 30), ("bot:nodes=8", 9)]
)
def test_thread_count_does_not_change_results(opponent, size):
    runs = {
        compute_run_checksum(BatchEnv(size, opponent, turns=5, threads=n), 12) for n in (1, 2, 5)
    }
    assert len(runs) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_work_after_fork():
    env = BatchEnv(600, threads=2)
    expected = compute_run_checksum(env, 3)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(compute_run_checksum(env, 3) != expected), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs an alarm")
def test_signal_interrupts_all_threads():
    env = BatchEnv(4, "bot:time_ms=3600000,memory_mb=4", "daisies", threads=2)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    with pytest.raises(KeyboardInterrupt):
        env.reset(seed=0)
    signal.signal(signal.SIGALRM, previous)
    assert env.sides.tolist() == [1] * 4


def test_start_arguments_and_reset_options():
    env = BatchEnv(30, width=9, turns=2)
    env.reset(seed=0)
    assert {(game.width, game.turns_left) for game in env.games()} == {(9, 2)}
    assert len({game.height for game in env.games()}) > 4
    assert any("R" in "".join(game.rows) for game in env.games())
    env.reset(seed=0, options={"height": 16, "turns": 1})
    assert {(game.width, game.height, game.turns_left) for game in env.games()} == {(9, 16, 1)}
    start = Game(rows=STAR, side="daisies", turns_left=1, costs=(1, 2, 3, 4))
    env.reset(options={"start": start.notation})
    assert env.games() == [start] * 30
    assert env.step([0] * 30).done.all()
    assert {(game.width, game.turns_left) for game in env.games()} == {(9, 2)}


def test_start_position_is_copied():
    start = Game(1)
    env = BatchEnv(1, start=start, turns=7)
    start.play((0, 0))
    env.reset()
    assert env.game(0) == Game(1, turns_left=7)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"width": 7}, "width must be from 8 to 16"),
        ({"height": 17}, "height must be from 8 to 16"),
        ({"turns": 0}, "turns must be from 1 to 128"),
        ({"start": Game(1), "width": 8}, "its own size"),
        ({"start": Game(1, turns_left=0)}, "finished"),
        ({"start": "8/8"}, "notation"),
    ],
)
def test_invalid_start_is_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        BatchEnv(1, **settings)
    with pytest.raises(ValueError, match=message):
        BatchEnv(1).reset(options=settings)


def test_finished_game_is_rewarded_once_without_autoreset():
    one_move_left = Game(rows=field(), gold=(1, 0), costs=(1, 1, 1, 1))
    games = [
        Game(rows=STAR, side="daisies", turns_left=1),
        one_move_left,
        Game(rows=field()),
        Game(1),
    ]
    games.append(Game(rows=field("R"), gold=(0, 0)))
    env = BatchEnv.from_games(games, autoreset=False)
    assert env.games() == games
    first = env.step([to_action((7, 7)), 0, 255, 0, 0])
    reasons = ["last turn", "out of gold", "invalid location", "", "out of gold"]
    assert first.reasons.tolist() == reasons
    assert first.rewards.tolist() == [0, 1, -1, 0, -1]
    assert np.array_equal(first.masks.any(axis=1), ~first.done)
    finished = env.games()
    assert [game.outcome.reason if game.outcome else "" for game in finished] == reasons
    assert np.array_equal(first.observations, [observation(game) for game in finished])

    for copied in (pickle.loads(pickle.dumps(env)), env):
        repeated = pickle.loads(pickle.dumps(copied.step([1] * 5)))
        assert repeated.reasons.tolist() == reasons
        assert not repeated.rewards.any()
        assert not repeated.gold_changes[first.done].any()
        assert copied.games()[:3] == finished[:3]


def test_restart_matches_autoreset():
    automatic, manual = (BatchEnv(8, "random", turns=2, autoreset=flag) for flag in (True, False))
    automatic.reset(seed=1)
    manual.reset(seed=1)
    for turn in range(7):
        actions = np.where(np.arange(8) == turn, 255, turn)
        expected, step = automatic.step(actions), manual.step(actions)
        assert np.array_equal(step.observations[step.done], expected.final_observations)
        step.observations[step.done], step.masks[step.done] = manual.restart(step.done)
        assert all(map(np.array_equal, step, expected, strict=False))


def test_copied_slots_continue_identically():
    env = BatchEnv(4, "random", turns=3)
    env.reset(seed=0)
    a, b, c, d = env.games()
    env.put([1, 0], env.take([0, 1]))
    assert env.games() == [b, a, c, d]
    env.put(slice(2, None), env.take([-3, 1]))
    taken = env.take(np.array([False, True, False, False]))
    for turn in range(8):
        observations = env.step([turn] * 4).observations
        assert (observations[1:] == observations[1]).all()
    assert taken.games() == [a]
    env.put(3, c)
    assert env.game(3) == c
    assert np.array_equal(env.observe()[1][3], action_mask(c))


def test_invalid_slots_and_games_change_nothing():
    env = BatchEnv(2)
    for call in (env.observe, lambda: env.take(0), lambda: env.put(0, [Game(1)])):
        with pytest.raises(ValueError, match="call reset"):
            call()
    env.reset(seed=0)
    before = env.games()
    for error, slots, games in [
        (IndexError, [0, 2], [Game(1)] * 2),
        (IndexError, [0.5], [Game(1)]),
        (ValueError, [0, 1], [Game(1)]),
        (TypeError, [0, 1], [Game(1), "game"]),
    ]:
        with pytest.raises(error):
            env.put(slots, games)
    assert env.games() == before


def choose_first_move(game):
    return game.legal_moves()[0]


def choose_first_actions(observations, masks):
    assert observations.shape == (len(masks), 9, 16, 16)
    assert masks.any(axis=1).all()
    return masks.argmax(axis=1)


@pytest.mark.parametrize(
    "opponent",
    [choose_first_move, choose_first_actions, lambda game: to_action(choose_first_move(game))],
)
def test_function_opponent(opponent):
    env, rng = BatchEnv(10, opponent, turns=3), np.random.default_rng(0)
    _, masks = env.reset(seed=0)
    assert {game.side for game in env.games()} == {"tulips", "daisies"}
    for _ in range(7):
        before, actions = env.games(), (rng.random(masks.shape) * masks).argmax(axis=1)
        step = env.step(actions)
        final_observations, masks = iter(step.final_observations), step.masks
        for index, game in enumerate(before):
            side = game.side
            game.play(to_move(actions[index]))
            if not game.outcome:
                game.play(choose_first_move(game))
            observations = next(final_observations) if game.outcome else step.observations[index]
            assert np.array_equal(observations, observation(game, side))


def test_policy_opponent_observes_own_side_and_can_forfeit():
    def choose_off_field(observations, masks):
        assert np.array_equal(observations, [observation(Game(rows=STAR))] * len(masks))
        return [255] * len(masks)

    env = BatchEnv(2, choose_off_field, "daisies", start=Game(rows=STAR))
    assert not env.reset()[1].any()
    step = env.step([0, 0])
    assert (step.rewards.tolist(), set(step.reasons)) == ([1, 1], {"invalid location"})


@pytest.mark.parametrize("answer", [lambda: 1 / 0, lambda: [0], lambda: [0, 256]])
def test_failing_opponent_changes_nothing(answer):
    def opponent(observations, masks):
        assert env.games() == before
        return answer()

    env = BatchEnv(2, opponent, "tulips")
    env.reset(seed=0)
    before = env.games()
    with pytest.raises((ZeroDivisionError, ValueError)):
        env.step([0, 0])
    assert env.games() == before


@pytest.mark.parametrize("opponent", ["gredy", 3, ["python", "bot.py"]])
def test_invalid_opponent_is_refused(opponent):
    with pytest.raises((TypeError, ValueError), match="an opponent is random, greedy"):
        BatchEnv(1, opponent)


def test_from_games_calls_opponent_only_on_given_games():
    fields = []

    def record_field(game):
        fields.append((game.width, game.height))
        return game.legal_moves()[0]

    env = BatchEnv.from_games([Game(rows=field())] * 20, seed=0, opponent=record_field)
    assert not fields
    env.step([1] * 20)
    assert fields == [(8, 8)] * 20


def test_replace_keeps_reasons():
    step = BatchEnv.from_games([Game(rows=field())] * 2).step([0, 255])
    for changed in (step._replace(done=None), copy.replace(step, masks=None), copy.deepcopy(step)):
        assert changed.reasons.tolist() == ["", "invalid location"]


def test_state_arrays_match_games():
    resigned, drawn = Game(1, gold=(7, 10**9)), Game(1, turns_left=0)
    resigned.forfeit("resigned", "daisies")
    out_of_gold = Game(rows=field(fill="G"), gold=(3, 0), side="daisies", turns_left=9)
    env = BatchEnv.from_games([Game(1), resigned, drawn, out_of_gold], autoreset=False)
    assert env.gold.tolist() == [[100, 100], [7, 10**9], [100, 100], [3, 0]]
    assert (env.sides.tolist(), env.turns_left.tolist()) == ([0, 0, 0, 1], [128, 128, 0, 9])
    assert (env.done.tolist(), env.results.tolist()) == ([False, True, True, True], [0, 1, 0, -1])
    assert env.step([0] * 4).reasons.tolist() == ["", "forfeit", "last turn", "out of gold"]


def test_evaluator_opponent_gets_leaves_of_all_games():
    batch_sizes, network = [], Bot()

    def evaluate(leaves):
        batch_sizes.append(leaves.size)
        return network.evaluate(leaves)

    env = BatchEnv(6, Bot(evaluator=evaluate, nodes=4), "daisies")
    env.reset(seed=0)
    assert env.sides.tolist() == [1] * 6
    assert max(batch_sizes) >= 6
