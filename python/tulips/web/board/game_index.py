"""The games and standings of the replay directory, and the list of the person's saved games."""

import os
from collections import Counter
from functools import lru_cache
from pathlib import Path

from tulips import arena
from tulips.replay.summary import Row
from tulips.web.board.saved_games import list_save_directories
from tulips.web.opponents import HUMAN_NAMES, format_player_name
from tulips.web.serialization import Json, format_display_names

ROWS_PER_PAGE = 100


class GameIndex:
    """`is_saved` selects the person's saved games instead of those in `replay_directory`."""

    def __init__(self, replay_directory: Path | None) -> None:
        self._replay_directory = replay_directory
        self._rows: dict[bool, list[Row]] = {False: [], True: []}

    def scan_games(self, is_saved: bool) -> Json:
        """Read the games again, since a match may be running. Return the filters' options."""
        if self._replay_directory and not is_saved:
            rows = arena.list_games(self._replay_directory)
        else:
            rows = [row for path in list_save_directories() for row in arena.list_games(path)]
            rows = [row for row in rows if row["plies"]]
            rows.sort(key=lambda row: os.path.basename(row["file"]), reverse=True)
        self._rows[is_saved] = rows
        names = sorted({name for row in rows for name in (row["tulips"], row["daisies"])})
        has_human = any(name in HUMAN_NAMES for name in names)
        sizes = sorted({(row["width"], row["height"]) for row in rows})
        return {
            "players": [(name, format_player_name(name) if has_human else name) for name in names],
            "causes": sorted({row["cause"] for row in rows}),
            "sizes": [f"{width}x{height}" for width, height in sizes],
        }

    def filter_games(self, is_saved: bool, filters: dict[str, str], offset: int) -> Json:
        """Return a page of the scanned games that pass `filters`, as in `tulips games`."""
        matching_rows = arena.select_games(self._rows[is_saved], **filters)
        return {
            "rows": list(map(_serialize_row, matching_rows[offset : offset + ROWS_PER_PAGE])),
            "matchCount": len(matching_rows),
            "totalCount": len(self._rows[is_saved]),
        }

    def get_standings(self) -> Json:
        """Return the standings of a scanned match or rating. Other directories have none."""
        rows, directory = self._rows[False], self._replay_directory
        counts: dict[str, Counter[str | None]] = {
            "games": Counter(name for row in rows for name in (row["tulips"], row["daisies"])),
            "wins": Counter(row["winner"] for row in rows),
            "losses": Counter(row["loser"] for row in rows),
            "forfeits": Counter(row["loser"] for row in rows if row["termination"].is_forfeit),
        }
        ratings, caption = _load_ratings(directory, len(rows)) if directory else ([], "")
        players = [
            rating | {column: counter[rating["name"]] for column, counter in counts.items()}
            for rating in ratings
        ]
        return {"players": players, "caption": caption}


def _serialize_row(row: Row) -> Json:
    return {
        **row,
        "file": os.path.basename(row["file"]),
        "displayNames": format_display_names((row["tulips"], row["daisies"])),
    }


@lru_cache(maxsize=1)
def _load_ratings(directory: Path, game_count: int) -> tuple[list[Json], str]:
    """Return each player's `name`, `elo`, `low` and `high`, and a caption for them.

    This reads every game, so the result is cached until `game_count` changes.
    """
    if (directory / "rate.json").is_file():
        return arena.Rating.load(directory).to_json()["players"], "The Elo is that of bot:elo=N."
    if not (directory / "match.json").is_file():
        return [], ""
    match = arena.Match.load(directory).to_json()
    players = [
        player | player["elo"] | {"elo": player["elo"]["value"]} for player in match["players"]
    ]
    has_one_pairing = len(players) == 2
    return players, match["pairings"][0]["conclusion"] if has_one_pairing else "The mean Elo is 0."
