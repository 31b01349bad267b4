"""A tuning run: rounds of SPSA steps, and then tests of the result."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from tulips.arena.listing import log_warning
from tulips.arena.match import Match
from tulips.arena.rating import SCALE_RULES, Rating
from tulips.arena.starts import StartList
from tulips.arena.store import TournamentStore
from tulips.arena.tournament import RunOptions, Tournament
from tulips.players.spec import PlayerLike
from tulips.referee.game import OFFICIAL, Rules
from tulips.stats.elo import Interval
from tulips.tuning.parameters import Parameter, Values
from tulips.tuning.plot import render_trajectory_png
from tulips.tuning.scheduler import StoredGains, TuningConfig, TuningScheduler
from tulips.tuning.spsa import DEFAULT_GAINS, Gains
from tulips.tuning.templates import (
    Template,
    create_parameters,
    format_label,
    get_base_spec,
    render_template,
)

DEFAULT_GAMES = 2000
_MIN_CLOSING_GAMES = 20
# `closing_games` usually stops the closing rating before this margin does.
_CLOSING_RATING_MARGIN = 20
_PLOT_FILE, _CLOSING_DIRECTORY, _EXTERNAL_DIRECTORY = "path.png", "closing", "external"


class Tuning(Tournament[TuningConfig, TuningScheduler]):
    """Tunes the parameters of `template` over `games` games, and then tests the result.

    `template` is a player with `{name}` for each parameter, or a function from keyword arguments
    to a player. `ranges` has `(low, high)` or `(low, high, start)` for each parameter; two integer
    ends make it an integer. The probes play each other, or each plays `against`. `balanced` and
    `starts` are as in `Match`.

    `closing` is the match between the tuned and the start values. `external` tests both against
    other opponents: it is a gauntlet of `against`, or else a rating.
    """

    _config_type, _create_scheduler = TuningConfig, TuningScheduler
    _RESERVED_NAMES = (_CLOSING_DIRECTORY, _EXTERNAL_DIRECTORY)

    closing: Match | None = None
    external: Match | Rating | None = None

    def __init__(
        self,
        template: Template,
        ranges: Mapping[str, Sequence[float]],
        games: int = DEFAULT_GAMES,
        *,
        against: PlayerLike | None = None,
        closing_games: int | None = None,
        seed: int | None = None,
        rules: Rules = OFFICIAL,
        gains: Gains = DEFAULT_GAINS,
        balanced: bool = False,
        starts: StartList | None = None,
        folder: str | os.PathLike[str] | None = None,
    ) -> None:
        label = format_label(template, list(ranges))
        parameters = create_parameters(label, ranges)
        config = self.config = TuningConfig.create(
            seed,
            rules,
            balanced,
            starts,
            label=label,
            is_function=not isinstance(template, str),
            ranges={name: bounds for name, *bounds in parameters},
            games=games,
            closing_games=max(_MIN_CLOSING_GAMES, games // 10 * 2),
            gains=StoredGains(*gains),
            has_external_test=True,
        )
        if closing_games is not None:
            config.closing_games = closing_games
        elif config.start_notations:
            config.closing_games = min(
                config.closing_games, max(2, len(config.start_notations) // 2 * 2)
            )
        opponents = [] if against is None else [against]
        super().__init__(config, folder, [get_base_spec(template, self.start), *opponents])
        self._scheduler.template = template
        # The engine rejects an invalid setting, which should happen before the first game.
        for fraction in (0, 1, 1 / 7):
            values = {parameter.name: parameter.denormalize(fraction) for parameter in parameters}
            self._scheduler.create_player(values, self._verifier.players[0])

    def prepare(  # type: ignore[override]
        self, template: Template | None = None, against: PlayerLike | None = None
    ) -> Self:
        """Restore the players of a loaded run, and check them if games remain.

        `template` and `against` are required only if they are Python objects.
        """
        config = self.config
        template = self._scheduler.template if template is None else template
        if format_label(template, list(config.ranges)) != config.label:
            raise ValueError(f"{self.folder} tunes {config.label}")
        if against is not None and not (self.against and config.players[1].matches_spec(against)):
            raise ValueError(f"{self.folder} began against {self.against or 'itself'}")
        if not self.finished or self._verifier.has_unverified_games:
            if isinstance(template, str) and config.is_function:
                raise ValueError(f"{config.label} is a Python function: pass it to prepare again")
            self._scheduler.template = template
            opponents = config.names[1:] if against is None else [against]
            self._restore_players([get_base_spec(template, self.start), *opponents])
        return self

    def __repr__(self) -> str:
        return f"<Tuning: {self.best_player!r}, {self.played} of {self.total} games>"

    @property
    def parameters(self) -> list[Parameter]:
        """The parameters, with their ranges and start values."""
        return self.config.parameters

    @property
    def against(self) -> str | None:
        """The opponent's name, or `None` if the probes play each other."""
        return next(iter(self.config.names[1:]), None)

    @property
    def start(self) -> Values:
        """The start values."""
        return {parameter.name: parameter.start for parameter in self.parameters}

    @property
    def best(self) -> Values:
        """The tuned values, according to the games so far."""
        return self._scheduler.spsa.best

    @property
    def best_player(self) -> str:
        """The template with the `best` values."""
        return render_template(self.config.label, self.best)

    @property
    def path(self) -> list[tuple[int, Values]]:
        """The game count and the values, at the start and after each round."""
        spsa, step_size = self._scheduler.spsa, self._scheduler.step_size
        return [
            (spsa.get_round(index).start * step_size, spsa.get_values(point))
            for index, point in enumerate(spsa.trajectory)
        ]

    @property
    def tied_fraction(self) -> float:
        """The fraction of the steps in which both probes scored equally."""
        spsa = self._scheduler.spsa
        return spsa.tied_step_count / max(1, spsa.pending_steps.start)

    @property
    def faults(self) -> Counter[str]:
        """The number of tuning games that a player's error ended, by cause."""
        return self._scheduler.error_counts

    @property
    def external_ratings(self) -> tuple[Interval, Interval] | None:
        """The Elo of the tuned and the start values, relative to `against` or on the scale."""
        if not (self.external and self.external.finished):
            return None
        if isinstance(self.external, Rating):
            tuned, start = (estimate.interval for estimate in self.external.estimates)
        else:
            opponent_elos = (pairing.stats.elo for pairing in self.external.pairings)
            tuned, start = (Interval(-value, -high, -low) for value, low, high in opponent_elos)
        return tuned, start

    @property
    def played(self) -> int:
        """The number of games played, including those of `closing` and `external`."""
        return super().played + sum(test.played for test in (self.closing, self.external) if test)

    @property
    def total(self) -> int:
        """The expected final number of games, including those of `closing` and `external`."""
        games = self.config.closing_games
        external_total = (
            self.external.total if self.external else 2 * games * self.config.has_external_test
        )
        return super().total + (self.closing.total if self.closing else games) + external_total

    @property
    def finished(self) -> bool:
        """True if the steps and the tests are complete."""
        tests = [self.closing, self.external][: 1 + self.config.has_external_test]
        return super().finished and all(test and test.finished for test in tests)

    @property
    def plot_path(self) -> Path | None:
        """The path of the trajectories' plot, or `None` without a folder or matplotlib."""
        return self.folder / _PLOT_FILE if self.folder and find_spec("matplotlib") else None

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "against": self.against,
            "start": self.start,
            "best": self.best,
            "best_player": self.best_player,
            "path": [{"games": game_count, "values": values} for game_count, values in self.path],
            "tied_steps": self.tied_fraction,
            "faults": dict(self.faults),
            "closing": self.closing and self.closing.to_json(),
            "external": self.external and self.external.to_json(),
        }

    def _render_trial(self, argument: str) -> str:
        return render_template(argument, self.start)

    def _play(self, options: RunOptions) -> None:
        if self.folder and not self.plot_path and not self.finished:
            log_warning(
                f"matplotlib is missing, so there will be no {_PLOT_FILE}. To draw it later, run "
                'pip install ".[plot]" in a clone of tulips, and resume this run.'
            )
        super()._play(options)
        if not self.finished:
            self._play_tests(options)
        for test in filter(None, (self.closing, self.external)):
            test.run(**options._asdict())

    def _play_tests(self, options: RunOptions) -> None:
        config, starts = self.config, self.config.split_starts()[1]
        # The values were tuned for this version of the player, which a new match cannot know.
        base, *opponents = self._get_verified_players()
        players: list[PlayerLike] = [
            (name, self._scheduler.create_player(values, base))
            for name, values in (("tuned", self.best), ("start", self.start))
        ]

        def prepare_directory(name: str) -> Path | None:
            """Return the directory for a new test. A test of other values is moved away."""
            if self._store and any((self._store.path / name).glob("*.json")):
                self._store.exclude(self._store.path / name)
            return self.folder and self.folder / name

        def create_match(players: list[PlayerLike], name: str) -> Match:
            return Match(
                players,
                config.closing_games,
                seed=self.seed,
                rules=self.rules,
                gauntlet=len(players) > 2,
                balanced=config.balanced,
                starts=starts,
                folder=prepare_directory(name),
            )

        self._load_tests()
        self.closing = (
            self.closing.prepare(players)
            if self.closing
            else create_match(players, _CLOSING_DIRECTORY)
        )
        self.closing.run(**options._asdict())
        if self.external:
            self.external.prepare([*opponents, *players])
        elif config.has_external_test and self.against:
            self.external = create_match([*opponents, *players], _EXTERNAL_DIRECTORY)
        elif config.has_external_test:
            self.external = Rating(
                players,
                margin=_CLOSING_RATING_MARGIN,
                games=config.closing_games,
                seed=self.seed,
                rules=self.rules._replace(opening=SCALE_RULES.opening),
                folder=prepare_directory(_EXTERNAL_DIRECTORY),
            )

    def _load_tests(self) -> None:
        """Load the saved tests, unless they were played with other values than `best`."""
        if not (self.folder and self._scheduler.finished):
            return
        closing, external = self.folder / _CLOSING_DIRECTORY, self.folder / _EXTERNAL_DIRECTORY
        if not self.closing and TournamentStore(closing).settings_path.exists():
            self.closing = self._discard_if_stale(Match.load(closing))
        if not self.external and TournamentStore(external).settings_path.exists():
            self.external = self._discard_if_stale(Match.load(external))
        if not self.external and TournamentStore(external, "rate").settings_path.exists():
            self.external = self._discard_if_stale(Rating.load(external))

    def _discard_if_stale[T: Tournament[Any, Any]](self, test: T) -> T | None:
        # The spec of a named template, `NAME=SPEC`, is only the end of `best_player`.
        specs = [manifest.spec for manifest in test.config.players if manifest.name == "tuned"]
        return test if any(spec and self.best_player.endswith(spec) for spec in specs) else None

    def _reload_games(self) -> None:
        template, self.closing, self.external = self._scheduler.template, None, None
        super()._reload_games()
        self._scheduler.template = template
        self._load_tests()

    def _get_output_names(self) -> list[str]:
        return [_PLOT_FILE] * bool(self.plot_path) + super()._get_output_names()

    def _render_output(self, name: str) -> bytes:
        if name == _PLOT_FILE:
            return render_trajectory_png(self.parameters, self.path, self.best)
        return super()._render_output(name)

    def _are_outputs_current(self) -> bool:
        tests = filter(None, (self.closing, self.external))
        return super()._are_outputs_current() and all(test._are_outputs_current() for test in tests)
