"""Comparisons with games and verdicts recorded from the official referee."""

import gzip
import json
import sys
import unicodedata

from bots import create_scripted_command
from tulips import Game, IllegalMoveError, _engine
from tulips.arena import Rules, referee


def load_recorded_games(official):
    with gzip.open(official / "games.jsonl.gz", "rt") as file:
        return [json.loads(line) for line in file]


def test_recorded_games_replay_exactly(official):
    games = load_recorded_games(official)
    assert {game["ending"] for game in games} == {"last turn", "out of gold"}
    for recorded in games:
        game, inputs = Game(int(recorded["seed"])), ["", ""]
        for ply in range(sum(map(len, recorded["stdout"]))):
            inputs[ply % 2] += game.to_input(opening=ply < 2)
            try:
                game.play(_engine.parse_answer(recorded["stdout"][ply % 2][ply // 2][:-1])[0])
            except IllegalMoveError as error:
                game.forfeit(error.verdict)
        assert inputs == recorded["stdin"]
        assert list(game.outcome.scores) == recorded["scores"]
        assert game.outcome.reason == recorded["ending"]


def test_referee_matches_recorded_input_and_scores(official, tmp_path):
    games = load_recorded_games(official)
    for recorded in games[:: len(games) // 20 + 1]:
        logs = [tmp_path / "first", tmp_path / "second"]
        bots = [
            create_scripted_command(answers, log)
            for answers, log in zip(recorded["stdout"], logs, strict=True)
        ]
        replay = referee(*bots, int(recorded["seed"]), Rules(None, None))
        assert [log.read_text() for log in logs] == recorded["stdin"]
        assert [replay.input_of("tulips"), replay.input_of("daisies")] == recorded["stdin"]
        assert list(replay.outcome.scores) == recorded["scores"]


def test_answers_get_official_verdicts(official, tmp_path):
    for line in (official / "answers.jsonl").read_text().splitlines():
        case = json.loads(line)
        rules = Rules(first_turn_ms=500 if case["verdict"] == "timeout" else None)
        replay = referee(
            create_scripted_command([case["output"]], tmp_path / "log"), lambda game: None, 1, rules
        )
        verdict = "accepted" if replay.turns[0].move else replay.outcome.reason
        assert verdict == case["verdict"].replace("referee crash", "invalid action"), case


def test_numbers_parse_as_in_java():
    for digit in filter(str.isnumeric, map(chr, range(sys.maxunicode + 1))):
        value = unicodedata.decimal(digit, None) if ord(digit) <= 0xFFFF else None
        expected = None if value is None else ((10 + value, -value), "")
        assert _engine.parse_answer(f"1{digit} -{digit}") == expected, digit
    assert _engine.parse_answer("-2147483648 2147483647 \u0663") == (
        (-(2**31), 2**31 - 1),
        "\u0663",
    )
    for unreadable in ("2147483648 0", "\uff0b3 4", "\u22123 4", "+ 4", "1_0 4", "-999 -999"):
        assert _engine.parse_answer(unreadable) is None, unreadable


def test_published_lawns(shared, tulips):
    expected = {"3x3": 1, "5x5": 3, "8x8": 17, "15x15": 83, "15x15-pasted": 83, "20x20": 194}
    for name, flowers in expected.items():
        result = tulips(shared / "lawn" / f"{name}.txt", module="tulips.lawn")
        assert result.stdout.splitlines() == [str(flowers)]
