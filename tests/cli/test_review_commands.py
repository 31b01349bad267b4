import json
import re
import sys

import pytest

from blunders import play_moves
from models import STAR
from tulips import Bot, Game
from tulips._engine import cores
from tulips._termination import Termination
from tulips.arena import referee
from tulips.replay import Replay
from tulips.review import SuiteEntry, encode_suite, load_suite

# Daisies win by cutting the star of 609 at (3, 3), and lose otherwise.
THREAT = Game.from_notation("T2T4/1T1T4/2TT4/TTT5/2T5/1T6/T7/8 daisies 100 300 2")
NODES = ["--nodes", 1000]


@pytest.fixture
def games_directory(tmp_path):
    """`careless` loses one game by a blunder and one by a crash, and wins a third."""
    blunder = Replay.of(play_moves(THREAT, (7, 7), (3, 3), (7, 5)), ("rival", "careless"))
    first_turn = blunder.turns[0]._replace(comment="[bold]safe", stderr="depth 3\n\x1b[2Jscore 9\n")
    blunder._replace(turns=(first_turn, *blunder.turns[1:])).save(tmp_path / "games/1.json")
    crashed = THREAT.copy()
    crashed.forfeit(Termination.CRASH)
    Replay.of(crashed, ("rival", "careless")).save(tmp_path / "games/2.json")
    Replay.of(crashed, ("careless", "rival")).save(tmp_path / "games/3.json")
    return tmp_path / "games"


def test_review_explains_each_loss_of_a_player(tulips, games_directory):
    output = tulips("review", games_directory, "--player", "care", *NODES).stdout
    assert "Ply 1 (turning point), daisies (7, 7): blunder. Left a star of 609 open." in output
    assert "  comment: [bold]safe\n  stderr: depth 3\n  stderr: \\x1b[2Jscore 9\n" in output
    assert "Forfeited: crash" in output
    assert "3.json" not in output
    assert re.search(r"star +0 +0 +1 +1 +1", output)


def test_review_prints_json(tulips, games_directory):
    result = json.loads(tulips("review", games_directory, "--json", *NODES).stdout)
    assert [game["turning_point"] for game in result["games"]] == [1, 1, 1]
    mistake = result["games"][0]["mistakes"][0]
    assert (mistake["move"], mistake["phase"], mistake["comment"]) == ([7, 7], "end", "[bold]safe")
    assert result["totals"]["forfeit"]["turning_points"] == 2


def test_review_of_one_replay_covers_the_winner_too(tulips, games_directory):
    def get_accuracy(*options):
        output = tulips("review", games_directory / "1.json", "--json", *NODES, *options).stdout
        return json.loads(output)["games"][0]["accuracy"]

    assert None not in get_accuracy().values()
    assert get_accuracy("--player", "rival") == {"tulips": 100, "daisies": None}


def test_review_saves_a_suite_and_keeps_an_edited_one(tulips, games_directory, tmp_path):
    arguments, path = (
        ["review", games_directory, *NODES, "--suite", "my.suite"],
        tmp_path / "my.suite",
    )
    for _ in range(2):
        tulips(*arguments)
    (entry,) = load_suite(path)
    assert (entry.notation, entry.theme, entry.played) == (THREAT.notation, "star", (7, 7))
    assert json.loads(tulips("test", "bot:nodes=200", path, "--json").stdout)["solved"] == 1
    path.write_text(edited := path.read_text().replace("theme star", "theme mine"))
    assert "refusing to overwrite" in tulips(*arguments, status=1).stderr
    assert path.read_text() == edited


def test_review_names_a_bad_path_or_player(tulips, games_directory, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "holds no games" in tulips("review", "empty", status=1).stderr
    assert "missing.json" in tulips("review", "missing.json", status=1).stderr
    assert "careless, rival" in tulips("review", games_directory, "--player", "x", status=1).stderr


@pytest.fixture
def suite_path(tmp_path):
    harvest = Game(rows=STAR, turns_left=1).notation
    entries = [
        SuiteEntry(harvest, (3, 3), "missed"),
        *[SuiteEntry(THREAT.notation, (2, 2), "star")] * 5,
    ]
    (path := tmp_path / "small.suite").write_bytes(encode_suite(entries))
    return path


def create_command(tmp_path, answer):
    (path := tmp_path / "answer.txt").write_text(f"print({answer!r}, flush=True)")
    return f'"{sys.executable}" "{path}"'


def test_test_scores_a_command_by_theme(tulips, suite_path, tmp_path):
    player = create_command(tmp_path, "3 3 centre")
    result = json.loads(tulips("test", player, suite_path, "--json").stdout)
    assert {theme: totals["solved"] for theme, totals in result["themes"].items()} == {
        "missed": 1,
        "star": 0,
    }
    assert result["themes"]["star"]["win_chance_lost"] > 0.9
    output = tulips("test", player, suite_path).stdout
    assert re.search(r"all +6 +1 +16.7%", output)
    assert f'"{THREAT.notation}"\n  played: (3, 3); best: (2, 2)\n  comment: centre' in output


def test_test_stops_at_a_player_without_legal_moves(tulips, suite_path, tmp_path):
    errors = tulips("test", create_command(tmp_path, "hello"), suite_path, status=1).stderr
    assert "cannot read the answer 'hello'" in errors
    assert "no legal move in the first 5 positions" in errors


def test_test_uses_the_shipped_suite_by_default(tulips):
    assert json.loads(tulips("test", "greedy", "--json").stdout)["positions"] == len(load_suite())


def test_analyse_reads_a_seed_a_notation_a_replay_or_input(tulips, tmp_path):
    replay = referee("bot:level=7", "bot:level=7", Game(5, turns_left=10))
    replay.save(tmp_path / "game.json")
    position = replay.game(3)
    for arguments, game in [
        ([5], Game(5)),
        ([position.notation], position),
        (["game.json", "--ply", 3], position),
        (["-"], position),
    ]:
        output = tulips("analyse", *arguments, *NODES, "--json", stdin=position.to_input()).stdout
        assert tuple(json.loads(output)["moves"][0]["move"]) == Bot().choose(game, nodes=1000)


def test_analyse_shows_the_lead(tulips):
    output = tulips("analyse", Game(rows=STAR, turns_left=1).notation, *NODES).stdout
    assert re.search(r"3 3 +100.0% \(proven\) +\+[1-9]", output)


def test_analyse_judges_the_played_move(tulips, games_directory):
    arguments = ["analyse", games_directory / "1.json", "--ply", 0, *NODES]
    assert "Ply 1, daisies (7, 7): blunder. Left a star of 609 open." in tulips(*arguments).stdout
    assert json.loads(tulips(*arguments, "--json").stdout)["played"]["kind"] == "star"


def test_analyse_keeps_flowers_under_the_heat_map(tulips):
    field = tulips("analyse", THREAT.notation, *NODES).stdout.partition("gold:")[0]
    assert field.count("T") == "".join(THREAT.rows).count("T")
    assert re.search(r"T\d", field)


def test_analyse_uses_the_physical_cores_only_when_timed(tulips):
    def get_thread_count(*options):
        return json.loads(tulips("analyse", 1, "--json", *options).stdout)["threads"]

    assert get_thread_count("--time-ms", 5) == cores()[1]
    assert get_thread_count("--time-ms", 5, "--threads", 3) == 3
    assert get_thread_count(*NODES) == 1


def test_review_without_losses_writes_no_suite(tulips, games_directory, tmp_path):
    (games_directory / "3.json").unlink()
    output = tulips("review", games_directory, "--player", "rival", "--suite", "my.suite").stdout
    assert "No lost games to review." in output
    assert not (tmp_path / "my.suite").exists()
