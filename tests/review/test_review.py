import gzip
import re
import threading
from functools import partial

import pytest
from review_positions import EMPTY_ROWS, NODES, create_game

from blunders import BLUNDERS, get_rank, plant_blunder, play_moves
from conftest import DATA
from polling import wait_until
from tulips import Bot, Game
from tulips._termination import Termination
from tulips.arena import referee
from tulips.replay import Replay
from tulips.review import format_line, judge, review, reviewing, suggest_move

review_quickly = partial(review, nodes=NODES)


def list_earnings(game, line):
    game = game.copy()
    return {game.play(move).earned for move in line}


def verify_review(replay):
    """Review `replay`, and check every mistake against the rules and against `judge`."""
    result = review_quickly(replay)
    for mistake in result.mistakes:
        game = replay.game(mistake.ply - 1)
        assert (game.side, mistake.line[0]) == (mistake.side, mistake.better)
        assert mistake.ply in mistake.plies
        assert judge(game, mistake.better, nodes=NODES).grade == "best"
        if mistake.kind == "forfeit":
            continue
        assert mistake.played_line[0] == mistake.move == replay.turns[mistake.ply - 1].move
        assert mistake.grade == result.grades[mistake.ply - 1] != "good"
        assert judge(game, mistake.move, retakes=mistake.retakes, nodes=NODES).kind != "good"
        assert format_line([mistake.better]) in mistake.text
        assert format_line([mistake.better]) not in mistake.feedback
        earnings = list_earnings(game, mistake.line) | list_earnings(game, mistake.played_line)
        if mistake.kind in ("star", "missed", "early"):
            sentences = f"{mistake.title} {mistake.text}"
            figures = re.findall(r"(?:harvest|of|pays|only|takes|earns) ([\d,]*\d)", sentences)
            assert figures
            assert {int(figure.replace(",", "")) for figure in figures} <= earnings, mistake
    return result


@pytest.mark.parametrize(
    ("tulips", "daisies", "start"),
    [
        ("bot:level=1", "bot:level=2", 1),
        ("spoiler", "greedy", Game(3, turns_left=60)),
        ("random", "miser", 4),
        ("bot:level=5", "bot:level=6", Game(5, turns_left=60)),
        ("miser", "bot:level=2", Game(7, turns_left=40, costs=(0, 0, 0, 0))),
        ("greedy", "random", Game(8, turns_left=40, costs=(2, 3, 9, 25), gold=(300, 200))),
        ("random", "greedy", create_game((10**9, 10**9), costs=(10**8, 1, 1, 10**9))),
    ],
    ids=range(7),
)
def test_mistakes_agree_with_the_rules_and_with_judge(tulips, daisies, start):
    assert verify_review(referee(tulips, daisies, start)).mistakes


@pytest.mark.parametrize("name", ["local-out-of-gold", "local-timeout", "site-whole"])
def test_codingame_replay_is_reviewed(name):
    data = gzip.decompress((DATA / "codingame" / f"{name}.json.gz").read_bytes())
    assert verify_review(Replay.parse(data, name)).mistakes


def test_planted_blunders_are_listed():
    blunders = [
        planted
        for index, blunder in enumerate(BLUNDERS)
        for seed in range(10 * index, 10 * index + 2)
        for planted in plant_blunder(seed, blunder)
    ]
    ranks = [
        get_rank(planted, review_quickly(planted.game, side=planted.side)) for planted in blunders
    ]
    # The sample is small: `benchmarks/review.py` measures the rate.
    assert sum(rank is not None for rank in ranks) >= 0.75 * len(ranks) > 5


def test_game_of_hints_has_no_listed_mistake():
    game, opponent = Game(7, turns_left=30), Bot(level=1)
    while game.outcome is None:
        is_hint = game.side == "tulips"
        game.play(suggest_move(game, nodes=NODES).move if is_hint else opponent.choose(game))
    result = review_quickly(game)
    assert result.of("tulips") == ()
    assert "blunder" not in result.grades[::2]
    assert result.accuracy["tulips"] > result.accuracy["daisies"]


def test_turning_point_is_first_and_matches_the_chart():
    # Daisies must cut the star. They wait, and tulips harvest it.
    game = play_moves(create_game((100, 300), "daisies", 4), (7, 7), (3, 3), (7, 5), (5, 7))
    result = review_quickly(game)
    assert result.turning_point == result.mistakes[0].ply == 1
    assert result.chances[0] < 0.1 < 0.9 < result.chances[1]
    assert result.leads[0] < 0 < 300 < result.leads[1]
    assert "turning point was move 1, where your win chance" in result.summary.format_for("daisies")


def test_move_in_a_lost_position_is_not_the_turning_point():
    game = play_moves(create_game((400, 100), "daisies", 2), (7, 7), (3, 3), (7, 5))
    result = review_quickly(game)
    assert (result.turning_point, result.mistakes[0].ply) == (None, 1)
    assert "The engine gives daisies under 10% from the start." in result.summary


def test_timely_cut_is_praised():
    result = review_quickly(play_moves(create_game((100, 300), "daisies"), (2, 2)))
    assert [(find.ply, find.title) for find in result.finds] == [(1, "Stop a star of 609")]


def test_ignoring_one_star_is_one_mistake():
    game = play_moves(create_game((5, 900), "daisies"), (7, 2), (1, 7), (7, 4), (3, 7), (7, 6))
    (mistake,) = review_quickly(game).of("daisies")
    assert (mistake.kind, mistake.plies) == ("star", (1, 3, 5))


def test_fight_with_a_richer_opponent_is_one_mistake():
    game = play_moves(create_game((160, 400), rows=EMPTY_ROWS), *[(4, 4)] * 34)
    mistake = review_quickly(game).of("tulips")[0]
    assert mistake.kind == "fight"
    assert len(mistake.plies) > 1
    assert mistake.cost == 10 * mistake.played_line[:32].count((4, 4)) // 2 >= 100


def test_running_out_of_gold_is_the_turning_point():
    game = create_game((10, 3), turns_left=3, rows=["TDGGGGGG", *["G" * 8] * 7])
    result = verify_review(Replay.of(play_moves(game, (0, 1), (5, 5))))
    assert (result.mistakes[0].kind, result.turning_point) == ("broke", 1)
    assert result.summary.startswith("Daisies win: tulips ran out of gold at ply 3.")


@pytest.mark.parametrize(
    ("gold", "termination", "expected_titles", "expected_turning_point"),
    [
        ((20, 50), Termination.RESIGNED, ["Resigned too soon"], 1),
        ((20, 5000), Termination.RESIGNED, [], None),
        ((20, 50), Termination.CRASH, ["Forfeited: crash"], 1),
        ((20, 5000), Termination.CRASH, ["Forfeited: crash"], None),
        ((20, 50), Termination.UNFINISHED, [], None),
        ((20, 50), Termination.ADJUDICATED, [], None),
    ],
)
def test_forfeit_is_a_mistake(gold, termination, expected_titles, expected_turning_point):
    game = create_game(gold)
    game.forfeit(termination)
    result = verify_review(Replay.of(game))
    assert [mistake.title for mistake in result.mistakes] == expected_titles
    assert result.turning_point == expected_turning_point


def test_game_without_moves_has_no_mistakes():
    for game in Game(1), create_game((5, 5), turns_left=0):
        result = review_quickly(game)
        assert (result.mistakes, len(result.chances), result.progress) == ((), 1, 1)
        assert result.accuracy == {"tulips": None, "daisies": None}


def test_snapshots_fill_in_and_do_not_depend_on_threads_or_bot():
    replay = referee("bot:level=1", "greedy", Game(11, turns_left=40))
    snapshots = list(reviewing(replay, nodes=NODES, threads=1))
    progress = [snapshot.progress for snapshot in snapshots]
    assert progress == sorted(set(progress))
    assert snapshots[0].mistakes
    assert None in snapshots[0].chances
    assert None not in (*snapshots[-1].chances, *snapshots[-1].leads, *snapshots[-1].grades)
    assert snapshots[-1] == review_quickly(replay, threads=3)
    with_bot = review_quickly(replay, Bot(level=6))
    assert with_bot.mistakes == snapshots[-1].mistakes
    assert with_bot.best[5] == Bot(level=6).choose(replay.game(5))


def test_one_side_can_be_reviewed():
    result = review_quickly(referee("miser", "greedy", Game(105, turns_left=20)), side="daisies")
    assert result.of("daisies") == result.mistakes != ()
    assert (set(result.grades[::2]), result.accuracy["tulips"]) == ({None}, None)
    with pytest.raises(ValueError, match="side must be"):
        result.of("roses")


def test_closing_the_generator_stops_its_threads():
    existing_threads = set(threading.enumerate())
    snapshots = reviewing(referee("greedy", "greedy", 11), nodes=NODES)
    next(snapshots)
    workers = set(threading.enumerate()) - existing_threads
    snapshots.close()
    assert workers
    wait_until(lambda: not any(worker.is_alive() for worker in workers))
