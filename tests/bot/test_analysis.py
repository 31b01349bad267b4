"""`Bot.analyse`, `Bot.analysis` and `Candidate`."""

import copy
import dataclasses
import itertools
import pickle

import pandas as pd
import pytest
from bot_helpers import CROWDED_ROWS, assert_interruptible, sample_positions, solve_by_minimax

from tulips import Bot, Game, IllegalMoveError

MIDGAME = sample_positions(2)[0]


def test_analyse_returns_legal_lines_and_counts_nodes():
    bot = Bot(nodes=2000)
    candidates = bot.analyse(MIDGAME, top=3)
    assert (len(candidates), bot.nodes_searched) == (3, 2000)
    assert candidates[0].move == bot.choose(MIDGAME)
    assert len(candidates[0].line) > 3
    for candidate in candidates:
        game = MIDGAME.copy()
        for move in candidate.line:
            game.play(move)
        assert 0 < candidate.win_chance < 1


@pytest.mark.parametrize("game", [Game(1), Game(1, turns_left=1), Game(1, gold=(0, 9))])
def test_top_returns_that_many_legal_moves(game):
    assert len(Bot(nodes=500).analyse(game, top=50)) == 50
    moves = [candidate.move for candidate in Bot(nodes=500).analyse(game, top=999)]
    assert sorted(moves) == list(game.legal_moves())


def test_visits_sum_to_nodes_searched():
    rows = "12/12/3R4R3/2R1R2R4/2TT4R2R/2TTTR6/1TTTDD1R4/3DTDDD4/4DD6/4R2R4/3R7R/10R1"
    for game in (Game.from_notation(f"{rows} daisies 0 0 2"), Game(1)):
        bot = Bot(nodes=2000)
        visits = [candidate.visits for candidate in bot.analyse(game, top=256) if candidate.visits]
        assert abs(sum(visits) - bot.nodes_searched) <= len(visits)


def test_value_distinguishes_moves_whose_win_chance_is_clamped():
    candidates = Bot(nodes=500).analyse(Game(1, gold=(300, 100)))
    assert len({candidate.win_chance for candidate in candidates}) == 1
    assert len({candidate.value for candidate in candidates}) > 1
    assert all(0.9 < candidate.value <= 1 for candidate in candidates)


@pytest.mark.parametrize("nodes", [1, 50, 1000])
def test_proven_results_are_exact_with_transpositions(nodes):
    game = Game.from_notation(f"{CROWDED_ROWS} daisies 10 9 2 30,7,9,0")
    candidates = Bot().analyse(game, nodes=nodes, top=256)
    assert candidates[0].proven
    for candidate in filter(lambda candidate: candidate.proven, candidates):
        game.play(candidate.move)
        assert candidate.value == -solve_by_minimax(game)
        game.undo()


@pytest.mark.parametrize("memory_mb", [1, None])
def test_analysis_is_unaffected_by_pauses(memory_mb):
    bot, game = Bot(memory_mb=memory_mb), MIDGAME.copy()
    expected = bot.analyse(game, nodes=12_000, top=20)
    analysis, results = bot.analysis(game, nodes=12_000, top=20, every_ms=1e-6), {}
    game.play(expected[0].move)
    for candidates in analysis:
        results[analysis.nodes_searched] = candidates
        bot.choose(game, nodes=9)
    assert len(results) > 50
    assert list(results) == sorted(results)
    assert results[12_000] == expected
    assert next(analysis, None) is None


def test_analysis_ends_at_its_own_limits_or_a_proof():
    assert len(list(itertools.islice(Bot(nodes=1).analysis(Game(1), every_ms=1e-6), 60))) == 60
    assert len(list(Bot().analysis(Game(1), time_ms=1, every_ms=1000))) == 1
    game = Game.from_notation(f"{CROWDED_ROWS} daisies 10 9 2")
    *_, (best,) = Bot().analysis(game, top=1)
    assert (best.proven, best.value) == (True, solve_by_minimax(game))


def test_analysis_and_move_searches_are_interruptible():
    bot, game = Bot(), Game(1)
    analysis = bot.analysis(game, every_ms=1e7)
    assert_interruptible(lambda: next(analysis))
    assert_interruptible(lambda: bot.analyse(game, time_ms=1e7, moves=game.legal_moves()))


def test_moves_searches_an_untried_move():
    bot, game = Bot(nodes=1000), Game(1)
    assert {candidate.move: candidate.visits for candidate in bot.analyse(game, top=256)}[0, 0] == 0
    corner, centre = bot.analyse(game, moves=[(0, 0), [4, 8]])
    assert (corner.move, centre.move, bot.nodes_searched) == ((0, 0), (4, 8), 2000)
    assert corner.prior < centre.prior
    assert corner.win_chance < centre.win_chance
    game.play(corner.move)
    reply = bot.analyse(game)[0]
    assert (corner.line[1:], corner.value) == (reply.line, -reply.value)


@pytest.mark.parametrize("state", ["daisies 10 9 1", "tulips 9 10 1", "daisies 10 9 2 30,7,9,0"])
def test_moves_are_solved_in_the_endgame(state):
    game = Game.from_notation(f"{CROWDED_ROWS} {state}")
    candidates = Bot().analyse(game, nodes=1, moves=game.legal_moves())
    assert [candidate.move for candidate in candidates] == list(game.legal_moves())
    for candidate in candidates:
        game.play(candidate.move)
        assert (candidate.proven, candidate.win_chance) == (True, (1 - solve_by_minimax(game)) / 2)
        game.undo()


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"moves": [(0, 0), (9, 0)]}, IllegalMoveError, "off the field"),
        ({"moves": (0, 0)}, TypeError, "pair"),
        ({"moves": itertools.repeat((0, 0))}, ValueError, "at most 256"),
        ({"moves": [], "top": 1}, ValueError, "not both"),
        ({"top": 0}, ValueError, "top must be at least 1, not 0"),
    ],
)
def test_invalid_arguments_are_rejected(arguments, error, message):
    with pytest.raises(error, match=message):
        Bot().analyse(Game(1), **arguments)


def test_candidates_are_plain_data():
    candidates = Bot().analyse(Game(1), nodes=500)
    frame = pd.DataFrame(candidates)
    assert list(frame) == ["move", "win_chance", "visits", "prior", "proven", "line", "value"]
    assert list(frame.move) == [candidate.move for candidate in candidates]
    assert pickle.loads(pickle.dumps(candidates)) == copy.deepcopy(candidates) == candidates
    assert dataclasses.replace(candidates[0], visits=7).visits == 7
