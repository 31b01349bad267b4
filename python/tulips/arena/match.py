"""A match: a fixed number of games between each two players, or an SPRT."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

from tulips.arena.config import MatchConfig
from tulips.arena.notebook import format_html_table
from tulips.arena.schedule import Schedule, ScheduledGame, get_pairings
from tulips.arena.standings import Pairing, PlayerStats, disambiguate_names
from tulips.arena.starts import StartList
from tulips.arena.tournament import Tournament
from tulips.players.spec import PlayerLike
from tulips.referee.game import OFFICIAL, Rules
from tulips.replay import Replay
from tulips.stats.elo import Interval
from tulips.stats.sprt import Bounds

DEFAULT_GAMES, DEFAULT_SPRT_GAMES = 100, 20_000
_MAX_SPRT_BOUND = 10_000


class MatchScheduler:
    """The `Scheduler` of a match, which is a single round."""

    def __init__(self, config: MatchConfig) -> None:
        self._config, self._starts = config, config.get_starts()
        self._opponents = get_pairings(len(config.players), gauntlet=config.gauntlet)
        self.schedule = self.create_schedule(config.games)
        sprt = config.sprt
        if sprt and not (
            len(config.players) == len(sprt) == 2
            and -_MAX_SPRT_BOUND < sprt[0] < sprt[1] < _MAX_SPRT_BOUND
        ):
            raise ValueError(
                "an SPRT needs two players, and two increasing bounds between "
                f"{-_MAX_SPRT_BOUND} and {_MAX_SPRT_BOUND}; got {len(config.players)} and {sprt}"
            )
        self.records = [PlayerStats(name) for name in disambiguate_names(config.names)]
        self.pairings = [
            Pairing(self.records[first], self.records[second]) for first, second in self._opponents
        ]
        # Games end nearly in order, so only those after the first gap are listed.
        self._first_pending, self._later_games = 0, set[int]()

    def create_schedule(self, games: int) -> Schedule:
        return Schedule(self._opponents, games, self._starts)

    @property
    def played(self) -> int:
        return self._first_pending + len(self._later_games)

    @property
    def total(self) -> int:
        return len(self.schedule)

    @property
    def is_decided(self) -> bool:
        """True if the SPRT has accepted a bound."""
        return bool(self._config.sprt and self.pairings[0].stats.verdict(self._config.sprt))

    @property
    def finished(self) -> bool:
        return self.played == self.total or self.is_decided

    def iter_rounds(self) -> Iterator[Iterable[int]]:
        played = set(self._later_games)
        yield (number for number in range(self._first_pending, self.total) if number not in played)

    def get_game(self, number: int) -> ScheduledGame:
        return self.schedule[number]

    def has_players(self, number: int, names: tuple[str, str]) -> bool:
        slot, manifests = self.schedule.get_slot(number), self._config.players
        return names == slot.assign_seats(
            *(manifests[index].name for index in self._opponents[slot.pairing_index])
        )

    def add_game(self, number: int, replay: Replay) -> None:
        self.pairings[self.schedule.get_slot(number).pairing_index].add(number, replay)
        self._later_games.add(number)
        while self._first_pending in self._later_games:
            self._later_games.remove(self._first_pending)
            self._first_pending += 1


class Match(Tournament[MatchConfig, MatchScheduler]):
    """`games` games between each two `players`. With a `folder`, each game is saved as it ends.

    `games` defaults to 100, or to 20,000 with `sprt`, and is limited by the number of `starts`.
    `sprt` is two bounds in normalized Elo: the match stops when the test accepts one of them.
    In a `gauntlet`, the first player plays each of the others, and they do not play each other.
    `balanced` selects random openings in which neither side leads. `starts` is a file or a list
    of positions to play instead. `pandas.DataFrame(match)` is a table of the saved games.
    """

    _config_type, _create_scheduler = MatchConfig, MatchScheduler

    def __init__(
        self,
        players: Sequence[PlayerLike],
        games: int | None = None,
        *,
        seed: int | None = None,
        rules: Rules = OFFICIAL,
        sprt: Bounds | None = None,
        gauntlet: bool = False,
        balanced: bool = False,
        starts: StartList | None = None,
        folder: str | os.PathLike[str] | None = None,
    ) -> None:
        get_pairings(1 if isinstance(players, str) else len(players))
        default_games = DEFAULT_SPRT_GAMES if sprt else DEFAULT_GAMES
        config = MatchConfig.create(
            seed, rules, balanced, starts, games=default_games, sprt=sprt or None, gauntlet=gauntlet
        )
        if games is not None:
            config.games = games
        elif config.start_notations:
            config.games = min(default_games, 2 * len(config.start_notations))
        super().__init__(config, folder, players)

    @classmethod
    def resume(
        cls,
        folder: str | os.PathLike[str],
        players: Sequence[PlayerLike] | None = None,
        games: int | None = None,
    ) -> Self:
        """Return a saved match that is ready to `run`: `load`, then `prepare`."""
        return cls.load(folder).prepare(players, games)

    def prepare(
        self, players: Sequence[PlayerLike] | None = None, games: int | None = None
    ) -> Self:
        """Restore the players of a loaded match, and check them if games remain.

        `players` is required only if one of them is a Python object. More `games` extend the match.
        """
        if games is not None and games < self.games:
            raise ValueError(
                f"games must be at least {self.games}, the match's length; got {games}"
            )
        previous_games = self.games
        self._resize(games or previous_games)
        try:
            return super().prepare(players)
        except BaseException:
            self._resize(previous_games)
            raise

    def _resize(self, games: int) -> None:
        self._scheduler.schedule, self.config.games = self._scheduler.create_schedule(games), games

    def __repr__(self) -> str:
        names = [repr(record.name) for record in self.records]
        if len(names) == 2:
            tally = self.pairings[0].tally
            players = f"{names[0]} against {names[1]}, +{tally.wins} ={tally.draws} -{tally.losses}"
        elif self.gauntlet:
            players = f"{names[0]} against {len(names) - 1} players"
        else:
            players = ", ".join(names) if len(names) <= 4 else f"{len(names)} players"
        location = "" if self.folder is None else f", in {str(self.folder)!r}"
        return (
            f"<Match: {players}, {self.played} of {self.total} games, seed {self.seed}{location}>"
        )

    def _repr_html_(self) -> str:
        rows = []
        for record, (elo, _, high) in self.ranking:
            tally, rating = record.tally, (f"{round(elo):+}", f"±{high - elo:.0f}")
            score = "-" if tally.score is None else f"{tally.score:.1%}"
            rows.append([record.name, *rating, tally.wins, tally.draws, tally.losses, score])
        headings = ["player", "Elo", "95%", "wins", "draws", "losses", "score"]
        return format_html_table(f"{self.played} of {self.total} games", headings, rows)

    @property
    def games(self) -> int:
        """The number of games between each two players."""
        return self.config.games

    @property
    def sprt(self) -> Bounds | None:
        """The bounds of the SPRT in normalized Elo, if the match is one."""
        return self.config.sprt

    @property
    def gauntlet(self) -> bool:
        """True if every game includes the first player."""
        return self.config.gauntlet

    @property
    def records(self) -> list[PlayerStats]:
        """Each player's results, in the order of `players`."""
        return self._scheduler.records

    @property
    def pairings(self) -> list[Pairing]:
        """The results between each two players that play each other."""
        return self._scheduler.pairings

    @property
    def ratings(self) -> list[Interval]:
        """The Elo of each of `records`, fitted to all games. Their weighted mean is 0."""
        # Importing NumPy takes longer than a short match.
        from tulips.stats.bradley_terry import fit_ratings

        counts = (pairing.pair_counts for pairing in self.pairings)
        return fit_ratings(dict(zip(self._scheduler.schedule.opponents, counts, strict=True)))

    @property
    def ranking(self) -> list[tuple[PlayerStats, Interval]]:
        """The `records` with their `ratings`, strongest first."""
        return sorted(zip(self.records, self.ratings, strict=True), key=lambda item: -item[1].value)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "gauntlet": self.gauntlet,
            "players": list(map(PlayerStats.to_json, self.records, self.ratings, strict=True)),
            "pairings": [pairing.to_json(self.sprt) for pairing in self.pairings],
        }
