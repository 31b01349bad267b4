"""Listing and filtering the games in a directory."""

import csv
import io
import json
import os
import shutil

import pandas
import pytest

from tulips import Game
from tulips.arena import Match, Replay, list_games, referee, select_games


def spendthrift(game):
    return 0, 0


def crasher(game):
    return game.legal_moves()[0] if game.turns_left > 125 else 1 / 0


@pytest.fixture(scope="module")
def match(tmp_path_factory):
    players = ["greedy", "random", "miser", "miser", crasher, spendthrift]
    return Match(players, 4, seed=3, folder=tmp_path_factory.mktemp("match")).run()


def test_data_frame_agrees_with_the_standings(match):
    table = pandas.DataFrame(Match.load(match.folder))
    assert table.game.tolist() == list(range(60))
    for record in match.records:
        losses = table[table.loser == record.name]
        assert len(losses) == record.tally.losses
        assert (table.winner == record.name).sum() == record.tally.wins
        for cause, count in record.causes.items():
            assert (losses.cause == cause).sum() == count.occurrences


def test_row_describes_the_game(released):
    (row,) = list_games(released / "replay.json")
    game = Replay.load(released / "replay.json").game()
    assert (row["seed"], row["plies"], row["loser_seat"]) == (-7, 17, "daisies")
    assert (row["tulips_gold"], row["daisies_gold"]) == game.gold
    assert (row["width"], row["height"]) == (game.width, game.height)


def test_filters(match):
    rows = list(match)

    def select(**filters):
        return [row["game"] for row in select_games(rows, **filters)]

    assert select(loser="rand", winner="greedy") == [0, 1, 30, 31]
    assert select(player=["rand", "greedy"]) == [0, 1, 30, 31]
    assert select(loser="rand", winner="greedy", seat="tulips") == [1, 31]
    assert select(winner="greedy", player="random", seat="tulips") == [0, 30]
    assert select(player="greedy", seat="daisies") == [1, 3, 5, 7, 9, 31, 33, 35, 37, 39]
    assert select(seat="tulips") == [row["game"] for row in rows if row["loser_seat"] == "tulips"]
    assert select(cause="crash") == select(cause="Timeout") == select(loser="crasher")
    assert sorted(select(cause="forfeit") + select(cause="last-turn")) == list(range(60))
    assert select(size="{width}x{height}".format(**rows[0])) == list(range(30))
    assert sum(len(select(size=size)) for size in ("small", "medium", "large")) == 60


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"loser": "miser"}, "several players: miser #3, miser #4"),
        ({"winner": "nobody"}, "none of the players: crasher, greedy"),
        ({"size": "big"}, "size must be"),
        ({"seat": "left"}, "seat must be"),
    ],
)
def test_invalid_filter_is_named(match, filters, message):
    with pytest.raises(ValueError, match=message):
        select_games(list(match), **filters)


def test_command_prints_a_table_json_or_csv(tulips, match):
    arguments = "games", match.folder, "--player", "random", "--player", "greedy"
    lines = tulips(*arguments).stdout.splitlines()
    assert lines[1].split()[:4] == ["0", "greedy", "random", "daisies"]
    assert lines[5] == "4 of 60 games."
    rows = json.loads(tulips(*arguments, "--json").stdout)
    expected = [row for row in match if row["game"] in (0, 1, 30, 31)]
    assert [row | {"termination": row["cause"]} for row in rows] == expected
    table = pandas.read_csv(io.StringIO(tulips(*arguments, "--csv").stdout), keep_default_na=False)
    assert table.to_dict("records") == rows
    assert "crash (20)" in tulips("games", match.folder, "--cause", "crush").stderr


def test_repeated_filter_is_refused(tulips, match):
    process = tulips("games", match.folder, "--loser", "random", "--lost", "greedy", status=2)
    assert "--loser may be given only once" in process.stderr


def test_names_stay_text_in_csv_and_terminal(tulips, tmp_path):
    unsafe = ["=1+1", "+a", "-a", "@a", " =a", "007", "1-2", "1e5", "TRUE"]
    safe = ["./bot", 'a "b", c;=d', "2nd try", "é"]
    replay = referee("miser", "miser", 1)
    for index, name in enumerate([*unsafe, *safe, "\t=a\n\x1b[2J"]):
        replay._replace(players=(name, "b")).save(tmp_path / f"{index}.json")
    rows = csv.DictReader(io.StringIO(tulips("games", ".", "--csv").stdout))
    expected = [*(f"'{name}" for name in unsafe), *safe, r"\t=a\n\x1b[2J"]
    assert [row["tulips"] for row in rows] == expected
    assert "\x1b" not in tulips("games", ".").stdout


def test_unreadable_files_are_named_and_skipped(tulips, tmp_path, released):
    data = (released / "replay.json").read_bytes()
    files = {"truncated.json": data[:-40], "other.json": b"{}", "empty.json": b"", "game.txt": data}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    assert "holds no games" in tulips("games", ".", status=1).stderr
    (tmp_path / "whole.JSON").write_bytes(data)
    process = tulips("games", ".")
    assert "1 of 1 games" in process.stdout
    assert [name for name in files if name not in process.stderr] == []
    assert "nowhere" in tulips("games", "nowhere", status=1).stderr


@pytest.mark.skipif(os.name != "posix", reason="needs FIFOs and symbolic links")
def test_special_files_and_damaged_settings_block_nothing(tmp_path, caplog):
    match = Match(["greedy", "miser"], 2, folder=tmp_path).run()
    for name in ("games/loss.json", "games/812345678.json", "copy.json"):
        shutil.copy(match.replay_path(0), tmp_path / name)
    os.mkfifo(match.replay_path(2))
    match.replay_path(3).symlink_to("missing")
    (tmp_path / "match.json").write_text("{")
    assert [row["game"] for row in list_games(tmp_path)] == [0, 1, None, None, None]
    assert len(caplog.records) == 3
    assert all(name in caplog.text for name in ("000002.json", "000003.json", "match.json"))


def test_codingame_replays_are_listed(shared):
    rows = {row["file"]: row for row in list_games(shared / "replays")}
    path = str(shared / "replays/site-whole.json")
    replay = Replay.load(path)
    assert (rows[path]["tulips"], rows[path]["daisies"]) == replay.players
    assert rows[path]["plies"] == len(replay.game().history) > 0


def test_unfinished_game_has_no_loser(tulips, tmp_path):
    Replay.of(Game(1)).save(tmp_path / "game.json")
    (row,) = rows = list_games(tmp_path)
    assert (row["winner"], row["loser"], row["cause"]) == (None, None, "interrupted")
    assert select_games(rows, cause="forfeit") == []
    assert "draw" not in tulips("games", ".").stdout
