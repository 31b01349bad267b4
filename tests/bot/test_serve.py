import os
import signal
import subprocess
import sys

import psutil
import pytest

from polling import wait_until
from tulips import Game


def test_serve_redirects_prints_to_stderr():
    script = "import tulips; tulips.serve(lambda game: print('log') or game.legal_moves()[0])"
    argv, text = [sys.executable, "-c", script], Game(1).to_input()
    process = subprocess.run(argv, input=text, capture_output=True, text=True, check=True)
    assert (process.stdout, process.stderr) == ("0 0\n", "log\n")


def signal_when_blocked(bot, signal_number):
    wait_until(lambda: psutil.Process(bot.pid).status() != psutil.STATUS_RUNNING)
    bot.send_signal(signal_number)


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("serve", ["serve(lambda game: (0, 0))", "Bot(nodes=5).serve()"])
def test_blocked_read_raises_on_sigint_and_survives_other_signals(serve):
    program = f"""
import os, signal, tulips
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGUSR1, lambda *_: os.write(1, b"handled\\n"))
signal.signal(signal.SIGALRM, signal.SIG_DFL)
signal.alarm(600)
try:
    tulips.{serve}
except KeyboardInterrupt:
    print("interrupted")"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as bot:
        for include_header, signal_number, expected_output in [
            (True, signal.SIGUSR1, b"handled\n"),
            (False, signal.SIGINT, b"interrupted\n"),
        ]:
            bot.stdin.write(Game(1).to_input(opening=include_header).encode())
            assert tuple(map(int, bot.stdout.readline().split()[:2])) in Game(1).legal_moves()
            signal_when_blocked(bot, signal_number)
            assert bot.stdout.readline() == expected_output
        assert bot.wait() == 0
