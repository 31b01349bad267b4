import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tulips import Bot, Game, _engine
from tulips._executors.threads import open_workers
from tulips.cli import main
from tulips.train import checkpoint as checkpoint_module
from tulips.train import directory as directory_module
from tulips.train import load_samples
from tulips.train.checkpoint import Checkpoint
from tulips.train.config import TrainingConfig
from tulips.train.directory import open_run_directory
from tulips.train.gating import should_promote
from tulips.train.run import TrainingRun

SHIPPED = _engine.read_weights()
TINY = {"nodes": 8, "leaves": 1, "leaf_nodes": 4, "generation": 100, "window": 5000, "batch": 64}
TINY |= {"match_pairs": 2, "match_every": 1}
OUTPUTS = ["best.weights", "latest.weights", "generations.csv", "losses.png", "strength.png"]


def train(path, generation_count=1, force=False, scheduler=None, **changes):
    """Run so many generations, or fewer if the run ends. Return their metrics."""
    config = replace(TrainingConfig(minutes=600, **TINY), **changes)
    with open_workers(1, scheduler) as workers, open_run_directory(path, force) as directory:
        generations = TrainingRun(directory, config, workers, SHIPPED).iter_generations()
        rows = [row for _, row in zip(range(generation_count), generations, strict=False)]
        generations.close()
        return rows


def run_command(capsys, path, *options, status=0):
    """Run `tulips train` in this process, so that JAX compiles only once."""
    tiny = [f"--{name.replace('_', '-')}={value}" for name, value in TINY.items()]
    assert main(["train", str(path), "--jobs=1", *tiny, *map(str, options)]) == status
    return capsys.readouterr()


def load_history(path):
    return Checkpoint.load(path / "checkpoint.npz").history


def read_files(path):
    return {str(p.relative_to(path)): p.read_bytes() for p in path.rglob("[!.]*") if p.is_file()}


@pytest.fixture(scope="module")
def original_run(tmp_path_factory):
    path = tmp_path_factory.mktemp("run")
    train(path)
    return path


@pytest.fixture
def run(original_run, tmp_path):
    """A run with one generation."""
    return shutil.copytree(original_run, tmp_path / "run")


def test_command_pretrains_writes_its_outputs_and_resumes(capsys, tmp_path):
    log = run_command(capsys, tmp_path, "--minutes=1e-6", "--weights=none").out
    phases = ["greedy's games:", "learning:", "self-play:", "rating:", "promotion match:"]
    assert sorted(phases, key=log.index) == phases
    files, first = read_files(tmp_path), load_history(tmp_path)
    assert files["losses.png"][:4] == files["strength.png"][:4] == b"\x89PNG"
    assert files["networks/000001.weights"] == files["latest.weights"]
    assert Bot(weights=tmp_path / "best.weights").choose(Game(1), nodes=9) in Game(1).legal_moves()
    assert "has used its --minutes" in run_command(capsys, tmp_path, "--minutes=1e-6").out
    assert read_files(tmp_path) == files

    # As after a kill between a generation's samples and its checkpoint.
    (tmp_path / "samples/000002.npy").write_bytes(files["samples/000001.npy"])
    log = run_command(capsys, tmp_path, "--minutes", first.seconds / 60 + 1e-6).out
    assert "generation 3" in log
    history, table = load_history(tmp_path), pd.read_csv(tmp_path / "generations.csv")
    assert len(load_samples(tmp_path)) == history.positions
    assert history.metrics[0] == first.metrics[0]
    assert table.generation.tolist() == [1, 3]
    assert ((table.low < table.elo) & (table.elo < table.high)).all()
    assert table.held_out_value_loss.between(0.001, 2).all()


def test_deadline_truncates_every_phase_and_promotes_nothing(capsys, tmp_path):
    huge = ["--generation=100000000", "--reuse=1000000", "--match-pairs=1000000"]
    log = run_command(capsys, tmp_path, "--minutes=1e-6", *huge).out
    assert log.splitlines()[-1].startswith("No network was promoted")
    assert (tmp_path / "best.weights").read_bytes() == _engine.get_level_weights()
    assert load_history(tmp_path).generations == 1


def test_deadline_abandons_a_slow_game(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr("tulips.train.selfplay._MIN_TASK_SECONDS", 0)
    log = run_command(capsys, tmp_path, "--minutes=1e-6", "--nodes=1000000").out
    assert "no game finished" in log.splitlines()[-1]
    assert read_files(tmp_path) == {}


@pytest.mark.parametrize(
    ("scores", "pair_count", "expected"),
    [
        ([0.5, 0.75], 2, True),
        ([0.5, 0.5], 2, False),
        ([1.0] * 7, 100, False),
        ([1.0, 0.75] * 4, 100, True),
        ([1.0, 0.25] * 4, 100, False),
    ],
)
def test_truncated_match_promotes_only_if_significant(scores, pair_count, expected):
    assert should_promote(scores, pair_count) == expected


@pytest.mark.parametrize("checkpoint", [None, b""])
@pytest.mark.parametrize("name", ["best.weights", "latest.weights", "networks/000007.weights"])
def test_new_run_refuses_to_replace_a_network(capsys, tmp_path, name, checkpoint):
    (tmp_path / "networks").mkdir()
    (tmp_path / name).write_bytes(SHIPPED)
    if checkpoint is not None:
        (tmp_path / "checkpoint.npz").write_bytes(checkpoint)
    files = read_files(tmp_path)
    assert f"would replace {name}" in run_command(capsys, tmp_path, status=1).err
    assert read_files(tmp_path) == files


@pytest.mark.parametrize(
    "name", ["best.weights", "latest.weights", "networks/000001.weights", "networks/000002.weights"]
)
def test_resumed_run_replaces_a_users_network_only_with_force(run, name):
    (run / name).write_bytes(_engine.get_level_weights())
    files = read_files(run)
    with pytest.raises(ValueError, match="refusing to overwrite"):
        train(run)
    assert read_files(run) == files
    train(run, force=True)
    assert (run / name).read_bytes() != files[name]


def test_network_saved_during_a_run_is_kept(run):
    config = TrainingConfig(minutes=600, **TINY)
    with open_workers(1, None) as workers, open_run_directory(run) as directory:
        training = TrainingRun(directory, config, workers, None)
        (run / "best.weights").write_bytes(b"mine")
        with pytest.raises(ValueError, match="refusing to overwrite"):
            next(training.iter_generations())
    assert (run / "best.weights").read_bytes() == b"mine"
    assert load_history(run).generations == 2


def test_modified_reports_are_kept_and_reported_once(capsys, run):
    for name in OUTPUTS[2:]:
        (run / name).write_bytes(b"mine")
    train(run)
    log = capsys.readouterr().out
    for name in OUTPUTS[2:]:
        assert ((run / name).read_bytes(), log.count(name)) == (b"mine", 1)


def test_damaged_checkpoint_is_an_error(capsys, run):
    (run / "checkpoint.npz").write_bytes((run / "checkpoint.npz").read_bytes()[:9999])
    assert "damaged" in run_command(capsys, run, status=1).err


def test_directory_has_one_run_at_a_time(tulips, tmp_path):
    with open_run_directory(tmp_path):
        assert "in use" in tulips("train", ".", status=1).stderr


# A generation writes its samples, the checkpoint, three networks and three reports.
@pytest.mark.parametrize("write_count", range(8))
def test_outputs_are_restored_after_a_kill_at_any_write(run, monkeypatch, write_count):
    write, remaining = directory_module.write_atomically, iter(range(write_count))

    def write_or_die(path, data):
        if next(remaining, None) is None:
            raise KeyboardInterrupt
        write(path, data)

    config = TrainingConfig(minutes=600, **TINY)
    with (
        open_workers(1, None) as workers,
        open_run_directory(run) as directory,
        monkeypatch.context() as patch,
    ):
        training = TrainingRun(directory, config, workers, None)
        for module in (directory_module, checkpoint_module):
            patch.setattr(module, "write_atomically", write_or_die)
        patch.setattr("tulips.train.run.should_promote", lambda *_: True)
        with pytest.raises(KeyboardInterrupt):
            next(training.iter_generations())

    assert train(run, minutes=1e-9) == []
    checkpoint, files = Checkpoint.load(run / "checkpoint.npz"), read_files(run)
    history = checkpoint.history
    assert history.generations == (1 if write_count < 2 else 2)
    assert files["best.weights"] == checkpoint.best
    assert files["latest.weights"] == checkpoint.latest
    assert files[f"networks/{history.generations:06}.weights"] == checkpoint.latest
    assert len(pd.read_csv(run / "generations.csv")) == history.generations
    assert files["strength.png"].startswith(directory_module.plot_strength(history))
    assert files["losses.png"].startswith(directory_module.plot_losses(history))


def test_finished_run_restores_deleted_outputs(run):
    files = read_files(run)
    for name in [*OUTPUTS, "networks/000001.weights"]:
        (run / name).unlink()
    assert train(run, minutes=1e-9) == []
    assert read_files(run) == files


def test_samples_are_deleted_only_with_samples_gb(capsys, run):
    def list_generations():
        return sorted(int(path.stem) for path in (run / "samples").iterdir())

    shutil.copy(run / "samples/000001.npy", run / "samples/000002.npy")
    train(run, 2, samples_gb=1e-9)
    # The run did not write file 2.
    assert list_generations() == [2, 4]
    assert capsys.readouterr().out.count("Deleted") == 2
    train(run)
    assert list_generations() == [2, 4, 5]


def test_release_0_1_run_resumes(released):
    run = released / "run"
    before, samples, files = load_history(run), load_samples(run), read_files(run)
    train(run, samples_gb=1e-9)
    after = load_history(run)
    assert (after.ratings, [row.generation for row in after.rated_metrics]) == (before.ratings, [2])
    assert load_samples(run)[: len(samples)].tobytes() == samples.tobytes()
    assert (run / "strength.png").read_bytes() == files["strength.png"]


@pytest.mark.parametrize("name", ["best.weights", "latest.weights"])
def test_release_0_2_run_keeps_a_users_network(release_0_2, name):
    (release_0_2 / "run" / name).write_bytes(_engine.get_level_weights())
    with pytest.raises(ValueError, match="refusing to overwrite"):
        train(release_0_2 / "run")


def test_held_out_loss_shows_overfitting(tmp_path):
    (row,) = train(tmp_path, reuse=100, rate=0.005, match_pairs=1, window=60)
    assert np.isfinite(row.held_out_policy_loss)
    assert row.held_out_value_loss > 2 * row.value_loss


@pytest.mark.filterwarnings("ignore")
def test_losing_network_is_not_promoted_on_dask(tmp_path):
    from distributed import LocalCluster

    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        options = {"reuse": 30, "rate": 1.0, "final_rate": 1.0, "match_pairs": 6}
        (row,) = train(tmp_path, scheduler=cluster.scheduler_address, **options)
    assert row.promoted is False
    files = read_files(tmp_path)
    assert files["best.weights"] == SHIPPED != files["latest.weights"]
