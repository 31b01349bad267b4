"""A rating: games against `bot:elo=` until each player's Elo on that scale is known."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

from tulips._engine import Bot
from tulips._types import SIDES
from tulips.arena.config import RatingConfig
from tulips.arena.notebook import format_html_table
from tulips.arena.performance import RatingEstimate
from tulips.arena.schedule import (
    MAX_GAMES,
    MAX_PLAYERS,
    GameSlot,
    Schedule,
    ScheduledGame,
    validate_game_count,
)
from tulips.arena.standings import disambiguate_names, get_player_error, get_points
from tulips.arena.tournament import Tournament
from tulips.players.spec import BuiltIn, Player, PlayerLike
from tulips.referee.game import Rules
from tulips.replay import Replay

# The scale is defined after three random plies, because from the official start the seat decides
# most games between strong equals.
SCALE_RULES = Rules(opening=3)
DEFAULT_MARGIN = 50
_OPPONENT_PATTERN = re.compile(r"bot:elo=([0-9]{1,4})")


def _validate_limits(margin: float, max_games: int | None) -> None:
    if not margin >= 1:
        raise ValueError(f"margin must be at least 1 Elo, got {margin}")
    if max_games is not None:
        validate_game_count(max_games)


def _validate_player_count(player_count: int) -> None:
    if not 1 <= player_count <= MAX_PLAYERS:
        raise ValueError(f"a rating needs a list of 1 to {MAX_PLAYERS} players, got {player_count}")


class RatingScheduler:
    """The `Scheduler` of a rating: a gauntlet of the scale against each player."""

    def __init__(self, config: RatingConfig) -> None:
        _validate_player_count(player_count := len(config.players))
        _validate_limits(config.margin, config.max_games)
        self._config = config
        self.estimates = [RatingEstimate(name) for name in disambiguate_names(config.names)]
        opponents = [(index, player_count) for index in range(player_count)]
        self._schedule = Schedule(
            opponents, MAX_GAMES // player_count // 2 * 2, config.get_starts()
        )

    @property
    def _limits(self) -> tuple[float, int]:
        return self._config.margin, min(self._config.max_games or MAX_GAMES, self._schedule.games)

    @property
    def played(self) -> int:
        return sum(estimate.games for estimate in self.estimates)

    @property
    def total(self) -> int:
        return sum(estimate.predict_game_count(*self._limits) for estimate in self.estimates)

    @property
    def finished(self) -> bool:
        return not any(estimate.get_pending_games(*self._limits) for estimate in self.estimates)

    def iter_rounds(self) -> Iterator[Iterable[int]]:
        while not self.finished:
            yield [
                self._schedule.get_number(GameSlot(index // 2, player_index, index % 2))
                for player_index, estimate in enumerate(self.estimates)
                for index in estimate.get_pending_games(*self._limits)
            ]

    def get_game(self, number: int) -> ScheduledGame:
        slot = self._schedule.get_slot(number)
        estimate = self.estimates[slot.pairing_index]
        elo = estimate.opponent_elo

        def rename_player(player: Player) -> Player:
            return player._replace(name=estimate.name)

        def create_opponent(_: Player) -> Player:
            # Under a clock, its strength would depend on the machine.
            return BuiltIn(f"bot:elo={elo}", Bot(elo=elo), is_timed=False)

        return self._schedule[number]._replace(
            variants=slot.assign_seats(rename_player, create_opponent)
        )

    def has_players(self, number: int, names: tuple[str, str]) -> bool:
        _, player_index, seat = self._schedule.get_slot(number)
        is_rated_player = names[seat] == self.estimates[player_index].name
        return is_rated_player and bool(_OPPONENT_PATTERN.fullmatch(names[1 - seat]))

    def add_game(self, number: int, replay: Replay) -> None:
        start_index, player_index, seat = self._schedule.get_slot(number)
        estimate = self.estimates[player_index]
        opponent_elo = int(replay.players[1 - seat].removeprefix("bot:elo="))
        estimate.add_result(2 * start_index + seat, (opponent_elo, get_points(replay, seat)))
        if (forfeit := get_player_error(replay)) and forfeit.side == SIDES[seat]:
            estimate.faults[forfeit.cause] += 1


class Rating(Tournament[RatingConfig, RatingScheduler]):
    """Estimates each player's Elo on the scale of `bot:elo=`, against adaptive opponents.

    A player stops once its 95% interval is within `margin` on each side, or after `games` games.
    """

    _config_type, _create_scheduler = RatingConfig, RatingScheduler
    # The scale is the same in every release, so its identity is not saved.
    _FIXED_PLAYERS = ("bot:elo=0",)

    def __init__(
        self,
        players: Sequence[PlayerLike],
        *,
        margin: float = DEFAULT_MARGIN,
        games: int | None = None,
        seed: int | None = None,
        rules: Rules = SCALE_RULES,
        folder: str | os.PathLike[str] | None = None,
    ) -> None:
        _validate_player_count(0 if isinstance(players, str) else len(players))
        super().__init__(
            RatingConfig.create(seed, rules, margin=margin, max_games=games), folder, players
        )

    def prepare(
        self,
        players: Sequence[PlayerLike] | None = None,
        *,
        margin: float | None = None,
        games: int | None = None,
    ) -> Self:
        """Restore the players of a loaded rating, and check them if games remain.

        `players` is required only if one of them is a Python object. `margin` and `games` replace
        the saved limits. A smaller `margin` without `games` also removes the limit on games.
        """
        margin = self.margin if margin is None else margin
        if games is None and margin >= self.margin:
            games = self.games
        _validate_limits(margin, games)
        self.config.margin, self.config.max_games = margin, games
        return super().prepare(players)

    def __repr__(self) -> str:
        return f"<Rating: {', '.join(repr(estimate)[1:-1] for estimate in self.estimates)}>"

    def _repr_html_(self) -> str:
        rows = []
        for estimate in self.leaderboard:
            elo, low, high = (f"{value:.0f}" for value in estimate.interval)
            rows.append([estimate.name, elo, f"{low} to {high}", estimate.level, estimate.games])
        headings = ["player", "Elo", "95%", "nearest level", "games"]
        return format_html_table("On the scale of bot:elo=", headings, rows)

    @property
    def margin(self) -> float:
        """The half-width of the 95% interval at which a player stops."""
        return self.config.margin

    @property
    def games(self) -> int | None:
        """The maximum number of games for each player, if there is one."""
        return self.config.max_games

    @property
    def estimates(self) -> list[RatingEstimate]:
        """Each player's result, in the order of `players`."""
        return self._scheduler.estimates

    @property
    def leaderboard(self) -> list[RatingEstimate]:
        """The `estimates` that have games, strongest first."""
        rated = (estimate for estimate in self.estimates if estimate.games)
        return sorted(rated, key=lambda estimate: -estimate.elo)

    def to_json(self) -> dict[str, Any]:
        players = [estimate.to_json() for estimate in self.estimates]
        first_player = {key: players[0][key] for key in ("elo", "low", "high", "level")}
        return first_player | super().to_json() | {"margin": self.margin, "players": players}


def rate(
    player: PlayerLike,
    *,
    margin: float = DEFAULT_MARGIN,
    seed: int | None = None,
    rules: Rules = SCALE_RULES,
    jobs: int | None = None,
) -> RatingEstimate:
    """Return one player's Elo on the scale of `bot:elo=`. Use `Rating` to save the games."""
    return Rating([player], margin=margin, seed=seed, rules=rules).run(jobs).estimates[0]
