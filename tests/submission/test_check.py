import re
import sys

import pytest
from projects import C_PROJECT, PYTHON_PROJECT, write_project

from tulips import Replay, Termination
from tulips.arena import Rules
from tulips.cli import main
from tulips.export.starters import read_starter
from tulips.players.spec import resolve_player
from tulips.submission import check
from tulips.submission.imports import find_missing_imports
from tulips.submission.scenarios import SCENARIOS, play_scenarios

STARTER = read_starter("bot.py")
ANSWER = "        print(*choose_move("


@pytest.fixture
def run_check(tmp_path, monkeypatch, capsys):
    """Checks a source with limits that a loaded machine meets. Returns the lines by check name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(check, "_RULES", Rules(turn_ms=10_000, first_turn_ms=30_000))
    monkeypatch.setattr(check, "SCENARIOS", [item for item in SCENARIOS if item.size == 8][::2])

    def run(source, expected_status, name="bot.py"):
        (tmp_path / name).write_text(source, "utf-8")
        assert main(["check", name]) == expected_status
        entries = re.split(r"\n(?! )", capsys.readouterr().out)
        return {entry[5:20].strip(): " ".join(entry.split()) for entry in entries}

    return run


def load_replay(line):
    return Replay.load(line.partition("tulips view ")[2])


def test_starter_is_ready(run_check, tmp_path):
    lines = run_check(STARTER, 0)
    for name in ("size", "imports", "build", "first answer", "later answers", "games"):
        assert lines[name].startswith("ok"), lines[name]
    assert not (tmp_path / "checks").exists()


def test_scenarios_reach_the_hard_positions():
    reports, reached = play_scenarios(resolve_player("greedy"), SCENARIOS, Rules()), set()
    for scenario, (replay, _) in zip(SCENARIOS, reports, strict=True):
        seat = scenario.side == "daisies"
        for game, turn in zip(replay.positions(), replay.turns, strict=False):
            assert (game.width, game.height) == (scenario.size, scenario.size)
            if game.side == scenario.side:
                reached |= {(scenario.opponent, "no gold")} if game.gold[seat] == 0 else set()
                reached |= set() if "S" in "".join(game.rows) else {(scenario.opponent, "no soil")}
            elif turn.move and game.rows[turn.move[0]][turn.move[1]] == "TD"[seat]:
                reached.add((scenario.opponent, "overwritten"))
    expected = {"overwriter": "overwritten", "gold-starver": "no gold", "soil-filler": "no soil"}
    assert set(expected.items()) <= reached


def test_crash_without_soil_comes_with_a_replay(run_check):
    lines = run_check(STARTER.replace(ANSWER, f'        "".join(field).index("S")\n{ANSWER}'), 1)
    assert re.match(r"FAIL games crash in \d of 3.*substring not found", lines["games"])
    replay = load_replay(lines["games"])
    assert replay.outcome.termination is Termination.CRASH
    assert "S" not in "".join(replay.game().rows)


def test_hanging_first_answer_fails(run_check, monkeypatch):
    monkeypatch.setattr(check, "_RULES", Rules(first_turn_ms=100))
    lines = run_check(STARTER.replace(ANSWER, f'        __import__("time").sleep(2)\n{ANSWER}'), 1)
    assert lines["first answer"].startswith("FAIL")
    assert load_replay(lines["first answer"]).outcome.reason == "timeout"


@pytest.mark.skipif(sys.platform != "linux", reason="peak memory is measured on Linux")
def test_peak_memory_is_compared_with_the_limit(run_check, monkeypatch):
    monkeypatch.setattr(check, "MAX_MEMORY_BYTES", 64 << 20)
    lines = run_check(f'len(b"x" * (100 << 20))\n{STARTER}', 1)
    assert re.match(r"FAIL memory 1\d\d of 64 MB", lines["memory"])


def test_size_counts_utf_16_code_units(run_check):
    lines = run_check(f"# {'🌷' * 50_000}\n{STARTER}", 1)
    assert lines["size"].startswith("FAIL size 102,")


def test_build_error_is_shown(run_check):
    assert "undeclared_name" in run_check("int main() { undeclared_name; }", 1, "bot.cpp")["build"]


def test_project_must_be_bundled_and_its_bundle_passes(run_check, tmp_path):
    write_project(tmp_path, PYTHON_PROJECT)
    assert "tulips bundle" in run_check(PYTHON_PROJECT["main.py"], 1, "main.py")["size"]
    assert main(["bundle", "main.py", "-o", "bot.py"]) == 0
    lines = run_check((tmp_path / "bot.py").read_text("utf-8"), 0)
    assert lines["imports"].startswith("ok")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import numpy, collections.abc", []),
        ("def load():\n    from torch import nn\n    import tulips", ["torch", "tulips"]),
        ("try:\n    import numba\nexcept ImportError:\n    import rich", ["rich"]),
        ("from itertools import batched", ["Python 3.12 (the platform has 3.11)"]),
        ("type Move = tuple[int, int]", ["Python 3.12 (the platform has 3.11)"]),
    ],
)
def test_missing_python_imports(tmp_path, code, expected):
    (tmp_path / "bot.py").write_text(f"{code}\n{STARTER}")
    assert find_missing_imports(resolve_player(tmp_path / "bot.py")) == expected


def test_third_party_header_is_missing(tmp_path):
    header = "#include <sys/time.h>\n#include <boost/any.hpp>\n"
    files = {"main.c": header + C_PROJECT["main.c"], "include/boost/any.hpp": ""}
    write_project(tmp_path, C_PROJECT | files)
    player = resolve_player("build -isysteminclude main.c", str(tmp_path))
    assert find_missing_imports(player) == ["<boost/any.hpp>"]
