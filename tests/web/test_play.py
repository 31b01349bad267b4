"""The `tulips play` command."""

import os
import select
import subprocess
import sys

import pytest

from models import STAR
from tulips import Game
from tulips.arena import Replay, referee

PLAY_COMMAND = [sys.executable, "-u", "-m", "tulips", "play", "--seed", "1", "--opponent", "miser"]


def test_game_with_hint_and_undo(tulips, tmp_path):
    stdin = "undo\nunknown\n99 0\n3, 4\nundo\nhint\n1 1\n2 2\n"
    arguments = "--seed", 1, "--level", 1, "--turns", 2, "--save", "game.json"
    stdout = tulips("play", *arguments, stdin=stdin).stdout
    for text in ("no move to undo", "off the field", "You: 3 4", "win chance", "Your accuracy"):
        assert text in stdout
    replay = Replay.load(tmp_path / "game.json")
    assert (replay.game().history[::2], replay.outcome.reason) == (((1, 1), (2, 2)), "last turn")


def test_saved_game_is_resumed(tulips, tmp_path):
    arguments = "--seed", 1, "--side", "daisies", "--nodes", 9
    stdout = tulips("play", *arguments, stdin="save\n0 0\nSAVE 'My Game.json'\nquit\n").stdout
    assert "Name a file" in stdout
    saved = Replay.load(tmp_path / "My Game.json")
    assert (saved.players, saved.result[:10]) == (("bot:nodes=9", "you"), "unfinished")
    tulips("play", "My Game.json", "--save", "My Game.json", stdin="0 1\nresign\n")
    resumed = Replay.load(tmp_path / "My Game.json")
    assert (resumed.seed, resumed.players, resumed.turns[:3]) == (1, saved.players, saved.turns)
    assert (len(resumed.turns), resumed.result) == (5, "tulips win: daisies resigned")


def test_start_replay_is_neither_executed_nor_overwritten(tulips, tmp_path):
    replay = referee("greedy", "greedy", 5)._replace(players=("touch marker", "you"))
    replay.save(tmp_path / "start.json", sealed=True)
    stdout = tulips(
        "play", "start.json", "--ply", 9, stdin="save start.json\nsave new.json\n"
    ).stdout
    assert "against Computer (level 3)" in stdout
    assert "refusing to overwrite" in stdout
    assert Replay.load(tmp_path / "start.json") == replay
    assert Replay.load(tmp_path / "new.json").turns == replay.turns[:9]
    assert "0 to" in tulips("play", "start.json", "--ply", 999, status=1).stderr


def test_file_edited_during_game_is_kept(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [*PLAY_COMMAND, "--save", "game.json"]
    with subprocess.Popen(command, cwd=tmp_path, text=True, **pipes) as process:
        process.stdin.write("3 4\nsave\n")
        process.stdin.flush()
        assert any("Saved" in line for line in process.stdout)
        edited_text = (tmp_path / "game.json").read_text().replace("miser", "my rival")
        (tmp_path / "game.json").write_text(edited_text)
        _, stderr = process.communicate("3 5\nquit\n", timeout=120)
    assert "saved as game-2.json" in stderr
    assert (tmp_path / "game.json").read_text() == edited_text
    assert Replay.load(tmp_path / "game-2.json").game().history[::2] == ((3, 4), (3, 5))


def test_source_file_is_opponent(tulips, tmp_path):
    tulips("export", "--starter", "bot.py")
    tulips("play", "--opponent", "bot.py", "--save", "game.json", stdin="5 5\nundo\n6 6\n7 7\n")
    replay = Replay.load(tmp_path / "game.json")
    assert replay.players == ("you", "bot.py")
    assert (replay.game().history[::2], len(replay.turns)) == (((6, 6), (7, 7)), 4)


def test_stderr_of_crashed_opponent_is_escaped(tulips, tmp_path):
    (tmp_path / "bot.py").write_text(r"raise SystemExit('\x1b[2J[red]oops')")
    stdout = tulips("play", "--opponent", "bot.py", stdin="5 5\n").stdout
    assert "bot.py forfeits, crash" in stdout
    assert r"\x1b[2J[red]oops" in stdout


def test_hint_gives_reason_and_review_starts_with_turning_point(tulips):
    start = Game(rows=STAR, gold=(0, 500), turns_left=1)
    stdout = tulips("play", start.notation, stdin="hint\n7 7\n").stdout
    hint_text, review_text = " ".join(stdout.split()).split("You: 7 7")
    assert "196,417" in hint_text.partition("(3, 3)")[2]
    assert "Move 1 (blunder, the turning point): Missed a harvest of 196,417" in review_text


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX terminal")
def test_terminal_has_line_editing_history_and_confirmation(tmp_path):
    pytest.importorskip("readline")
    controller, terminal = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    environment = os.environ | {"TERM": "xterm", "INPUTRC": os.devnull}
    left, up = "\x1b[D", "\x1b[A"
    with subprocess.Popen(PLAY_COMMAND, cwd=tmp_path, env=environment, **streams) as process:
        try:
            for keys in (f"34{left} ", f"{up}\b5", "3 5", "n", "resign", "save game.json", ""):
                output = b""
                while not output.endswith(b"[y/N] " if keys == "n" else b"> "):
                    assert select.select([controller], [], [], 120)[0], output
                    output += os.read(controller, 4096)
                os.write(controller, f"{keys}\r".encode())
            assert process.wait(120) == 0
        finally:
            process.kill()
            os.close(controller)
            os.close(terminal)
    assert Replay.load(tmp_path / "game.json").game().history[::2] == ((3, 4), (3, 5))
