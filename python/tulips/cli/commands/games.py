"""Lists the games of a match, or a directory of replays from tulips or CodinGame."""

import argparse
import json
import sys
from collections import Counter
from functools import partial

from rich.cells import cell_len

from tulips._termination import Termination
from tulips._text import escape_control_characters
from tulips._types import SIDES
from tulips.arena.listing import list_games, select_games
from tulips.cli.output import quote_argument
from tulips.cli.spreadsheet import write_csv
from tulips.replay.summary import Row

_SINGLE_VALUE_FILTERS = ("loser", "winner", "seat", "cause", "size")
# `termination` repeats `cause`, as an enum for Python callers.
_COLUMNS = [column for column in Row.__annotations__ if column != "termination"]
_MAX_NAME_LENGTH = 24


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIR")
    add_filter = partial(parser.add_argument, action="append")
    add_filter(
        "--loser", "--lost", metavar="NAME", help="games that it lost; part of a name is enough"
    )
    add_filter("--winner", "--won", metavar="NAME", help="games that it won")
    add_filter("--player", metavar="NAME", help="games that it played; twice for games between two")
    add_filter("--seat", choices=SIDES, help="that player's seat, or else the loser's")
    add_filter("--cause", help="such as crash, timeout, 'last turn', adjudicated, or any forfeit")
    add_filter("--size", help="small, medium, large, or WIDTHxHEIGHT")
    add_format = parser.add_mutually_exclusive_group().add_argument
    add_format("--csv", action="store_true", help="print every column, for a spreadsheet")
    add_format("--json", action="store_true", help="print every column, as a JSON list")


def run(args: argparse.Namespace) -> None:
    filters = {}
    for name in _SINGLE_VALUE_FILTERS:
        if len(values := getattr(args, name) or [None]) > 1:
            args.parser.error(f"--{name} may be given only once")
        filters[name] = values[0]
    if not (all_rows := list_games(args.directory)):
        raise ValueError(
            f"{args.directory} holds no games: name a directory of a match, or of replays"
        )
    rows = select_games(all_rows, player=args.player, **filters)
    if args.csv:
        write_csv(sys.stdout, _COLUMNS, (map(row.get, _COLUMNS) for row in rows))
    elif args.json:
        print(json.dumps([{column: row.get(column) for column in _COLUMNS} for row in rows]))
    else:
        _print_table(rows)
        print(f"{len(rows)} of {len(all_rows)} games.")
        if rows:
            print(f"Watch the last: tulips view {quote_argument(rows[-1]['file'])}")
    if args.cause and not rows:
        cause_counts = Counter(row["cause"] for row in all_rows).most_common()
        causes = ", ".join(f"{cause} ({count})" for cause, count in cause_counts)
        print(
            escape_control_characters(f"The causes in this directory are: {causes}"),
            file=sys.stderr,
        )


def _shorten_name(name: str) -> str:
    """Remove the middle of a long name, because commands often differ only at their ends."""
    name, end_length = escape_control_characters(name), _MAX_NAME_LENGTH // 2 - 1
    return name if len(name) <= _MAX_NAME_LENGTH else f"{name[:end_length]}..{name[-end_length:]}"


def _print_table(rows: list[Row]) -> None:
    """Pad the cells directly, because a `rich` table takes seconds for thousands of rows."""
    lines = [["game", *SIDES, "loser", "gold", "plies", "field", "cause"]] if rows else []
    lines += (
        [
            escape_control_characters(row["file"]) if row["game"] is None else str(row["game"]),
            _shorten_name(row["tulips"]),
            _shorten_name(row["daisies"]),
            row["loser_seat"] or ("" if row["termination"] is Termination.UNFINISHED else "draw"),
            f"{row['tulips_gold']}:{row['daisies_gold']}",
            str(row["plies"]),
            f"{row['width']}x{row['height']}",
            escape_control_characters(row["cause"]),
        ]
        for row in rows
    )
    columns = []
    for column in zip(*lines, strict=True):
        lengths = {cell: cell_len(cell) for cell in set(column)}
        width = max(lengths.values())
        columns.append([cell + " " * (width - lengths[cell]) for cell in column])
    sys.stdout.writelines("  ".join(line).rstrip() + "\n" for line in zip(*columns, strict=True))
