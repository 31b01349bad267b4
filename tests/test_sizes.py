"""Oversized inputs are refused, and running out of memory is an exception."""

import subprocess
import sys

import pytest

from tulips import Game, Lawn, Outcome
from tulips.rl import BatchEnv

HUGE_RANGE, LONG_TEXT = range(10**12), "S" * 2**21
OVERSIZED_CALLS = {
    "rows": lambda: Game(rows=HUGE_RANGE),
    "row": lambda: Game(rows=[LONG_TEXT]),
    "field": lambda: Game(rows=LONG_TEXT),
    "input": lambda: Game.from_input(bytes(2**25 + 1)),
    "reason": lambda: Game(1).forfeit(LONG_TEXT),
    "outcome": lambda: Outcome(None, LONG_TEXT, (0, 0)),
    "history": lambda: Game(1).__setstate__((1, HUGE_RANGE, None)),
    "lawn": lambda: Lawn.random(10**6, 1),
    "batch": lambda: BatchEnv(10**9),
}


@pytest.mark.parametrize("name", OVERSIZED_CALLS)
def test_oversized_input_is_refused(name):
    with pytest.raises(ValueError, match=r"too large|must be from"):
        OVERSIZED_CALLS[name]()


def run_with_memory_limit(setup, code, cwd=None):
    """Run `code` with 16 MB more address space than the process has after `setup`."""
    program = f"""
import pickle, resource, numpy, psutil, pytest, tulips.cli
from tulips import Lawn
from tulips.rl import BatchEnv
{setup}
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**24, -1))
{code}"""
    result = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, cwd=cwd
    )
    assert result.returncode == 0, result.stderr
    return result


linux_only = pytest.mark.skipif(
    sys.platform != "linux", reason="needs a limit on the address space"
)


@linux_only
def test_large_lawn_raises_memory_error():
    calls = "lambda: lawn.mow().mow(), lawn.to_numpy, lawn.__str__, lambda: lawn.rows"
    calls += ", lambda: lawn.step(1).lawn.rows"
    calls += ", lambda: Lawn.parse(text), lambda: Lawn.random(50_000, 1)"
    run_with_memory_limit(
        "lawn = Lawn.random(7000, 1); text = str(lawn)",
        f"for call in {calls}: pytest.raises(MemoryError, call).match('a lawn of')",
    )


@linux_only
def test_large_batch_raises_memory_error():
    run_with_memory_limit(
        "env = BatchEnv(20_000); arrays = env.reset(seed=1); actions = numpy.zeros(20_000, int)",
        "pytest.raises(MemoryError, BatchEnv(2**20).reset)\n"
        "pytest.raises(MemoryError, env.step, actions)\n"
        "del arrays; assert len(env.reset(seed=1)[0]) == 20_000",
    )


@linux_only
def test_lawn_command_continues_after_memory_error(tmp_path):
    (tmp_path / "large").write_text(str(Lawn.random(7000, 1)))
    (tmp_path / "small").write_text("*")
    run = "assert tulips.cli.main(['lawn', 'large', 'small', '--show']) == 1"
    result = run_with_memory_limit("", run, cwd=tmp_path)
    assert result.stderr == "error: there is not enough memory for a lawn of 7000 by 7000\n"
    assert result.stdout == "small:\n/\n"


@linux_only
@pytest.mark.parametrize("threads", [1, 256])
def test_searching_opponent_does_not_abort_without_memory(threads):
    code = f"""
try:
    env = BatchEnv(300, "bot:nodes=20", threads={threads})
    assert env.step(env.reset(0)[1].argmax(axis=1)).masks.any(axis=1).all()
except MemoryError:
    pass"""
    run_with_memory_limit("BatchEnv(1, 'greedy').reset()", code)
