"""The game in one tab: it is opened, played, and saved after every change."""

import os
from base64 import b64decode
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Literal

from filelock import FileLock

from tulips._engine import Game, field_seed
from tulips._storage.overwrite import is_replaceable
from tulips._termination import Termination
from tulips._types import SIDES, Move, Side, get_opponent
from tulips.players.spec import Player
from tulips.referee.live import LiveGame
from tulips.replay import REPLAY_FOOTER, Replay, Turn
from tulips.replay.positions import parse_position
from tulips.review import compute_fair_gold
from tulips.web.board import saved_games
from tulips.web.board.config import BoardConfig
from tulips.web.board.links import decode_link
from tulips.web.board.profile import GameFlag, Profile, append_event
from tulips.web.board.progress import suggest_opponent
from tulips.web.serialization import Json, serialize_game

_MAX_RESUME_CANDIDATES = 30

type Flag = Literal["custom", "assisted"]


class GameSession:
    """Not thread-safe. A method that changes the game returns an `Update` of `board/types.js`."""

    def __init__(self, config: BoardConfig, raise_if_preempted: Callable[[], None]) -> None:
        self._config, self._raise_if_preempted = config, raise_if_preempted
        self.replay = Replay.of(Game(0))
        # The arguments with which `open_game` opens this game again.
        self.link: dict[str, str] = {}
        self._live_game: LiveGame | None = None
        self._human_sides: list[Side] = []
        # The game's file, and its lock if no other tab holds it.
        self._path: Path | None = None
        self._lock: FileLock | None = None
        # What keeps the game from being rated, and the part of it that the profile has for `_path`.
        self._flags: set[Flag] = set()
        self._saved_flags: set[Flag] = set()
        self._warning = ""

    def close(self) -> None:
        if self._lock:
            self._lock.release()
        if self._live_game:
            self._live_game.close()
        self._live_game = self._path = self._lock = None
        self._human_sides, self._flags, self._saved_flags, self._warning = [], set(), set(), ""

    def open_game(self, game: str = "", file: str = "", **link: str) -> Json:
        """Open the saved `game`, a `file` of the replay directory, a `link`, or the default."""
        directory = self._config.replay_directory
        if game:
            path = saved_games.find_replay_file(saved_games.list_save_directories(), f"{game}.json")
            return self._open_saved_game(path, saved_games.try_lock_game(path))
        if file:
            directories = (directory / "games", directory) if directory else ()
            path = saved_games.find_replay_file(directories, file)
            return self._open_read_only(Replay.load(path, regular_only=True), {"file": file})
        if link:
            return self._open_read_only(decode_link(link), link)
        if isinstance(self._config.start, Replay):
            return self._open_read_only(self._config.start, {})
        if directory:
            return self.open_game(position=Game().notation)
        return self._resume_or_start(self._config.start or Game())

    def import_game(self, data: str, name: str, side: Side | None) -> Json:
        """Open the Base64 `data` of a pasted or dropped file. A replay becomes a saved game."""
        content = parse_position(b64decode(data), name, side)
        if isinstance(content, Game):
            return self.open_game(position=content.notation)
        self.close()
        self.replay, self._flags = content, {"custom"}
        self._resume_if_unfinished()
        self._save_game()
        return self._serialize_update()

    def start_game(
        self,
        opponent: str | None,
        side: Side,
        turns: int,
        seed: str | None = None,
        width: int | None = None,
        height: int | None = None,
        gold: Literal["fair"] | list[int] | None = None,
    ) -> Json:
        """Start a game in which the person plays `side`, or both sides without an `opponent`."""
        base_seed = Game(int(seed) if seed else None).seed
        assert base_seed is not None
        game = Game(field_seed(base_seed, width, height), turns_left=turns)
        start_gold = compute_fair_gold(game) if gold == "fair" else gold
        start = Replay.of(Game(game.seed, gold=start_gold, turns_left=turns))
        return self._start_from(start, opponent, side, is_custom=isinstance(gold, list))

    def fork_game(self, opponent: str | None, side: Side, ply: int, moves: Sequence[Move]) -> Json:
        """Start a new game from the end of a variation. The current game is kept."""
        return self._start_from(self.get_variation(ply, moves), opponent, side, is_custom=True)

    def get_variation(self, ply: int, moves: Sequence[Move]) -> Replay:
        """Return the game up to `ply`, followed by `moves`."""
        if ply == len(self.replay.turns) and not moves:
            return self.replay
        game = self.replay.game(ply)
        for move in moves:
            game.play(move)
        turns = (*self.replay.turns[:ply], *map(Turn, game.history[ply:]))
        return Replay.of(game, self.replay.players)._replace(seed=self.replay.seed, turns=turns)

    def play_human_move(self, move: Move) -> Json:
        if self._get_live_game().awaits_opponent:
            raise ValueError("it is the opponent's turn")
        self._get_live_game().play(move)
        return self._commit_change()

    def play_opponent_move(self) -> Json | None:
        """Let the opponent move. Return None if an earlier request has ended its turn."""
        if not (self._live_game and self._live_game.awaits_opponent):
            return None
        with suppress(InterruptedError):
            self._live_game.answer(self._raise_if_preempted)
        return self._commit_change()

    def undo_move(self) -> Json:
        if not self._get_live_game().undo():
            raise ValueError("there is no move to undo")
        self._flags.add("assisted")
        return self._commit_change()

    def resign_game(self) -> Json:
        self._get_live_game().resign()
        return self._commit_change()

    def mark_assisted(self) -> None:
        """Record that the person has seen the engine's advice, if their game is running."""
        if self._live_game and self._live_game.game.outcome is None:
            self._flags.add("assisted")
            # `_save_game` tries again, and reports a failure.
            with suppress(ValueError, OSError):
                self._save_flags()

    def _get_live_game(self) -> LiveGame:
        if self._live_game is None:
            raise ValueError("this game is not being played")
        return self._live_game

    def _open_read_only(self, replay: Replay, link: dict[str, str]) -> Json:
        self.close()
        self.replay, self.link = replay, link
        return self._serialize_update()

    def _open_saved_game(self, path: Path, lock: FileLock | None) -> Json:
        replay = Replay.load(path, regular_only=True)
        if path == self._path:
            lock, self._lock = lock or self._lock, None
        self.close()
        self.replay, self.link, self._path, self._lock = replay, {"game": path.stem}, path, lock
        events = Profile().get_events(GameFlag)
        self._saved_flags = {event.flag for event in events if event.game == path.stem}
        self._flags = self._saved_flags.copy()
        self._resume_if_unfinished()
        return self._serialize_update()

    def _resume_or_start(self, start: Game) -> Json:
        """Resume the latest matching game if it is unfinished and unlocked, or else start one."""
        recent_games = list(saved_games.iter_saved_games(_MAX_RESUME_CANDIDATES))
        matching_games = (entry for entry in recent_games if self._config.matches_game(entry[1]))
        unfinished_games = takewhile(
            lambda entry: entry[1].outcome.termination is Termination.UNFINISHED, matching_games
        )
        # A game without moves must not hide an older one that has moves.
        for path, _ in sorted(unfinished_games, key=lambda entry: not entry[1].turns):
            if lock := saved_games.try_lock_game(path):
                return self._open_saved_game(path, lock)
        opponent = self._config.opponent.name if self._config.opponent else suggest_opponent()
        update = self._start_from(Replay.of(start), opponent, start.side, start.seed is None)
        return update | {"isFirstVisit": not recent_games}

    def _start_from(self, start: Replay, opponent: str | None, side: Side, is_custom: bool) -> Json:
        if side not in SIDES:
            raise ValueError(f"side must be tulips or daisies, got {side!r}")
        bots = {get_opponent(side): self._config.resolve_opponent(opponent)} if opponent else {}
        self.close()
        self._flags = {"custom"} if is_custom else set()
        self._create_live_game(start, bots)
        self.replay = self._get_live_game().replay()
        self._save_game()
        return self._serialize_update()

    def _resume_if_unfinished(self) -> None:
        opponents = self._config.resolve_opponents(self.replay)
        if opponents is not None and self.replay.outcome.termination is Termination.UNFINISHED:
            self._create_live_game(self.replay, opponents)

    def _create_live_game(self, replay: Replay, opponents: dict[Side, Player]) -> None:
        self._live_game = LiveGame(replay, opponents)
        self._human_sides = [side for side in SIDES if side not in opponents]

    def _commit_change(self) -> Json:
        previous_ply_count, self.replay = len(self.replay.turns), self._get_live_game().replay()
        self._save_game()
        return self._serialize_update(min(previous_ply_count, len(self.replay.turns)) + 1)

    def _save_game(self) -> None:
        """Write the game, to a new file if its own is locked, edited, or has no checksum."""
        try:
            if not (self._path and self._lock and _is_unmodified(self._path)):
                if self._lock:
                    self._lock.release()
                self._path, self._saved_flags = saved_games.create_game_path(), set()
                self._lock = saved_games.try_lock_game(self._path)
                self.link = {"game": self._path.stem}
            self.replay.save(self._path, sync=False, sealed=True)
            self._save_flags()
            self._warning = ""
        except (ValueError, OSError) as error:
            self._warning = f"This game cannot be saved: {error}"

    def _save_flags(self) -> None:
        for flag in self._flags - self._saved_flags:
            append_event(GameFlag(self.link["game"], flag))
            self._saved_flags.add(flag)

    def _serialize_update(self, first_ply: int = 0) -> Json:
        return serialize_game(self.replay, first_ply) | {
            "firstPly": first_ply,
            "link": self.link,
            "humanSides": self._human_sides,
            "awaitsOpponent": bool(self._live_game and self._live_game.awaits_opponent),
            "flags": sorted(self._flags),
            "warning": self._warning,
        }


def _is_unmodified(path: Path) -> bool:
    # `is_replaceable` accepts a FIFO, on which a write would block.
    return os.path.isfile(path) and is_replaceable(path, REPLAY_FOOTER)
