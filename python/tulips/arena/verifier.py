"""Verifies that a tournament's players stay the same, and finds the games that a change affects."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import NamedTuple

from tulips._executors.threads import open_workers, raise_if_cancelled, wait_for_result
from tulips.arena.config import TournamentConfig
from tulips.arena.listing import log_warning
from tulips.arena.runner import get_default_job_count, get_first_move_status
from tulips.arena.schedule import ScheduledGame
from tulips.arena.starts import create_start_game
from tulips.players.identity.behaviour import (
    BehaviourReport,
    Repeatability,
    Transcript,
    check_behaviour,
)
from tulips.players.identity.manifest import PlayerManifest
from tulips.players.model import Player, Substitution
from tulips.players.spec import PlayerLike, resolve_player
from tulips.replay import Replay

# A check repeats this many of a player's first games, which are usually one for each seat.
_REFERENCE_GAME_COUNT = 2
# A long run repeats the check after this many games per player, which bounds the excluded games.
_CHECK_INTERVAL_PER_PLAYER = 500


class _Sample(NamedTuple):
    """A game in which the player in `seat` moved."""

    game: ScheduledGame
    replay: Replay
    seat: int


class _Check(NamedTuple):
    player_index: int
    game_numbers: list[int]
    future: Future[BehaviourReport]

    def detects_change(self) -> bool:
        return wait_for_result(self.future).different_game is not None


class Verifier:
    """The resolved `players` of a tournament, and their behaviour checks.

    A game is unverified until a later check passes. If a check fails, `exclude_games` receives the
    numbers of that player's unverified games. `trial` is as in `resolve_player`.
    """

    def __init__(
        self,
        config: TournamentConfig,
        exclude_games: Callable[[Collection[int]], None],
        trial: Substitution,
    ) -> None:
        self._config, self._exclude_games, self._trial = config, exclude_games, trial
        self.players: list[Player] = []
        self.clear_games()

    def clear_games(self) -> None:
        # The player indices of each unverified game, by number, in the order of play.
        self.unverified_games: dict[int, tuple[int, int]] = {}
        # False if the players may have changed since their last check.
        self.is_current = False
        self._samples: defaultdict[int, dict[int, _Sample]] = defaultdict(dict)
        self._latest_samples: dict[int, _Sample] = {}
        self._checks: list[_Check] = []
        # The games that `_checks` verify if they pass.
        self._covered_games: list[int] = []

    def add_game(self, game: ScheduledGame, replay: Replay, *, is_verified: bool) -> None:
        if not is_verified:
            self.unverified_games[game.number] = game.player_indices
        for seat, index in enumerate(game.player_indices):
            if index < len(self._config.players) and get_first_move_status(replay, seat):
                self._latest_samples[index] = sample = _Sample(game, replay, seat)
                is_reference = game.number in self._config.players[index].reference_games
                if is_reference or len(self._samples[index]) < _REFERENCE_GAME_COUNT:
                    self._samples[index].setdefault(game.number, sample)

    @property
    def working_players(self) -> Iterable[int]:
        """The indices of the players that have moved in some game."""
        return self._latest_samples.keys()

    @property
    def has_unverified_games(self) -> bool:
        """True if a game of a player that can change still needs a check."""
        return bool(self.get_unverified_games(self._get_mutable_players()))

    def get_unverified_games(self, player_indices: Iterable[int]) -> list[int]:
        players = set(player_indices)
        return [number for number, seats in self.unverified_games.items() if players & set(seats)]

    def register_players(self, specs: Sequence[PlayerLike]) -> None:
        """Resolve and observe the players of a new tournament."""
        debug = self._config.rules.debug
        self.players = [resolve_player(spec, trial=self._trial, debug=debug) for spec in specs]
        self._config.players = [PlayerManifest.observe(item, self._trial) for item in self.players]
        self.is_current = True

    def restore_players(
        self,
        specs: Sequence[PlayerLike],
        directories: Iterable[str],
        snapshot_directory: Path | None,
    ) -> None:
        """Resolve `specs` in the first of `directories` where they are unchanged; check them."""
        config, errors = self._config, []
        for directory in filter(os.path.isdir, dict.fromkeys([*directories, os.getcwd()])):
            players, observed, relocated = [], [], []
            try:
                for spec, manifest in zip(specs, config.players, strict=True):
                    player = manifest.restore_player(
                        spec, directory, snapshot_directory, self._trial
                    )
                    current = PlayerManifest.observe(player, self._trial)
                    relocated.append(
                        manifest.relocate(current, config.working_directory, directory)
                    )
                    players.append(player)
                    observed.append(current)
                break
            except ValueError as error:
                errors.append(error)
        else:
            raise errors[0]
        self.players, config.players, config.working_directory = players, relocated, directory
        try:
            self.check_before_run()
            for manifest, current in zip(config.players, observed, strict=True):
                manifest.upgrade(current)
        except BaseException:
            self.players = []
            raise

    def check_before_run(self) -> None:
        """Check each player's reference games, and its last game if that is unverified."""
        manifests, suspects = self._config.players, []
        indices = [
            index
            for index, item in enumerate(manifests)
            if item.is_mutable or not item.has_current_engine
        ]
        with open_workers(get_default_job_count(self.players), None) as workers:
            checks = self._submit_reference_checks(workers.executor, indices)
            for check in checks:
                has_changed, index = check.detects_change(), check.player_index
                latest = self._latest_samples[index]
                is_repeatable = manifests[index].repeatability not in (None, Repeatability.NOTHING)
                if is_repeatable and latest.game.number in self.unverified_games:
                    # A changed player repeats a game that it played, and a restored one does not.
                    repeats_latest = not self._submit_check(
                        workers.executor, index, [latest]
                    ).detects_change()
                    suspects += [index] * (has_changed == repeats_latest)
        self._merge_checks(checks, suspects)
        for manifest in manifests:
            if manifest.is_callable and manifest.repeatability is Repeatability.NOTHING:
                log_warning(f"{manifest.name} is not repeatable, so its moves cannot show a change")
        self.unverified_games, self._checks, self._covered_games, self.is_current = {}, [], [], True

    def poll_checks(self, executor: Executor, game: ScheduledGame) -> bool:
        """After `game`, merge the finished checks, or start those that are due on `executor`.

        Return True if a manifest or `unverified_games` may have changed.
        """
        if self._checks or self._covered_games:
            if not all(check.future.done() for check in self._checks):
                return False
            self._finish_checks(self._checks, self._covered_games)
            return True
        if len(self.unverified_games) >= _CHECK_INTERVAL_PER_PLAYER * len(self.players):
            indices, self._covered_games = self._get_mutable_players(), list(self.unverified_games)
        else:
            indices = list(filter(self._needs_first_check, set(game.player_indices)))
        self._checks = self._submit_reference_checks(executor, indices)
        return False

    def check_after_run(self, jobs: int | None) -> None:
        with open_workers(jobs or get_default_job_count(self.players), None) as workers:
            checks = self._submit_reference_checks(workers.executor, self._get_mutable_players())
            self._finish_checks(checks, list(self.unverified_games))

    def _get_mutable_players(self) -> list[int]:
        return [index for index, item in enumerate(self._config.players) if item.is_mutable]

    def _needs_first_check(self, index: int) -> bool:
        if len(self._samples[index]) < _REFERENCE_GAME_COUNT:
            return False
        manifest = self._config.players[index]
        return manifest.is_mutable and manifest.repeatability is None

    def _finish_checks(self, checks: list[_Check], covered_games: list[int]) -> None:
        self._merge_checks(
            checks, [check.player_index for check in checks if check.detects_change()]
        )
        for index, _, _ in checks:
            self._config.players[index].discard_modified_arrays(self.players[index])
        for number in covered_games:
            del self.unverified_games[number]
        self._checks, self._covered_games = [], []

    def _merge_checks(self, checks: list[_Check], suspects: list[int]) -> None:
        """Exclude the unverified games of the players `suspects`, and raise if a check failed."""
        if numbers := self.get_unverified_games(suspects):
            self._exclude_games(numbers)
        for index, game_numbers, future in checks:
            self._config.players[index].merge_report(future.result(), game_numbers)

    def _submit_reference_checks(self, executor: Executor, indices: Iterable[int]) -> list[_Check]:
        checks = []
        for index in indices:
            manifest, samples = self._config.players[index], self._samples[index]
            if not samples.keys() >= set(manifest.reference_games):
                manifest.repeatability, manifest.reference_games = None, []
            if numbers := manifest.reference_games or list(samples)[:_REFERENCE_GAME_COUNT]:
                checks.append(
                    self._submit_check(executor, index, [samples[key] for key in numbers])
                )
        return checks

    def _submit_check(self, executor: Executor, index: int, samples: list[_Sample]) -> _Check:
        transcripts = []
        for game, replay, seat in samples:
            player = game.variants[seat](self.players[index])
            start = create_start_game(game.start, self._config.rules)
            transcripts.append(Transcript(game.number, player, seat, start, replay))
        repeatability = self._config.players[index].repeatability
        future = executor.submit(check_behaviour, transcripts, repeatability, raise_if_cancelled)
        return _Check(index, [sample.game.number for sample in samples], future)
