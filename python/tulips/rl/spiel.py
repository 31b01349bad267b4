"""An OpenSpiel game. Importing this registers it: `pyspiel.load_game("tulips(seed=1)")`."""

from typing import Any, cast

import numpy as np
import pyspiel

from tulips._engine import (
    Game,
    action_mask,
    apply_action,
    get_mover_index,
    get_rewards,
    list_legal_actions,
    observation,
)
from tulips._types import SIDES
from tulips.rl import encoding
from tulips.rl.start import Start

_DEFAULTS: dict[str, Any] = {
    "seed": 0,
    "long_seed": "",
    "random_field": False,
    "start": "",
    "width": 0,
    "height": 0,
    "turns": 0,
    "normalize": False,
}
# With `random_field`, each of this many chance nodes draws one byte of an offset to the seed.
_CHANCE_NODE_COUNT = 4
_BYTE_VALUES = 256
_CHANCE_PLAYER, _TERMINAL_PLAYER = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)


def _create_game_type(random_field: bool) -> pyspiel.GameType:
    chance = pyspiel.GameType.ChanceMode
    return pyspiel.GameType(
        short_name="tulips",
        long_name="Tulips and Daisies",
        dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
        chance_mode=chance.EXPLICIT_STOCHASTIC if random_field else chance.DETERMINISTIC,
        information=pyspiel.GameType.Information.PERFECT_INFORMATION,
        utility=pyspiel.GameType.Utility.ZERO_SUM,
        reward_model=pyspiel.GameType.RewardModel.TERMINAL,
        max_num_players=2,
        min_num_players=2,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_DEFAULTS,
    )


def _parse_seed(settings: dict[str, Any]) -> int:
    if not settings["long_seed"]:
        return int(settings["seed"])
    if settings["seed"]:
        raise ValueError("give seed or long_seed, not both")
    return int(settings["long_seed"], 0)


class TulipsGame(pyspiel.Game):  # type: ignore[misc]
    """The game for `params`, which `docs/environments.md` lists."""

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        settings = _DEFAULTS | (params or {})
        if settings["start"] and settings["random_field"]:
            raise ValueError("give start or random_field, not both")
        self._seed, self._divisor = _parse_seed(settings), 255 if settings["normalize"] else 1
        # One float object per byte value, so that `observation_tensor` allocates none.
        self._tensor_values = (np.arange(256, dtype=np.float32) / self._divisor).astype(object)
        self._chance_node_count = _CHANCE_NODE_COUNT * settings["random_field"]
        notation = settings["start"].replace(";", ",")
        sizes = (settings[name] or None for name in ("width", "height", "turns"))
        self._start = Start.from_arguments(notation or None, *sizes)
        self._initial_game = self._start.create_game(self._seed)
        # OpenSpiel saves a game as text, with commas as separators and 32-bit integers.
        fits_32_bits = -(2**31) <= self._seed < 2**31
        settings["seed"], settings["long_seed"] = (
            (self._seed, "") if fits_32_bits else (0, hex(self._seed))
        )
        settings["start"], settings["turns"] = (
            notation.replace(",", ";"),
            self._initial_game.turns_left,
        )
        info = pyspiel.GameInfo(
            num_distinct_actions=encoding.ACTIONS,
            max_chance_outcomes=_BYTE_VALUES if self._chance_node_count else 0,
            num_players=2,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=2 * self._initial_game.turns_left,
        )
        super().__init__(_create_game_type(settings["random_field"]), info, settings)

    def __reduce__(self) -> tuple[type[TulipsGame], tuple[dict[str, Any]]]:
        # OpenSpiel's own pickling restores the C++ half of a game, and not the Python half.
        return type(self), (self.get_parameters(),)

    def new_initial_state(self) -> TulipsState:
        """Return the initial state, which is a chance node with `random_field`."""
        return TulipsState(self, self._initial_game.copy())

    def max_chance_nodes_in_history(self) -> int:
        """Return the number of chance nodes, which all precede the first move."""
        return int(self._chance_node_count)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Observer:
        """Return an observer of the planes."""
        has_perfect_recall = iig_obs_type is not None and iig_obs_type.perfect_recall
        return Observer(has_perfect_recall, self._divisor)

    def _create_game(self, offset: bytes) -> Game:
        return self._start.create_game((self._seed + int.from_bytes(offset, "little")) % 2**64)


class TulipsState(pyspiel.State):  # type: ignore[misc]
    """`game` is the game in progress.

    The public methods are overridden where OpenSpiel's own would go through C++ and back, which
    takes several times as long. Python cannot shorten the history that OpenSpiel keeps in C++, as
    `undo_action` would have to, so the methods that report the history read it from `game`.
    """

    # OpenSpiel deep-copies each instance attribute of a clone, so the usual values are defaults.
    _chance_actions = b""
    _chance_nodes_left = 0
    _forfeit_action = b""

    def __init__(self, spiel_game: TulipsGame, game: Game) -> None:
        super().__init__(spiel_game)
        self.game = game
        if spiel_game._chance_node_count:
            self._chance_nodes_left = spiel_game._chance_node_count

    def current_player(self) -> int:
        """Return 0 for tulips, 1 for daisies, or OpenSpiel's id for chance or for the end."""
        if self._chance_nodes_left:
            return _CHANCE_PLAYER
        index = get_mover_index(self.game)
        return _TERMINAL_PLAYER if index is None else index

    def is_terminal(self) -> bool:
        """Return whether the game is over."""
        return get_mover_index(self.game) is None

    def is_chance_node(self) -> bool:
        """Return whether the field is still being drawn."""
        return self._chance_nodes_left > 0

    def legal_actions(self, player: int | None = None) -> list[int]:
        """Return the legal actions of `player`, by default the current one, in ascending order."""
        if self._chance_nodes_left:
            return list(range(_BYTE_VALUES))
        if player is not None and player != self.current_player():
            return []
        return list_legal_actions(self.game)

    def legal_actions_mask(self, player: int | None = None) -> list[int]:
        """Return 1 for each of `legal_actions`, and 0 for each other action."""
        if self._chance_nodes_left or player not in (None, self.current_player()):
            return [int(self.is_chance_node())] * encoding.ACTIONS
        return list(action_mask(self.game).tobytes())

    def returns(self) -> list[float]:
        """Return the rewards of tulips and daisies."""
        return get_rewards(self.game)

    def rewards(self) -> list[float]:
        """Return `returns`, since only the end of a game has rewards."""
        return get_rewards(self.game)

    def observation_tensor(self, player: int | None = None) -> list[float]:
        """Return the planes of `player`, by default the current one, as a flat list."""
        player = self.current_player() if player is None else player
        if player not in (0, 1):
            raise ValueError(f"player must be 0 or 1, got {player}")
        values = self.get_game()._tensor_values
        return cast(list[float], values[observation(self.game, SIDES[player]).ravel()].tolist())

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Return the distribution of the next byte of the number that is added to the seed."""
        return [(byte, 1 / _BYTE_VALUES) for byte in range(_BYTE_VALUES)]

    def undo_action(self, player: int, action: int) -> None:
        """Undo the last action, which must be `action`."""
        if self._forfeit_action or not self.game.history:
            last_actions = list((self._forfeit_action or self._chance_actions)[-1:])
        else:
            last_actions = [encoding.to_action(self.game.history[-1])]
        if last_actions != [action]:
            raise ValueError(f"the last action was not {action}")
        try:
            self.game.undo()
            self._forfeit_action = b""
        except IndexError:
            self._set_chance_actions(self._chance_actions[:-1])

    def history(self) -> list[int]:
        """Return the actions so far, including those of chance."""
        moves = [row * encoding.GRID + col for row, col in self.game.history]
        return [*self._chance_actions, *moves, *self._forfeit_action]

    def history_str(self) -> str:
        """Return `history` as text."""
        return ", ".join(map(str, self.history()))

    def full_history(self) -> list[Any]:
        """Return the actions so far, each with its player."""
        state = self.get_game().new_initial_state()
        for action in self.history():
            state.apply_action(action)
        return list(pyspiel.State.full_history(state))

    def move_number(self) -> int:
        """Return the length of the history."""
        return len(self._chance_actions) + len(self.game.history) + len(self._forfeit_action)

    def is_initial_state(self) -> bool:
        """Return whether the history is empty."""
        return self.move_number() == 0

    def _legal_actions(self, player: int) -> list[int]:
        return list_legal_actions(self.game)

    def _set_chance_actions(self, actions: bytes) -> None:
        self._chance_actions, self._chance_nodes_left = actions, _CHANCE_NODE_COUNT - len(actions)
        self.game = self.get_game()._create_game(actions)

    def _apply_action(self, action: int) -> None:
        if self._chance_nodes_left:
            self._set_chance_actions(self._chance_actions + bytes([action]))
        elif not apply_action(self.game, action):
            self._forfeit_action = bytes([action])

    def _action_to_string(self, player: int, action: int) -> str:
        if player == _CHANCE_PLAYER:
            return f"draw {action}"
        return "{} {}".format(*encoding.to_move(action))

    def __str__(self) -> str:
        return (
            f"chance: {list(self._chance_actions)}" if self._chance_nodes_left else str(self.game)
        )


class Observer:
    """The planes as the floats that OpenSpiel requires."""

    def __init__(self, has_perfect_recall: bool, divisor: int) -> None:
        planes = np.zeros(encoding.OBSERVATION_SHAPE, np.float32)
        self.tensor, self.dict = planes.reshape(-1), {"observation": planes}
        self._has_perfect_recall, self._divisor = has_perfect_recall, np.float32(divisor)

    def set_from(self, state: TulipsState, player: int) -> None:
        """Write the observation of `player` into `tensor`."""
        np.divide(observation(state.game, SIDES[player]), self._divisor, self.dict["observation"])

    def string_from(self, state: TulipsState, player: int) -> str:
        """Return the history for an information state, and otherwise the notation."""
        return state.history_str() if self._has_perfect_recall else state.game.notation


pyspiel.register_game(_create_game_type(random_field=False), TulipsGame)
