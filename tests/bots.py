"""Small bots, and helpers for the tests that run them."""

import os
import shutil
import sys
from pathlib import Path

import pytest

# Fields of `Rules` that no working bot exceeds, even on a loaded machine.
LONG_TIMEOUTS = {"turn_ms": 60_000, "first_turn_ms": 60_000}

_PRELUDE = """
import os, subprocess, sys, time
def read_turns():
    header = [sys.stdin.readline() for _ in range(3)]
    height = int(header[0].split()[1])
    while first_line := sys.stdin.readline():
        lines = [first_line, *(sys.stdin.readline() for _ in range(height + 1))]
        yield "".join(header + lines)
        header = []
def write_output(data):
    os.write(1, data if isinstance(data, bytes) else data.encode())
def find_cheapest(turn):
    rows = [line for line in turn.split() if line.isupper()]
    tiles = ((r, c, t) for r, row in enumerate(rows) for c, t in enumerate(row))
    return "%d %d" % min(tiles, key=lambda tile: "SGRTD".index(tile[2]))[:2]
"""
CHEAPEST_TILE_LOOP = "for turn in read_turns(): write_output(find_cheapest(turn) + '\\n')"


def create_script(body):
    """Return Python source in which `body` can use the functions of `_PRELUDE`."""
    return _PRELUDE + body


def create_command(body):
    return [sys.executable, "-S", "-c", create_script(body)]


def create_commenting_script(comment, setup=""):
    """Return a bot that runs `setup`, and appends the f-string `comment` to each answer."""
    loop = f"for turn in read_turns(): write_output(f'''{{find_cheapest(turn)}} {comment}\\n''')"
    return create_script(f"{setup}\n{loop}")


def create_scripted_command(answers, log_path):
    """Return a bot that gives `answers`, and writes its input to `log_path`."""
    return create_command(
        f"log = open({str(log_path)!r}, 'w')\n"
        f"for answer, turn in zip({answers!r}, read_turns()):\n"
        "    log.write(turn); log.flush(); write_output(answer)\n"
        "time.sleep(600)"
    )


def write_files(files):
    """Write each text to its path. A text with a shebang becomes executable."""
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
        Path(name).chmod(0o755 if text.startswith("#!") else 0o644)


def require_program(program):
    """Return a mark that skips a test without `program`, unless CI requires every toolchain."""
    is_missing = os.name != "posix" or shutil.which(program) is None
    is_optional = not os.environ.get("TULIPS_REQUIRE_TOOLCHAINS")
    return pytest.mark.skipif(is_missing and is_optional, reason=f"needs {program}")
