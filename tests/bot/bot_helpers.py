"""Positions, an oracle and an interrupt for the bot's tests."""

import signal
import sys
import threading

import pytest

from tulips import Game, _engine

CROWDED_ROWS = "T1TTDDDT/1G1RTD1D/DDDTGTDD/TTRTT2T/RTDDRT2/TDDGT1DD/1DRDDDGD/TRRDDT2"


def sample_positions(seed, interval=16):
    """Return every `interval`-th position of a game between two `greedy` players."""
    game, player, positions = Game(seed), _engine.Player("greedy", seed), []
    while game.outcome is None:
        if len(game.history) % interval == 3:
            positions.append(game.copy())
        game.play(player(game))
    return positions


def solve_by_minimax(game):
    """Return the exact result for the side to move."""
    if outcome := game.outcome:
        return 0 if outcome.winner is None else 1 if outcome.winner == game.side else -1
    best_result = -1
    for move in game.legal_moves():
        game.play(move)
        best_result = max(best_result, -solve_by_minimax(game))
        game.undo()
        if best_result == 1:
            break
    return best_result


def assert_interruptible(call):
    """Raise SIGINT as soon as `call` releases the GIL, and assert that `call` raises for it."""
    has_started = threading.Event()
    sender = threading.Thread(
        target=lambda: has_started.wait() and signal.raise_signal(signal.SIGINT)
    )
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    previous_interval = sys.getswitchinterval()
    # The sender then runs only when this thread releases the GIL voluntarily.
    sys.setswitchinterval(1000)
    try:
        sender.start()
        has_started.set()
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        sys.setswitchinterval(previous_interval)
        sender.join()
        signal.signal(signal.SIGINT, previous_handler)
