"""The loop that plays, saves and resumes a match, a rating or a tuning run."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import msgspec

from tulips._executors.threads import open_workers
from tulips._storage.overwrite import check_overwrite
from tulips.arena.config import RESULT_FILE, TournamentConfig
from tulips.arena.listing import list_games, log_warning
from tulips.arena.runner import Entrant, PlayedGame, Runner, running
from tulips.arena.schedule import Scheduler
from tulips.arena.starts import has_start
from tulips.arena.store import TournamentStore, encode_json
from tulips.arena.verifier import Verifier
from tulips.players.identity.files import FileState
from tulips.players.identity.manifest import PlayerChangedError, PlayerManifest
from tulips.players.spec import Player, PlayerLike, Source
from tulips.referee.game import Rules
from tulips.replay import Replay
from tulips.replay.summary import Row

type GameCallback = Callable[[int, Replay], object]


class RunOptions(NamedTuple):
    """The arguments of `Tournament.run`."""

    jobs: int | None
    scheduler: str | None
    on_game: GameCallback | None
    force: bool


class Tournament[C: TournamentConfig, S: Scheduler]:
    """Plays the games of a `Scheduler`. With a `folder`, it saves each game as it ends.

    The settings and the saved games are the whole state. Iterating yields a row for each saved
    game, so `pandas.DataFrame(tournament)` is a table of them.
    """

    _config_type: type[C]
    _create_scheduler: Callable[[C], S]
    # Built-in players that follow the saved players in `ScheduledGame.player_indices`.
    _FIXED_PLAYERS: ClassVar[tuple[str, ...]] = ()
    # Paths besides the games that must not exist in the directory of a new tournament.
    _RESERVED_NAMES: ClassVar[tuple[str, ...]] = ()

    def __init__(
        self, config: C, folder: str | os.PathLike[str] | None, specs: Sequence[PlayerLike] = ()
    ) -> None:
        """Create a new tournament between `specs`, or without them a saved one."""
        self.config, self.folder = config, None if folder is None else Path(folder)
        self._store = None if folder is None else TournamentStore(folder, config.COMMAND)
        self._verifier = Verifier(config, self._exclude_games, self._render_trial)
        if specs:
            self._verifier.register_players(specs)
        self._scheduler, self._is_saved = self._create_scheduler(config), not specs
        # The game numbers and the journal that were last read.
        self._loaded_state: object = None

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        """Read a saved tournament, which needs none of its players. `run` continues it."""
        store, tournament = TournamentStore(folder, cls._config_type.COMMAND), object.__new__(cls)
        config = store.read_config(cls._config_type)
        with store.report_invalid_settings():
            Tournament.__init__(tournament, config, folder)
        tournament._reload_games()
        return tournament

    def prepare(self, players: Sequence[PlayerLike] | None = None) -> Self:
        """Restore the players of a loaded tournament, and check them if games remain.

        `players` is required only if one of them is a Python object.
        """
        manifests = self.config.players
        if players and (
            len(players) != len(manifests)
            or not all(map(PlayerManifest.matches_spec, manifests, players, strict=True))
        ):
            raise ValueError(f"the players in {self.folder} are {', '.join(self.config.names)}")
        if not self.finished or self._verifier.has_unverified_games:
            self._restore_players(players or self.config.names)
        return self

    def run(
        self,
        jobs: int | None = None,
        *,
        scheduler: str | None = None,
        on_game: GameCallback | None = None,
        force: bool = False,
    ) -> Self:
        """Play the remaining games. After Ctrl-C or an error, the results so far remain valid.

        `jobs` games run at once: by default as many as fit the physical cores, or one if a player
        is a Python callable. `scheduler` is the address of a Dask cluster. `on_game` receives each
        game's number and replay. `force` permits replacing an output that was modified.
        """
        if self.finished and self._are_outputs_current():
            return self
        with ExitStack() as stack:
            if store := self._store:
                is_new = not self._is_saved
                stack.enter_context(
                    store.create(self._RESERVED_NAMES, force=force) if is_new else store.lock()
                )
                if not is_new:
                    self._synchronize(store)
                for name in self._get_output_names():
                    if (digests := self.config.output_digests.get(name)) or is_new:
                        check_overwrite(store.path / name, digests=digests or (), force=force)
            try:
                self._play(RunOptions(jobs, scheduler, on_game, force))
            finally:
                self._verifier.is_current = False
                self._write_outputs()
            if store:
                store.write_journal(None)
                self._loaded_state = self._read_store_state(store)
        return self

    def __iter__(self) -> Iterator[Row]:
        return iter(list_games(self._require_store().path) if self.played else [])

    def replay_path(self, number: int) -> Path:
        """Return the path at which game `number` is saved."""
        return Path(self._require_store().get_replay_path(number))

    @property
    def seed(self) -> int:
        """The seed that selects the fields."""
        return self.config.seed

    @property
    def rules(self) -> Rules:
        """The time control and the other settings of each game."""
        return self.config.rules

    @property
    def played(self) -> int:
        """The number of games played."""
        return self._scheduler.played

    @property
    def total(self) -> int:
        """The expected final number of games."""
        return self._scheduler.total

    @property
    def finished(self) -> bool:
        """True if no games remain."""
        return self._scheduler.finished

    def to_json(self) -> dict[str, Any]:
        """Return what `--json` prints and `result.json` holds."""
        return {
            "folder": self.folder and str(self.folder),
            "seed": self.seed,
            "rules": msgspec.to_builtins(self.config.stored_rules),
            "balanced": self.config.balanced,
            "games": self._scheduler.played,
            "finished": self.finished,
        }

    def _render_trial(self, argument: str) -> str:
        """Return a player's `argument` for the trial run that observes the player."""
        return argument

    def _require_store(self) -> TournamentStore:
        if self._store is None:
            raise ValueError("replays are saved only if a folder is given")
        return self._store

    def _restore_players(self, specs: Sequence[PlayerLike]) -> None:
        directories = self._store.get_working_directories(self.config) if self._store else []
        self._verifier.restore_players(specs, directories, self.folder)

    def _get_verified_players(self) -> list[Player]:
        if not self._verifier.players:
            self.prepare()
        if not self._verifier.is_current:
            self._verifier.check_before_run()
        return self._verifier.players

    def _play(self, options: RunOptions) -> None:
        """Play the remaining games between two behaviour checks."""
        if self._scheduler.finished and not self._verifier.has_unverified_games:
            return
        entrants = list(
            map(Entrant, self._get_verified_players(), self.config.players, strict=True)
        )
        if self._scheduler.finished:
            return
        entrants += map(Entrant.of, self._FIXED_PLAYERS)
        with running(entrants, self.rules, options.jobs, options.scheduler) as runner:
            # Checks run on this machine, so that they also compare it with the Dask workers.
            is_remote = runner.workers.is_remote
            with open_workers(1, None) if is_remote else nullcontext(runner.workers) as workers:
                self._play_rounds(runner, workers.executor, options.on_game)
        self._verifier.check_after_run(options.jobs)

    def _play_rounds(
        self, runner: Runner, check_executor: Executor, on_game: GameCallback | None
    ) -> None:
        scheduler, verifier = self._scheduler, self._verifier
        runner.working_players.update(verifier.working_players)
        self._write_state()
        for numbers in scheduler.iter_rounds():
            games = map(scheduler.get_game, numbers)
            for game, replay in runner.play(games, self._merge_file_states):
                if self._store:
                    self._store.write_game(game.number, replay)
                scheduler.add_game(game.number, replay)
                verifier.add_game(game, replay, is_verified=False)
                if on_game:
                    on_game(game.number, replay)
                if scheduler.finished:
                    return
                if verifier.poll_checks(check_executor, game):
                    self._write_state()

    def _merge_file_states(
        self, played: PlayedGame, index: int, states: dict[str, FileState]
    ) -> None:
        try:
            if states and self.config.players[index].merge_file_states(states):
                self._write_state()
        except PlayerChangedError as error:
            if self._store:
                self._store.write_excluded_game(played[0].number, played[1])
            if error.affects_earlier_games and (
                numbers := self._verifier.get_unverified_games([index])
            ):
                self._exclude_games(numbers)
            raise

    def _exclude_games(self, numbers: Collection[int]) -> None:
        """Remove games from the results. Without a store, that discards every game."""
        with self._store.lock() if self._store else nullcontext():
            if store := self._store:
                for number in numbers:
                    store.exclude(store.get_replay_path(number))
                log_warning(
                    f"a changed player may have played {len(numbers)} games, which do not count "
                    f"and were moved to {store.excluded_path}"
                )
            self._reload_games()
            self._write_outputs()

    def _reload_games(self) -> None:
        """Rebuild the results from the saved games. An unreadable game is pending again."""
        self._scheduler = self._create_scheduler(self.config)
        self._verifier.clear_games()
        if not (store := self._store):
            return
        self._loaded_state = numbers, journal = self._read_store_state(store)
        ranks = {number: rank for rank, number in enumerate(journal or ())}
        rules = self.rules
        for number in sorted(numbers, key=lambda number: ranks.get(number, -1)):
            path = store.get_replay_path(number)
            try:
                replay = Replay.load(path, regular_only=True)
            except (ValueError, OSError) as error:
                log_warning(
                    f"game {number} does not count, and is played again on resuming: {error}"
                )
                continue
            try:
                game = self._scheduler.get_game(number)
            except IndexError as error:
                raise ValueError(f"{path} is not a game of this {store.kind}: {error}") from None
            if not (
                self._scheduler.has_players(number, replay.players)
                and has_start(replay, game.start, rules)
            ):
                raise ValueError(
                    f"{path} is not game {number} of this {store.kind}, which has other players "
                    f"or another start: restore {store.settings_path.name} if it was edited, or "
                    "move the game away to play it again"
                )
            self._scheduler.add_game(number, replay)
            self._verifier.add_game(game, replay, is_verified=number not in ranks)

    @staticmethod
    def _read_store_state(store: TournamentStore) -> tuple[list[int], list[int] | None]:
        return store.list_game_numbers(), store.read_journal()

    def _synchronize(self, store: TournamentStore) -> None:
        """Read what another process wrote before this one acquired the lock."""
        if store.settings_path.exists():
            saved = store.read_config(self._config_type)
            if (saved.seed, saved.names) != (self.seed, self.config.names):
                raise ValueError(f"{store.path} now holds another {store.kind}")
            self.config.merge(saved)
        if self._read_store_state(store) != self._loaded_state:
            self._reload_games()

    def _write_state(self) -> None:
        """Save the sources' snapshots, the settings, and the list of unverified games."""
        if self._store:
            for player in self._verifier.players:
                if isinstance(player, Source):
                    player.snapshot.save(self._store.path)
            self._store.write_config(self.config)
            self._store.write_journal(self._verifier.unverified_games)
            self._is_saved = True

    def _get_output_names(self) -> list[str]:
        """Return the files that summarize the games. The result is written last."""
        return [RESULT_FILE]

    def _render_output(self, name: str) -> bytes:
        return encode_json(self.to_json())

    def _write_outputs(self) -> None:
        if self._store and (self.played or self.config.output_digests):
            for name in self._get_output_names():
                self._store.write_output(self.config, name, self._render_output(name))

    def _are_outputs_current(self) -> bool:
        """Return False if a run was killed before its final check or outputs."""
        if not (store := self._store):
            return not self._verifier.has_unverified_games
        return (
            store.read_journal() is None
            and all((store.path / name).is_file() for name in self._get_output_names())
            and _get_progress(store.read_result()) == _get_progress(self.to_json())
        )


def _get_progress(result: dict[str, Any]) -> dict[str, Any]:
    """Return the keys of `result`, and of nested results, that no release computes differently."""
    nested = {
        key: value for key, value in result.items() if isinstance(value, dict) and "games" in value
    }
    progress = {key: result.get(key) for key in ("games", "finished", "margin")}
    return progress | {key: _get_progress(value) for key, value in nested.items()}
