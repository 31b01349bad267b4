"""Checks that a bot is ready to submit to CodinGame. The exit status is 0 only if it is."""

import argparse
import os
import tempfile
import time
from functools import cache

from rich.console import Console

from tulips._text import escape_control_characters
from tulips.cli.options import PLAYER_HELP
from tulips.cli.output import quote_argument
from tulips.cli.progress import create_progress_bar
from tulips.submission.check import check_player
from tulips.submission.scenarios import SCENARIOS

_LABELS = {True: "ok", False: "FAIL", None: "skip"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("player", metavar="PLAYER", help=PLAYER_HELP)
    add("--out", default="checks", metavar="DIR", help="for replays of failures (default: checks)")


def run(args: argparse.Namespace) -> int:
    @cache
    def create_replay_directory() -> str:
        os.makedirs(args.out, exist_ok=True)
        name = tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M%S-"), dir=args.out)
        return os.path.join(args.out, os.path.basename(name))

    failure_count, console = 0, Console()
    with create_progress_bar(console) as progress:
        task = progress.add_task("games", total=len(SCENARIOS))
        for result in check_player(args.player, on_game=lambda: progress.advance(task)):
            lines = [escape_control_characters(result.message), *filter(None, result.details)]
            if result.passed is False:
                failure_count += 1
                if result.replay:
                    path = os.path.join(create_replay_directory(), f"{failure_count}.json")
                    result.replay.save(path)
                    lines.append(f"tulips view {quote_argument(path)}")
            prefix = f"{_LABELS[result.passed]:<5}{result.name:<15}"
            console.out(prefix + ("\n" + " " * len(prefix)).join(lines), highlight=False)
    print("Not ready to submit." if failure_count else "Ready to submit.")
    return int(failure_count > 0)
