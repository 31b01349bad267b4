"""Harvests, fights and lines of play, as the rules determine them."""

from collections.abc import Iterable
from typing import NamedTuple

from tulips import _engine
from tulips._engine import Game
from tulips._types import SIDES, Move, Side, get_opponent

_OWNER_BY_LETTER = {"T": SIDES[0], "D": SIDES[1]}


class Harvest(NamedTuple):
    """`side` earns `earned` gold by planting on `move`, which harvests `tiles`."""

    side: Side
    move: Move
    earned: int
    tiles: tuple[Move, ...]

    def is_same_star(self, other: Harvest) -> bool:
        """Return True if both harvests take one star, which may have been grown or cut."""
        shared_count = len(set(self.tiles).intersection(other.tiles))
        smaller_count = min(len(self.tiles), len(other.tiles))
        return self.side == other.side and 2 * shared_count >= smaller_count


class Line(NamedTuple):
    """A sequence of legal moves, its harvests by move index, and the game after it."""

    moves: tuple[Move, ...]
    harvests: dict[int, Harvest]
    end: Game

    @staticmethod
    def from_moves(start: Game, moves: Iterable[Move]) -> Line:
        game, moves, harvests = start.copy(), tuple(moves), {}
        for index, move in enumerate(moves):
            side, tiles = game.side, game.harvest(move)
            if earned := game.play(move).earned:
                harvests[index] = Harvest(side, move, earned, tiles)
        return Line(moves, harvests, game)


def find_harvests(game: Game) -> list[Harvest]:
    """Return the available harvests of both sides, affordable or not, largest first."""
    return [Harvest(*fields) for fields in _engine.find_harvests(game)]


def get_star_earnings(harvests: Iterable[Harvest], star: Harvest) -> int:
    """Return the most that one of `harvests` earns from `star`, or 0."""
    return max((harvest.earned for harvest in harvests if harvest.is_same_star(star)), default=0)


def play_moves(game: Game, *moves: Move) -> Game:
    """Return a copy of `game` after `moves`."""
    game = game.copy()
    for move in moves:
        game.play(move)
    return game


def get_gold_pair(game: Game, side: Side) -> tuple[int, int]:
    """Return the gold of `side`, then of its opponent."""
    return game.gold if side == SIDES[0] else game.gold[::-1]


def get_flower_owner(game: Game, tile: Move) -> Side | None:
    return _OWNER_BY_LETTER.get(game.rows[tile[0]][tile[1]])


def get_overwrite_cost(game: Game) -> int:
    return game.costs[-1]


def is_recapture(game: Game, move: Move) -> bool:
    """Return True if `move` takes back, without a harvest, the flower that was just overwritten."""
    if game.history[-1:] != (move,) or game.preview(move).earned:
        return False
    previous = game.copy()
    previous.undo()
    owners = get_flower_owner(previous, move), get_flower_owner(game, move)
    return owners == (game.side, get_opponent(game.side))


def count_lost_fight_rounds(game: Game, move: Move) -> int:
    """Return how often the mover can recapture `move`, if its opponent can always reply; else 0."""
    cost, (own_gold, opponent_gold) = get_overwrite_cost(game), get_gold_pair(game, game.side)
    if not cost or not is_recapture(game, move):
        return 0
    # The opponent's first reply may be a harvest, which ends the fight.
    after = play_moves(game, move)
    if move not in after.legal_moves() or after.preview(move).earned:
        return 0
    round_count = own_gold // cost
    return round_count if round_count < min(opponent_gold // cost, game.turns_left) else 0
