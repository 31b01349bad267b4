"""No command replaces a user's file, and none loses its own result."""

import os
import signal
import subprocess
import sys

import pytest

from tulips.arena import Replay, referee

WRITERS = {
    "referee": ("referee", "-p1", "greedy", "-p2", "miser", "-l"),
    "play": ("play", "--opponent", "greedy", "--seed", 1, "--save"),
    "view": ("view", "game.json", "--no-open", "-o"),
    "export": ("export",),
    "starter": ("export", "--starter"),
}


@pytest.fixture(params=WRITERS)
def run_writer(request, tulips, tmp_path):
    referee("greedy", "miser", 1).save(tmp_path / "game.json")
    return lambda *arguments, **options: tulips(
        *WRITERS[request.param], *arguments, stdin="0 0\n", **options
    )


def test_command_replaces_only_its_unmodified_output(run_writer, tmp_path):
    path = tmp_path / "out.rs"
    path.touch()
    run_writer("out.rs")
    original = path.read_bytes()
    path.write_bytes(b"\xef\xbb\xbf" + original.replace(b"\n", b"\r\n").rstrip())
    run_writer("out.rs")
    assert b"\r" not in path.read_bytes()
    for edited in (
        original.replace(b"greedy", b"mine").replace(b"main", b"mine"),
        original + b"a note\n",
    ):
        path.write_bytes(edited)
        result = run_writer("out.rs", status=1)
        assert result.stderr.startswith("error: refusing to overwrite out.rs")
        assert (result.stdout, path.read_bytes()) == ("", edited)
    run_writer("out.rs", "--force")
    assert path.read_bytes() != edited
    assert sorted(os.listdir(tmp_path)) == ["game.json", "out.rs"]


def test_unwritable_path_is_refused_before_the_command_runs(run_writer):
    path = os.path.join("game.json", "out.rs")
    result = run_writer(path, "--force", status=1)
    assert (result.stdout, result.stderr.startswith(f"error: cannot write {path}")) == ("", True)


@pytest.mark.parametrize("command", ["referee", "play"])
def test_replay_is_written_when_stdout_is_closed(tmp_path, command):
    closed, output = os.pipe()
    os.close(closed)
    argv = [sys.executable, "-m", "tulips", *map(str, WRITERS[command]), "out"]
    subprocess.run(argv, cwd=tmp_path, input=b"", stdout=output, check=False)
    os.close(output)
    assert "greedy" in Replay.load(tmp_path / "out").players


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP"])
def test_play_saves_an_interrupted_game(tulips, tmp_path, name):
    argv = [sys.executable, "-u", "-m", "tulips", *map(str, WRITERS["play"]), "out"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    # A shell's background job would pass on an ignored SIGINT.
    pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(argv, cwd=tmp_path, **pipes) as play:
        play.stdin.write(b"3 4\n")
        play.stdin.flush()
        assert any(b"greedy:" in line for line in play.stdout)
        play.send_signal(getattr(signal, name))
        assert play.wait(60) == 130
    # Quitting before the first move does not overwrite the saved game.
    tulips(*WRITERS["play"], "out", stdin="quit\n")
    replay = Replay.load(tmp_path / "out")
    assert (replay.game().history[0], len(replay.turns)) == ((3, 4), 2)
    assert replay.outcome.reason == "interrupted"
