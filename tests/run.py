"""Installs tulips and its test tools into .venv, then runs the Rust and the Python tests."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

if __name__ == "__main__":
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet"]
    for command in (
        [*pip, "pip>=25.1"],
        [*pip, ".[train,dask,rl]", "--group", "test"],
        ["cargo", "test", "--locked", "--quiet"],
        [PYTHON, "-m", "pytest", *sys.argv[1:]],
    ):
        if status := subprocess.run(command, cwd=ROOT).returncode:
            sys.exit(status)
