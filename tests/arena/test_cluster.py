"""Tournaments on a Dask cluster of local processes."""

import importlib
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

import psutil
import pytest
from distributed import Client, LocalCluster

from bots import (
    CHEAPEST_TILE_LOOP,
    LONG_TIMEOUTS,
    create_command,
    create_commenting_script,
    create_script,
    write_files,
)
from polling import wait_until
from saved_games import read_games
from tulips import Game
from tulips.arena import Match, Rating, Replay, Rules
from tulips.players.spec import resolve_player
from tulips.tuning import Tuning

pytestmark = pytest.mark.filterwarnings("ignore")
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals")
RULES = Rules(**LONG_TIMEOUTS)


def create_cluster(worker_count, **options):
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    return LocalCluster(n_workers=worker_count, threads_per_worker=1, **addresses, **options)


@contextmanager
def start_blocking_match(directory, cluster):
    """Run a match whose bot writes its process id and blocks, once the match has its settings."""
    body = "os.path.exists('m/match.json') or sys.exit(); "
    body += "input(); open(f'{os.getpid()}.pid', 'w'); time.sleep(600)"
    (directory / "bot.py").write_text(create_script(body))
    arguments = [f'"{sys.executable}" -S bot.py', "random", "--no-clock", "--out", "m"]
    argv = [
        sys.executable,
        "-m",
        "tulips",
        "match",
        *arguments,
        "--scheduler",
        cluster.scheduler_address,
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(argv, cwd=directory, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for_bot_pids(directory, count):
    wait_until(lambda: len([*directory.glob("*.pid")]) == count)
    return [int(path.stem) for path in directory.glob("*.pid")]


def test_match_survives_a_killed_worker(tmp_path):
    players = [create_command(CHEAPEST_TILE_LOOP), lambda game: Game.legal_moves(game)[0]]
    with create_cluster(2) as cluster:
        workers_to_kill = [psutil.Process(cluster.workers[0].pid)]
        match = Match(players, 20, seed=2, rules=RULES, folder=tmp_path / "dask")
        match.run(
            scheduler=cluster.scheduler_address,
            on_game=lambda *_: workers_to_kill and workers_to_kill.pop().kill(),
        )
    Match(players, 20, seed=2, rules=RULES, folder=tmp_path / "local").run()
    assert (match.played, workers_to_kill) == (20, [])
    assert read_games(tmp_path / "dask") == read_games(tmp_path / "local")


def test_rating_and_tuning_give_the_local_results():
    @dataclass
    class IndexPlayer:
        move_index: int = 0

        def __call__(self, game):
            return game.legal_moves()[self.move_index]

    def run_tournaments(**options):
        rating = Rating(["miser", IndexPlayer()], games=12, seed=1).run(**options)
        tuning = Tuning("bot:nodes={n}", {"n": (1, 4)}, 12, closing_games=2, balanced=True, seed=1)
        return rating.to_json(), tuning.run(**options).path, tuning.external_ratings

    with create_cluster(1) as cluster:
        assert run_tournaments(scheduler=cluster.scheduler_address) == run_tournaments()


def test_worker_builds_a_source_without_the_file_or_the_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = create_commenting_script("{w}", "from x import w")
    write_files({"removed/bot.py": script, "removed/x.py": "w = 'sent'"})
    match = Match(
        [resolve_player("bot.py", str(tmp_path / "removed")), "random"], 2, rules=RULES, folder="m"
    )
    shutil.rmtree("removed")
    with create_cluster(1, env={"XDG_CACHE_HOME": str(tmp_path / "worker")}) as cluster:
        match.run(scheduler=cluster.scheduler_address)
    assert Replay.load(match.replay_path(0)).turns[0].comment == "sent"
    assert len([*tmp_path.glob("worker/**/x.py")]) == 1


@posix
@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGKILL"])
def test_workers_may_join_late_and_their_bots_end_with_the_match(tmp_path, signal_name):
    with (
        create_cluster(0, processes=False, protocol="tcp://") as cluster,
        start_blocking_match(tmp_path, cluster) as process,
    ):
        assert "waiting for a worker" in process.stderr.readline()
        cluster.scale(1)
        wait_for_bot_pids(tmp_path, 1)
        # Three is more than were queued for the first worker.
        cluster.scale(3)
        pids = wait_for_bot_pids(tmp_path, 3)
        process.send_signal(getattr(signal, signal_name))
        assert process.communicate(timeout=60) == ("", "")
        wait_until(lambda: not any(map(psutil.pid_exists, pids)))


def test_lost_scheduler_is_a_one_line_error(tmp_path):
    cluster = create_cluster(1, processes=False, protocol="tcp://")
    with cluster, start_blocking_match(tmp_path, cluster) as process:
        pids, address = wait_for_bot_pids(tmp_path, 1), cluster.scheduler_address
        cluster.close()
        *warnings, error = process.communicate(timeout=60)[1].splitlines()
        assert (error, process.returncode) == (f"error: lost the Dask scheduler at {address}", 1)
        assert all(line.startswith("waiting for a worker") for line in warnings)
        wait_until(lambda: not any(map(psutil.pid_exists, pids)))


def test_malformed_address_is_a_one_line_error(tulips):
    process = tulips("match", "greedy", "random", "--scheduler", "nope://127.0.0.1:1", status=1)
    assert process.stderr.startswith("error: cannot reach a Dask scheduler at nope://")
    assert process.stderr.count("\n") == 1


def test_worker_with_another_version_stops_the_match(tmp_path, monkeypatch):
    def load_other_engine():
        from tulips.players.identity import manifest

        manifest.ENGINE_DIGEST = "other"

    def uninstall_tulips():
        sys.modules.update({name: None for name in sys.modules if name.startswith("tulips")})

    (tmp_path / "stale.py").write_text("def f(game): return game.legal_moves()[0]")
    monkeypatch.syspath_prepend(tmp_path)
    function = __import__("stale").f
    with create_cluster(1) as cluster, Client(cluster) as client:

        def run_match(player):
            return Match([player, "random"], 2).run(scheduler=cluster.scheduler_address)

        assert run_match(function).played == 2
        function.__code__ = (lambda game: game.legal_moves()[-1]).__code__
        with pytest.raises(ValueError, match="answers differently"):
            run_match(function)
        (tmp_path / "absent.py").write_text("def f(game): pass")
        importlib.invalidate_caches()
        absent = __import__("absent").f
        (tmp_path / "absent.py").unlink()
        with pytest.raises(ValueError, match=r"worker needs the same build.*'absent'"):
            run_match(absent)
        client.run(load_other_engine)
        with pytest.raises(ValueError, match="a Dask worker has a different engine"):
            run_match("greedy")
        client.run(uninstall_tulips)
        with pytest.raises(ValueError, match=r"worker needs the same build.*tulips\.arena"):
            run_match("greedy")
