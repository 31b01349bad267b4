"""Play Tulips and Daisies in the terminal, against the bot or any other player."""

import argparse
import itertools
import os
import signal
import sys
from contextlib import closing, suppress

from tulips._engine import Game
from tulips._storage.overwrite import check_overwrite, is_replaceable
from tulips._termination import Termination
from tulips._text import escape_control_characters
from tulips._types import SIDES, get_opponent
from tulips.cli import options
from tulips.cli.terminal_game import TerminalGame
from tulips.players.spec import PlayerLike
from tulips.referee.live import LiveGame
from tulips.replay import REPLAY_FOOTER, Replay
from tulips.replay.positions import load_position
from tulips.web.opponents import get_human_side, is_safe_opponent

DEFAULT_LEVEL = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("start", nargs="?", metavar="START", help="a replay to continue, a notation or a seed")
    add("--ply", type=int, metavar="N", help="where to continue (default: the last playable ply)")
    add("--opponent", metavar="PLAYER", help=options.PLAYER_HELP)
    options.add_bot_options(parser, default=f"level {DEFAULT_LEVEL}")
    add("--side", choices=SIDES, help="yours (default: as in your saved game, or the side to move)")
    add("--seed", type=int, metavar="N", help="the field (default: random)")
    add("--turns", type=int, metavar="N", help="turns for each player (default: 128)")
    add("--save", metavar="FILE", help="write the replay on exit, also after Ctrl-C")
    add("--force", action="store_true", help="overwrite a file that was modified")


def run(args: argparse.Namespace) -> None:
    start = _load_start(args)
    saved_side = get_human_side(start)
    side = args.side or saved_side or LiveGame(start, ply=args.ply).game.side
    opponent_side = get_opponent(side)
    saved_opponent = start.players[SIDES.index(opponent_side)] if saved_side else None
    live_game = LiveGame(start, {opponent_side: _select_opponent(args, saved_opponent)}, args.ply)
    is_unfinished = start.outcome.termination is Termination.UNFINISHED
    is_continuation = is_unfinished and len(live_game.turns) == len(start.turns)

    def check_path(path: str) -> None:
        """Raise unless `path` is replaceable. START is replaced only by its own continuation."""
        paths = path, args.start or ""
        is_start_file = all(map(os.path.exists, paths)) and os.path.samefile(*paths)
        footers = [REPLAY_FOOTER] if is_continuation or not is_start_file else []
        check_overwrite(path, *footers, force=args.force)

    def save_replay(path: str) -> None:
        check_path(path)
        live_game.replay().save(path, sealed=True)

    terminal_game = TerminalGame(live_game, side, save_replay, args.save)
    if args.save:
        check_path(args.save)
    # A kill or a closed terminal saves the game and stops the opponent, as Ctrl-C does.
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    # The import gives `input` line editing and history. The Windows console has its own.
    with suppress(ImportError):
        import readline  # noqa: F401
    with closing(live_game):
        try:
            terminal_game.run_loop()
        finally:
            # A game without a move of the person's does not replace an earlier game.
            if args.save and (terminal_game.has_moved or args.force or is_replaceable(args.save)):
                _save_on_exit(live_game.replay(), args.save, args.force)


def _load_start(args: argparse.Namespace) -> Replay:
    if args.start is None:
        return Replay.of(Game(args.seed, turns_left=args.turns))
    if args.seed is not None or args.turns is not None:
        raise ValueError("--seed and --turns set up a new game: pass them or START, not both")
    start = load_position(args.start)
    return start if isinstance(start, Replay) else Replay.of(start)


def _select_opponent(args: argparse.Namespace, saved_opponent: str | None) -> PlayerLike:
    if args.opponent:
        return str(args.opponent)
    parse_bot_options = {
        name: value
        for name in options.BOT_OPTION_NAMES
        if (value := getattr(args, name)) is not None
    }
    if saved_opponent and not parse_bot_options and is_safe_opponent(saved_opponent):
        return saved_opponent
    if parse_bot_options.keys() <= {"weights", "threads"}:
        parse_bot_options["level"] = DEFAULT_LEVEL
    spec = ",".join(
        f"{name}={value}".removesuffix(".0") for name, value in parse_bot_options.items()
    )
    return f"bot:{spec}", options.create_bot(args, level=DEFAULT_LEVEL)


def _save_on_exit(replay: Replay, path: str, force: bool) -> None:
    """Write `replay` to `path`, or to a numbered sibling if `path` was modified during the game."""
    if force or is_replaceable(path, REPLAY_FOOTER):
        replay.save(path, sealed=True)
        return
    stem, extension = os.path.splitext(path)
    siblings = (f"{stem}-{number}{extension}" for number in itertools.count(2))
    new_path = next(itertools.filterfalse(os.path.lexists, siblings))
    replay.save(new_path, sealed=True)
    message = f"{path} was modified during the game, so the game is saved as {new_path}"
    print(escape_control_characters(message), file=sys.stderr)
