"""Deterministic test games that lead a bot into the positions where bots commonly fail."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from tulips import _engine
from tulips._engine import Bot, Game
from tulips._executors.threads import open_workers, raise_if_cancelled
from tulips._types import SIDES, Move, Side, get_opponent
from tulips.players.languages import PYTHON
from tulips.players.session import request_moves
from tulips.players.spec import Player, Source
from tulips.referee.game import GameReport, Rules, play_game
from tulips.replay import Forfeit, Replay, forfeit_of
from tulips.replay.record import get_turn_positions


def _choose_most_profitable(game: Game) -> Move:
    def get_profit(move: Move) -> int:
        planting = game.preview(move)
        return planting.earned - planting.cost

    return max(game.legal_moves(), key=get_profit)


def _overwrite_flowers(game: Game) -> Move:
    """Plant on the opponent's last flower, if that leaves gold for another such move."""
    opponent_flower = get_opponent(game.side)[0].upper()
    can_afford = game.gold[game.side == "daisies"] >= 2 * game.costs[-1]
    for row, col in game.history[-1:]:
        if can_afford and game.rows[row][col] == opponent_flower:
            return row, col
    return Bot(level=4).choose(game)


def _exhaust_gold(game: Game) -> Move:
    """Play well enough to block the opponent's harvests, so that its gold runs out."""
    return Bot(level=7).choose(game)


def _exhaust_soil(game: Game) -> Move:
    """Plant on soil while any is left."""
    rows = game.rows
    soil = (move for move in game.legal_moves() if rows[move[0]][move[1]] == "S")
    return next(soil, None) or _choose_most_profitable(game)


_OPPONENTS: dict[str, Callable[[Game], Move]] = {
    "overwriter": _overwrite_flowers,
    "gold-starver": _exhaust_gold,
    "soil-filler": _exhaust_soil,
}


class Scenario(NamedTuple):
    """A game on a square field of `size`, in which the tested bot plays `side`."""

    opponent: str
    size: int
    side: Side

    def __str__(self) -> str:
        return f"{self.size}x{self.size} as {self.side} against the {self.opponent}"

    def play(self, player: Player, rules: Rules) -> GameReport:
        opponent = self.opponent, _OPPONENTS[self.opponent]
        tulips, daisies = (player, opponent) if self.side == SIDES[0] else (opponent, player)
        seed = _engine.field_seed(1, self.size, self.size)
        return play_game(tulips, daisies, seed, rules, check=raise_if_cancelled)

    def find_error(self, replay: Replay) -> Forfeit | None:
        """Return the tested bot's forfeit in `replay`, if an error of the bot caused it."""
        forfeit = forfeit_of(replay)
        is_error = forfeit and forfeit.side == self.side and forfeit.termination.is_player_error
        return forfeit if is_error else None


SCENARIOS = [Scenario(*values) for values in product(_OPPONENTS, (8, 16), SIDES)]


def play_scenarios(
    player: Player, scenarios: Sequence[Scenario], rules: Rules
) -> Iterator[GameReport]:
    """Yield the reports in order, playing one game on each physical core."""
    with open_workers(_engine.cores()[1], None) as workers:
        yield from workers.executor.map(lambda scenario: scenario.play(player, rules), scenarios)


def trace_python_files(player: Player, games: Iterable[tuple[Scenario, Replay]]) -> set[Path]:
    """Return the files, other than its main one, that a Python source reads in `games`."""
    if not isinstance(player, Source) or player.language is not PYTHON:
        return set()
    paths = {Path(player.origin, name) for name in (*player.snapshot.files, *player.data_files)}
    for scenario, replay in games:
        positions = get_turn_positions(replay, scenario.side)
        paths.update(map(Path, request_moves(player, positions, trace=True)[1].files))
    return paths - {Path(player.origin, player.snapshot.main)}
