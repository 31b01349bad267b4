"""Requests for moves outside a refereed game, and what a session reports."""

import sys

import pytest

from bots import CHEAPEST_TILE_LOOP, LONG_TIMEOUTS, create_command
from tulips import Game, Termination
from tulips.arena import Rules, referee
from tulips.players import session
from tulips.players.session import request_move, request_moves
from tulips.players.spec import resolve_player
from tulips.referee.game import play_game


def test_single_position_is_sent_as_a_first_turn():
    bot = resolve_player(create_command("print(0, 0, repr(next(read_turns()))[:12])"))
    for game in (Game(1), Game(2)):
        assert request_move(bot, game).turn.comment == repr(game.to_input(opening=True))[:12]


def test_positions_are_sent_to_one_process_until_it_fails():
    bot = resolve_player(create_command("for col, _ in zip(range(2), read_turns()): print(0, col)"))
    responses, _ = request_moves(bot, [Game(1)] * 5, seat=1)
    assert [response.turn.move for response in responses] == [(0, 0), (0, 1), None]
    assert responses[-1].termination is Termination.EARLY_EXIT


def test_built_in_player_repeats_the_moves_of_its_seed_and_seat():
    replay = referee("miser", "random", 5)
    games = replay.positions()[1:20:2]
    responses, _ = request_moves(resolve_player("random"), games, seed=5, seat=1)
    assert [response.turn.move for response in responses] == [t.move for t in replay.turns[1:20:2]]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux reports a peak")
def test_peak_memory_is_reported_by_seat():
    large = create_command(f"len(b'x' * (100 << 20))\n{CHEAPEST_TILE_LOOP}")
    small = create_command(CHEAPEST_TILE_LOOP)
    usage = play_game(small, large, Game(1, turns_left=2), Rules(**LONG_TIMEOUTS)).usage
    assert 1 << 20 < usage[0].peak_memory_bytes < 50 << 20
    assert 100 << 20 < usage[1].peak_memory_bytes < 150 << 20


def test_hung_bot_is_named_once(monkeypatch, caplog):
    monkeypatch.setattr(session, "HANG_WARNING_SECONDS", 0)
    calls_after_warning = []

    def cancel():
        calls_after_warning.extend(caplog.messages[:1])
        if len(calls_after_warning) == 3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        referee(
            "miser",
            ("sleeper", create_command("time.sleep(600)")),
            1,
            Rules(None, None),
            check=cancel,
        )
    assert caplog.messages == [
        "warning: sleeper has not answered its turn 1 for 0 s, and may be hung"
    ]
