"""Files that release 0.1.0 wrote open without loss, and keep their meaning."""

import hashlib
import json

import numpy as np
import pytest

from tulips import Game, _engine
from tulips.arena import Replay
from tulips.rl import action_mask, observation
from tulips.train import load_samples


def compute_digest(data):
    return hashlib.sha256(data).hexdigest()[:16]


def encode_version_1(matrices):
    """Return the weights that a version-1 file holds, in its byte format."""
    tables = [matrices[name] * 128 for name in ("plain_lines", "arms", "centres", "slots")]
    shapes = {"trunk": (128, 64), "branches": (64, 64), "value": (32, 1), "steering": (32, 80)}
    dense = [np.array(matrices[k])[[*range(r), -1], :c] * 256 for k, (r, c) in shapes.items()]
    return b"".join(np.rint(part).astype("<i2").tobytes() for part in tables + dense)


@pytest.fixture
def outputs(released):
    with np.load(released / "outputs.npz") as file:
        return dict(file)


def test_weights_give_the_same_values_and_policies(released, outputs):
    weights = _engine.read_weights(released / "run/latest.weights")
    np.save(released / "records.npy", outputs["records"])
    values, logits = _engine.evaluate(weights, load_samples(released / "records.npy").tobytes())
    assert np.array_equal(np.float32(values), outputs["values"])
    assert np.array_equal(logits, outputs["logits"])


def test_encoding_1_keeps_its_meaning(outputs):
    games = [Game.from_notation(str(notation)) for notation in outputs["notations"]]
    assert np.array_equal([observation(game) for game in games], outputs["observations"])
    assert np.array_equal([action_mask(game) for game in games], outputs["masks"])


def test_samples_keep_every_field(released):
    stored, loaded = np.load(released / "run/samples/000001.npy"), load_samples(released / "run")
    assert len(loaded) == 474
    for name in ("tiles", "gold", "value", "plies_left", "moves", "shares"):
        assert np.array_equal(loaded[name], stored[name])


def test_checkpoint_keeps_its_networks_and_history(released):
    from tulips.train import model
    from tulips.train.checkpoint import Checkpoint

    checkpoint = Checkpoint.load(released / "run/checkpoint.npz")
    assert checkpoint.best == (released / "run/best.weights").read_bytes()
    latest = (released / "run/latest.weights").read_bytes()
    assert encode_version_1(model.coalesce_params(checkpoint.state.averaged)) == latest[12:-8]
    assert (
        compute_digest(encode_version_1(model.coalesce_params(checkpoint.state.params)))
        == "df318acb3b6b18fc"
    )
    history = checkpoint.history
    assert (history.generations, history.positions, history.ratings[0].score) == (1, 474, 0.75)


def test_replay_keeps_every_turn(released, tmp_path):
    replay = Replay.load(released / "replay.json")
    assert (replay.seed, replay.outcome.scores, len(replay.turns)) == (-7, (188, -1), 18)
    assert replay.turns[-1].stderr == "turns left 120 é\ngave up\n"
    replay.save(tmp_path / "saved.json")
    saved, stored = (
        path.read_text() for path in (tmp_path / "saved.json", released / "replay.json")
    )
    assert json.loads(saved) == json.loads(stored)


@pytest.mark.parametrize(("directory", "games"), [("match", 6), ("commands", 2)])
def test_match_games_give_the_recorded_result(released, directory, games):
    replays = [Replay.load(path) for path in (released / directory / "games").iterdir()]
    winners = [replay.players[replay.outcome.winner == "daisies"] for replay in replays]
    result = json.loads((released / directory / "result.json").read_text())
    assert len(replays) == result["games"] == games
    for player in result["players"]:
        assert winners.count(player["name"]) == player["wins"]
