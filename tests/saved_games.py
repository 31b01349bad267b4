"""Helpers for the directories that tournaments write."""

import json

from tulips.arena import Replay


def read_games(directory):
    """Return the players, start and moves of each saved game, by file name."""
    replays = {path.name: Replay.load(path) for path in directory.glob("games/*.json")}
    return {name: (game.players, game.start, game.game().history) for name, game in replays.items()}


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def edit_json(path, changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def interrupt_after(tournament, game_count):
    """Return an `on_game` callback that acts as Ctrl-C once `game_count` games are played."""

    def interrupt(*_):
        if tournament.played == game_count:
            raise KeyboardInterrupt

    return interrupt
