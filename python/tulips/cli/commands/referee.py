"""Play one game between two bots, as the official referee does, for people and league tools."""

import argparse
import os
import re
import sys

from tulips._engine import Game
from tulips._storage.overwrite import check_overwrite
from tulips._text import escape_control_characters
from tulips._types import SIDES
from tulips.cli import game_options, options
from tulips.referee.game import Rules, play_game
from tulips.referee.league import FORMATTERS, Attribute, parse_attributes
from tulips.replay import REPLAY_FOOTER, Replay, forfeit_of

_STDERR_LINE_COUNT = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-p1", required=True, metavar="CMD", help=f"tulips: {options.PLAYER_HELP}")
    add("-p2", required=True, metavar="CMD", help="daisies")
    add("--seed", type=int, metavar="N", help="the field (default: random, and printed)")
    add("-d", nargs="*", action="extend", default=[], metavar="seed=N", help="the same as --seed")
    add("--from", dest="replay", metavar="REPLAY", help="continue from a position of this replay")
    add("--ply", type=int, metavar="N", help="with --from: after N turns (default: 0)")
    add("-l", "--log", metavar="FILE", help="write the replay")
    add("--force", action="store_true", help="let -l overwrite any file")
    add("-s", "--show", action="store_true", help="watch the game in the browser")
    add("--format", choices=FORMATTERS, default="brutaltester", help="the output format")
    game_options.add_game_options(parser)


def run(args: argparse.Namespace) -> None:
    start, seed = _get_start(args)
    if args.log:
        is_input = (
            args.replay and os.path.exists(args.log) and os.path.samefile(args.log, args.replay)
        )
        check_overwrite(args.log, *[] if is_input else [REPLAY_FOOTER], force=args.force)
    attributes: list[Attribute] = []
    replay, _ = play_game(
        args.p1,
        args.p2,
        start,
        Rules(**game_options.get_game_settings(args)),
        on_stderr=lambda text, seat: attributes.extend(parse_attributes(text, seat)),
    )
    if args.replay is not None:
        replay = replay._replace(seed=seed)
    # A full disk must not prevent printing the scores, nor a closed output saving the replay.
    try:
        if args.log:
            replay.save(args.log, sync=False, sealed=True)
    finally:
        print(FORMATTERS[args.format](replay, attributes), flush=True)
        _print_forfeit(replay)
    if args.show:
        from tulips.web.viewer import show_replay

        show_replay(replay)


def _get_start(args: argparse.Namespace) -> tuple[int | Game | None, int | None]:
    """Return the start of the game, and the seed of its field if that is known."""
    seed = args.seed
    for setting in " ".join(args.d).split():
        if not (match := re.fullmatch(r"seed=([+-]?\d{1,30})", setting)):
            raise ValueError(f"-d takes seed=N, not {setting!r}")
        seed = int(match[1])
    if args.replay is None:
        if args.ply is not None:
            args.parser.error("--ply requires --from")
        return seed, seed
    if seed is not None or args.opening is not None:
        args.parser.error("--from sets the start, so it takes no seed and no --opening")
    from tulips.referee.live import get_playable_game

    replay = Replay.load(args.replay)
    return get_playable_game(replay, args.ply or 0), replay.seed


def _print_forfeit(replay: Replay) -> None:
    """Print nothing without a forfeit, because cg-brutaltester logs standard error as an error."""
    if forfeit := forfeit_of(replay):
        name, turn = replay.players[SIDES.index(forfeit.side)], len(replay.turns_of(forfeit.side))
        headline = f"{forfeit.side} ({name}) forfeit on their turn {turn}, {forfeit}"
        lines = [escape_control_characters(headline), *forfeit.get_stderr_tail(_STDERR_LINE_COUNT)]
        print(*lines, sep="\n    ", file=sys.stderr)
