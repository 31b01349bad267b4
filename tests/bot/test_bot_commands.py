"""The commands `bot` and `bench`."""

import subprocess
import sys

import pytest
from bot_helpers import sample_positions

from models import field
from tulips import Bot, Game


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \n\n"])
def test_bot_answers_each_turn(tulips, line_end):
    games = sample_positions(4, interval=40)
    text = "".join(game.to_input(opening=game is games[0]) for game in games)
    process = tulips(
        "--nodes", 99, "--seed", 3, stdin=text.replace("\n", line_end), module="tulips.bot"
    )
    moves = [tuple(map(int, line.split()[:2])) for line in process.stdout.splitlines()]
    assert (moves, process.stderr) == (Bot(seed=3).choose(games, nodes=99), "")


def test_bot_at_low_elo_answers_like_choose(tulips):
    games = sample_positions(4)
    text = "".join(game.to_input(opening=game is games[0]) for game in games)
    expected = ["{} {}".format(*move) for move in Bot(elo=1500).choose(games)]
    assert tulips("bot", "--elo", 1500, stdin=text).stdout.splitlines() == expected


def test_bot_reads_costs_from_input(tulips):
    game = Game(rows=field("", "", "", "", "", "..R"), gold=(3, 3), costs=(9, 9, 3, 9))
    assert tulips("bot", "--threads", 2, stdin=game.to_input()).stdout.startswith("5 2 ")
    out_of_gold = Game(1, gold=(0, 0), costs=[1] * 4)
    assert tulips("bot", stdin=out_of_gold.to_input()).stdout == "0 0\n"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("14 9", "14 x", "line 1: expected a number for the height"),
        ("14 9", "99 9", "the width must be from 8 to 16"),
        ("14 9", "14 10", "the input ends before a row"),
        ("tulips", "roses", "tulips or daisies"),
        ("\n128", "\n0", "no move to make"),
        ("SSR", "SR", "line 6: expected a row of 14 tiles"),
        ("SSR", "SS\x1b", "unknown letter"),
    ],
)
def test_bot_reports_invalid_input(tulips, old, new, message):
    process = tulips("bot", stdin=Game(1).to_input().replace(old, new, 1), status=1)
    assert message in process.stderr
    assert (process.stderr.count("\n"), process.stdout) == (1, "")


@pytest.mark.parametrize("command", [["tulips.bot"], ["tulips.lawn", "--example", "3x3"]])
def test_command_avoids_slow_imports(command):
    argv = [sys.executable, "-X", "importtime", "-m", *command]
    process = subprocess.run(argv, input="", capture_output=True, text=True, check=True)
    modules = {line.split("|")[-1].strip() for line in process.stderr.splitlines()}
    assert "tulips._engine" in modules
    assert not modules & {"numpy", "rich", "json", "dataclasses", "tulips.arena", "jax"}


def test_bench_signature_depends_on_settings_but_not_simd(tulips):
    def get_signature(*arguments):
        return tulips("bench", "--nodes", 200, *arguments).stdout.split()[-1]

    assert get_signature() == get_signature("--portable") != get_signature("--cpuct", 3)
