"""The pairing and seat-swap rule: a game's number determines its players, seats and start."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple, Protocol

from tulips.arena.starts import SeededStarts, Start
from tulips.players.spec import Player
from tulips.replay import Replay

MAX_PLAYERS = 200
MAX_GAMES = 10_000_000

# Derives the player for one game from an entrant's player, for example with other parameters.
type Variant = Callable[[Player], Player]


def keep_player(player: Player) -> Player:
    """The `Variant` that changes nothing."""
    return player


class ScheduledGame(NamedTuple):
    """`player_indices` and `variants` are in seat order: tulips, then daisies."""

    number: int
    player_indices: tuple[int, int]
    start: Start
    variants: tuple[Variant, Variant] = (keep_player, keep_player)


class GameSlot(NamedTuple):
    """A game's position in a `Schedule`. `first_seat` is the seat of its pairing's first player."""

    start_index: int
    pairing_index: int
    first_seat: int

    def assign_seats[T](self, first: T, second: T) -> tuple[T, T]:
        """Return the values of the pairing's two players in seat order."""
        return (second, first) if self.first_seat else (first, second)


class Scheduler(Protocol):
    """Decides which games a tournament plays, and accumulates their results."""

    @property
    def played(self) -> int:
        """The number of games that count."""

    @property
    def total(self) -> int:
        """The expected final number of games."""

    @property
    def finished(self) -> bool:
        """True if no games remain."""

    def iter_rounds(self) -> Iterator[Iterable[int]]:
        """Yield the numbers of the pending games by round. Each round is added before the next."""

    def get_game(self, number: int) -> ScheduledGame:
        """Return a pending or played game, or raise `IndexError`."""

    def has_players(self, number: int, names: tuple[str, str]) -> bool:
        """Return True if a saved game `number` may have players with these `names`."""

    def add_game(self, number: int, replay: Replay) -> None:
        """Count a new or saved game."""


def get_pairings(player_count: int, *, gauntlet: bool = False) -> list[tuple[int, int]]:
    """Return every two player indices or, in a gauntlet, those that include the first player."""
    if not 2 <= player_count <= MAX_PLAYERS:
        raise ValueError(f"a match needs 2 to {MAX_PLAYERS} players, got {player_count}")
    return [pair for pair in combinations(range(player_count), 2) if pair[0] == 0 or not gauntlet]


def validate_game_count(game_count: int, name: str = "games", multiple: int = 2) -> None:
    """Raise `ValueError` unless `game_count` is a positive `multiple`, up to `MAX_GAMES`."""
    if not isinstance(game_count, int) or game_count % multiple or not 0 < game_count <= MAX_GAMES:
        raise ValueError(
            f"{name} must be a multiple of {multiple} from {multiple} to {MAX_GAMES:,}, because "
            f"games are played in pairs; got {game_count!r}"
        )


class Schedule:
    """`games` games for each of `opponents`, a list of pairs of player indices.

    Games 2k and 2k + 1 have the same start, with the seats swapped. All opponents play a start
    before the next start is used. `starts` has a start for each pair of games, or is a seed.
    """

    def __init__(
        self,
        opponents: Sequence[tuple[int, int]],
        games: int,
        starts: int | Sequence[Start] | SeededStarts,
    ) -> None:
        validate_game_count(games)
        if games * len(opponents) > MAX_GAMES:
            raise ValueError(
                f"a match has at most {MAX_GAMES:,} games in total, got {games * len(opponents):,}"
            )
        self.opponents, self.games = opponents, games
        self.starts = SeededStarts(starts) if isinstance(starts, int) else starts
        if not isinstance(self.starts, SeededStarts) and 2 * len(self.starts) < games:
            raise ValueError(f"{games} games need {games // 2} starts, got {len(self.starts)}")

    def __len__(self) -> int:
        return self.games * len(self.opponents)

    def __iter__(self) -> Iterator[ScheduledGame]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, number: int) -> ScheduledGame:
        if not 0 <= number < len(self):
            raise IndexError(f"game {number} is not in a schedule of {len(self)} games")
        slot, starts = self.get_slot(number), self.starts
        get_start = starts.get_start if isinstance(starts, SeededStarts) else starts.__getitem__
        player_indices = slot.assign_seats(*self.opponents[slot.pairing_index])
        return ScheduledGame(number, player_indices, get_start(slot.start_index))

    def get_slot(self, number: int) -> GameSlot:
        """Return the position of game `number`."""
        pair_index, first_seat = divmod(number, 2)
        return GameSlot(*divmod(pair_index, len(self.opponents)), first_seat)

    def get_number(self, slot: GameSlot) -> int:
        """The inverse of `get_slot`."""
        return 2 * (slot.start_index * len(self.opponents) + slot.pairing_index) + slot.first_seat
