"""Plays scheduled games in parallel, and yields those that may be rated."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple, Self

from tulips import _engine
from tulips._errors import MultilineError
from tulips._executors.threads import (
    POLL_INTERVAL_SECONDS,
    Workers,
    open_workers,
    raise_if_cancelled,
    wait_for_result,
)
from tulips._text import escape_control_characters
from tulips._types import SIDES
from tulips.arena.schedule import ScheduledGame
from tulips.arena.starts import Start, create_start_game, derive_field_seed
from tulips.players.identity.files import FileState
from tulips.players.identity.manifest import PlayerManifest
from tulips.players.spec import Player, PlayerLike, get_thread_count, is_thread_safe, resolve_player
from tulips.referee.game import Rules, play_game
from tulips.replay import Replay, forfeit_of

# A player is broken after this many consecutive failures before its first move. The second limit
# applies once it has moved, since it may fail only on some fields.
_MAX_INITIAL_FAILURES, _MAX_LATER_FAILURES = 6, 30
# A player that has never moved is tried on this many other fields before it counts as broken.
_PROBE_GAME_COUNT = 6
_STDERR_LINE_COUNT = 12
# Node and Java print a long stack below the error, and Python's heading looks like a crash of ours.
_STACK_LINE_PATTERN = re.compile(r"\s+at |Traceback \(|\s*$")

_logger = logging.getLogger(__name__)

type PlayedGame = tuple[ScheduledGame, Replay]
type _TaskResult = tuple[Replay, list[dict[str, FileState]]]
# Receives a game, the index of one of its players, and the states of that player's files.
type FileCallback = Callable[[PlayedGame, int, dict[str, FileState]], object]


class BrokenPlayerError(MultilineError):
    """A player keeps failing before its first move."""


class Entrant(NamedTuple):
    """A resolved player and its identity."""

    player: Player
    manifest: PlayerManifest

    @classmethod
    def of(cls, spec: PlayerLike) -> Self:
        """Resolve and observe the player `spec`."""
        player = resolve_player(spec)
        return cls(player, PlayerManifest.observe(player))


def get_first_move_status(replay: Replay, seat: int) -> bool | None:
    """Return whether the player in `seat` moved in its first turn, or `None` if it had no turn."""
    turns = replay.turns_of(SIDES[seat])
    return turns[0].move is not None if turns else None


def _play_task(
    entrants: Sequence[Entrant], start: Start, rules: Rules, is_remote: bool
) -> _TaskResult:
    """Play one game, on a local thread or on a Dask worker."""
    game = create_start_game(start, rules)
    monitors = [
        manifest.monitor_files(player, is_remote=is_remote) for player, manifest in entrants
    ]
    report = play_game(
        entrants[0].player, entrants[1].player, game, rules, check=raise_if_cancelled
    )
    usages = zip(monitors, report.usage, strict=True)
    return report.replay, [monitor.get_states(usage.files) for monitor, usage in usages]


class Runner:
    """Plays games between `entrants` on `workers`. `running` creates one."""

    def __init__(self, entrants: Sequence[Entrant], rules: Rules, workers: Workers) -> None:
        self.workers = workers
        # The players that are known to make a first move on some field.
        self.working_players: set[int] = set()
        self._entrants, self._rules = entrants, rules
        self._failure_counts: Counter[int] = Counter()
        # Games that a player lost before its first move. They count only if it is not broken.
        self._withheld: defaultdict[int, list[PlayedGame]] = defaultdict(list)

    def play(
        self, games: Iterable[ScheduledGame], on_files: FileCallback | None = None
    ) -> Iterator[PlayedGame]:
        """Yield each of `games` with its replay, in the order in which they end.

        `on_files` replaces the default check of the players' files after each game.
        """
        pending, futures = iter(games), dict[Future[_TaskResult], ScheduledGame]()
        while True:
            # Failures end sooner than whole games, so a failing player's other games are awaited.
            is_failing = any(map(self._has_reached_failure_limit, self._withheld))
            capacity = 0 if is_failing else max(0, 2 * self.workers.size - len(futures))
            futures |= {self._submit_game(game): game for game in islice(pending, capacity)}
            if not futures:
                yield from self._release_withheld_games()
                if is_failing:
                    continue
                return
            # The timeout also lets new Dask workers receive games.
            done = wait(futures, POLL_INTERVAL_SECONDS, FIRST_COMPLETED).done
            for future in sorted(done, key=lambda future: futures[future].number):
                game, (replay, file_states) = futures.pop(future), future.result()
                for index, states in zip(game.player_indices, file_states, strict=True):
                    if on_files:
                        on_files((game, replay), index, states)
                    else:
                        self._entrants[index].manifest.merge_file_states(states)
                yield from self._filter_ratable(game, replay)

    def _submit_game(self, game: ScheduledGame) -> Future[_TaskResult]:
        entrants = [
            Entrant(variant(self._entrants[index].player), self._entrants[index].manifest)
            for index, variant in zip(game.player_indices, game.variants, strict=True)
        ]
        arguments = entrants, game.start, self._rules, self.workers.is_remote
        return self.workers.executor.submit(_play_task, *arguments)

    def _filter_ratable(self, game: ScheduledGame, replay: Replay) -> list[PlayedGame]:
        """Return this game unless it is withheld, and the games that it releases."""
        released, is_withheld = [], False
        for seat, index in enumerate(game.player_indices):
            if has_moved := get_first_move_status(replay, seat):
                self._mark_working(index)
                released += self._withheld.pop(index, [])
            elif has_moved is not None:
                self._withheld[index].append((game, replay))
                self._failure_counts[index] += 1
                is_withheld = True
        return released if is_withheld else [*released, (game, replay)]

    def _mark_working(self, index: int) -> None:
        self.working_players.add(index)
        self._failure_counts[index] = 0

    def _has_reached_failure_limit(self, index: int) -> bool:
        limit = _MAX_LATER_FAILURES if index in self.working_players else _MAX_INITIAL_FAILURES
        return self._failure_counts[index] >= limit

    def _release_withheld_games(self) -> Iterator[PlayedGame]:
        """Yield the withheld games, or raise if their player is broken."""
        for index, games in self._withheld.items():
            if index not in self.working_players and self._moves_on_other_fields(*games[-1]):
                self._mark_working(index)
            if index not in self.working_players or self._has_reached_failure_limit(index):
                raise BrokenPlayerError(_format_failure(games[-1][1], self._failure_counts[index]))
        while self._withheld:
            yield from self._withheld.popitem()[1]

    def _moves_on_other_fields(self, game: ScheduledGame, replay: Replay) -> bool:
        """Repeat a failed game on other fields, unrated, until the failing seat makes a move."""
        seat = replay.outcome.scores.index(-1)
        for attempt in range(_PROBE_GAME_COUNT):
            future = self._submit_game(game._replace(start=derive_field_seed("probe", attempt)))
            if get_first_move_status(wait_for_result(future)[0], seat):
                return True
        return False


def _format_failure(replay: Replay, failure_count: int) -> str:
    forfeit = forfeit_of(replay)
    assert forfeit
    name = replay.players[SIDES.index(forfeit.side)]
    frequency = "once" if failure_count == 1 else f"{failure_count} times in a row"
    summary = f"{name} failed before its first move {frequency}, and is not rated: {forfeit}"
    lines = [line for line in forfeit.get_stderr_tail(100) if not _STACK_LINE_PATTERN.match(line)]
    return "\n    ".join([escape_control_characters(summary), *lines[-_STDERR_LINE_COUNT:]])


def get_default_job_count(players: Sequence[Player]) -> int:
    """Return the number of games that fit the physical cores, or 1 for a Python callable."""
    if not all(map(is_thread_safe, players)):
        return 1
    return max(1, _engine.cores()[1] // max(map(get_thread_count, players)))


@contextmanager
def running(
    entrants: Sequence[Entrant], rules: Rules, jobs: int | None = None, scheduler: str | None = None
) -> Iterator[Runner]:
    """Yield a `Runner` with `jobs` threads, or on the Dask cluster at the address `scheduler`.

    Unfinished games are cancelled on exit. `jobs` defaults to `get_default_job_count`.
    """
    players = [entrant.player for entrant in entrants]
    jobs = get_default_job_count(players) if jobs is None else jobs
    with open_workers(jobs, scheduler) as workers:
        is_timed = any(
            rules.get_limit_ms(player, is_first_turn)
            for player in players
            for is_first_turn in (True, False)
        )
        thread_count, core_count = jobs * max(map(get_thread_count, players)), _engine.cores()[0]
        if is_timed and not workers.is_remote and thread_count > core_count:
            _logger.warning(
                f"warning: {thread_count} threads on {core_count} cores make bots lose on time: "
                "use fewer jobs, or no clock"
            )
        yield Runner(entrants, rules, workers)
