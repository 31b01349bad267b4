import os
import random
import subprocess
import sys
import unicodedata

import pytest

from bots import LONG_TIMEOUTS
from tulips import _engine, export
from tulips.arena import Rules, referee

# CI sets this to CodinGame's version of Rust.
RUSTC = os.environ.get("EXPORT_RUSTC", "rustc")


def compile_bot(source, directory, *flags):
    (directory / "bot.rs").write_bytes(source.encode())
    result = subprocess.run([RUSTC, *flags, "bot.rs"], cwd=directory, capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")
    return str(directory / "bot")


def play_against_greedy(command, nodes):
    player = [*command, "--nodes", str(nodes), "--seed", "7"]
    replay = referee(player, "greedy", 11, Rules(**LONG_TIMEOUTS))
    assert replay.outcome.winner == "tulips"
    return [(turn.move, turn.comment) for turn in replay.turns]


@pytest.mark.parametrize(
    ("flags", "nodes"), [(["--edition=2024", "-O"], 500), (["--edition=2021"], 30)]
)
def test_exported_bot_plays_the_same_game_as_the_wheel(tulips, tmp_path, flags, nodes):
    tulips("export", "bot.rs")
    source = (tmp_path / "bot.rs").read_text("utf-8")
    assert all(unicodedata.is_normalized(form, source) for form in ("NFC", "NFD", "NFKC", "NFKD"))
    pasted = source.replace("\n", "\r\n")
    assert len(pasted.encode("utf-16-le")) // 2 <= 98_000
    turns = play_against_greedy([compile_bot(pasted, tmp_path, *flags)], nodes)
    assert turns == play_against_greedy([sys.executable, "-m", "tulips.bot"], nodes)
    assert turns[0][1].startswith("win ")


def test_corrupted_weights_give_an_error(tmp_path):
    source = export.generate_rust_source(time_ms=5)
    index = source.rindex("\n", 0, -2000) + 1
    bot = compile_bot(source[:index] + source[index + 1 :], tmp_path, "--edition=2024")
    result = subprocess.run([bot], input=b"", capture_output=True)
    assert (result.returncode, b"do not match their checksum" in result.stderr) == (1, True)


def test_oversized_weights_report_the_excess(tulips, tmp_path):
    rng = random.Random(1)
    noise = [rng.randint(-1023, 1023) for _ in _engine.unpack_weights(_engine.read_weights())]
    (tmp_path / "noise.weights").write_bytes(_engine.pack_weights(noise))
    result = tulips("export", "bot.rs", "--weights", "noise.weights", status=1)
    assert "more than 98,000" in result.stderr
    assert not (tmp_path / "bot.rs").exists()
