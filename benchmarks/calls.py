"""Time the calls of `Game`, `Replay` and `Lawn` on small and large inputs, and some commands."""

import pickle
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from timing import print_table, time_call, time_process_ms

from tulips import Game, Lawn, Replay
from tulips.arena import referee
from tulips.replay.summary import read_row, read_summary
from tulips.rl import action_mask, observation

GAME_CALLS = {
    "Game(seed)": lambda game: Game(1),
    "Game(rows=)": lambda game: Game(rows=game.rows),
    "rows": lambda game: game.rows,
    "key": lambda game: game.key,
    "history": lambda game: game.history,
    "list(legal_moves())": lambda game: list(game.legal_moves()),
    "np.array(legal_moves())": lambda game: np.array(game.legal_moves()),
    "preview": lambda game: game.preview((0, 0)),
    "play, undo": lambda game: (game.play((0, 0)), game.undo()),
    "notation, from_notation": lambda game: Game.from_notation(game.notation),
    "to_input, from_input": lambda game: Game.from_input(game.to_input()),
    "pickle, unpickle": lambda game: pickle.loads(pickle.dumps(game)),
    "str": str,
    "SVG": Game._repr_svg_,
    "observation": observation,
    "action_mask": action_mask,
}
# Each takes a replay and the path of its file.
REPLAY_CALLS = {
    "load": lambda _, path: Replay.load(path),
    "save": lambda replay, path: replay.save(path, sync=False),
    "game(ply)": lambda replay, _: replay.game(len(replay.turns) // 2),
    "positions": lambda replay, _: replay.positions(),
    "input_of": lambda replay, _: replay.input_of("tulips"),
    "a listing's row": lambda _, path: read_row(path),
    "a verified summary": lambda _, path: read_summary(path),
}
# `mow` returns a new lawn, so these measure the first use of its lazy members.
LAWN_CALLS = {
    "Lawn.random": lambda lawn: Lawn.random(lawn.size, 1),
    "str, parse": lambda lawn: Lawn.parse(str(lawn)),
    "flowers at the start and the end": lambda lawn: (lawn.flowers, lawn.mow().flowers),
    "mow().rows": lambda lawn: lawn.mow().rows,
    "rows[i]": lambda lawn: lawn.rows[1],
    "to_numpy": Lawn.to_numpy,
    "step.lawn.flowers, for 400 steps": lambda lawn: [
        lawn.step(number).lawn.flowers for number in range(400)
    ],
    "SVG": Lawn._repr_svg_,
}
COMMANDS = [
    "--version",
    "bot",
    "lawn --example 15x15 --trace",
    "referee -p1 greedy -p2 greedy",
    "match greedy random --games 100",
    "view 256.json --no-open",
    "input 256.json tulips",
    "export bot.rs",
]


def report_calls(calls: dict[str, Any], arguments_by_heading: dict[str, tuple[Any, ...]]) -> None:
    def format_times(call: Any) -> list[str]:
        return [
            f"{1e6 * time_call(partial(call, *arguments)):,.2f}"
            for arguments in arguments_by_heading.values()
        ]

    print_table(
        ["µs", *arguments_by_heading], ([name, *format_times(call)] for name, call in calls.items())
    )


def main() -> None:
    small_game = Game(rows=["S" * 8] * 8, turns_left=5)
    large_game = Game(rows=["S" * 16] * 16, gold=(9999, 9999))
    replays = [referee("greedy", "greedy", game) for game in (small_game, large_game)]
    games = {"8 x 8, start": (small_game,), "16 x 16, late": (replays[1].game(240),)}
    report_calls(GAME_CALLS, games)
    report_calls(
        LAWN_CALLS, {f"{size:,} x {size:,}": (Lawn.random(size, 1),) for size in (20, 4000)}
    )
    with tempfile.TemporaryDirectory() as directory:
        files = {}
        for replay in replays:
            path = str(Path(directory, f"{len(replay.turns)}.json"))
            replay.save(path)
            files[f"{len(replay.turns)} plies"] = replay, path
        report_calls(REPLAY_CALLS, files)
        times = (
            time_process_ms(
                [sys.executable, "-m", "tulips", *line.split()], 3, cwd=directory, input=b""
            )
            for line in COMMANDS
        )
        print_table(["tulips ...", "ms"], zip(COMMANDS, map(round, times), strict=True))


if __name__ == "__main__":
    main()
