# The docstrings are copies of the Rust doc comments: `python tests/stub_docs.py` refreshes them.
# ruff: noqa: E501

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import (
    Any,
    ClassVar,
    Final,
    Literal,
    Self,
    SupportsIndex,
    TypedDict,
    Unpack,
    final,
    overload,
)

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from tulips._candidate import Candidate
from tulips._termination import Termination
from tulips._types import Move, Side
from tulips.rl import BatchEnv

__all__ = [
    "BENCH_NODES",
    "ENCODING_VERSION",
    "HEURISTICS",
    "LEVELS",
    "LEVEL_ELOS",
    "MAX_ELO",
    "MAX_THREADS",
    "PLANES",
    "SEARCH_SETTINGS",
    "Analysis",
    "Batch",
    "Bot",
    "Game",
    "GradientComputer",
    "IllegalMoveError",
    "Lawn",
    "LawnError",
    "LawnStep",
    "LegalMoves",
    "Outcome",
    "Planting",
    "Player",
    "Processes",
    "__version__",
    "action_mask",
    "apply_action",
    "bench_search",
    "cores",
    "count_flowers",
    "create_start_game",
    "describe_termination",
    "encode_records",
    "evaluate",
    "field_seed",
    "find_forcing_line",
    "find_harvests",
    "find_waiting_move",
    "format_late_answer",
    "games_to_records",
    "get_export_parts",
    "get_level_weights",
    "get_mover_index",
    "get_network_shape",
    "get_rewards",
    "kill_tagged_processes",
    "list_legal_actions",
    "observation",
    "pack_weights",
    "parse_answer",
    "parse_bot_options",
    "permute_planes",
    "play_gating_pair",
    "play_imitation_games",
    "play_moves",
    "play_self_play_games",
    "propose_moves",
    "read_weights",
    "records_to_games",
    "rewind_game",
    "serve_function",
    "unpack_weights",
]

type _Path = str | os.PathLike[str]
type _Floats = NDArray[np.float32]
type _Bytes = NDArray[np.uint8]
type _Indices = NDArray[np.int64]
type _OpponentCallback = Callable[[Batch], _Indices] | None
type _Observations = tuple[NDArray[np.uint8], NDArray[np.bool_]]

type _Integers = Sequence[SupportsIndex] | NDArray[np.integer]

type _Check = Callable[[], None] | None
type _Games = Iterable[Game] | BatchEnv
type _Evaluator = Callable[[BatchEnv], tuple[ArrayLike, ArrayLike]]

class _SearchSettings(TypedDict, total=False):
    cpuct: float
    cpuct_growth: float
    cpuct_decay: float
    cpuct_lead: float
    cpuct_floor: float
    fpu: float
    fpu_growth: float
    fpu_own: float
    own_weight: float
    lean: float
    history: float
    history_step: float
    history_global_step: float
    history_max_gain: float
    history_max_loss: float
    history_offset: float
    policy_temperature: float
    width: float
    window: float
    batch: float
    virtual_loss: float
    root_cpuct: float
    root_width: float
    root_window: float
    root_temperature: float
    root_batch: float
    root_noise: float
    harvest_prior: float
    lcb: float
    profit_bonus: float

__version__: Final[str]
BENCH_NODES: Final[int]
ENCODING_VERSION: Final[int]
HEURISTICS: Final[tuple[str, ...]]
LEVELS: Final[int]
# Where levels 1 and up lie on the scale of `Bot(elo=)`, which goes from 0 to `MAX_ELO`.
LEVEL_ELOS: Final[tuple[int, ...]]
MAX_ELO: Final[int]
PLANES: Final[int]
MAX_THREADS: Final[int]
# Name, default, range, whether it is a whole number, and meaning.
SEARCH_SETTINGS: Final[tuple[tuple[str, float, tuple[float, float], bool, str], ...]]

class IllegalMoveError(ValueError):
    """An illegal move. `verdict` is the referee's verdict, and `termination` its `Termination`."""

    verdict: str
    termination: Termination | None

class LawnError(ValueError):
    """A syntax error in a lawn. It has a `line` and a `column`."""

    line: int
    column: int

@final
class Planting:
    """What a move costs, how many flowers it harvests, and the gold that they earn."""
    def __new__(
        cls, cost: SupportsIndex, harvested: SupportsIndex, earned: SupportsIndex
    ) -> Self: ...
    @property
    def cost(self) -> int:
        """The gold paid for the tile."""
    @property
    def harvested(self) -> int:
        """The flowers harvested, the planted one included; 0 without a harvest."""
    @property
    def earned(self) -> int:
        """The gold that the harvest earns, before the cost."""

@final
class Outcome:
    """How a game ended: the winner, the cause, and the referee's scores."""
    def __new__(
        cls,
        winner: Side | None,
        reason: str,
        scores: _Integers,
        termination: Termination | None = None,
    ) -> Self: ...
    @property
    def termination(self) -> Termination:
        """Why the game ended."""
    @property
    def winner(self) -> Side | None:
        """The side that won, "tulips" or "daisies"; `None` in a draw or an unfinished game."""
    @property
    def reason(self) -> str:
        """The official verdict, such as "last turn" or "timeout", or the text given to `forfeit`."""
    @property
    def scores(self) -> tuple[int, int]:
        """The referee's scores, tulips' first: gold, or -1 after a forfeit or an adjudicated loss."""

@final
class LegalMoves(Sequence[Move]):
    """An immutable sequence of the moves that were legal when it was created, row by row."""
    def __len__(self) -> int: ...
    @overload
    def __getitem__(self, index: SupportsIndex, /) -> Move: ...
    @overload
    def __getitem__(self, index: slice, /) -> tuple[Move, ...]: ...
    def __iter__(self) -> Iterator[Move]: ...
    def __contains__(self, value: object, /) -> bool: ...
    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[Any]: ...
    def count(self, value: object, /) -> int:
        """1 if the move is legal, and otherwise 0."""
    def index(self, value: object, start: SupportsIndex = 0, stop: SupportsIndex = ..., /) -> int:
        """The index of a move. A move that is not in the sequence raises `ValueError`."""

@final
class Game:
    """A game of Tulips and Daisies. A move is a `(row, col)`.

    Args:
        seed: Any 64-bit integer, for its official field. Without it or `rows`, it is random.
        rows: A field of your own, in the letters of `Game.rows`.
        gold: Tulips' gold, then daisies'.
        side: The side to move.
        turns_left: The mover's own turns, this one included.
        costs: For soil, grass, rocks and a flower.
    """

    __hash__: ClassVar[None]  # type: ignore[assignment]
    def __new__(
        cls,
        seed: SupportsIndex | None = None,
        *,
        rows: Sequence[str] | str | None = None,
        gold: _Integers | None = None,
        side: Side = "tulips",
        turns_left: SupportsIndex | None = None,
        costs: _Integers | None = None,
    ) -> Self: ...
    @classmethod
    def from_notation(cls, text: str) -> Self:
        """Parses the one-line form that `Game.notation` gives."""
    @classmethod
    def from_input(
        cls, text: str | bytes, side: Side | None = None, *, costs: _Integers | None = None
    ) -> Self:
        """The last turn of input that a referee sent, in pasted text or in the bytes of a file.
        `side` is required if the text lacks the header lines of the first turn.
        """
    def to_input(self, *, opening: bool = True) -> str:
        """The referee's input for the mover, with the header lines unless `opening` is false."""
    @property
    def notation(self) -> str:
        """The position on one line."""
    @property
    def seed(self) -> int | None:
        """The seed of the field, if it came from one."""
    @property
    def rows(self) -> tuple[str, ...]:
        """The field from the top: S is soil, G grass, R rocks, T a tulip and D a daisy."""
    @property
    def width(self) -> int:
        """The number of columns."""
    @property
    def height(self) -> int:
        """The number of rows."""
    @property
    def gold(self) -> tuple[int, int]:
        """Tulips' gold, then daisies'."""
    @property
    def costs(self) -> tuple[int, int, int, int]:
        """What it costs to plant on soil, grass, rocks and a flower."""
    @property
    def side(self) -> Side:
        """The side to move: "tulips" or "daisies"."""
    @property
    def turns_left(self) -> int:
        """The mover's own turns, this one included."""
    @property
    def key(self) -> int:
        """A 64-bit hash of the position, the same on every machine."""
    @property
    def history(self) -> tuple[Move, ...]:
        """The moves played since this game was created."""
    @property
    def outcome(self) -> Outcome | None:
        """How the game ended; `None` while it continues."""
    def legal_moves(self) -> LegalMoves:
        """Each `(row, col)` that the mover can afford; none once the game is over."""
    def play(self, move: _Integers, /) -> Planting:
        """Plants at `(row, col)`. An illegal move raises `IllegalMoveError` and changes nothing."""
    def preview(self, move: _Integers, /) -> Planting:
        """What `play` would return, without playing."""
    def harvest(self, move: _Integers, /) -> tuple[Move, ...]:
        """The tiles that a move would harvest, its own included."""
    def forfeit(self, reason: Termination | str, side: Side | None = None) -> None:
        """Ends the game against `side`, by default the mover. `reason` is a `Termination`, or any text."""
    def undo(self) -> Move | None:
        """Undoes the last move and returns it, or undoes a forfeit and returns `None`."""
    def copy(self) -> Self:
        """An independent game with the same history."""
    def __copy__(self) -> Self: ...
    def __deepcopy__(self, memo: object, /) -> Self: ...
    def _repr_svg_(self) -> str: ...

@final
class Analysis(Iterator[list[Candidate]]):
    """A search from `Bot.analysis`. Each `next` continues it and returns its Candidates, best first."""
    def __iter__(self) -> Self: ...
    def __next__(self) -> list[Candidate]: ...
    @property
    def nodes_searched(self) -> int:
        """The number of simulations so far."""

@final
class Bot:
    """Monte Carlo tree search guided by a network.

    Args:
        time_ms: The time limit of calls that pass no limit. With no limit at all, it is 34 ms.
        nodes: The simulation limit of those calls. With it alone, one thread's results repeat.
        level: A strength from 1 to 10, instead of limits.
        elo: A strength in Elo above `random`, instead of limits.
        seed: Breaks ties between moves.
        weights: A file from `tulips train`, or its bytes.
        memory_mb: The memory limit of each search, by default 160.
        threads: By default 1. They search one game together, or several games separately.
        evaluator: Replaces the network: a function like `evaluate` that takes a `BatchEnv`.
        leaves_per_game: The most positions per game in one call of `evaluator`, by default 8.
        portable: Disables AVX2 and NEON. The results are the same.
        **settings: Search settings, such as `cpuct`.
    """
    def __new__(
        cls,
        *,
        time_ms: float | None = None,
        nodes: SupportsIndex | None = None,
        level: SupportsIndex | None = None,
        elo: float | None = None,
        seed: SupportsIndex | None = None,
        weights: _Path | bytes | None = None,
        memory_mb: SupportsIndex | None = None,
        threads: SupportsIndex | None = None,
        evaluator: _Evaluator | None = None,
        leaves_per_game: SupportsIndex | None = None,
        portable: bool = False,
        **settings: Unpack[_SearchSettings],
    ) -> Self: ...
    @overload
    def choose(
        self, game: Game, time_ms: float | None = None, nodes: SupportsIndex | None = None
    ) -> Move:
        """The best move found within the limits. Several games, or a `BatchEnv`, give a list of moves."""
    @overload
    def choose(
        self, game: _Games, time_ms: float | None = None, nodes: SupportsIndex | None = None
    ) -> list[Move]:
        """The best move found within the limits. Several games, or a `BatchEnv`, give a list of moves."""
    @overload
    def analyse(
        self,
        game: Game,
        time_ms: float | None = None,
        nodes: SupportsIndex | None = None,
        *,
        top: SupportsIndex | None = None,
        moves: Iterable[_Integers] | None = None,
    ) -> list[Candidate]:
        """The `top` moves (by default 5), best first. Several games or a `BatchEnv` give a list each.

        With `moves`, the result has one Candidate for each of them, in that order. Each gets a
        search of its own with the full limits.
        """
    @overload
    def analyse(
        self,
        game: _Games,
        time_ms: float | None = None,
        nodes: SupportsIndex | None = None,
        *,
        top: SupportsIndex | None = None,
        moves: None = None,
    ) -> list[list[Candidate]]:
        """The `top` moves (by default 5), best first. Several games or a `BatchEnv` give a list each.

        With `moves`, the result has one Candidate for each of them, in that order. Each gets a
        search of its own with the full limits.
        """
    @overload
    def search(
        self, games: Game, /, time_ms: float | None = None, nodes: SupportsIndex | None = None
    ) -> tuple[float, NDArray[np.uint32], int]:
        """The root value, the visit counts of the 256 actions, and the best action of a search.

        Several games, or a `BatchEnv`, give arrays of shape (n,), (n, 256) and (n,). A finished
        game has its result, no visits and action 0.
        """
    @overload
    def search(
        self, games: _Games, /, time_ms: float | None = None, nodes: SupportsIndex | None = None
    ) -> tuple[_Floats, NDArray[np.uint32], _Indices]:
        """The root value, the visit counts of the 256 actions, and the best action of a search.

        Several games, or a `BatchEnv`, give arrays of shape (n,), (n, 256) and (n,). A finished
        game has its result, no visits and action 0.
        """
    @overload
    def estimate_lead(self, game: Game, /, *, nodes: SupportsIndex | None = None) -> float:
        """The lead of the side to move: the gold that the trailing side needs for an even position.

        It takes about ten searches of `nodes` simulations (by default 150), and is repeatable. For
        a finished game it is the score difference. Several games or a `BatchEnv` give a list.
        """
    @overload
    def estimate_lead(self, game: _Games, /, *, nodes: SupportsIndex | None = None) -> list[float]:
        """The lead of the side to move: the gold that the trailing side needs for an even position.

        It takes about ten searches of `nodes` simulations (by default 150), and is repeatable. For
        a finished game it is the score difference. Several games or a `BatchEnv` give a list.
        """
    def analysis(
        self,
        game: Game,
        time_ms: float | None = None,
        nodes: SupportsIndex | None = None,
        *,
        top: SupportsIndex | None = None,
        every_ms: float = 100.0,
    ) -> Analysis:
        """One continuing search, as an iterator that yields its `top` moves every `every_ms`.

        It ends at the limits passed here or when the best move is proven, and searches only during
        `next`. It has its own memory, so the bot remains available for other calls.
        """
    @overload
    def evaluate(self, games: Game, /) -> tuple[float, _Floats]:
        """The network's value and policy, without a search.

        The value is for the side to move, from -1 to 1. The policy holds the probabilities of the
        256 actions, `16 * row + col`, with 0 for an illegal one. A finished game has its result and
        a policy of zeros. Several games, or a `BatchEnv`, give arrays of shape (n,) and (n, 256).
        """
    @overload
    def evaluate(self, games: _Games, /) -> tuple[_Floats, _Floats]:
        """The network's value and policy, without a search.

        The value is for the side to move, from -1 to 1. The policy holds the probabilities of the
        256 actions, `16 * row + col`, with 0 for an illegal one. A finished game has its result and
        a policy of zeros. Several games, or a `BatchEnv`, give arrays of shape (n,) and (n, 256).
        """
    def __getnewargs_ex__(self) -> tuple[tuple[()], dict[str, Any]]: ...
    def serve(self, *, verbose: bool = False) -> None:
        """Answers a referee on standard input and output until the input ends."""
    @property
    def nodes_searched(self) -> int:
        """The number of simulations in the last call that searched."""
    @property
    def threads(self) -> int:
        """The number of threads."""
    @property
    def evaluator(self) -> _Evaluator | None:
        """The function that replaces the network, if any."""
    @property
    def simd(self) -> Literal["avx2", "neon", "portable"]:
        """The instruction set in use: "avx2", "neon" or "portable"."""

@final
class Lawn:
    """An immutable square lawn. Create one with `parse`, `read`, `random` or `example`."""
    @classmethod
    def parse(cls, text: str) -> Self:
        """The lawn in a string. Lawns hold backslashes, so write literals as raw strings."""
    @classmethod
    def read(cls, path: _Path | None) -> Self:
        """The lawn in a file, or on standard input for `None`."""
    @classmethod
    def parse_all(cls, text: str) -> list[tuple[str, Lawn]]:
        """The title and the lawn of each lawn in a string."""
    @classmethod
    def read_all(cls, path: _Path | None) -> list[tuple[str, Lawn]]:
        """The title and the lawn of each lawn in a file, or on standard input for `None`."""
    @classmethod
    def random(cls, size: SupportsIndex, seed: SupportsIndex) -> Self:
        """A lawn whose stages are uniformly distributed."""
    @classmethod
    def example(cls, name: str) -> Self:
        """One of the puzzle's own lawns: "3x3", "5x5", "8x8" or "15x15"."""
    @property
    def size(self) -> int:
        """The number of rows, and of columns."""
    @property
    def flowers(self) -> int:
        """The number of flowers on this lawn. The puzzle's answer is `mow().flowers`."""
    @property
    def rows(self) -> tuple[str, ...]:
        """The lawn from the top, with one character per tile."""
    def to_numpy(self) -> NDArray[np.uint8]:
        """The stages, 0 to 6, in a new array."""
    def mow(self, steps: SupportsIndex | None = None) -> Lawn:
        """The lawn after `steps` steps, by default after the last."""
    def step(self, number: SupportsIndex) -> LawnStep:
        """The mower and the lawn after `number` steps."""
    def steps(self) -> Iterator[LawnStep]:
        """Every step from the first to the last, lazily."""
    def _repr_svg_(self) -> str: ...

@final
class LawnStep:
    """The mower and the lawn after some number of steps."""
    @property
    def number(self) -> int:
        """The number of steps taken."""
    @property
    def lawn(self) -> Lawn:
        """The lawn after this step."""
    @property
    def mower(self) -> tuple[int, int] | None:
        """The `(row, col)` that this step mowed; `None` before the first step."""
    @property
    def direction(self) -> Literal["down", "up"]:
        """The mower's direction along its column: "down" or "up"."""
    def _repr_svg_(self) -> str: ...

def observation(game: Game, side: Side | None = None) -> NDArray[np.uint8]:
    """The planes of a game as `side`, by default the mover, sees it: `uint8` of shape (9, 16, 16)."""

def action_mask(game: Game) -> NDArray[np.bool_]:
    """Which of the 256 actions are legal: none once the game is over."""

# Private bindings.
@final
class Player:
    def __new__(cls, kind: str | Bot, seed: int) -> Self: ...
    def __call__(self, game: Game) -> Move: ...

@final
class Processes:
    def __new__(cls, tag: str) -> Self: ...
    def start(
        self,
        seat: int,
        argv: Sequence[str],
        directory: str,
        environment: Sequence[tuple[str, str | None]],
        use_terminal: bool,
    ) -> None: ...
    def request_line(
        self, seat: int, input: str, limit_ms: float | None, check: _Check
    ) -> tuple[Termination | None, str, bool, float, str, str]: ...
    def read_surplus_line(self, seat: int, wait_ms: float) -> str | None: ...
    def take_stderr(self, seat: int) -> str: ...
    def read_peak_memory(self, seat: int) -> int | None: ...
    def close(self) -> list[tuple[str, str | None, list[str], str | None, int]]: ...

@final
class Batch:
    def __new__(
        cls,
        size: SupportsIndex,
        opponent: str | Bot | None,
        has_callback: bool,
        side: Side | None,
        threads: SupportsIndex,
    ) -> Self: ...
    def __len__(self) -> int: ...
    def load(self, games: list[Game], seed: SupportsIndex) -> None: ...
    def reset(
        self, seed: SupportsIndex | None, start: object, callback: _OpponentCallback
    ) -> _Observations: ...
    def step(
        self, actions: _Indices, restart: object, callback: _OpponentCallback
    ) -> tuple[_Observations, tuple[_Floats, _Bytes, NDArray[np.int32], _Bytes]]: ...
    def observe(self) -> _Observations: ...
    def take(self, slots: _Indices) -> Batch: ...
    def put(self, slots: _Indices, games: Batch | list[Game]) -> None: ...
    def get_game(self, slot: int) -> Game: ...
    def get_games(self) -> list[Game]: ...
    def get_gold(self) -> NDArray[np.int32]: ...
    def get_sides(self) -> NDArray[np.int8]: ...
    def get_turns_left(self) -> NDArray[np.int32]: ...
    def get_done(self) -> NDArray[np.bool_]: ...
    def get_results(self) -> _Floats: ...

@final
class GradientComputer:
    def __new__(cls, thread_count: int) -> Self: ...
    def compute(self, weights: _Floats, records: _Bytes) -> tuple[_Floats, float, float, float]: ...

def apply_action(game: Game, action: SupportsIndex) -> bool: ...
def bench_search(bot: Bot, nodes: int) -> tuple[int, int, int]: ...
def parse_bot_options(name: str) -> dict[str, Any] | None: ...
def cores() -> tuple[int, int]: ...
def count_flowers(path: _Path | None) -> list[tuple[str, int]]: ...
def create_start_game(start: object, seed: SupportsIndex) -> Game: ...
def describe_termination(termination: Termination) -> tuple[str, bool]: ...
def encode_records(records: _Bytes) -> tuple[_Observations, _Floats]: ...
def evaluate(weights: bytes, records: bytes) -> tuple[list[float], _Floats]: ...
def get_export_parts(weights: bytes) -> tuple[list[tuple[str, str]], str, int]: ...
def field_seed(seed: int, width: int | None, height: int | None) -> int: ...
def find_forcing_line(game: Game, prefix: Sequence[Move]) -> tuple[Move, ...]: ...
def find_harvests(game: Game) -> list[tuple[Side, Move, int, tuple[Move, ...]]]: ...
def find_waiting_move(game: Game) -> Move: ...
def format_late_answer(ms: float, limit_ms: float) -> str: ...
def games_to_records(games: Sequence[Game]) -> _Bytes: ...
def get_mover_index(game: Game) -> int | None: ...
def get_network_shape() -> dict[str, Any]: ...
def get_rewards(game: Game) -> list[float]: ...
def kill_tagged_processes(tag_prefix: str) -> None: ...
def get_level_weights() -> bytes: ...
def list_legal_actions(game: Game) -> list[int]: ...
def pack_weights(weights: Sequence[int]) -> bytes: ...
def parse_answer(line: str) -> tuple[Move, str] | None: ...
def permute_planes(planes: _Bytes, sources: _Bytes) -> _Bytes: ...
def play_gating_pair(first: Bot, second: Bot, seed: int, check: _Check = None) -> float: ...
def play_imitation_games(game_ids: Sequence[int]) -> _Bytes: ...
def play_self_play_games(
    bot: Bot,
    games: Sequence[tuple[int, Game | None]],
    options: tuple[float, int, int],
    timeout: float = ...,
    check: _Check = None,
) -> _Bytes: ...
def play_moves(notation: str, moves: Iterable[Move | None]) -> Game: ...
def propose_moves(game: Game) -> tuple[Move, ...]: ...
def read_weights(path: _Path | None = None) -> bytes: ...
def records_to_games(records: _Bytes) -> list[Game]: ...
def rewind_game(game: Game, ply_count: int) -> Game: ...
def serve_function(choose: Callable[[Game], Move]) -> None: ...
def unpack_weights(data: bytes) -> list[int]: ...
