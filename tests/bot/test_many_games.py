"""Calls that take several games or a `BatchEnv`."""

import numpy as np
import pytest
from bot_helpers import sample_positions

from tulips import Bot, Game
from tulips.rl import BatchEnv, to_action

GAMES = [*sample_positions(1, interval=25), Game(2, turns_left=1), Game(3, gold=(0, 0))]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("method", ["choose", "analyse", "estimate_lead"])
@pytest.mark.parametrize("options", [{"nodes": 100, "seed": 4}, {"elo": 1500}])
def test_results_equal_single_calls(options, method, threads):
    expected = list(map(getattr(Bot(**options), method), GAMES))
    call = getattr(Bot(**options, threads=threads), method)
    assert call(GAMES) == call(iter(GAMES)) == call(BatchEnv.from_games(GAMES)) == expected
    assert (call(GAMES[:1]), call([])) == (expected[:1], [])


def test_search_arrays_agree_with_analyse():
    bot = Bot(nodes=200)
    values, visits, actions = Bot(nodes=200, threads=2).search(GAMES)
    assert (values.dtype, visits.dtype, visits.shape) == (np.float32, np.uint32, (len(GAMES), 256))
    for index, game in enumerate(GAMES):
        candidates = bot.analyse(game, top=256)
        assert actions[index] == to_action(candidates[0].move)
        assert values[index] == pytest.approx(candidates[0].value, abs=0.3)
        assert all(visits[index, to_action(move.move)] == move.visits for move in candidates)
        value, single_visits, action = bot.search(game)
        assert (value, action) == (values[index], actions[index])
        assert np.array_equal(single_visits, visits[index])


def test_search_returns_results_of_finished_games():
    games = [Game(1, turns_left=0, gold=(5, 9)), Game(1), Game(1, turns_left=0, gold=(9, 5))]
    values, visits, actions = Bot(nodes=20).search(games)
    assert (list(values[::2]), list(actions[::2])) == ([-1, 1], [0, 0])
    assert list(visits.any(axis=1)) == [False, True, False]


def test_nodes_searched_is_the_total():
    bot = Bot(nodes=50, threads=2)
    bot.choose([Game(seed) for seed in range(7)])
    assert bot.nodes_searched == 350


def test_errors_name_the_cause():
    with pytest.raises(ValueError, match="at index 1, the game is over"):
        Bot().choose([Game(1), Game(1, turns_left=0)])
    with pytest.raises(ValueError, match="moves needs a single Game"):
        Bot().analyse([Game(1)], moves=[(0, 0)])
