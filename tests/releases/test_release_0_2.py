"""Files that release 0.2.0 wrote open without loss, and its unfinished runs resume."""

import gzip
import json

import numpy as np
import pytest

from tulips import Bot, Game
from tulips.arena import Match, Rating, Replay
from tulips.train import load_samples
from tulips.tuning import Parameter, Tuning
from tulips.tuning.spsa import Spsa


def read_json(path):
    return json.loads(path.read_text())


def get_moves(path):
    return [turn.move for turn in Replay.load(path).turns]


@pytest.mark.parametrize("name", ["board-game.json", "sealed-replay.json"])
def test_replay_round_trips_every_field(release_0_2, name):
    expected = read_json(release_0_2 / name)
    expected.pop("checksum", None)
    assert json.loads(Replay.load(release_0_2 / name).to_bytes()) == expected


def test_board_game_is_unfinished(release_0_2):
    replay = Replay.load(release_0_2 / "board-game.json")
    assert replay.result == "unfinished, tulips have 100 gold and daisies 100"
    assert replay.positions()[-1].history == ((0, 0), (6, 13), (5, 1), (2, 12))


def test_weights_give_the_recorded_outputs(release_0_2):
    with np.load(release_0_2 / "outputs.npz") as expected:
        games = [Game.from_notation(str(notation)) for notation in expected["notations"]]
        values, policies = Bot(weights=release_0_2 / "run/latest.weights").evaluate(games)
        assert np.array_equal(values, expected["values"])
        assert np.array_equal(policies, expected["policies"])


def test_samples_keep_every_field(release_0_2):
    stored = np.load(release_0_2 / "run/samples/000001.npy")
    loaded = load_samples(release_0_2 / "run")
    assert len(loaded) == 407
    for field in stored.dtype.names:
        assert np.array_equal(loaded[field], stored[field]), field


def test_training_resumes_from_the_checkpoint(release_0_2, tulips):
    run = release_0_2 / "run"
    first_row = (run / "generations.csv").read_text().splitlines()[1]
    preserved = {
        path: path.read_bytes()
        for path in (run / "samples/000001.npy", run / "networks/000001.weights")
    }
    options = "--generation 50 --nodes 2 --leaves 0 --window 2000 --match-pairs 1 --jobs 1"
    tulips("train", run, "--minutes", 0.15, *options.split())
    rows = (run / "generations.csv").read_text().splitlines()[1:]
    assert rows[0] == first_row
    assert rows[1].startswith("2,")
    assert preserved == {path: path.read_bytes() for path in preserved}


@pytest.mark.parametrize(
    ("tournament_class", "name", "keys"),
    [
        (Match, "source-match", ["players", "pairings"]),
        (Match, "compiled-match", ["players", "pairings"]),
        (Rating, "rating", ["players"]),
        (Tuning, "tuning", ["best", "start", "path"]),
        (Tuning, "source-tuning", ["best", "start", "path"]),
    ],
)
def test_tournament_loads_with_its_recorded_result(release_0_2, tournament_class, name, keys):
    expected = read_json(release_0_2 / name / "result.json")
    actual = json.loads(json.dumps(tournament_class.load(release_0_2 / name).to_json()))
    assert_contains(actual, {key: expected[key] for key in ["games", "finished", *keys]})


def assert_contains(actual, expected):
    """Assert that `actual` equals `expected`, except for keys that a later release added."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(actual[key], value)
    elif isinstance(expected, list):
        for actual_item, expected_item in zip(actual, expected, strict=True):
            assert_contains(actual_item, expected_item)
    else:
        assert actual == pytest.approx(expected)


@pytest.mark.parametrize(
    ("command", "name", "last_game"),
    [
        ("match", "source-match", 1),
        ("match", "compiled-match", 1),
        ("rate", "rating", 7),
        ("tune", "source-tuning", 15),
    ],
)
def test_interrupted_tournament_replays_the_same_game(
    release_0_2, tulips, command, name, last_game
):
    source = gzip.decompress((release_0_2 / "offset.py.gz").read_bytes())
    (release_0_2 / "offset.py").write_bytes(source)
    path = release_0_2 / name / "games" / f"{last_game:06}.json"
    expected = get_moves(path)
    path.unlink()
    (release_0_2 / name / "result.json").unlink()
    tulips(command, "--resume", release_0_2 / name)
    assert get_moves(path) == expected


def test_perturbations_match_saved_tuning_runs():
    spsa = Spsa([Parameter("c", 0.2, 3.0, 0.93), Parameter("w", 4, 12, 8)], steps=8, seed=5)
    assert [spsa.probes(step) for step in range(3)] == [
        ({"c": 1.531, "w": 6}, {"c": 0.329, "w": 10}),
        ({"c": 1.531, "w": 6}, {"c": 0.329, "w": 10}),
        ({"c": 0.329, "w": 10}, {"c": 1.531, "w": 7}),
    ]
