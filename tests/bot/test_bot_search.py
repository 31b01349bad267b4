"""The bot's options, and the quality of its moves."""

import pickle
import random
import subprocess
import sys

import pytest
from bot_helpers import assert_interruptible, sample_positions, solve_by_minimax

from models import STAR, field
from tulips import Bot, Game, _engine
from tulips.arena import Match, referee

MIDGAME = sample_positions(2)[0]


def test_node_limited_search_is_independent_of_history_and_simd():
    reused_bot, portable_bot = Bot(seed=5), Bot(seed=5, portable=True)
    assert portable_bot.simd == "portable"
    for game in sample_positions(1) + sample_positions(6):
        reused_bot.choose(game, time_ms=1)
        expected = portable_bot.analyse(game, nodes=300, top=99)
        assert reused_bot.analyse(game, nodes=300, top=99) == expected
        assert reused_bot.choose(game, nodes=300) == expected[0].move


def test_search_reaches_node_limit_with_little_memory():
    small_bot, large_bot = Bot(memory_mb=1, nodes=30_000), Bot(nodes=30_000)
    actual, expected = (bot.analyse(MIDGAME)[0].win_chance for bot in (small_bot, large_bot))
    assert (small_bot.nodes_searched, actual) == (30_000, pytest.approx(expected, abs=0.1))


def test_setting_applies_from_keyword_name_pickle_and_command(tulips):
    settings = {"nodes": 1, "root_noise": 9, "root_width": 99}
    move = Bot(**settings).choose(MIDGAME)
    assert move != Bot(nodes=1).choose(MIDGAME)
    assert _engine.parse_bot_options("bot:nodes=1, root-noise=9,root_width=99") == settings
    assert pickle.loads(pickle.dumps(Bot(**settings))).choose(MIDGAME) == move
    arguments = ["--nodes", 1, "--root-noise", 9, "--root-width", 99]
    answer = tulips("bot", *arguments, stdin=MIDGAME.to_input()).stdout
    assert answer.startswith("{} {} ".format(*move))


def test_each_setting_accepts_exactly_its_range():
    expected = Bot(nodes=99).analyse(MIDGAME)
    for name, default, (minimum, maximum), _, _ in _engine.SEARCH_SETTINGS:
        assert Bot(nodes=99, **{name: default}).analyse(MIDGAME) == expected
        for value in (minimum, maximum):
            assert Bot(nodes=300, **{name: value}).choose(MIDGAME) in MIDGAME.legal_moves()
        for value in (minimum - 1, maximum + 1, float("nan")):
            with pytest.raises(ValueError, match=f"{name} must be .*{minimum:g} to {maximum:g}"):
                Bot(**{name: value})


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"width": 2.5}, ValueError, "width must be .*not 2.5|got 2.5"),
        ({"cpcut": 1}, TypeError, "cpcut"),
        ({"threads": 0}, ValueError, "threads must be from 1 to 255, not 0"),
        ({"level": 3, "elo": 5}, ValueError, "level or elo, not both"),
        ({"level": 3, "nodes": 5}, ValueError, "level sets its own limit"),
        ({"evaluator": 3}, TypeError, "evaluator must be callable"),
        ({"evaluator": print, "level": 3}, ValueError, "level or evaluator, not both"),
        ({"evaluator": print, "weights": b""}, ValueError, "weights or evaluator, not both"),
        ({"leaves_per_game": 4}, ValueError, "needs an evaluator"),
    ],
)
def test_invalid_options_are_rejected(options, error, message):
    with pytest.raises(error, match=message):
        Bot(**options)


def test_unknown_option_in_name_lists_valid_options():
    with pytest.raises(ValueError, match=r"cannot read .cpcut=1.*threads=.*cpuct="):
        _engine.parse_bot_options("bot:cpcut=1")


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("games", [Game(1), [Game(1)] * 3])
def test_interrupted_bot_remains_usable(games, threads):
    bot = Bot(threads=threads)
    assert_interruptible(lambda: bot.choose(games, nodes=10**9))
    assert bot.choose([Game(1)], nodes=50) == [Bot().choose(Game(1), nodes=50)]


def test_threads_search_one_game_together():
    bot = Bot(nodes=2000, threads=3)
    assert bot.choose(Game(rows=STAR)) == (3, 3)
    assert bot.analyse(MIDGAME)[0].move in MIDGAME.legal_moves()
    assert bot.nodes_searched >= 2000


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_out_of_memory_raises_memory_error():
    program = """
import itertools, resource, numpy, psutil, tulips
bot, game = tulips.Bot(nodes=1), tulips.Game(1)
bot.search([game])
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + (100 << 20), -1))
for call in (bot.evaluate, bot.search, bot.choose, bot.estimate_lead):
    try:
        call(itertools.repeat(game))
    except MemoryError:
        print("MemoryError")"""
    assert (
        subprocess.check_output([sys.executable, "-c", program], text=True) == "MemoryError\n" * 4
    )


def test_pickle_preserves_options():
    bot, games = Bot(level=2, seed=9, weights=_engine.read_weights()), sample_positions(3)
    assert pickle.loads(pickle.dumps(bot)).analyse(games) == bot.analyse(games)


def test_repr_shows_nondefault_arguments():
    weights = _engine.read_weights()
    assert repr(Bot(seed=0)) == "Bot()"
    assert repr(Bot(level=3, seed=7, fpu=0)) == "Bot(level=3, seed=7, fpu=0.0)"
    assert repr(Bot(weights=weights)) == f"Bot(weights=<{len(weights)} bytes>)"
    assert repr(Bot(threads=2, evaluator=print)) == "Bot(threads=2, evaluator=<print>)"


def test_finished_game_is_rejected():
    with pytest.raises(ValueError, match=r"^the game is over"):
        Bot().choose(Game(1, turns_left=0))


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda data: data[:-1], "damaged"),
        (lambda data: data[:999] + bytes([data[999] ^ 1]) + data[1000:], "damaged"),
        (lambda data: data[:8] + b"\x63" + data[9:], "version 99"),
        (lambda data: b"", "not a tulips weights file"),
    ],
)
def test_corrupt_weights_are_rejected(tulips, tmp_path, corrupt, message):
    (tmp_path / "w").write_bytes(corrupt(_engine.read_weights()))
    for command in (["bot"], ["export", "bot.rs"], ["train"]):
        assert message in tulips(*command, "--weights", "w", status=1).stderr


def test_last_three_plies_are_solved():
    results = set()
    for seed in range(24):
        rng, game = random.Random(seed), Game(rows=field(), gold=(900, 900))
        for _ in range(45):
            game.play(rng.choice(game.legal_moves()))
        gold = (rng.randrange(25), rng.randrange(25))
        game = Game(rows=game.rows, gold=gold, side="daisies", turns_left=2)
        best, result = Bot().analyse(game, nodes=1)[0], solve_by_minimax(game)
        game.play(best.move)
        assert -solve_by_minimax(game) == result
        assert (best.proven, best.value, best.win_chance) == (True, result, (result + 1) / 2)
        results.add(result)
    assert results >= {1, -1}


def test_bot_harvests_own_star_and_cuts_opponent_star():
    for nodes in 200, 2000, 20_000, 200_000:
        assert Bot().choose(Game(rows=STAR), nodes=nodes) == (3, 3)
    # An overwrite beside the centre cuts a whole arm; on the centre it only costs tulips 10 gold.
    three_arms = field("...T..T", "...T.T.", "...TT..", "TTT....", size=10)
    game = Game(rows=three_arms, gold=(15, 150), side="daisies", turns_left=20)
    assert referee("greedy", "bot:nodes=2000", game).outcome.winner == "daisies"


def test_bot_maximizes_gold_in_lost_position():
    rows = field("DDD", "...D", "...D", "...D")
    game = Game(rows=rows, gold=(900, 5), side="daisies", turns_left=1)
    assert game.preview(Bot().choose(game, nodes=100)).harvested == 7


@pytest.mark.parametrize("opponent", ["builder", "spoiler", "miser", "greedy"])
@pytest.mark.parametrize(("width", "height"), [(8, 8), (16, 16), (8, 16)])
def test_bot_beats_heuristics_on_both_sides(opponent, width, height):
    game = Game(rows=["S" * width] * height)
    assert referee("bot:nodes=300", opponent, game.copy()).outcome.winner == "tulips"
    assert referee(opponent, "bot:nodes=300", game.copy()).outcome.winner == "daisies"


@pytest.mark.parametrize("costs", [(0, 0, 0, 0), (1, 1, 1, 1), (2, 0, 9, 30), (0, 5, 50, 1000)])
def test_bot_beats_random_with_other_costs(costs):
    assert referee("random", "bot:nodes=200", Game(3, costs=costs)).outcome.winner == "daisies"


@pytest.mark.parametrize("costs", [(0, 1, 5, 0), (0, 0, 0, 0)])
def test_bot_does_not_lose_to_greedy_with_free_overwrites(costs):
    for seed in range(3):
        game = Game(seed, costs=costs)
        assert referee("bot:nodes=200", "greedy", game).outcome.winner != "daisies"
        assert referee("greedy", "bot:nodes=200", game).outcome.winner != "tulips"


def test_levels_use_frozen_network():
    actual = Bot(level=7).analyse(MIDGAME)
    assert actual == Bot(level=7, weights=_engine.get_level_weights()).analyse(MIDGAME)
    assert actual != Bot(level=7, weights=_engine.read_weights()).analyse(MIDGAME)


def test_higher_level_beats_lower_level():
    match = Match(["bot:level=5", "bot:level=2"], 12, seed=1).run()
    assert match.pairings[0].tally.wins >= 10
