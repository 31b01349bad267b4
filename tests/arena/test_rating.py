"""The scale of strength, and ratings on it."""

import json
import math
import random

import pytest

from saved_games import edit_json, interrupt_after
from tulips import Bot, Game
from tulips._engine import LEVEL_ELOS, MAX_ELO
from tulips.arena import Match, Rating, RatingEstimate, Rules, list_games, rate, referee
from tulips.arena.performance import find_nearest_level, next_opponent, performance
from tulips.arena.starts import derive_field_seed
from tulips.stats.elo import compute_expected_score


def test_elo_0_is_random():
    first, second = (referee(spec, spec, 5).game().history for spec in ("bot:elo=0", "random"))
    assert first == second


def test_200_more_elo_scores_about_three_quarters():
    match = Match(["bot:elo=600", "bot:elo=400"], 200, seed=1).run()
    assert match.pairings[0].stats.mean == pytest.approx(0.76, abs=0.06)


@pytest.mark.parametrize("elo", [0, 700, 3400])
def test_bot_command_plays_the_same_elo_as_the_class(tulips, elo):
    game, bot, bot_input, expected = Game(3), Bot(elo=elo, seed=4), "", []
    for turn in range(20):
        bot_input += game.to_input(opening=turn == 0)
        expected.append(bot.choose(game))
        game.play(expected[-1])
        game.play(game.legal_moves()[0])
    lines = tulips("bot", "--elo", elo, "--seed", 4, stdin=bot_input).stdout.splitlines()
    assert [tuple(map(int, line.split()[:2])) for line in lines] == expected


def test_weak_bot_searches_a_fraction_of_its_moves():
    bot, search_count = Bot(elo=1165), 0
    for seed in range(5000):
        bot.choose(Game(seed))
        search_count += bot.nodes_searched
    assert search_count / 5000 == pytest.approx(0.42, abs=0.02)


@pytest.mark.parametrize(
    "options", [{"elo": -1}, {"elo": math.nan}, {"elo": 5, "level": 1}, {"elo": 5, "nodes": 1}]
)
def test_invalid_elo_is_refused(options):
    with pytest.raises(ValueError, match=r"(?i)elo"):
        Bot(**options)


def test_sweep_has_one_bound_and_an_opponent_on_the_scale():
    won, lost = performance([(MAX_ELO, 1)] * 4), performance([(0, 0)] * 4)
    assert MAX_ELO < won.low < won.value < won.high == math.inf
    assert -math.inf == lost.low < lost.value < lost.high < 0
    assert (next_opponent(won), next_opponent(lost)) == (MAX_ELO, 0)
    assert [find_nearest_level(elo) for elo in (0, LEVEL_ELOS[4] + 10, MAX_ELO)] == [1, 5, 10]


def simulate_rating(true_elo, rng, margin):
    estimate = RatingEstimate()
    while indices := estimate.get_pending_games(margin):
        opponent_elo = estimate.opponent_elo
        for index in indices:
            has_won = rng.random() < compute_expected_score(true_elo - opponent_elo)
            estimate.add_result(index, (opponent_elo, float(has_won)))
    return estimate


def test_interval_coverage():
    rng, covered_count = random.Random(1), 0
    for true_elo in range(0, 5000, 25):
        _, low, high = simulate_rating(true_elo, rng, margin=120).interval
        assert high - low <= 240
        covered_count += low < true_elo < high
    assert 182 <= covered_count <= 197


@pytest.mark.parametrize("true_elo", [-3000, 9000])
def test_player_far_outside_the_scale_stops_early(true_elo):
    assert simulate_rating(true_elo, random.Random(1), margin=50).games < 40


def test_scale_setting_is_rated_at_its_own_elo():
    estimate = rate(Bot(elo=900, seed=1), margin=80, seed=2)
    assert estimate.low < 900 < estimate.high <= estimate.low + 160


def test_bots_with_an_evaluator_or_threads_are_rated():
    players = [Bot(evaluator=Bot().evaluate, nodes=2), Bot(threads=2, nodes=8)]
    assert all(estimate.elo > 2200 for estimate in Rating(players, games=4, seed=1).run().estimates)


def test_interrupted_rating_resumes_to_the_same_result(tmp_path):
    whole, interrupted = (
        Rating(["greedy", "miser"], margin=200, seed=2, folder=tmp_path / name) for name in "ab"
    )
    whole.run(1)
    with pytest.raises(KeyboardInterrupt):
        interrupted.run(3, on_game=interrupt_after(interrupted, 11))
    interrupted.replay_path(1).unlink()
    resumed = Rating.load(interrupted.folder).run(2)
    assert resumed.to_json()["players"] == whole.to_json()["players"]
    assert [estimate.name for estimate in resumed.leaderboard] == ["greedy", "miser"]
    assert len(list(resumed)) == whole.played


def test_clock_does_not_apply_to_the_opponents():
    rating = Rating([lambda game: game.legal_moves()[0]], games=2, rules=Rules(1e-6, 1e-6))
    replays = []
    rating.run(on_game=lambda _, replay: replays.append(replay))
    assert [len(replay.turns) > 20 for replay in replays] == [True, True]


def test_forfeits_are_counted_and_saved(tmp_path):
    Rating(
        [lambda game: game.legal_moves()[0] if game.turns_left > 120 else None],
        games=4,
        folder=tmp_path,
    ).run()
    (estimate,) = Rating.load(tmp_path).estimates
    assert estimate.faults == {"unreadable answer": 4}
    assert (estimate.low, estimate.to_json()["low"]) == (-math.inf, None)


def test_bot_that_fails_on_the_first_field_is_rated():
    def fail_on_first_field(game):
        return 1 / 0 if game.seed == derive_field_seed(4, 0) else game.legal_moves()[0]

    (estimate,) = Rating([fail_on_first_field], games=10, seed=4).run().estimates
    assert (estimate.games, estimate.faults) == (10, {"crash": 2})


def test_foreign_game_is_named(tmp_path):
    rating = Rating(["greedy"], games=2, folder=tmp_path).run()
    referee("greedy", "miser", 1).save(rating.replay_path(0))
    with pytest.raises(ValueError, match=r"000000\.json is not game 0 of this rating"):
        Rating.load(tmp_path)


def test_outcome_that_contradicts_the_moves_does_not_count(tmp_path):
    rating = Rating(["random"], games=4, seed=1, folder=tmp_path).run()
    outcome = {"winner": "tulips", "reason": "last turn", "scores": [9, 1]}
    edit_json(rating.replay_path(0), {"outcome": outcome})
    assert Rating.load(tmp_path).played == 3
    assert Rating.load(tmp_path).run().to_json() == rating.to_json()


def test_command_resumes_to_a_smaller_margin_beyond_its_game_limit(tulips, tmp_path):
    arguments = ["miser", "--margin", 250, "--games", 4, "--seed", 1, "--out", "r"]
    assert "--games 4 stopped it" in tulips("rate", *arguments).stdout
    first = json.loads((tmp_path / "r/result.json").read_text())
    assert f"miser: Elo {first['elo']} (95%" in tulips("rate", "--resume", "r").stdout
    second = json.loads(tulips("rate", "--resume", "r", "--margin", 150, "--json").stdout)
    assert second["low"] < second["elo"] < second["high"] <= second["low"] + 300
    assert len(list_games(tmp_path / "r")) == second["games"] > first["games"]
    assert "150 is reached" in tulips("rate", "--resume", "r", "--games", 500).stdout
    assert "tulips rate --resume" in tulips("match", "--resume", "r", status=1).stderr


def test_player_without_games_has_no_rating():
    (player,) = Rating(["greedy"]).to_json()["players"]
    assert [player[key] for key in ("elo", "low", "high", "level")] == [None] * 4


def test_several_players_give_a_leaderboard(tulips):
    lines = tulips("rate", "random", "best=greedy", "--games", 12, "--seed", 1).stdout.splitlines()
    assert [line.split()[:2] for line in lines[2:4]] == [["1", "best"], ["2", "random"]]


def test_names_are_escaped_in_a_notebook():
    players = [("<b>x</b>", "greedy"), "random"]
    for tournament in (Match(players, 2).run(), Rating(players, games=2).run()):
        assert "<td>&lt;b&gt;x&lt;/b&gt;</td>" in tournament._repr_html_()
