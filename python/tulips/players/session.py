"""The players of one game: starting them, requesting moves, and cleaning up."""

import operator
import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from typing import Any, SupportsIndex

from tulips import _engine
from tulips._engine import Game
from tulips._termination import Termination
from tulips._text import escape_control_characters
from tulips.players.environment import COMMAND_CHANGES, needs_terminal
from tulips.players.model import BuiltIn, Chooser, Command, Function, Player, Source
from tulips.players.tracing import Trace, Usage, expand_argv, is_engine_module, select_user_files
from tulips.replay import Turn
from tulips.replay.responses import MAX_COMMENT_LENGTH, MoveResponse

type Check = Callable[[], None] | None

# The length of the tail of standard error that a turn keeps.
MAX_STDERR_LENGTH = 4096
# Outside a competitive game, the time limit only ends the wait for a bot that hangs.
MOVE_TIMEOUT_MS = 10_000
HANG_WARNING_SECONDS = 5
TRIAL_TURN_COUNT = 3
# An action number of `tulips.rl` is `row * _ACTION_GRID_SIZE + col`.
_ACTION_GRID_SIZE = 16
# A bot that exits after its last turn can only be measured earlier.
_MEMORY_SAMPLE_INTERVAL_TURNS = 42
# The wait for a surplus line is twice the bot's slowest answer, within these bounds.
_MIN_SURPLUS_WAIT_MS, _MAX_SURPLUS_WAIT_MS = 20, 1000
_MAX_QUOTED_LINE_LENGTH = 40

_issued_warnings: set[tuple[str, str]] = set()


def _warn_once(name: str, topic: str, message: str) -> None:
    if (name, topic) not in _issued_warnings:
        import logging

        _issued_warnings.add((name, topic))
        logging.getLogger(__name__).warning(escape_control_characters(f"warning: {name} {message}"))


class _BotProcess:
    """A command or a built source in one seat."""

    def __init__(self, player: Command | Source, trace: bool, in_place: bool) -> None:
        self.player = player
        self._trace: Trace | None = None
        if trace:
            import tempfile

            self._trace = Trace(tempfile.gettempdir(), is_complete=True)
        self._excluded_paths: set[str] = set()
        self._build_directory: str | None = None
        if isinstance(player, Command):
            self._argv, self._changes = player.argv, COMMAND_CHANGES | dict(player.environment)
        else:
            from tulips.players.build_cache import prepare_launch

            self._argv, self._changes, self._build_directory = prepare_launch(player, in_place)
            self._excluded_paths = {
                os.path.normpath(os.path.join(player.origin, name))
                for name in player.snapshot.files
            }
            if player.language.is_script and self._build_directory and not trace:
                self._trace = Trace(os.path.dirname(self._build_directory), is_complete=False)
        self._turn_count = 0
        self._slowest_ms = 0.0
        self._peak_memory_bytes = 0
        self._last_line = ""
        self._surplus_description = ""
        self._last_stderr = ""
        # What the bot wrote between its previous answer and its latest input.
        self.earlier_stderr = ""

    def start(self, processes: _engine.Processes, seat: int) -> None:
        self._processes, self._seat = processes, seat
        is_command = isinstance(self.player, Command)
        # A Dask worker may lack the working directory of a source.
        is_usable = is_command or os.path.isdir(self.player.directory)
        directory = self.player.directory if is_usable else os.getcwd()
        changes = self._trace.enable(self._changes) if self._trace else self._changes
        use_terminal = is_command and needs_terminal(self._argv)
        try:
            processes.start(seat, self._argv, directory, [*changes.items()], use_terminal)
        except OSError as error:
            raise ValueError(f"cannot start {self.player.name!r}: {error}") from None

    def take_stderr(self) -> str:
        return self._processes.take_stderr(self._seat)

    def request_move(self, text: str, limit_ms: float | None, check: Check) -> MoveResponse:
        self._turn_count += 1
        if limit_ms is None or limit_ms > HANG_WARNING_SECONDS * 1e3:
            check = self._add_hang_warning(check)
        termination, line, is_surplus, ms, earlier_stderr, stderr = self._processes.request_line(
            self._seat, text, limit_ms, check
        )
        if termination or self._turn_count == 1:
            # The output of a crash between two turns belongs to the forfeit.
            earlier_stderr, stderr = "", earlier_stderr + stderr
        self.earlier_stderr = earlier_stderr
        if termination:
            return self._describe_failure(Turn(None, round(ms, 3), line, stderr), termination)
        if self._turn_count > 1:
            self._slowest_ms = ms if ms > self._slowest_ms else self._slowest_ms
            if is_surplus:
                self._record_surplus_line(line, self._turn_count - 1)
        if self._turn_count % _MEMORY_SAMPLE_INTERVAL_TURNS == 1:
            sample = self._processes.read_peak_memory(self._seat)
            self._peak_memory_bytes = sample or self._peak_memory_bytes
        self._last_line, self._last_stderr = line, stderr
        return MoveResponse.parse(line, round(ms, 3), stderr)

    def _add_hang_warning(self, check: Check) -> Check:
        deadline = time.monotonic() + HANG_WARNING_SECONDS

        def check_and_warn() -> None:
            if time.monotonic() >= deadline:
                message = f"has not answered its turn {self._turn_count} for {HANG_WARNING_SECONDS}"
                _warn_once(self.player.name, "hang", f"{message} s, and may be hung")
            if check:
                check()

        return check_and_warn

    def _describe_failure(self, turn: Turn, termination: Termination) -> MoveResponse:
        if termination is Termination.CRASH:
            from tulips.players.crashes import remove_shadow_memory_dump, summarize_crash

            snapshot = self.player.snapshot if isinstance(self.player, Source) else None
            # The report may have begun before the previous answer was read.
            summary = summarize_crash(self._last_stderr + turn.stderr, snapshot)
            comment = f"{turn.comment}: {summary}" if summary else turn.comment
            turn = turn._replace(comment=comment, stderr=remove_shadow_memory_dump(turn.stderr))
        return MoveResponse(turn, termination)

    def _record_surplus_line(self, line: str, turn_number: int) -> None:
        first, second = (text[:_MAX_QUOTED_LINE_LENGTH] for text in (self._last_line, line))
        self._surplus_description = self._surplus_description or (
            f"printed a surplus line by its turn {turn_number} ({first!r}, then {second!r}), "
            "which shifted every later answer"
        )

    def take_surplus_description(self, wait: bool) -> str:
        if wait and not self._surplus_description:
            # A bot that is one line ahead is still computing the answer to this turn.
            wait_ms = min(max(_MIN_SURPLUS_WAIT_MS, 2 * self._slowest_ms), _MAX_SURPLUS_WAIT_MS)
            if (line := self._processes.read_surplus_line(self._seat, wait_ms)) is not None:
                self._record_surplus_line(line, self._turn_count)
        description, self._surplus_description = self._surplus_description, ""
        return description

    def finish(self, processes: Iterable[tuple[str | None, list[str], str | None, int]]) -> Usage:
        """Return the usage of the bot, whose `processes` were running until it was killed."""
        if self._surplus_description:
            _warn_once(self.player.name, "surplus", self._surplus_description)
        trace = self._trace.finish() if self._trace else {}
        modules = trace.get("module", set())
        paths = {*expand_argv(self._argv, self.player.directory), *modules, *trace.get("read", ())}
        memory_bytes = 0
        for executable, argv, directory, peak_memory_bytes in processes:
            paths.update([executable or ""], expand_argv(argv[1:], directory or ""))
            memory_bytes += peak_memory_bytes
        if self._build_directory:
            paths = {path for path in paths if not path.startswith(self._build_directory)}
        files = select_user_files(filter(os.path.isabs, paths))
        files -= self._excluded_paths | trace.get("write", set())
        return Usage(
            frozenset(files),
            frozenset(files & modules),
            any(map(is_engine_module, modules)),
            max(memory_bytes, self._peak_memory_bytes) or None,
        )


class PlayerSession:
    """The running players of one game, by seat. Call `close` when the game is over.

    With `trace`, `Usage.files` also has every module and data file that an interpreter reports.
    With `in_place`, a script runs from its original files instead of its snapshot.
    """

    def __init__(
        self,
        players: Sequence[Player | None],
        seed: int,
        *,
        trace: bool = False,
        in_place: bool = False,
    ) -> None:
        self._seat_count = len(players)
        self._processes: _engine.Processes | None = None
        self._choosers: dict[int, Chooser] = {}
        self._bots: dict[int, _BotProcess] = {}
        for seat, player in enumerate(players):
            if isinstance(player, BuiltIn):
                self._choosers[seat] = _engine.Player(player.kind, (2 * seed + seat) % 2**64)
            elif isinstance(player, Function):
                self._choosers[seat] = player.choose
            elif player:
                self._bots[seat] = _BotProcess(player, trace, in_place)
        # No bot starts until both are built.
        if self._bots:
            from tulips.players.watchdog import create_process_tag

            self._processes = _engine.Processes(create_process_tag())
            try:
                for seat, bot in self._bots.items():
                    bot.start(self._processes, seat)
            except BaseException:
                self.close()
                raise

    def request_move(
        self,
        seat: int,
        game: Game,
        is_first_turn: bool,
        limit_ms: float | None,
        check: Check = None,
    ) -> MoveResponse:
        """Return the answer of `seat`. `check` is called periodically, and may raise to cancel."""
        if bot := self._bots.get(seat):
            return bot.request_move(game.to_input(opening=is_first_turn), limit_ms, check)
        return _call_chooser(self._choosers[seat], game, limit_ms)

    def take_stderr(self, seat: int) -> str:
        """Return the standard error that `seat` has written since its last answer."""
        return self._bots[seat].take_stderr() if seat in self._bots else ""

    def get_earlier_stderr(self, seat: int) -> str:
        """Return what `seat` wrote between its previous answer and its latest input."""
        return self._bots[seat].earlier_stderr if seat in self._bots else ""

    def play_move(
        self, seat: int, game: Game, is_first_turn: bool, limit_ms: float | None, check: Check
    ) -> MoveResponse:
        """Apply the answer of `seat` to `game`. A forfeit's comment names any surplus line."""
        response = self.request_move(seat, game, is_first_turn, limit_ms, check).apply_to(game)
        if response.termination is None or seat not in self._bots:
            return response
        assert game.outcome
        is_invalid = game.outcome.reason != "timeout" and game.outcome.termination.is_player_error
        if description := self._bots[seat].take_surplus_description(wait=is_invalid):
            comment = f"{response.turn.comment}; it {description}"
            return response._replace(turn=response.turn._replace(comment=comment))
        return response

    def close(self) -> tuple[Usage, ...]:
        """Kill the bots and their descendants. The first call returns the usage of each seat."""
        processes = self._processes.close() if self._processes else []
        bots, self._bots = self._bots, {}
        return tuple(
            bots[seat].finish(process[1:] for process in processes if process[0] == str(seat))
            if seat in bots
            else Usage()
            for seat in range(self._seat_count)
        )


def _call_chooser(choose: Chooser, game: Game, limit_ms: float | None) -> MoveResponse:
    """An in-process player cannot be interrupted, so its time is checked after it returns."""
    if game.outcome:
        termination = Termination.NO_AFFORDABLE_TILE
        return MoveResponse(Turn(None, 0.0, termination.value), termination)
    cpu_start = 0.0 if limit_ms is None else time.thread_time()
    game_copy, start = game.copy(), time.perf_counter()
    try:
        choice: Any = choose(game_copy)
    except Exception as error:
        import traceback

        comment = f"the function raised {type(error).__name__}"
        return MoveResponse(Turn(None, 0.0, comment, traceback.format_exc()), Termination.CRASH)
    ms = round((time.perf_counter() - start) * 1e3, 3)
    if limit_ms is not None and ms > limit_ms:
        # It is suspended with the referee and shares the GIL, so only its CPU time is charged.
        cpu_ms = round((time.thread_time() - cpu_start) * 1e3, 3)
        if cpu_ms > limit_ms:
            comment = _engine.format_late_answer(ms, limit_ms)
            return MoveResponse(Turn(None, ms, comment), Termination.LATE_ANSWER)
        ms = cpu_ms
    try:
        row, col = map(operator.index, choice) if type(choice) is tuple else _parse_choice(choice)
    except TypeError, ValueError:
        comment = f"the function returned {repr(choice)[:MAX_COMMENT_LENGTH]}"
        return MoveResponse(Turn(None, ms, comment), Termination.UNREADABLE_ANSWER)
    return MoveResponse(Turn((row, col), ms))


def _parse_choice(choice: Any) -> Iterable[int]:
    """Return the row and column of an action number, or of a sequence such as a NumPy array."""
    is_scalar = isinstance(choice, SupportsIndex) and not getattr(choice, "ndim", 0)
    if is_scalar and not isinstance(choice, bool):
        return divmod(operator.index(choice), _ACTION_GRID_SIZE)
    return map(operator.index, choice)


def request_moves(
    player: Player,
    games: Iterable[Game],
    *,
    seed: int = 0,
    seat: int = 0,
    timeout_ms: float | None = MOVE_TIMEOUT_MS,
    trace: bool = False,
    check: Check = None,
) -> tuple[list[MoveResponse], Usage]:
    """Start `player` once and send it `games` in order, until a response has no move.

    The moves are not checked for legality. `timeout_ms` applies only to processes.
    """
    limit_ms = timeout_ms if isinstance(player, Command | Source) else None
    responses: list[MoveResponse] = []
    with closing(PlayerSession([*[None] * seat, player], seed, trace=trace)) as session:
        for game in games:
            responses.append(session.request_move(seat, game, not responses, limit_ms, check))
            if responses[-1].termination:
                break
        return responses, session.close()[seat]


def request_move(player: Player, game: Game, timeout_ms: float = MOVE_TIMEOUT_MS) -> MoveResponse:
    """Start `player`, send it `game` as its first turn, and return its response."""
    return request_moves(player, [game], timeout_ms=timeout_ms)[0][0]


def observe_player(player: Player, *, in_place: bool = False) -> Usage:
    """Trace the first `TRIAL_TURN_COUNT` turns of a game. An in-process player is not called."""
    if not isinstance(player, Command | Source):
        return Usage()
    game, opponent = Game(1), BuiltIn("miser", "miser")
    with closing(PlayerSession([player, opponent], 0, trace=True, in_place=in_place)) as session:
        for ply in range(2 * TRIAL_TURN_COUNT - 1):
            if session.play_move(ply % 2, game, ply < 2, MOVE_TIMEOUT_MS, None).termination:
                break
        return session.close()[0]


def list_argument_files(player: Player) -> set[str]:
    """Return the user's files that `player` names: its program, its arguments or its weights."""
    if isinstance(player, Command | Source):
        argv = player.argv if isinstance(player, Command) else player.arguments
        return select_user_files(expand_argv(argv, player.directory))
    weights = player.weights if isinstance(player, BuiltIn) else None
    return {os.path.abspath(weights)} if weights else set()
