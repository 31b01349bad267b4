"""Checks whether a bot is ready to submit to CodinGame."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tulips._termination import Termination
from tulips._text import escape_control_characters
from tulips._types import SIDES
from tulips.export import count_characters
from tulips.players.languages import CARGO
from tulips.players.spec import Player, PlayerLike, Source, isolate_source, resolve_player
from tulips.players.toolchains import BuildError
from tulips.referee.game import GameReport, Rules
from tulips.replay import Replay
from tulips.submission.imports import find_missing_imports
from tulips.submission.limits import MAX_MEMORY_BYTES, MAX_SOURCE_LENGTH, TIME_MARGIN_MS
from tulips.submission.scenarios import SCENARIOS, Scenario, play_scenarios

_RULES = Rules(clock_built_ins=True)
_LATE = (Termination.NO_ANSWER, Termination.LATE_ANSWER)

type _Games = Sequence[tuple[Scenario, GameReport]]


class CheckResult(NamedTuple):
    """`passed` is None for a check that does not apply. `details` are safe to print."""

    name: str
    passed: bool | None
    message: str
    details: Sequence[str] = ()
    replay: Replay | None = None


def check_player(spec: PlayerLike, on_game: Callable[[], object]) -> Iterator[CheckResult]:
    """Yield each result as it becomes known. A source file plays alone, as on the platform."""
    with tempfile.TemporaryDirectory(prefix="tulips-check-") as directory:
        try:
            player = resolve_player(spec)
            if isinstance(player, Source):
                if player.language is CARGO or len(player.snapshot.files) > 1 or player.data_files:
                    message = "a project of several files: join it with `tulips bundle` first"
                    yield CheckResult("size", False, message)
                    return
                yield _check_size(player)
                yield _check_imports(player)
                player = isolate_source(player, directory)
                yield CheckResult("build", True, f"builds alone as {player.language.name}")
            else:
                yield CheckResult("source", None, "size, imports and build need a source file")
        except BuildError as error:
            summary, *details = str(error).split("\n")
            yield CheckResult("build", False, summary, [line.strip() for line in details])
            return
        games = _play(player, on_game)
    yield _check_memory(games)
    yield _check_time("first answer", games, slice(1), _RULES.first_turn_ms or 0)
    yield _check_time("later answers", games, slice(1, None), _RULES.turn_ms or 0)
    yield from _check_forfeits(games)


def _check_size(source: Source) -> CheckResult:
    size = count_characters(
        source.snapshot.files[source.snapshot.main].decode("utf-8-sig", "replace")
    )
    message = f"{size:,} of {MAX_SOURCE_LENGTH:,} characters"
    return CheckResult("size", size <= MAX_SOURCE_LENGTH, message)


def _check_imports(source: Source) -> CheckResult:
    if missing := find_missing_imports(source):
        return CheckResult("imports", False, f"CodinGame lacks {', '.join(missing)}")
    return CheckResult("imports", True, "none found that CodinGame lacks")


def _play(player: Player, on_game: Callable[[], object]) -> _Games:
    games = []
    for game in zip(SCENARIOS, play_scenarios(player, SCENARIOS, _RULES), strict=True):
        games.append(game)
        on_game()
    return games


def _check_memory(games: _Games) -> CheckResult:
    peaks = [
        (report.usage[SIDES.index(scenario.side)].peak_memory_bytes or 0, report.replay)
        for scenario, report in games
    ]
    peak_bytes, replay = max(peaks, key=lambda peak: peak[0])
    if not peak_bytes:
        return CheckResult("memory", None, "not measured for this player on this system")
    message = f"{peak_bytes >> 20:,} of {MAX_MEMORY_BYTES >> 20} MB at its peak"
    return CheckResult("memory", peak_bytes <= MAX_MEMORY_BYTES, message, replay=replay)


def _check_time(name: str, games: _Games, turn_range: slice, limit_ms: float) -> CheckResult:
    """Check the slowest of the bot's answers in `turn_range` of each game."""
    answers = [
        (turn.move is None and report.replay.outcome.termination in _LATE, turn, scenario, report)
        for scenario, report in games
        for turn in report.replay.turns_of(scenario.side)[turn_range]
    ]
    answers = [answer for answer in answers if answer[0] or answer[1].move]
    if not answers:
        return CheckResult(name, None, "the bot gave none")
    is_late, turn, scenario, report = max(answers, key=lambda answer: (answer[0], answer[1].ms))
    if is_late:
        return CheckResult(name, False, f"{turn.comment}, on {scenario}", replay=report.replay)
    message = f"{turn.ms:,.1f} of {limit_ms:,g} ms at the slowest"
    if turn.ms > limit_ms - TIME_MARGIN_MS:
        message += f"; leave {TIME_MARGIN_MS} ms unused for the platform's stalls"
    return CheckResult(name, True, message)


def _check_forfeits(games: _Games) -> Iterator[CheckResult]:
    """Yield one result for each kind of error. `_check_time` reports the late answers."""
    failures = defaultdict(list)
    for scenario, report in games:
        if forfeit := scenario.find_error(report.replay):
            failures[forfeit.termination].append((scenario, report.replay, forfeit))
    for termination in (kind for kind in failures if kind not in _LATE):
        scenario, replay, forfeit = failures[termination][0]
        message = (
            f"{termination} in {len(failures[termination])} of {len(games)}, "
            f"first at ply {len(replay.turns)} on {scenario}"
        )
        details = [escape_control_characters(forfeit.detail), *forfeit.get_stderr_tail(4)]
        yield CheckResult("games", False, message, details, replay)
    if not failures:
        message = f"no error in {len(games)}: 8x8 and 16x16, both sides, 3 opponents"
        yield CheckResult("games", True, message)
