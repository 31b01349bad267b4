"""The `tulips` command.

Only the module of the called subcommand is imported, because leagues start a referee and its bots
once for each game.
"""

import argparse
import os
import sys

from tulips._engine import __version__
from tulips.cli.output import configure_streams, print_error

COMMANDS = {
    "board": "play, analyse and review games in the browser",
    "play": "play against the bot in the terminal",
    "bot": "run the bot on standard input and output, for any referee",
    "referee": "play one game between two bots, as the official referee does",
    "match": "play many games and rate the players",
    "rate": "find a player's Elo on a fixed scale",
    "tune": "tune a bot's parameters by play",
    "games": "list a directory's games, and find the losses",
    "review": "find the mistakes that lost a game, or a directory of games",
    "test": "score a player on a suite of positions",
    "bundle": "join a project into one source file for CodinGame",
    "check": "check that a bot is ready to submit to CodinGame",
    "view": "watch a replay in the browser",
    "input": "print all that one seat of a replay was sent",
    "analyse": "show the best moves in a position",
    "export": "write the bot, or a starter, as one source file for CodinGame",
    "label": "write a data set of positions with the engine's value, lead and policy",
    "train": "train the bot's network by self-play",
    "bench": "measure the search's speed and print its signature",
    "lawn": "count the flowers on a mown lawn",
}
_EXTRA_BY_MODULE = {"jax": "train", "optax": "train", "matplotlib": "train", "distributed": "dask"}
_EXIT_INTERRUPTED = 130


class _HelpFormatter(argparse.HelpFormatter):
    """A formatter without argparse's slow imports: it creates one to validate every option."""

    def __init__(self, prog: str) -> None:
        # Without a width, argparse imports shutil to measure the terminal.
        super().__init__(prog, width=80)

    def _set_color(self, color: bool) -> None:
        """Defer the import of the color theme, which takes a third of the start-up time."""
        self._use_color = color

    def __getattr__(self, name: str) -> object:
        if name in ("_theme", "_decolor"):
            super()._set_color(self._use_color)  # type: ignore[misc]
        return object.__getattribute__(self, name)


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if argv and argv[0] in COMMANDS:
        return run_command(argv[0], argv[1:], prog=f"tulips {argv[0]}")
    description = "Tulips and Daisies, and Dawn's Lawn."
    parser = argparse.ArgumentParser("tulips", description=description, suggest_on_error=True)
    parser.add_argument("--version", action="version", version=f"tulips {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(argv)
    parser.print_help(sys.stderr)
    return 2


def run_command(name: str, argv: list[str] | None = None, *, prog: str) -> int:
    """Run subcommand `name` and return its exit status. A user's error prints no traceback."""
    configure_streams()
    try:
        command = __import__(f"tulips.cli.commands.{name}", fromlist=["run"])
        parser = argparse.ArgumentParser(
            prog, description=command.__doc__, formatter_class=_HelpFormatter, suggest_on_error=True
        )
        command.add_arguments(parser)
        parser.set_defaults(parser=parser)
        exit_status: int = command.run(parser.parse_intermixed_args(argv)) or 0
        sys.stdout.flush()
        return exit_status
    except BrokenPipeError:
        # Python flushes standard output again at exit, which must not fail.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return _EXIT_INTERRUPTED
    except ModuleNotFoundError as error:
        if error.name not in _EXTRA_BY_MODULE:
            raise
        print_error(_format_install_hint(error.name))
    except (ValueError, OSError, MemoryError) as error:
        print_error(error)
    return 1


def _format_install_hint(module: str) -> str:
    if module in ("jax", "optax") and sys.platform == "darwin" and os.uname().machine == "x86_64":
        return "training needs JAX, which has no build for an Intel Mac or for Python under Rosetta"
    # Double quotes work in every shell, cmd.exe included.
    extra = _EXTRA_BY_MODULE[module]
    return f'{module} is missing: in a clone of tulips, run pip install ".[{extra}]"'
