import sys
from contextlib import closing

import pytest

from tulips import Game
from tulips.arena import Replay, referee
from tulips.referee.live import LiveGame

# It plants along the last row, in the column given by its own turn count.
COUNTING_BOT = """
import sys
height = int(input().split()[1]); input(); input()
for turn in range(2):
    for _ in range(2 + height): input()
    print("turn", turn, file=sys.stderr, flush=True)
    print(7, turn, "hello", flush=True)
"""


@pytest.fixture
def live():
    opponents = {"daisies": [sys.executable, "-c", COUNTING_BOT]}
    with closing(LiveGame(Game(rows=["S" * 8] * 8), opponents)) as live_game:
        yield live_game


def play_and_answer(live, move):
    live.play(move)
    assert live.awaits_opponent
    return live.answer()


def test_undo_restarts_the_opponent_process(live):
    assert not live.undo()
    assert play_and_answer(live, (0, 0)).move == (7, 0)
    assert live.undo()
    turn = play_and_answer(live, (1, 1))
    assert (turn.move, turn.comment, turn.stderr.strip()) == ((7, 0), "hello", "turn 0")
    assert play_and_answer(live, (2, 2)).move == (7, 1)
    assert live.game.history == ((1, 1), (7, 0), (2, 2), (7, 1))


def test_opponent_exit_is_saved_and_can_be_undone(live, tmp_path):
    assert [play_and_answer(live, (0, col)).move for col in (0, 2, 4)] == [(7, 0), (7, 1), None]
    live.replay().save(tmp_path / "g.json")
    assert Replay.load(tmp_path / "g.json").outcome.winner == "tulips"
    assert live.undo()
    assert (live.game.outcome, len(live.game.history), len(live.turns)) == (None, 4, 4)


def test_resigned_and_unfinished_games_are_saved_and_continued(tmp_path):
    original = referee("greedy", "miser", 4)
    live = LiveGame(original, {"tulips": "greedy"}, ply=10)
    assert live.replay().result == "unfinished, tulips have {} gold and daisies {}".format(
        *original.game(10).gold
    )
    live.resign()
    live.replay().save(tmp_path / "g.json")
    saved = Replay.load(tmp_path / "g.json")
    assert saved.result == "tulips win: daisies resigned"
    assert (saved.seed, saved.players, saved.turns) == (4, ("greedy", "you"), original.turns[:10])
    assert live.undo()
    assert live.game == LiveGame(saved).game == original.game(10)
    with pytest.raises(ValueError, match="plies 0 to 10, not 11"):
        LiveGame(saved, ply=11)


def test_two_people_undo_one_move_at_a_time():
    live = LiveGame(Game(1))
    live.play((0, 0))
    live.play((1, 1))
    assert live.undo()
    assert (live.game.history, live.players) == (((0, 0),), ("first player", "second player"))
