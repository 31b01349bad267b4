"""The adaptive rating procedure on the scale of `bot:elo=`. The caller plays the games."""

import math
from collections import Counter
from typing import Any

from tulips._engine import LEVEL_ELOS, MAX_ELO
from tulips.stats.elo import ELO_PER_LOGIT, Z_95, Interval
from tulips.stats.performance import Result, performance

__all__ = ["RatingEstimate", "Result", "find_nearest_level", "next_opponent", "performance"]

# Close to `greedy`: games at this strength are fast, and few bots are far stronger.
FIRST_OPPONENT_ELO = 2000
# A rating stops once its whole interval is this many Elo outside the scale.
_MAX_DISTANCE_FROM_SCALE = 200
# A round has this fraction of the games before it. Small rounds adapt the opponent sooner, and
# large rounds occupy more workers.
_ROUND_GROWTH = 1 / 6


def next_opponent(rating: Interval) -> int:
    """Return the `bot:elo=` setting nearest to `rating`, whose games are the most informative."""
    if math.isnan(rating.value):
        return FIRST_OPPONENT_ELO
    return min(max(10 * round(rating.value / 10), 0), MAX_ELO)


def find_nearest_level(elo: float) -> int:
    """Return the level whose Elo is nearest to `elo`."""
    return 1 + LEVEL_ELOS.index(min(LEVEL_ELOS, key=lambda level_elo: abs(level_elo - elo)))


class RatingEstimate:
    """A player's `elo` and its 95% interval from `low` to `high`, updated in rounds of games.

    Play `get_pending_games` against `opponent_elo`, pass each result to `add_result`, and repeat.
    Only complete rounds select the opponent or stop the rating, so the order of results within a
    round has no effect. `faults` counts the player's errors by cause.
    """

    def __init__(
        self, name: str = "", *, initial_elo: float = FIRST_OPPONENT_ELO, min_round_pairs: int = 1
    ) -> None:
        self.name = name
        self.faults: Counter[str] = Counter()
        # By the index among this player's games. Games 2k and 2k + 1 are a pair.
        self.results: dict[int, Result] = {}
        self._min_round_pairs = min_round_pairs
        # The first incomplete round, and the rating from the rounds before it.
        self._round = range(2 * min_round_pairs)
        self._prior_rating = Interval(initial_elo, -math.inf, math.inf)

    def __repr__(self) -> str:
        elo, low, high = self.interval
        return (
            f"<{self.name!r}: Elo {elo:.0f} (95%: {low:.0f} to {high:.0f}) in {self.games} games>"
        )

    @property
    def interval(self) -> Interval:
        """`elo`, `low` and `high` together."""
        return performance(self.results.values())

    @property
    def elo(self) -> float:
        """The maximum-likelihood rating, or NaN before the first game."""
        return self.interval.value

    @property
    def low(self) -> float:
        """The lower end of the 95% interval, which is infinite if every game was lost."""
        return self.interval.low

    @property
    def high(self) -> float:
        """The upper end of the 95% interval, which is infinite if every game was won."""
        return self.interval.high

    @property
    def level(self) -> int:
        """The level whose Elo is nearest."""
        return find_nearest_level(self.elo)

    @property
    def games(self) -> int:
        """The number of games played."""
        return len(self.results)

    @property
    def opponent_elo(self) -> int:
        """The Elo of the opponent in the pending games."""
        return next_opponent(self._prior_rating)

    def add_result(self, index: int, result: Result) -> None:
        """Record the opponent's Elo and the points scored in game `index`."""
        self.results[index] = result
        while all(game in self.results for game in self._round):
            game_count = self._round.stop
            self._prior_rating = performance(self.results[game] for game in range(game_count))
            pair_count = max(self._min_round_pairs, int(_ROUND_GROWTH * game_count / 2))
            self._round = range(game_count, game_count + 2 * pair_count)

    def get_pending_games(self, margin: float, max_games: int | None = None) -> list[int]:
        """Return the indices to play next: none once the interval is within `margin` each way."""
        _, low, high = self._prior_rating
        if high - low <= 2 * margin or max(-high, low - MAX_ELO) > _MAX_DISTANCE_FROM_SCALE:
            return []
        indices = range(self._round.start, min(self._round.stop, max_games or self._round.stop))
        return [index for index in indices if index not in self.results]

    def predict_game_count(self, margin: float, max_games: int | None = None) -> int:
        """Return the approximate number of games in total that `margin` requires."""
        if not self.get_pending_games(margin, max_games):
            return self.games
        game_count = max(self._round.stop, math.ceil((2 * Z_95 * ELO_PER_LOGIT / margin) ** 2))
        return min(game_count, max_games or game_count)

    def to_json(self) -> dict[str, Any]:
        """Return the estimate as JSON values, with `None` for a figure that is not finite."""
        figures = zip(("elo", "low", "high"), self.interval, strict=True)
        return {
            "name": self.name,
            **{key: round(value) if math.isfinite(value) else None for key, value in figures},
            "level": self.level if self.games else None,
            "games": self.games,
            "faults": dict(self.faults),
        }
