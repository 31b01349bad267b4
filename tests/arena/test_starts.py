"""Balanced openings, and starts from a file."""

import json

import pytest

from saved_games import read_games
from tulips import Bot, Game
from tulips.arena import Match, Replay, Rules, list_games
from tulips.arena.starts import SeededStarts, create_start_game
from tulips.tuning import Tuning

BALANCED_SEEDS = [
    133851636655702,
    12215838069352,
    176026962438015,
    184679711212642,
    117135298702799,
    117344846396981,
]
NOTATIONS = [Rules(opening=4).create_game(seed).notation for seed in range(5)]


def test_balanced_openings_are_the_same_in_every_release():
    starts, rules = SeededStarts(1, balanced=True), Rules(opening=3)
    games = [create_start_game(starts.get_start(index), rules) for index in range(6)]
    assert [game.seed for game in games] == BALANCED_SEEDS
    assert all(abs(Bot(level=10).estimate_lead(game)) <= 1 for game in games)


def test_balanced_match_resumes_with_the_same_openings(tulips, tmp_path):
    tulips("match", "greedy", "miser", "--balanced", "--games", 2, "--seed", 1, "--out", "m")
    result = json.loads(tulips("match", "--resume", "m", "--games", 6, "--json").stdout)
    assert (result["balanced"], result["rules"]["opening"]) == (True, 3)
    assert [row["seed"] for row in list_games(tmp_path / "m")][::2] == BALANCED_SEEDS[:3]
    Match(["greedy", "miser"], 2, seed=1, rules=Rules(opening=3), folder=tmp_path / "random").run()
    (tmp_path / "random/games/000000.json").replace(tmp_path / "m/games/000000.json")
    with pytest.raises(ValueError, match="another start"):
        Match.load(tmp_path / "m")


def test_starts_file_is_played_in_order_and_is_not_needed_to_resume(tulips, tmp_path):
    lines = ["# my starts", NOTATIONS[0], "", *NOTATIONS]
    (tmp_path / "starts.txt").write_text("\n".join(lines), "utf-8-sig", newline="\r\n")
    tulips("match", "greedy", "miser", "--starts", "starts.txt", "--games", 2, "--out", "m")
    (tmp_path / "starts.txt").write_text(NOTATIONS[1])
    error = tulips("match", "--resume", "m", "--starts", "starts.txt", status=1).stderr
    assert "other starts" in error
    assert "need 6 starts" in tulips("match", "--resume", "m", "--games", 12, status=1).stderr
    tulips("match", "--resume", "m", "--games", 10)
    starts = [start for _, (_, start, _) in sorted(read_games(tmp_path / "m").items())]
    assert starts[::2] == starts[1::2] == NOTATIONS


def test_default_length_is_one_pair_for_each_start():
    assert Match(["greedy", "miser"], starts=[Game(1), *NOTATIONS], sprt=(0, 20)).total == 12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"starts": []}, "at least one position"),
        ({"starts": [Game(1, turns_left=0)]}, "no finished game"),
        ({"starts": NOTATIONS, "balanced": True}, "cannot be combined"),
        ({"starts": NOTATIONS, "rules": Rules(opening=3)}, "cannot be combined"),
    ],
)
def test_invalid_starts_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        Match(["greedy", "miser"], **options)


def test_tuning_reserves_starts_for_its_closing_match(tmp_path):
    tuning = Tuning("bot:nodes={n}", {"n": (1, 4)}, 8, starts=NOTATIONS, folder=tmp_path).run()
    tuning_starts, closing_starts = (
        [Replay.load(row["file"]).start for row in games][::2] for games in (tuning, tuning.closing)
    )
    assert (tuning_starts, closing_starts) == ([*NOTATIONS[:3], NOTATIONS[0]], NOTATIONS[3:])
    assert Tuning.load(tmp_path).finished


def test_tuning_uses_balanced_openings_in_its_closing_match(tmp_path):
    tuning = Tuning(
        "bot:nodes={n}", {"n": (1, 4)}, 2, closing_games=2, balanced=True, seed=1, folder=tmp_path
    ).run()
    (first, _), (closing, _) = tuning, tuning.closing
    assert closing["seed"] == BALANCED_SEEDS[0] != first["seed"]
    assert abs(Bot(level=10).estimate_lead(Replay.load(first["file"]).game(0))) <= 1
