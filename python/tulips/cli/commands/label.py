"""Writes a data set of positions, with the engine's value, lead and policy for each."""

import argparse
import io
import math
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tulips._engine import Bot, Game, cores
from tulips._storage.atomic import write_atomically
from tulips._storage.overwrite import check_overwrite
from tulips._storage.reading import read_file
from tulips._suite_format import read_positions
from tulips._text import escape_control_characters
from tulips.arena.listing import list_games
from tulips.cli import options
from tulips.cli.progress import create_progress_bar
from tulips.cli.spreadsheet import write_csv
from tulips.replay import MAX_REPLAY_BYTES, Replay
from tulips.replay.pasted import unwrap_text
from tulips.rl.encoding import to_action

DEFAULT_NODES = 1000
# Labelling takes up to 3 KB of memory per position.
MAX_POSITIONS = 5_000_000
_ACTION_COUNT = 256
_POSITIONS_PER_THREAD = 32
_CSV_DECIMALS = 5

type _Columns = dict[str, NDArray[Any]]


class _Position(NamedTuple):
    path: str
    ply: int
    notation: str
    played_action: int = -1
    result: float = math.nan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="+",
        metavar="PATH",
        help="a replay, a directory of replays, a match, a suite, or a file of notations",
    )
    add("-o", "--out", required=True, metavar="FILE", help="a .npz or .csv file to write")
    add("--force", action="store_true", help="replace FILE if it exists")
    options.add_bot_options(parser, f"{DEFAULT_NODES} nodes", "the number of physical cores")
    add(
        "--lead-nodes",
        type=options.parse_positive_int,
        metavar="N",
        help="simulations for each of a lead's searches (default: 150)",
    )
    options.add_search_options(parser)


def run(args: argparse.Namespace) -> None:
    encode = {".npz": _encode_npz, ".csv": _encode_csv}.get(os.path.splitext(args.out)[1].lower())
    if encode is None:
        raise ValueError(f"--out must end in .npz or .csv, got {args.out!r}")
    check_overwrite(args.out, force=args.force)
    bot = options.create_bot(args, default_threads=cores()[1], nodes=DEFAULT_NODES)
    positions = _read_all_positions(args.paths)
    data = encode(_label_positions(bot, positions, args.lead_nodes))
    # Another process may have created the file during the searches.
    check_overwrite(args.out, force=args.force)
    write_atomically(args.out, data)
    print(escape_control_characters(f"Wrote {len(positions):,} positions to {args.out}"))


def _read_all_positions(paths: list[str]) -> list[_Position]:
    positions: list[_Position] = []
    for path in paths:
        previous_count = len(positions)
        for position in _read_path(path):
            if len(positions) == MAX_POSITIONS:
                raise ValueError(f"{path}: more than {MAX_POSITIONS:,} positions in total")
            positions.append(position)
        if len(positions) == previous_count:
            raise ValueError(f"{path}: no positions: expected replays with moves, or notations")
    return positions


def _read_path(path: str) -> Iterator[_Position]:
    if os.path.isdir(path):
        for row in list_games(path):
            yield from _read_replay(row["file"])
    elif (
        os.path.isfile(path)
        and unwrap_text(read_file(path, MAX_REPLAY_BYTES), "replace")[:1] == "{"
    ):
        yield from _read_replay(path)
    else:
        for index, game in enumerate(read_positions(path)):
            yield _Position(path, index, game.notation)


def _read_replay(path: str) -> Iterator[_Position]:
    """Yield the position before each move, with a result unless an error decided the game."""
    replay = Replay.load(path)
    games, outcome = replay.positions(), replay.outcome
    termination = outcome.termination
    has_result = not (termination.is_player_error or termination is termination.UNFINISHED)
    for ply, (game, move) in enumerate(zip(games, games[-1].history, strict=False)):
        result = {game.side: 1.0, None: 0.0}.get(outcome.winner, -1.0) if has_result else math.nan
        yield _Position(path, ply, game.notation, to_action(move), result)


def _label_positions(bot: Bot, positions: list[_Position], lead_nodes: int | None) -> _Columns:
    count, chunk_size = len(positions), _POSITIONS_PER_THREAD * bot.threads
    values, leads, actions = np.empty(count, np.float32), np.empty(count), np.empty(count, np.int16)
    policies = np.empty((count, _ACTION_COUNT), np.float32)
    with create_progress_bar() as bar:
        task = bar.add_task("labelling", total=count)
        for start in range(0, count, chunk_size):
            chunk = slice(start, start + chunk_size)
            games = [Game.from_notation(position.notation) for position in positions[chunk]]
            values[chunk], visits, actions[chunk] = bot.search(games)
            policies[chunk] = visits / visits.sum(axis=1, keepdims=True)
            leads[chunk] = bot.estimate_lead(games, nodes=lead_nodes)
            bar.advance(task, len(games))
    paths, plies, notations, played_actions, results = zip(*positions, strict=True)
    return {
        "path": np.array(paths),
        "ply": np.array(plies, np.int32),
        "notation": np.array(notations),
        "played_action": np.array(played_actions, np.int16),
        "result": np.array(results, np.float32),
        "best_action": actions,
        "value": values,
        "lead": leads,
        "policy": policies,
    }


def _encode_npz(columns: _Columns) -> bytes:
    np.savez_compressed(buffer := io.BytesIO(), allow_pickle=False, **columns)
    return buffer.getvalue()


def _encode_csv(columns: _Columns) -> bytes:
    *names, _ = columns
    header = [*names, *(f"policy_{action}" for action in range(_ACTION_COUNT))]
    rows = (
        [_convert_cell(cell) for cell in (*(cell.item() for cell in cells), *policy.tolist())]
        for *cells, policy in zip(*columns.values(), strict=True)
    )
    buffer = io.BytesIO()
    with io.TextIOWrapper(buffer, encoding="utf-8", newline="", write_through=True) as file:
        write_csv(file, header, rows)
        return buffer.getvalue()


def _convert_cell(cell: object) -> object:
    """Round a float, and shorten 0.0 to 0. NaN becomes an empty cell."""
    if not isinstance(cell, float):
        return cell
    return 0 if cell == 0 else None if math.isnan(cell) else round(cell, _CSV_DECIMALS)
