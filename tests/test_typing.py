"""The stubs reject what the extension rejects, and accept what it accepts."""

import ast
import re

import pytest

import stub_docs
from tulips import _engine

# A line that ends with "# error" must fail the type check, and no other line may.
PROGRAM = """\
import numpy as np
from tulips import Bot, Game, Lawn, Move, Replay, Side

side: Side = "daisies"
game = Game(np.int64(1), side=side, gold=np.array([5, 6]), turns_left=np.int32(3))
move: Move = Bot(nodes=np.int64(5), cpuct=1.2).choose(game, nodes=np.int64(5))
game.play(np.array(move))
Lawn.random(np.int64(3), np.int64(1)).mow(np.int64(2))
Replay.of(game).turns_of("tulips")
Game(side="tulip")  # error
Bot(cpcut=1.2)  # error
game.forfeit("resigned", "daisy")  # error
Replay.of(game).turns_of("tulip")  # error
"""


def test_mypy_reports_exactly_the_invalid_lines(tmp_path):
    mypy_api = pytest.importorskip("mypy.api")
    path = tmp_path / "program.py"
    path.write_text(PROGRAM)
    output, _, _ = mypy_api.run(["--strict", "--cache-dir", str(tmp_path), str(path)])
    reported = {int(number) for number in re.findall(r"program\.py:(\d+): error", output)}
    lines = PROGRAM.splitlines()
    assert reported == {number for number, line in enumerate(lines, 1) if "# error" in line}, output


def test_lines_without_type_errors_run():
    exec("\n".join(line for line in PROGRAM.splitlines() if "# error" not in line), {})


def test_stub_declares_every_search_setting():
    classes = ast.walk(ast.parse(stub_docs.STUB.read_text("utf-8")))
    settings = next(node for node in classes if getattr(node, "name", "") == "_SearchSettings")
    declared = {field.target.id for field in settings.body}
    assert declared == {name for name, *_ in _engine.SEARCH_SETTINGS}
