import copy
import json
import pickle

import numpy as np
import pytest
from review_positions import EMPTY_ROWS, NODES, create_game

from blunders import play_moves
from tulips import Bot, Game, IllegalMoveError
from tulips.review import (
    Span,
    compute_fair_gold,
    estimate_move_lead,
    find_harvests,
    format_line,
    judge,
    rank_moves,
    suggest_move,
)


def test_uncut_star_is_a_blunder_and_every_cut_passes():
    game = create_game((100, 300), "daisies")
    mistake = judge(game, (7, 7), nodes=NODES)
    assert (mistake.grade, mistake.kind, mistake.title) == (
        "blunder",
        "star",
        "Left a star of 609 open",
    )
    assert mistake.cost == round(mistake.best_lead) - round(mistake.lead) > 400
    assert set(mistake.tiles) == set(find_harvests(game)[0].tiles)
    assert format_line([mistake.better]) in mistake.text
    assert format_line([mistake.better]) not in mistake.feedback
    assert {judge(game, cut, nodes=NODES).kind for cut in [(2, 2), (2, 3), (3, 2)]} == {"good"}


def test_star_may_wait_only_if_its_side_wins_the_fight():
    mistake = judge(create_game((20, 50)), (7, 7), nodes=NODES)
    assert (mistake.kind, mistake.better) == ("missed", (3, 3))
    assert judge(create_game((50, 0)), (7, 7), nodes=NODES).kind == "good"


def test_star_should_grow_only_if_its_side_wins_the_fight():
    mistake = judge(create_game((50, 0)), (3, 3), nodes=NODES)
    assert mistake.kind == "early"
    assert mistake.title.startswith("Harvested too early: 609 instead of")
    assert judge(create_game((20, 50)), (3, 3), nodes=NODES).grade == "best"


def test_last_turn_must_harvest():
    game = create_game((50, 0), turns_left=1)
    assert judge(game, (3, 3), nodes=NODES).grade == "best"
    mistake = judge(game, (7, 7), nodes=NODES)
    assert (mistake.kind, mistake.cost) == ("missed", 609)
    assert mistake.text.startswith("(7, 7) is tulips' last turn")


def test_small_slip_in_a_decided_position_is_good():
    game = create_game((5000, 100), rows=["TD......", *EMPTY_ROWS[1:]])
    assert judge(game, (0, 0), nodes=NODES).kind == "good"


def test_one_gold_decides_a_close_finish():
    game = create_game((100, 100), "daisies", 1, ["G.......", *EMPTY_ROWS[1:]])
    mistake = judge(game, (0, 0), nodes=NODES)
    assert (mistake.grade, mistake.kind, mistake.cost) == ("blunder", "waste", 1)
    assert (mistake.best_win_chance, mistake.win_chance) == (0.5, 0)


@pytest.mark.parametrize("gold", [(20, 50), (50, 0), (100, 100), (5, 5000)])
@pytest.mark.parametrize("side", ["tulips", "daisies"])
def test_hint_is_graded_best(gold, side):
    game = create_game(gold, side)
    hint = suggest_move(game, nodes=NODES)
    assert hint.grade == "best"
    assert hint == judge(game, hint.move, nodes=NODES)


def test_hint_gives_its_reason():
    hint = suggest_move(create_game((100, 300), "daisies"), nodes=NODES)
    assert hint.text.startswith("Tulips threaten to harvest 609 gold at (3, 3). Overwriting")
    assert hint.move in hint.tiles


def test_ranking_puts_the_hint_first_with_its_lead():
    game = create_game((50, 0))
    hint, ranked = suggest_move(game), rank_moves(game, Bot().analyse(game, nodes=20_000, top=3))
    assert len(ranked) == 3
    assert (ranked[0].candidate.move, ranked[0].lead) == (hint.move, hint.lead)
    assert hint.lead == estimate_move_lead(game, hint.move) > estimate_move_lead(game, (3, 3))


def test_message_addresses_a_side_and_marks_tiles():
    mistake = judge(create_game((20, 50)), (7, 7), nodes=NODES)
    assert "can cut tulips' star" in mistake.text
    assert "daisies can cut your star" in mistake.text.format_for("tulips")
    assert "you can cut tulips' star" in mistake.text.format_for("daisies")
    spans = mistake.text.to_spans()
    assert "".join(span.text for span in spans) == mistake.text
    assert Span("(7, 7)", ((7, 7),)) in spans
    assert Span("609 gold", mistake.tiles) in spans


def test_judgement_survives_pickle_copy_and_json():
    mistake = judge(create_game((20, 50)), np.array([7, 7]), nodes=NODES)
    for clone in pickle.loads(pickle.dumps(mistake)), copy.deepcopy(mistake):
        assert clone.text.to_spans("tulips") == mistake.text.to_spans("tulips")
    assert json.loads(json.dumps(mistake._asdict()))["move"] == [7, 7]


def test_fight_is_written_once():
    assert format_line([(6, 7)] * 3 + [(1, 2)]) == "(6, 7) 3 times, (1, 2)"


def test_fair_gold_makes_the_lead_small():
    tulips_gold, daisies_gold = compute_fair_gold(Game(1))
    assert tulips_gold == 100 < daisies_gold
    assert abs(Bot().estimate_lead(Game(1, gold=(tulips_gold, daisies_gold)), nodes=1000)) <= 1


def test_illegal_move_and_finished_game_are_refused():
    with pytest.raises(IllegalMoveError, match="off the field"):
        judge(Game(1), (99, 0))
    with pytest.raises(ValueError, match="over"):
        suggest_move(play_moves(create_game((5, 5), "daisies", 1), (7, 7)))
