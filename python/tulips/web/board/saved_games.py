"""The person's games, stored as replays. Only the tab that holds a game's lock writes its file."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from tulips.replay import Replay


def get_data_directory() -> Path:
    return user_data_path("tulips", appauthor=False)


def get_save_directory() -> Path:
    return get_data_directory() / "games"


def list_save_directories() -> list[Path]:
    """Return the existing directories of saved games. 0.2.0 used the XDG path on every system."""
    xdg_data_home = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    directories = get_save_directory(), Path(xdg_data_home, "tulips", "games")
    return list({path.resolve(): path for path in directories if os.path.isdir(path)}.values())


def find_replay_file(directories: Iterable[Path], file_name: str) -> Path:
    """Return the path of `file_name`, which is looked up in each listing and is never a path."""
    for directory in filter(os.path.isdir, directories):
        if file_name in os.listdir(directory) and file_name.lower().endswith(".json"):
            return directory / file_name
    raise ValueError(f"this board has no game {file_name!r}")


def iter_saved_games(max_count: int) -> Iterator[tuple[Path, Replay]]:
    """Yield the readable games among the `max_count` last modified files, newest first."""
    modification_times = {}
    for directory in list_save_directories():
        for path in filter(os.path.isfile, directory.glob("[!.]*.json")):
            with suppress(OSError):
                modification_times[path] = path.stat().st_mtime_ns
    for path in sorted(modification_times, key=modification_times.__getitem__)[::-1][:max_count]:
        try:
            replay = Replay.load(path, regular_only=True)
        except ValueError, OSError:
            continue
        yield path, replay


def create_game_path() -> Path:
    return get_save_directory() / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{os.urandom(3).hex()}.json"


def try_lock_game(path: Path) -> FileLock | None:
    """Lock the game at `path`, or return None if a tab of any board holds its lock."""
    lock = FileLock(get_save_directory() / ".locks" / path.stem, thread_local=False)
    with suppress(OSError):
        lock.acquire(timeout=0)
        return lock
    return None
