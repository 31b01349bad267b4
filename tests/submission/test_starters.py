import os
import sys

from tulips.arena import Rules, referee
from tulips.export.starters import read_starter

# CI sets it to the platform's version.
STARTER_PYTHON = os.environ.get("STARTER_PYTHON", sys.executable)


def test_python_starter_beats_random_on_the_platform_version(tmp_path):
    path = tmp_path / "bot.py"
    path.write_text(read_starter(path))
    rules = Rules(turn_ms=None, first_turn_ms=None)
    assert (
        referee([STARTER_PYTHON, "-I", "-S", path], "random", 3, rules).outcome.winner == "tulips"
    )
