"""Player names in a person's games: which are people, and which opponents a file may name."""

from contextlib import suppress
from typing import Any

from tulips._engine import HEURISTICS, LEVEL_ELOS, SEARCH_SETTINGS, parse_bot_options
from tulips._types import SIDES, Side
from tulips.players.session import MOVE_TIMEOUT_MS
from tulips.referee.live import TWO_PEOPLE, YOU
from tulips.replay import Replay

HUMAN_NAMES = (YOU, *TWO_PEOPLE)

_BOT_OPTION_LIMITS = {"nodes": 1_000_000, "time_ms": MOVE_TIMEOUT_MS}
_UNLIMITED_BOT_OPTIONS = {"level", "elo", "seed", *(setting[0] for setting in SEARCH_SETTINGS)}


def is_safe_opponent(name: str) -> bool:
    """Return True if a replay or a page may select the player `name`.

    Such a player is built in, reads no file, and does a bounded amount of work for each move.
    """
    if (options := _parse_bot_options(name)) is None:
        return name in HEURISTICS
    return all(
        key in _UNLIMITED_BOT_OPTIONS
        or (key in _BOT_OPTION_LIMITS and value <= _BOT_OPTION_LIMITS[key])
        for key, value in options.items()
    )


def get_opponent_elo(name: str) -> float | None:
    """Return the Elo of `bot:elo=N` or `bot:level=N`, or None for any other `name`."""
    options = _parse_bot_options(name) or {}
    if options.keys() == {"level"}:
        return dict(enumerate(LEVEL_ELOS, start=1)).get(options["level"])
    return float(options["elo"]) if options.keys() == {"elo"} else None


def get_human_side(replay: Replay) -> Side | None:
    """Return the side of the person in a game against a bot, or None for any other game."""
    return SIDES[replay.players.index(YOU)] if replay.players.count(YOU) == 1 else None


def format_player_name(name: str) -> str:
    """Return `name` as a person's game shows it: `bot:elo=400` is "Computer (Elo 400)"."""
    if name in HUMAN_NAMES:
        return name.capitalize()
    if (elo := get_opponent_elo(name)) is None:
        return name
    level = (_parse_bot_options(name) or {}).get("level")
    return f"Computer (level {level})" if level else f"Computer (Elo {elo:g})"


def _parse_bot_options(name: str) -> dict[str, Any] | None:
    with suppress(ValueError):
        return parse_bot_options(name)
    return None
