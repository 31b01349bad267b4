"""The running totals of a match. Their memory does not grow with the number of games."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tulips._engine import Game
from tulips._termination import Termination
from tulips._types import SIDES, Side
from tulips.replay import Forfeit, Replay, forfeit_of
from tulips.replay.sizes import SIZES, classify_size
from tulips.stats.elo import Interval
from tulips.stats.pentanomial import PairStats
from tulips.stats.sprt import Bounds


def disambiguate_names(names: Sequence[str]) -> list[str]:
    """Append the player's position to each name that occurs more than once."""
    return [
        name if names.count(name) == 1 else f"{name} #{index + 1}"
        for index, name in enumerate(names)
    ]


def get_points(replay: Replay, seat: int) -> float:
    """Return 1, 0.5 or 0 for the player in `seat`."""
    winner = replay.outcome.winner
    return 0.5 if winner is None else float(winner == SIDES[seat])


def get_player_error(replay: Replay) -> Forfeit | None:
    """Return the forfeit of `replay` if it indicates a bug in the player."""
    return forfeit_of(replay) if replay.outcome.termination.is_player_error else None


@dataclass
class WinDrawLoss:
    """Counts of wins, draws and losses."""

    wins: int = 0
    draws: int = 0
    losses: int = 0

    def add_points(self, points: float) -> None:
        self.wins += points == 1
        self.draws += points == 0.5
        self.losses += points == 0

    def __add__(self, other: WinDrawLoss) -> WinDrawLoss:
        return WinDrawLoss(
            self.wins + other.wins, self.draws + other.draws, self.losses + other.losses
        )

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def score(self) -> float | None:
        """The mean points per game, or `None` without games."""
        return (self.wins + self.draws / 2) / self.games if self.games else None


def _create_size_tallies() -> dict[str, WinDrawLoss]:
    return {size: WinDrawLoss() for size in SIZES}


def _encode_size_tallies(tallies: dict[str, WinDrawLoss]) -> dict[str, dict[str, int]]:
    return {size: vars(tally) for size, tally in tallies.items()}


def _encode_interval(interval: Interval) -> dict[str, float | None]:
    return {
        key: value if math.isfinite(value) else None for key, value in interval._asdict().items()
    }


class ForfeitCount(NamedTuple):
    """How often a player forfeited for one reason or cause, and the latest such game."""

    occurrences: int
    last_game: int
    last_forfeit: Forfeit


@dataclass
class PlayerStats:
    """One player's results. First answers have their own time limit, and are timed separately."""

    name: str
    tally: WinDrawLoss = field(default_factory=WinDrawLoss)
    by_size: dict[str, WinDrawLoss] = field(default_factory=_create_size_tallies)
    # By the official referee's reason, and by the more specific cause.
    forfeits: dict[str, ForfeitCount] = field(default_factory=dict)
    causes: dict[str, ForfeitCount] = field(default_factory=dict)
    last_lost_game: int | None = None
    answer_count: int = 0
    total_ms: float = 0.0
    slowest_ms: float = 0.0
    slowest_first_ms: float = 0.0

    @property
    def mean_ms(self) -> float:
        return self.total_ms / max(1, self.answer_count)

    def add_game(self, number: int, replay: Replay, side: Side, size: str) -> None:
        points = get_points(replay, SIDES.index(side))
        self.tally.add_points(points)
        self.by_size[size].add_points(points)
        times = [turn.ms for turn in replay.turns_of(side)]
        if points == 0:
            self.last_lost_game = number
            if forfeit := forfeit_of(replay):
                for counts, key in (
                    (self.forfeits, replay.outcome.reason),
                    (self.causes, forfeit.cause),
                ):
                    previous_count = counts[key].occurrences if key in counts else 0
                    counts[key] = ForfeitCount(previous_count + 1, number, forfeit)
            if replay.outcome.termination is Termination.NO_ANSWER:
                # The last time is the referee's timeout, not a response time.
                del times[-1:]
        self.slowest_first_ms = max([self.slowest_first_ms, *times[:1]])
        del times[:1]
        self.slowest_ms = max([self.slowest_ms, *times])
        self.answer_count += len(times)
        self.total_ms += sum(times)

    def to_json(self, rating: Interval) -> dict[str, Any]:
        return {
            "name": self.name,
            **vars(self.tally),
            "elo": _encode_interval(rating),
            "by_size": _encode_size_tallies(self.by_size),
            "forfeits": {reason: count.occurrences for reason, count in self.forfeits.items()},
            "causes": {cause: count.occurrences for cause, count in self.causes.items()},
            "mean_ms": round(self.mean_ms, 3),
            "slowest_ms": round(self.slowest_ms, 3),
            "slowest_first_ms": round(self.slowest_first_ms, 3),
        }


@dataclass
class Pairing:
    """The games between two players, from the view of `first`."""

    first: PlayerStats
    second: PlayerStats
    as_tulips: WinDrawLoss = field(default_factory=WinDrawLoss)
    as_daisies: WinDrawLoss = field(default_factory=WinDrawLoss)
    by_size: dict[str, WinDrawLoss] = field(default_factory=_create_size_tallies)
    adjudicated: int = 0
    pair_counts: list[int] = field(default_factory=lambda: [0] * 5)
    # The pairs whose two games have the same moves.
    identical_pairs: int = 0
    # The points and the hash of the moves of each game whose pair is incomplete, by pair index.
    _unpaired: dict[int, tuple[float, int]] = field(default_factory=dict, repr=False)

    @property
    def tally(self) -> WinDrawLoss:
        return self.as_tulips + self.as_daisies

    @property
    def stats(self) -> PairStats:
        return PairStats(tuple(self.pair_counts))

    @property
    def has_identical_moves(self) -> bool:
        """True if swapping the seats changed no move in any pair."""
        return 0 < self.identical_pairs == self.stats.pairs

    def add(self, number: int, replay: Replay) -> None:
        """Count game `number` of a `Schedule`: `first` has tulips in the even games."""
        pair_index, seat = divmod(number, 2)
        start = Game.from_notation(replay.start)
        size, points = classify_size(start.width, start.height), get_points(replay, seat)
        self.first.add_game(number, replay, SIDES[seat], size)
        self.second.add_game(number, replay, SIDES[1 - seat], size)
        self.by_size[size].add_points(points)
        (self.as_daisies if seat else self.as_tulips).add_points(points)
        self.adjudicated += replay.outcome.termination is Termination.ADJUDICATED
        moves_hash = hash(tuple([turn.move for turn in replay.turns]))
        if pair_index in self._unpaired:
            other_points, other_hash = self._unpaired.pop(pair_index)
            self.pair_counts[round(2 * (points + other_points))] += 1
            self.identical_pairs += moves_hash == other_hash
        else:
            self._unpaired[pair_index] = points, moves_hash

    def conclusion(self, sprt: Bounds | None = None) -> str:
        """Return a sentence on which player is stronger, as far as the games show it."""
        first, second, stats = self.first.name, self.second.name, self.stats
        if self.has_identical_moves:
            return f"{first} and {second} made identical moves in every pair."
        is_stronger, is_weaker = stats.score.low > 0.5, stats.score.high < 0.5
        fallback = "These games do not show which is stronger."
        if sprt:
            (lower, upper), result = sprt, stats.verdict(sprt)
            is_stronger = result == "H1" and (is_stronger or lower >= 0)
            is_weaker = result == "H0" and (is_weaker or upper <= 0)
            margin = "by as much as {:g} normalized Elo.".format
            fallback = {
                None: "It is not yet known which is stronger.",
                "H0": f"{first} is not stronger than {second} {margin(upper)}",
                "H1": f"{first} is not weaker than {second} {margin(-lower)}",
            }[result]
        if is_stronger:
            return f"{first} is stronger than {second}."
        return f"{second} is stronger than {first}." if is_weaker else fallback

    def to_json(self, sprt: Bounds | None) -> dict[str, Any]:
        stats = self.stats
        return {
            "first": self.first.name,
            "second": self.second.name,
            **vars(self.tally),
            "as_tulips": vars(self.as_tulips),
            "as_daisies": vars(self.as_daisies),
            "by_size": _encode_size_tallies(self.by_size),
            "adjudicated": self.adjudicated,
            "conclusion": self.conclusion(sprt),
            "pairs": list(stats.counts),
            "tied_pairs": stats.tied_fraction,
            "identical_pairs": self.identical_pairs,
            "score": _encode_interval(stats.score),
            "elo": _encode_interval(stats.elo),
            "normalized_elo": _encode_interval(stats.normalized_elo),
            "sprt": sprt
            and {"bounds": sprt, "llr": stats.llr(sprt), "verdict": stats.verdict(sprt)},
        }
