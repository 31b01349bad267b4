"""`Bot.estimate_lead`."""

import pytest
from bot_helpers import sample_positions

from models import STAR
from tulips import Bot, Game


def add_gold(game, own_gold, opponent_gold):
    extra = (own_gold, opponent_gold) if game.side == "tulips" else (opponent_gold, own_gold)
    gold = [amount + addition for amount, addition in zip(game.gold, extra, strict=True)]
    return Game(rows=game.rows, gold=gold, side=game.side, turns_left=game.turns_left)


def test_first_move_is_worth_a_few_gold():
    assert all(2 < lead < 10 for lead in Bot().estimate_lead(map(Game, range(5))))


def test_giving_the_lead_to_the_trailing_side_evens_the_position():
    bot = Bot(nodes=150)
    for game in sample_positions(1, interval=5)[:8]:
        lead = bot.estimate_lead(game)
        margin = 6 + abs(lead - (game.gold[0] - game.gold[1]) * (-1) ** (game.side != "tulips")) / 4
        for handicap, sign in ((round(lead - margin), 1), (round(lead + margin), -1)):
            handicapped = add_gold(game, max(-handicap, 0), max(handicap, 0))
            assert sign * bot.analyse(handicapped)[0].value > 0


def test_lead_includes_a_pending_harvest():
    game = Game(rows=STAR, turns_left=20)
    assert Bot().estimate_lead(game) == pytest.approx(game.preview((3, 3)).earned, rel=0.05)


@pytest.mark.parametrize("gold", [(10**9, 0), (0, 10**9), (10**9, 10**9 - 500), (5000, 100)])
def test_lead_is_precise_with_large_amounts_of_gold(gold):
    assert Bot().estimate_lead(Game(1, gold=gold)) == pytest.approx(gold[0] - gold[1], abs=15)


@pytest.mark.parametrize("cost", [50, 10**9])
def test_side_that_runs_out_of_gold_first_trails(cost):
    game = Game(1, gold=(cost, cost), costs=[cost] * 4)
    assert Bot().estimate_lead(game) == pytest.approx(-cost, rel=0.05)


def test_lead_is_exact_in_solved_endgame():
    game = Game.from_notation("DDD5/8/8/8/8/8/8/8 daisies 130 100 1")
    assert Bot().estimate_lead(game) == 100 + 7 - 130


def test_finished_game_has_its_score_difference():
    forfeited = Game(1)
    forfeited.forfeit("resigned")
    assert Bot().estimate_lead([Game(1, turns_left=0, gold=(5, 9)), forfeited]) == [-4, -101]


def test_lead_depends_on_nodes_but_not_on_limits_or_threads():
    game = sample_positions(2)[1]
    expected = Bot().estimate_lead(game)
    assert Bot(time_ms=1, threads=2).estimate_lead(game) == expected
    assert Bot().estimate_lead(game, nodes=9) != expected
