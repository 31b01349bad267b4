"""The command `label`."""

import numpy as np
import pandas as pd
import pytest

from tulips import Bot, Game
from tulips.arena import Match, referee
from tulips.rl import to_action

LIMITS = ["--nodes", 30, "--lead-nodes", 5]


def test_npz_matches_the_api(tulips, tmp_path):
    replay = referee("greedy", "random", Game(1, turns_left=20))
    replay.save(tmp_path / "game.txt")
    tulips("label", "game.txt", "-o", "data.npz", "--threads", 2, *LIMITS)
    data, games, bot = np.load(tmp_path / "data.npz"), replay.positions()[:-1], Bot(nodes=30)
    values, visits, actions = bot.search(games)
    assert list(data["notation"]) == [game.notation for game in games]
    assert list(data["ply"]) == list(range(40))
    assert list(data["played_action"]) == [to_action(turn.move) for turn in replay.turns]
    assert list(data["result"]) == [1, -1] * 20
    assert list(data["lead"]) == bot.estimate_lead(games, nodes=5)
    assert (list(data["value"]), list(data["best_action"])) == (list(values), list(actions))
    assert np.allclose(data["policy"] * visits.sum(axis=1, keepdims=True), visits)


def test_csv_matches_npz_and_escapes_file_names(tulips, tmp_path):
    notations = "\r\n".join(Game(seed).notation for seed in range(3))
    (tmp_path / "=1+1").write_text(f"# starts\r\n{notations}\r\n", encoding="utf-16", newline="")
    for name in ("data.csv", "data.npz"):
        tulips("label", "=1+1", "-o", name, *LIMITS)
    frame, data = pd.read_csv(tmp_path / "data.csv"), np.load(tmp_path / "data.npz")
    assert list(frame.path) == ["'=1+1"] * 3
    assert list(frame.notation) == list(data["notation"])
    assert frame.result.isna().all()
    assert np.allclose(frame.filter(like="policy_"), data["policy"], atol=1e-5)
    assert np.allclose(frame.lead, data["lead"], atol=1e-5)


def test_match_directory_is_labelled(tulips, tmp_path):
    Match(["greedy", "random"], 2, seed=1, folder=tmp_path / "match").run()
    tulips("label", "match", "-o", "data.npz", "--nodes", 1, "--lead-nodes", 1)
    data = np.load(tmp_path / "data.npz")
    assert len(set(data["path"])) == (data["ply"] == 0).sum() == 2


def test_game_lost_by_an_error_has_no_result(tulips, tmp_path):
    referee("greedy", lambda game: (99, 99), Game(1)).save(tmp_path / "game.json")
    tulips("label", "game.json", "-o", "data.npz", *LIMITS)
    assert list(np.isnan(np.load(tmp_path / "data.npz")["result"])) == [True]


def test_existing_file_needs_force(tulips, tmp_path):
    (tmp_path / "starts").write_text(Game(1).notation)
    (output := tmp_path / "data.csv").write_text("my notes")
    assert "--force" in tulips("label", "starts", "-o", output, status=1).stderr
    assert output.read_text() == "my notes"
    tulips("label", "starts", "-o", output, "--force", *LIMITS)
    assert output.read_text().startswith("path,ply,notation,")


@pytest.mark.parametrize(
    ("content", "output", "message"),
    [
        ("", "data.npz", "no positions"),
        (f"{Game(1).notation}\n8/8 tulips", "data.npz", "input:2: "),
        ('{"format": "tulips-replay"', "data.npz", "input: "),
        (Game(1).notation, "data.txt", "must end in .npz or .csv"),
    ],
)
def test_invalid_input_writes_nothing(tulips, tmp_path, content, output, message):
    (tmp_path / "input").write_text(content)
    assert message in tulips("label", "input", "-o", output, status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["input"]
