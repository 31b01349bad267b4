"""One refereed game."""

from collections.abc import Callable
from contextlib import closing
from numbers import Integral, Real
from typing import NamedTuple

from tulips import _engine
from tulips._engine import Game
from tulips._termination import Termination
from tulips._types import SIDES
from tulips.players.model import BuiltIn, Command, Player, Source, calls_user_function
from tulips.players.session import MAX_STDERR_LENGTH, Check, PlayerSession
from tulips.players.spec import PlayerLike, resolve_player
from tulips.players.tracing import Usage
from tulips.referee.adjudication import find_adjudicated_loser
from tulips.replay import Replay, Turn

MAX_OPENING_PLIES = 40
MAX_LIMIT_MS = 86_400_000


class Rules(NamedTuple):
    """The settings of a game, by default the official ones. A limit of `None` means no limit.

    `opening` is the number of random plies before the players start. A limit applies to built-in
    players if it differs from the official one, or with `clock_built_ins`. No limit applies to
    functions. `adjudicate` ends a decided game early. `debug` selects debug builds of sources.
    """

    turn_ms: float | None = 50
    first_turn_ms: float | None = 1000
    opening: int = 0
    clock_built_ins: bool = False
    adjudicate: bool = False
    debug: bool = False

    def validate(self) -> None:
        """Raise `ValueError` if a field has the wrong type or is out of range."""

        def is_number(value: object, kind: type) -> bool:
            return isinstance(value, kind) and not isinstance(value, bool)

        for name, value in self._asdict().items():
            if name.endswith("_ms"):
                is_valid = value is None or (is_number(value, Real) and 0 < value <= MAX_LIMIT_MS)
                expected = f"None or a number above 0 and at most {MAX_LIMIT_MS:,}"
            elif name == "opening":
                is_valid = is_number(value, Integral) and 0 <= value <= MAX_OPENING_PLIES
                expected = f"an integer from 0 to {MAX_OPENING_PLIES} plies"
            else:
                is_valid, expected = value in (False, True), "True or False"
            if not is_valid:
                raise ValueError(f"{name} must be {expected}, got {value!r}")

    def get_limit_ms(self, player: Player, is_first_turn: bool) -> float | None:
        """Return the time limit for an answer of `player`."""
        limit, official_limit = (
            rules.first_turn_ms if is_first_turn else rules.turn_ms for rules in (self, OFFICIAL)
        )
        if isinstance(player, BuiltIn) and player.is_timed and not calls_user_function(player):
            return limit if self.clock_built_ins or limit != official_limit else None
        return limit if isinstance(player, Command | Source) else None

    def create_game(self, seed: int | None) -> Game:
        """Return the field of `seed` after the random opening, which depends only on the seed."""
        self.validate()
        game = Game(seed)
        choose_random_move = _engine.Player("random", game.seed or 0)
        for _ in range(self.opening):
            game.play(choose_random_move(game))
        return game


OFFICIAL = Rules()


class GameReport(NamedTuple):
    replay: Replay
    # By seat.
    usage: tuple[Usage, ...]


def referee(
    tulips: PlayerLike,
    daisies: PlayerLike,
    start: int | Game | None = None,
    rules: Rules = OFFICIAL,
    *,
    check: Check = None,
) -> Replay:
    """Play one game from `start`: a seed, a position, or `None` for a random seed.

    `check` is called periodically, and may raise to cancel the game.
    """
    return play_game(tulips, daisies, start, rules, check=check).replay


def play_game(
    tulips: PlayerLike,
    daisies: PlayerLike,
    start: int | Game | None = None,
    rules: Rules = OFFICIAL,
    *,
    check: Check = None,
    on_stderr: Callable[[str, int], object] | None = None,
) -> GameReport:
    """As `referee`, but also return what the players used.

    `on_stderr` receives standard error and its seat, before a turn's share is truncated.
    """
    rules.validate()
    # A single game needs no snapshot of a script's modules.
    first, second = players = [
        resolve_player(spec, trace_scripts=False, debug=rules.debug) for spec in (tulips, daisies)
    ]
    game = start.copy() if isinstance(start, Game) else rules.create_game(start)
    if game.outcome:
        raise ValueError(f"the game is over before it starts: {game.outcome}")
    notation, first_seat = game.notation, SIDES.index(game.side)
    with closing(PlayerSession(players, game.seed or 0)) as session:
        turns = _play_turns(game, session, players, rules, check)
        usage = session.close()
    for ply, turn in enumerate(turns):
        if turn.stderr:
            if on_stderr:
                on_stderr(turn.stderr, (first_seat + ply) % 2)
            turns[ply] = turn._replace(stderr=turn.stderr[-MAX_STDERR_LENGTH:])
    assert game.outcome
    replay = Replay(game.seed, notation, (first.name, second.name), tuple(turns), game.outcome)
    return GameReport(replay, usage)


def _play_turns(
    game: Game, session: PlayerSession, players: list[Player], rules: Rules, check: Check
) -> list[Turn]:
    """Play `game` to its end. A turn has the standard error between its input and the next."""
    limits = [[rules.get_limit_ms(player, first) for first in (False, True)] for player in players]
    turns: list[Turn] = []
    # Like the official referee, this requests a move even if the mover can afford none.
    while game.turns_left:
        if check:
            check()
        seat, is_first_turn = SIDES.index(game.side), len(turns) < 2
        limit_ms = limits[seat][is_first_turn]
        turn, termination = session.play_move(seat, game, is_first_turn, limit_ms, check)
        if stderr := session.get_earlier_stderr(seat):
            turns[-2] = turns[-2]._replace(stderr=turns[-2].stderr + stderr)
        turns.append(turn)
        if termination:
            break
        if rules.adjudicate and (loser := find_adjudicated_loser(game)):
            game.forfeit(Termination.ADJUDICATED, loser)
            break
    for age, turn in enumerate(reversed(turns[-2:])):
        turns[-1 - age] = turn._replace(stderr=turn.stderr + session.take_stderr(seat ^ age))
    return turns
