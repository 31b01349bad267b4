"""`Bot(evaluator=...)`."""

import gc
import pickle
import re
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
from bot_helpers import CROWDED_ROWS, assert_interruptible, sample_positions, solve_by_minimax

from models import STAR
from tulips import Bot, Game
from tulips.arena import Match, rate
from tulips.rl import BatchEnv, to_action

GAMES = sample_positions(1, interval=40)


def evaluate_uniformly(leaves):
    return np.zeros(leaves.size), np.full((leaves.size, 256), 1 / 256)


def test_search_follows_evaluator_policy():
    def evaluate(leaves):
        values, policies = evaluate_uniformly(leaves)
        policies[:, to_action((8, 1))] = 1
        return values, policies

    bot = Bot(evaluator=evaluate, nodes=50)
    best = bot.analyse(Game(1))[0]
    assert (best.move, best.value, best.prior) == ((8, 1), 0, 1)
    assert bot.nodes_searched == 50


def test_search_follows_evaluator_values():
    def evaluate(leaves):
        """The side with a flower at (2, 5) is winning."""
        planes, masks = leaves.observe()
        values = (planes[:, 0, 2, 5] / 255 - planes[:, 1, 2, 5] / 255) * 0.7
        return values, masks * (np.arange(256) // 16 == 2) / 8

    game = Game(rows=["S" * 8] * 8, gold=(0, 0))
    best = Bot(evaluator=evaluate, nodes=200).analyse(game)[0]
    assert (best.move, best.value) == ((2, 5), pytest.approx(0.7, abs=0.01))


@pytest.mark.parametrize("method", ["choose", "analyse", "estimate_lead"])
def test_results_for_many_games_equal_single_calls(method):
    call = getattr(Bot(evaluator=Bot().evaluate, nodes=60), method)
    assert call(GAMES) == list(map(call, GAMES))


def test_moves_and_evaluate_use_the_evaluator():
    bot = Bot(evaluator=evaluate_uniformly, nodes=20)
    assert [move.value for move in bot.analyse(Game(1), moves=[(0, 0), (4, 8)])] == [0, 0]
    values, policies = bot.evaluate([Game(1, turns_left=0, gold=(9, 5)), Game(1)])
    assert (list(values), list(policies[:, 0])) == ([1, 0], [0, 1 / 256])


@pytest.mark.parametrize(("game_count", "leaves_per_game"), [(1, 1), (1, 32), (20, 4)])
def test_leaves_are_batched_across_and_within_games(game_count, leaves_per_game):
    sizes, network = [], Bot()

    def evaluate(leaves):
        assert isinstance(leaves, BatchEnv)
        sizes.append(leaves.size)
        return network.evaluate(leaves)

    bot = Bot(evaluator=evaluate, nodes=400, leaves_per_game=leaves_per_game)
    bot.choose([Game(seed) for seed in range(game_count)])
    assert game_count * leaves_per_game / 2 < max(sizes) <= game_count * leaves_per_game
    assert min(sizes) > 0


def test_memory_limit_bounds_concurrent_games_without_changing_results():
    sizes, network = [], Bot()

    def evaluate(leaves):
        sizes.append(leaves.size)
        return network.evaluate(leaves)

    games = [Game(seed) for seed in range(12)]
    moves = Bot(evaluator=evaluate, nodes=400, leaves_per_game=1, memory_mb=1).choose(games)
    assert max(sizes) == 5
    assert moves == Bot(evaluator=network.evaluate, nodes=400, leaves_per_game=1).choose(games)


def test_solver_works_with_an_uninformed_evaluator():
    game = Game.from_notation(f"{CROWDED_ROWS} daisies 10 9 2")
    best = Bot(evaluator=evaluate_uniformly, nodes=5).analyse(game)[0]
    assert (best.proven, best.value) == (True, solve_by_minimax(game))


@pytest.mark.parametrize(
    ("corrupt", "error", "message"),
    [
        (lambda values, policies: 1 / 0, ZeroDivisionError, "division"),
        (lambda values, policies: None, TypeError, "NoneType.*expected a pair"),
        (lambda values, policies: (policies, values), ValueError, "values of shape (1, 256)"),
        (lambda values, policies: (values[:, None], policies), ValueError, "(1, 1): expected (1,)"),
        (lambda values, policies: (values, policies[:, 1:]), ValueError, "expected (1, 256)"),
        (lambda values, policies: (values * np.nan, policies), ValueError, "values[0] = NaN"),
        (lambda values, policies: (values + 2, policies), ValueError, "values[0] = 2"),
        (lambda values, policies: (values, policies * np.nan), ValueError, "policies[0, 0] = NaN"),
        (lambda values, policies: (values, np.log(policies)), ValueError, "softmax"),
        (lambda values, policies: (["high"], policies), ValueError, "evaluator's values"),
    ],
)
def test_invalid_output_raises_and_bot_recovers(corrupt, error, message):
    transform = corrupt
    bot = Bot(evaluator=lambda leaves: transform(*evaluate_uniformly(leaves)), nodes=30)
    with pytest.raises(error, match=".*".join(map(re.escape, message.split(".*")))):
        bot.choose(Game(1))
    transform = lambda *outputs: outputs  # noqa: E731
    assert bot.analyse(Game(1)) == Bot(evaluator=evaluate_uniformly, nodes=30).analyse(Game(1))


@pytest.mark.parametrize("convert", [np.ndarray.tolist, np.asfortranarray, np.float16])
def test_any_array_like_is_accepted(convert):
    bot = Bot(evaluator=lambda leaves: [*map(convert, Bot().evaluate(leaves))], nodes=40)
    assert bot.choose([Game(rows=STAR, gold=(5, 50))] * 2) == [(3, 3)] * 2


def test_policy_without_legal_moves_still_gives_a_legal_move():
    bot = Bot(evaluator=lambda leaves: (np.zeros(leaves.size), np.zeros((leaves.size, 256))))
    game = Game(1, gold=(0, 0))
    assert bot.choose(game, nodes=50) in game.legal_moves()


def test_reentrant_call_raises_instead_of_deadlocking():
    bot = Bot(evaluator=lambda leaves: bot.evaluate(leaves), nodes=5)
    with pytest.raises(RuntimeError, match="use another Bot"):
        bot.choose(Game(1))


def test_evaluator_search_is_interruptible():
    bot = Bot(evaluator=Bot().evaluate)
    bot.choose(Game(1), nodes=5)
    assert_interruptible(lambda: bot.choose(Game(1), nodes=10**9))


def test_reference_cycle_through_evaluator_is_collected():
    class Agent:
        def evaluate(self, leaves):
            return evaluate_uniformly(leaves)

    agent = Agent()
    agent.bot, reference = Bot(evaluator=agent.evaluate), weakref.ref(agent)
    del agent
    gc.collect()
    assert reference() is None


def test_evaluator_bot_plays_in_match_and_rating():
    bot = pickle.loads(pickle.dumps(Bot(evaluator=Bot().evaluate, nodes=8)))
    assert Match([bot, "greedy"], 4, seed=1).run().pairings[0].tally.wins == 4
    assert rate(bot, margin=400, seed=1).elo > 2500


def test_alphazero_example_trains_and_rates():
    pytest.importorskip("jax")
    example = Path(__file__).parents[2] / "examples" / "alphazero.py"
    arguments = ["--minutes", "1e-6", "--games", "2", "--nodes", "2", "--margin", "900"]
    output = subprocess.check_output([sys.executable, example, *arguments], text=True)
    assert re.fullmatch(r"\d+ positions, loss \d+\.\d+\nElo -?\d+ \(95%: .*\)\n", output)
