import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from bot_helpers import sample_positions

from models import STAR
from tulips import Bot, Game
from tulips.rl import BatchEnv, action_mask, to_action

LOW_GOLD_GAME = Game(1, gold=(3, 3))


def test_policy_covers_legal_moves_and_equals_priors():
    bot = Bot(nodes=200, root_noise=3)
    for game in [LOW_GOLD_GAME, *sample_positions(1, interval=50)]:
        value, policy = bot.evaluate(game)
        assert (type(value), policy.shape, policy.dtype) == (float, (256,), np.float32)
        assert np.array_equal(policy > 0, action_mask(game))
        assert policy.sum() == pytest.approx(1)
        for candidate in bot.analyse(game) + bot.analyse(game, moves=game.legal_moves()[:1]):
            assert candidate.prior == policy[to_action(candidate.move)]


def test_value_is_for_side_to_move_and_policy_finds_harvest():
    games = [
        Game(rows=STAR, side=side, turns_left=5, gold=(50, 5)) for side in ("tulips", "daisies")
    ]
    values, _ = Bot().evaluate(games)
    assert values[0] > 0.8 > -0.5 > values[1]
    # The harvest is urgent only against a side that can pay to cut the star.
    _, policy = Bot().evaluate(Game(rows=STAR, turns_left=5, gold=(5, 50)))
    assert policy.argmax() == to_action((3, 3))


def test_output_depends_only_on_position():
    bot, games = Bot(), [*sample_positions(1), LOW_GOLD_GAME, *sample_positions(6)]
    values, policies = bot.evaluate(iter(games))
    for game, value, policy in zip(games, values, policies, strict=True):
        expected = Bot(portable=True).evaluate(Game.from_notation(game.notation))
        assert (expected[0], list(expected[1])) == (value, list(policy))
    assert [array.shape for array in bot.evaluate([])] == [(0,), (0, 256)]


def test_threaded_batch_equals_list_of_games():
    env = BatchEnv(300)
    _, masks = env.reset(seed=1)
    env.step(masks.argmax(axis=1))
    expected = Bot().evaluate(map(env.game, range(300)))
    assert all(map(np.array_equal, Bot(threads=3).evaluate(env), expected, strict=False))


def test_finished_game_has_result_and_zero_policy():
    games = [Game(1, turns_left=0, gold=(5, gold)) for gold in (4, 5, 6)] + [Game(1), Game(1)]
    games[3].forfeit("resigned")
    games[4].forfeit("resigned", "daisies")
    values, policies = Bot().evaluate(games)
    assert (list(values), policies.any()) == ([1, 0, -1, -1, 1], False)


@pytest.mark.parametrize("argument", [None, 3, "8/8", [Game(1), None], np.zeros((2, 256))])
def test_other_types_are_rejected(argument):
    with pytest.raises(TypeError, match="expected a Game"):
        Bot().evaluate(argument)


def test_puct_example_beats_greedy():
    example = Path(__file__).parents[2] / "examples" / "puct.py"
    output = subprocess.check_output([sys.executable, example, "--fields", "2"], text=True)
    assert output == "won 4 of 4 games against greedy\n"
