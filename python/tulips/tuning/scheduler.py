"""The settings of a tuning run, and the games that make up its SPSA steps."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import ClassVar, NamedTuple

import msgspec

from tulips._engine import Game
from tulips.arena.config import TournamentConfig
from tulips.arena.schedule import Schedule, ScheduledGame, keep_player, validate_game_count
from tulips.arena.standings import get_player_error, get_points
from tulips.arena.starts import SeededStarts
from tulips.players.spec import Player
from tulips.replay import Replay
from tulips.tuning.parameters import Parameter, Values
from tulips.tuning.spsa import Gains, Spsa
from tulips.tuning.templates import Template, create_variant, render_template


class StoredGains(msgspec.Struct, forbid_unknown_fields=True):
    """`Gains` as a JSON object."""

    probe: float
    shift: float


class TuningConfig(TournamentConfig, kw_only=True):
    """The content of `tune.json`. `players` has the tuned player, and its opponent if any."""

    COMMAND: ClassVar[str] = "tune"

    label: str = msgspec.field(name="template")
    is_function: bool
    # The low end, the high end and the start of each parameter.
    ranges: dict[str, list[int | float]] = msgspec.field(name="parameters")
    games: int
    closing_games: int
    gains: StoredGains
    # Whether the run ends with games against other opponents. Release 0.2.0 played none.
    has_external_test: bool = msgspec.field(name="external_test", default=False)

    @property
    def parameters(self) -> list[Parameter]:
        return [Parameter.from_range(name, bounds) for name, bounds in self.ranges.items()]

    def split_starts(self) -> tuple[list[Game] | SeededStarts, list[Game] | None]:
        """Return the starts for tuning, and the listed starts reserved for the closing matches."""
        # With this prefix, tuning uses other fields than the closing matches do.
        starts = self.get_starts(seed_prefix="tune ")
        if isinstance(starts, SeededStarts):
            return starts, None
        if len(starts) <= (reserved_count := self.closing_games // 2):
            raise ValueError(
                f"tuning needs more than the {reserved_count} starts that {self.closing_games} "
                f"closing games use, got {len(starts)}"
            )
        return starts[:-reserved_count], starts[-reserved_count:]


class _GameResult(NamedTuple):
    """`points` are those of the pairing's first player, which is a probe."""

    names: tuple[str, str]
    points: float
    error_cause: str | None


class TuningScheduler:
    """The `Scheduler` of a tuning run.

    A step is one pair between the two probes, or one pair for each probe against the opponent.
    """

    def __init__(self, config: TuningConfig) -> None:
        if len(config.players) not in (1, 2):
            raise ValueError(f"a tuning run has 1 or 2 players, got {len(config.players)}")
        self._config, self._has_opponent = config, len(config.players) == 2
        self.template: Template = config.label
        opponents = [(0, 1), (0, 1)] if self._has_opponent else [(0, 0)]
        self.step_size = 2 * len(opponents)
        validate_game_count(config.games, multiple=self.step_size)
        validate_game_count(config.closing_games, "closing_games")
        step_count, starts = config.games // self.step_size, config.split_starts()[0]
        if isinstance(starts, list):
            starts = [starts[step % len(starts)] for step in range(step_count)]
        self._schedule = Schedule(opponents, 2 * step_count, starts)
        gains = Gains(config.gains.probe, config.gains.shift)
        self.spsa = Spsa(config.parameters, step_count, config.seed, gains)
        self._results: dict[int, _GameResult] = {}

    @property
    def played(self) -> int:
        return len(self._results)

    @property
    def total(self) -> int:
        return self._config.games

    @property
    def finished(self) -> bool:
        return not self.spsa.pending_steps

    @property
    def error_counts(self) -> Counter[str]:
        """The number of games that a player's error ended, by cause."""
        return Counter(
            result.error_cause for result in self._results.values() if result.error_cause
        )

    def iter_rounds(self) -> Iterator[Iterable[int]]:
        while not self.finished:
            yield [number for number in self._get_round_games() if number not in self._results]

    def get_game(self, number: int) -> ScheduledGame:
        game, slot = self._schedule[number], self._schedule.get_slot(number)

        def create_probe(probe_index: int, base: Player) -> Player:
            return self.create_player(self.spsa.probes(slot.start_index)[probe_index], base)

        second = keep_player if self._has_opponent else partial(create_probe, 1)
        return game._replace(
            variants=slot.assign_seats(partial(create_probe, slot.pairing_index), second)
        )

    def create_player(self, values: Values, base: Player) -> Player:
        return create_variant(self.template, values, self._config.working_directory, base)

    def has_players(self, number: int, names: tuple[str, str]) -> bool:
        """The probes' names depend on earlier games, so `add_game` checks them."""
        seat = self._schedule.get_slot(number).first_seat
        return not self._has_opponent or names[1 - seat] == self._config.names[1]

    def add_game(self, number: int, replay: Replay) -> None:
        points, error = (
            get_points(replay, self._schedule.get_slot(number).first_seat),
            get_player_error(replay),
        )
        self._results[number] = _GameResult(replay.players, points, error and error.cause)
        while (numbers := self._get_round_games()) and all(
            map(self._results.__contains__, reversed(numbers))
        ):
            # If a lost game was played again with another result, later probes have changed.
            if stale_games := [
                number for number in numbers if not self._has_current_probes(number)
            ]:
                for stale_number in stale_games:
                    del self._results[stale_number]
                return
            self.spsa.finish_round(
                [self._get_step_result(step) for step in self.spsa.pending_steps]
            )

    def _get_round_games(self) -> range:
        steps = self.spsa.pending_steps
        return range(steps.start * self.step_size, steps.stop * self.step_size)

    def _has_current_probes(self, number: int) -> bool:
        step, probe_index, seat = self._schedule.get_slot(number)
        expected = [
            render_template(self._config.label, values) for values in self.spsa.probes(step)
        ]
        names = self._results[number].names
        return names[seat] == expected[probe_index] and (
            self._has_opponent or names[1 - seat] == expected[1]
        )

    def _get_step_result(self, step: int) -> float:
        """Return the first probe's points minus the second probe's, scaled as `Spsa` expects."""
        numbers = range(step * self.step_size, (step + 1) * self.step_size)
        points = [self._results[number].points for number in numbers]
        return sum(points[:2]) - (sum(points[2:]) if self._has_opponent else 1)
