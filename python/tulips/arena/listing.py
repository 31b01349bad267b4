"""The games in a directory as rows, and the filters of `tulips games`."""

import logging
import os
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from tulips._text import escape_control_characters
from tulips._types import SIDES
from tulips.arena.config import RESULT_FILE, MatchConfig
from tulips.arena.schedule import Schedule, get_pairings
from tulips.arena.standings import disambiguate_names
from tulips.arena.store import GAMES_DIRECTORY, TOURNAMENT_KINDS, TournamentStore, parse_game_number
from tulips.replay.sizes import SIZES
from tulips.replay.summary import Row, read_row

_MAX_NAMES_SHOWN = 12
_SETTINGS_FILES = frozenset(f"{command}.json" for command in TOURNAMENT_KINDS)
_SIZE_PATTERN = re.compile(r"(\d{1,2})\s*[x\N{MULTIPLICATION SIGN}]\s*(\d{1,2})")

_logger = logging.getLogger(__name__)

type _Predicate = Callable[[Row], bool]


class ReplayFile(NamedTuple):
    """`game_index` is set in a tournament. `names` is set where a match has duplicate names."""

    path: str
    game_index: int | None = None
    names: tuple[str, str] | None = None


def list_games(folder: str | os.PathLike[str]) -> list[Row]:
    """Return a row for each replay in `folder` and in its `games` subdirectory.

    A file that cannot be read is named in a warning, and skipped.
    """
    rows = []
    for replay_file in find_replay_files(folder):
        try:
            rows.append(read_row(*replay_file))
        except (ValueError, OSError) as error:
            log_warning(
                f"skipped {replay_file.path}: {error.strerror}"
                if isinstance(error, OSError)
                else f"skipped {error}"
            )
    return rows


def find_replay_files(path: str | os.PathLike[str]) -> list[ReplayFile]:
    """Return the `*.json` files that `list_games` reads, or `path` itself if it is a file."""
    if (root := Path(path)).is_file():
        return [ReplayFile(str(root))]
    names = _list_visible_files(root)
    is_tournament = not _SETTINGS_FILES.isdisjoint(names)
    if is_tournament:
        names = [
            name for name in names if _is_json(name) and name not in {RESULT_FILE, *_SETTINGS_FILES}
        ]
    replay_files = []
    if (games_directory := root / GAMES_DIRECTORY).is_dir():
        get_names = _read_disambiguated_names(TournamentStore(root))
        for name in _list_visible_files(games_directory):
            number = parse_game_number(name)
            player_names = None if number is None else get_names(number)
            replay_files.append(
                ReplayFile(f"{games_directory}{os.sep}{name}", number, player_names)
            )
    replay_files += [ReplayFile(os.path.join(root, name)) for name in names]
    if other_paths := [file.path for file in replay_files if not _is_json(file.path)]:
        log_warning(f"skipped the files that are not named *.json: {_abbreviate_list(other_paths)}")
    return [file for file in replay_files if _is_json(file.path)]


def _is_json(name: str) -> bool:
    return name.lower().endswith(".json")


def _list_visible_files(directory: Path) -> list[str]:
    """Return the names in natural order. Hidden ones include the `._*` files that macOS adds."""

    def get_sort_key(name: str) -> list[str | int]:
        parts = enumerate(re.split(r"([0-9]+)", name))
        return [int(part) if index % 2 else part for index, part in parts]

    with os.scandir(directory) as entries:
        names = [
            entry.name
            for entry in entries
            if entry.name[0] != "." and not entry.is_dir(follow_symlinks=False)
        ]
    return sorted(names, key=get_sort_key)


def _read_disambiguated_names(store: TournamentStore) -> Callable[[int], tuple[str, str] | None]:
    """Return a function from a game's number to its players' names as in the match's standings."""
    try:
        config = store.read_config(MatchConfig) if store.settings_path.exists() else None
        if not config or (names := disambiguate_names(config.names)) == config.names:
            return lambda _: None
        with store.report_invalid_settings():
            schedule = Schedule(get_pairings(len(names), gauntlet=config.gauntlet), 2, config.seed)
    except (ValueError, OSError) as error:
        log_warning(str(error))
        return lambda _: None

    def get_names(number: int) -> tuple[str, str]:
        slot = schedule.get_slot(number)
        first, second = schedule.opponents[slot.pairing_index]
        return slot.assign_seats(names[first], names[second])

    return get_names


def select_games(
    rows: Sequence[Row],
    *,
    loser: str | None = None,
    winner: str | None = None,
    player: str | Sequence[str] | None = None,
    seat: str | None = None,
    cause: str | None = None,
    size: str | None = None,
) -> list[Row]:
    """Return the rows that pass every given filter.

    A player is a name, or a substring of exactly one name. With a list for `player`, each of them
    must have played. `seat` applies to the first of `loser`, `winner` and `player` that is given,
    or else to the loser. `cause` is a cause, a reason or `forfeit`. `size` is a size class, or a
    width and height such as `8x16`.
    """
    if seat not in (None, *SIDES):
        raise ValueError(f"seat must be tulips or daisies, got {seat!r}")
    names = {name for row in rows for name in (row["tulips"], row["daisies"])}
    players = [
        resolve_player_name(text, names)
        for text in ([player] if isinstance(player, str) else player or ())
    ]
    predicates: list[_Predicate] = []
    if loser is not None:
        loser = resolve_player_name(loser, names)
        predicates.append(lambda row: row["loser"] == loser)
    if winner is not None:
        winner = resolve_player_name(winner, names)
        predicates.append(lambda row: row["winner"] == winner)
    if players:
        predicates.append(lambda row: {row["tulips"], row["daisies"]}.issuperset(players))
    if seat and (loser is not None or (winner is None and not players)):
        predicates.append(lambda row: row["loser_seat"] == seat)
    elif seat and winner is not None:
        predicates.append(lambda row: row["loser_seat"] != seat)
    elif seat:
        predicates.append(lambda row: row.get(seat) == players[0])
    if cause is not None:
        predicates.append(_create_cause_filter(cause))
    if size is not None:
        predicates.append(_create_size_filter(size))
    return [row for row in rows if all(predicate(row) for predicate in predicates)]


def resolve_player_name(text: str, names: Collection[str]) -> str:
    """Return the one of `names` that equals or contains `text`, or raise `ValueError`."""
    matches = (
        [text] if text in names else [name for name in names if text.casefold() in name.casefold()]
    )
    if len(matches) == 1:
        return matches[0]
    problem = "matches several players" if matches else "matches none of the players"
    raise ValueError(f"{text!r} {problem}: {_abbreviate_list(sorted(matches or names))}")


def _create_cause_filter(text: str) -> _Predicate:
    cause = re.sub(r"[-_\s]+", " ", text.strip().lower())
    if cause == "forfeit":
        return lambda row: row["termination"].is_forfeit
    return lambda row: cause in (row["cause"], row["reason"])


def _create_size_filter(text: str) -> _Predicate:
    if (size := text.strip().lower()) in SIZES:
        return lambda row: row["size"] == size
    if not (match := _SIZE_PATTERN.fullmatch(size)):
        raise ValueError(f"size must be {', '.join(SIZES)} or WIDTHxHEIGHT, got {text!r}")
    width, height = map(int, match.groups())
    return lambda row: (row["width"], row["height"]) == (width, height)


def _abbreviate_list(items: Sequence[str]) -> str:
    extra_count = len(items) - _MAX_NAMES_SHOWN
    return ", ".join(items[:_MAX_NAMES_SHOWN]) + (
        f" and {extra_count} more" if extra_count > 0 else ""
    )


def log_warning(message: str) -> None:
    """Log `message`, which may contain untrusted text, as one line."""
    _logger.warning(escape_control_characters(f"warning: {message}"))
