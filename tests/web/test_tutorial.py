"""Every accepted sequence of moves in every lesson gives the figures that its texts state."""

import pytest

from tulips import Game
from tulips.web.board.tutorial import LESSONS, play_lesson

# The gold of both sides at the end of each lesson.
EXPECTED_GOLD = {
    "harvest": {(107, 100)},
    "star": {(243, 100)},
    "cut": {(90, 48)},
    # The last cut may be on the empty centre, which the daisies can no longer pay for.
    "fight": {(15, 12), (25, 12)},
    "gold": {(7, 5)},
}


def iter_final_states(lesson_index, moves):
    state = play_lesson(lesson_index, moves)
    assert state["failureText"] == ""
    assert bool(state["solutions"]) == (len(moves) < len(LESSONS[lesson_index].steps))
    if not state["solutions"]:
        yield state
    for move in state["solutions"]:
        yield from iter_final_states(lesson_index, [*moves, move])


@pytest.mark.parametrize("lesson_index", range(len(LESSONS)))
def test_every_solution_reaches_expected_gold(lesson_index):
    final_gold = {state["frames"][-1]["gold"] for state in iter_final_states(lesson_index, [])}
    assert final_gold == EXPECTED_GOLD[LESSONS[lesson_index].key]


def test_rejected_move_is_not_played():
    state = play_lesson(1, [(4, 3)])
    assert (len(state["frames"]), state["failureText"]) == (1, LESSONS[1].steps[0].failure_text)


def test_every_other_move_in_gold_lesson_loses():
    start = Game.from_notation(LESSONS[-1].notation)
    for move in set(start.legal_moves()) - set(play_lesson(-1, [])["solutions"]):
        game = start.copy()
        game.play(move)
        game.play((7, 0) if move != (7, 0) else (7, 1))
        assert game.outcome.winner == "daisies"
