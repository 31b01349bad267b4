"""Why a game ended, from the engine to `Outcome`."""

import pickle

import pytest

from models import field
from tulips import Game, IllegalMoveError, Termination

NOT_FORFEITS = {Termination.LAST_TURN, Termination.ADJUDICATED, Termination.UNFINISHED}
IMPLIED_BY_POSITION = {Termination.LAST_TURN, Termination.NO_AFFORDABLE_TILE}


@pytest.mark.parametrize("termination", sorted(set(Termination) - IMPLIED_BY_POSITION))
def test_termination_survives_forfeit_and_pickling(termination):
    game = Game(1)
    game.forfeit(termination)
    for outcome in (
        pickle.loads(pickle.dumps(game)).outcome,
        pickle.loads(pickle.dumps(game.outcome)),
    ):
        assert outcome.termination is termination
        assert outcome.reason == termination.reason
    assert termination.is_forfeit == (termination not in NOT_FORFEITS)


@pytest.mark.parametrize(
    ("reason", "expected"),
    [
        (Termination.CRASH, "daisies win: tulips forfeit (timeout)"),
        (Termination.RESIGNED, "daisies win: tulips resigned"),
        (Termination.ADJUDICATED, "daisies win by adjudication"),
        (Termination.UNFINISHED, "unfinished, tulips have 100 gold and daisies 100"),
        ("cheating", "daisies win: tulips forfeit (cheating)"),
    ],
)
def test_outcome_text(reason, expected):
    game = Game(1)
    game.forfeit(reason)
    assert str(game.outcome) == expected


def test_unfinished_game_has_no_winner():
    game = Game(1, gold=(5, 900))
    game.forfeit(Termination.UNFINISHED)
    assert (game.outcome.winner, game.outcome.scores) == (None, (5, 900))


@pytest.mark.parametrize(
    ("reason", "expected"),
    [
        ("timeout", Termination.TIMEOUT),
        ("invalid location", Termination.OFF_FIELD),
        ("crash", Termination.CRASH),
        ("last turn", Termination.OTHER),
        ("cheating", Termination.OTHER),
    ],
)
def test_text_reason_is_kept_and_classified(reason, expected):
    game = Game(1)
    game.forfeit(reason)
    assert (game.outcome.reason, game.outcome.termination) == (reason, expected)


def test_mover_without_gold_keeps_that_termination():
    game = Game(rows=field(fill="G"), gold=(0, 0))
    game.forfeit(Termination.CRASH)
    assert game.outcome.reason == "timeout"
    assert game.outcome.termination is Termination.NO_AFFORDABLE_TILE
    assert not game.outcome.termination.is_player_error


@pytest.mark.parametrize(
    ("move", "expected"), [((0, 0), Termination.UNAFFORDABLE_TILE), ((9, 9), Termination.OFF_FIELD)]
)
def test_illegal_move_has_termination(move, expected):
    with pytest.raises(IllegalMoveError) as caught:
        Game(rows=field("R"), gold=(0, 0)).play(move)
    assert (caught.value.termination, caught.value.verdict) == (expected, expected.reason)
