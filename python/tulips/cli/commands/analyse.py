"""Shows the best moves in a position, and a heat map of the search's visits."""

import argparse
import dataclasses
import json
import sys

from rich import box
from rich.console import Console
from rich.table import Table

from tulips._candidate import Candidate
from tulips._engine import Game, cores
from tulips._types import SIDES, Move
from tulips.cli import options
from tulips.cli.field_output import render_field
from tulips.cli.review_output import print_judgement
from tulips.replay import Replay
from tulips.replay.positions import load_position
from tulips.review import RankedMove, estimate_move_lead, format_line, judge, rank_moves
from tulips.review.explanation import truncate_line

DEFAULT_NODES = 200_000
_MAX_MOVES = 256
_MIN_HEAT_FRACTION = 0.005
_POSITION_HELP = "a seed, a notation, or a replay or a turn's input in a file, a pipe or -"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("position", nargs="*", help=_POSITION_HELP)
    add("--seed", type=int, metavar="N", help="the start of that seed's game")
    add(
        "--ply",
        type=int,
        metavar="K",
        help="of a replay: the position after K turns (default: 0); the next move is judged",
    )
    add("--side", choices=SIDES, help="whose input it is, if it has no header lines")
    add(
        "--top",
        type=options.parse_positive_int,
        default=5,
        metavar="N",
        help="moves to list (default: 5)",
    )
    add(
        "--move",
        type=int,
        nargs=2,
        action="append",
        default=[],
        metavar=("ROW", "COL"),
        help="evaluate this move too, by a search of its own; may be repeated",
    )
    add("--json", action="store_true", help="print the moves as JSON")
    default_threads = "the physical cores with --time-ms, else 1"
    options.add_bot_options(parser, f"{DEFAULT_NODES} nodes", default_threads)
    options.add_search_options(parser)


def run(args: argparse.Namespace) -> None:
    game, played_move = _load_position(args)
    thread_count = cores()[1] if args.time_ms else 1
    bot = options.create_bot(args, default_threads=thread_count, nodes=DEFAULT_NODES)
    # These come first, so that an illegal move is refused at once.
    given = _add_leads(game, bot.analyse(game, moves=args.move))
    candidates = bot.analyse(game, top=_MAX_MOVES)
    # Only the shipped engine's moves are ranked as its hints are.
    is_shipped = args.weights is None and args.level is None and args.elo is None
    best = (rank_moves if is_shipped else _add_leads)(game, candidates[: args.top])
    judgement = played_move and judge(game, played_move)
    if args.json:
        result = {
            "notation": game.notation,
            "nodes": bot.nodes_searched,
            "threads": bot.threads,
            "moves": [*map(_serialize_move, best)],
            "given": [*map(_serialize_move, given)],
            "played": judgement and judgement._asdict(),
        }
        print(json.dumps(result))
        return
    table = Table("move", "win chance", "lead", "visits", "prior", "line", box=box.HORIZONTALS)
    for section in best, given:
        for move in section:
            table.add_row(*_format_row(move))
        table.add_section()
    console = Console(highlight=False, markup=False)
    console.print(render_field(game, _create_heat_map(candidates)))
    console.print(f"Numbers are each tile's per cent of the visits; {bot.nodes_searched:,} nodes.")
    console.print(table)
    if judgement:
        print_judgement(console, judgement)


def _load_position(args: argparse.Namespace) -> tuple[Game, Move | None]:
    """Return the position, and the move that a replay has in it."""
    argument = " ".join(args.position)
    if not argument and args.seed is None and sys.stdin and not sys.stdin.isatty():
        argument = "-"
    if bool(argument) == (args.seed is not None):
        args.parser.error(f"give one position: {_POSITION_HELP}")
    source = load_position(argument, args.side) if argument else Game(args.seed)
    if isinstance(source, Replay):
        ply = args.ply or 0
        return source.game(ply), source.turns[ply].move if ply < len(source.turns) else None
    if args.ply is not None:
        args.parser.error("--ply requires a replay")
    return source, None


def _add_leads(game: Game, candidates: list[Candidate]) -> list[RankedMove]:
    return [RankedMove(move, estimate_move_lead(game, move.move)) for move in candidates]


def _create_heat_map(candidates: list[Candidate]) -> dict[Move, tuple[str, str]]:
    total_visits = max(sum(candidate.visits for candidate in candidates), 1)
    marks = {}
    for candidate in candidates:
        if (fraction := candidate.visits / total_visits) >= _MIN_HEAT_FRACTION:
            heat = fraction**0.4
            colour = f"rgb({int(40 + 200 * heat)},{int(50 + 30 * heat)},{int(140 * (1 - heat))})"
            marks[candidate.move] = f"{min(100 * fraction, 99):.0f}", f"bold white on {colour}"
    return marks


def _serialize_move(move: RankedMove) -> dict[str, object]:
    return dataclasses.asdict(move.candidate) | {"lead": round(move.lead, 1)}


def _format_row(move: RankedMove) -> list[str]:
    candidate = move.candidate
    return [
        "{} {}".format(*candidate.move),
        f"{candidate.win_chance:.1%}" + " (proven)" * candidate.proven,
        f"{round(move.lead):+,}",
        f"{candidate.visits:,}",
        f"{candidate.prior:.1%}",
        format_line(truncate_line(candidate.line)[1:]),
    ]
