import json
from itertools import product

import pytest

from tulips import Game, Termination
from tulips._engine import HEURISTICS
from tulips.arena import Rules, forfeit_of, referee
from tulips.referee.adjudication import MIN_THREAT_SIZE, find_adjudicated_loser
from tulips.referee.league import FORMATTERS


@pytest.mark.parametrize(
    ("gold", "turns_left", "loser"),
    [((9, 289), 10, "tulips"), ((289, 9), 10, None), ((9, 288), 10, None), ((10, 9999), 1, None)],
)
def test_loser_is_both_poor_and_far_behind(gold, turns_left, loser):
    assert find_adjudicated_loser(Game(1, gold=gold, turns_left=turns_left)) == loser


def test_available_star_prevents_adjudication():
    rows = ["STTTSSSS", *["TTSSSSSS", "TSTSSSSS", "TSSTSSSS"], *["S" * 8] * 4]
    game = Game(rows=rows, gold=(5, 5000))
    assert game.preview((0, 0)).harvested >= MIN_THREAT_SIZE
    assert find_adjudicated_loser(game) is None
    assert find_adjudicated_loser(Game(rows=rows, gold=(5000, 5), side="daisies")) == "daisies"


def test_adjudication_keeps_the_winner_and_is_never_a_forfeit():
    adjudicated_count = 0
    for seed, players in enumerate(product(HEURISTICS, HEURISTICS[:3] * 2)):
        whole, short = (referee(*players, seed, Rules(adjudicate=on)) for on in (False, True))
        assert short.outcome.winner == whole.outcome.winner
        assert whole.outcome.termination is not Termination.ADJUDICATED
        if short.outcome.termination is Termination.ADJUDICATED:
            adjudicated_count += 1
            assert (forfeit_of(short), "forfeit" in short.result) == (None, False)
            assert json.loads(FORMATTERS["psyleague"](short, []))["errors"] == [0, 0]
    assert adjudicated_count >= 10
