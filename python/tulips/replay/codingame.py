"""The import of CodinGame's two replay formats, by playing their answers again from the seed."""

import re
from typing import NamedTuple

import msgspec

from tulips._engine import Game, parse_answer
from tulips._storage.versioned import decode_json
from tulips._termination import Termination
from tulips._types import SIDES
from tulips.replay.format import DecodedReplay, StoredTurn
from tulips.replay.record import Turn
from tulips.replay.responses import MoveResponse

_SEED_LINE = re.compile(r"^[ \t]*+seed *+= *+([+-]?[0-9]{1,30})[ \t\r]*+$", re.MULTILINE)
_FIRST_LINE = re.compile(r"[^\r\n]*")

type _FrameTexts = list[str | None]
type _Parameters = str | list[str] | dict[str, object] | None


class _Frame(msgspec.Struct):
    seat: int = msgspec.field(default=-1, name="agentId")
    stdout: str | None = None
    stderr: str | None = None
    summary: str | None = None
    view: str | None = None

    @property
    def line(self) -> str:
        """The first line of `stdout`, which is the answer, with `?` for a lone surrogate."""
        match = _FIRST_LINE.match(self.stdout or "")
        assert match
        return match[0].encode(errors="replace").decode()


class _Profile(msgspec.Struct):
    pseudo: str | None = None
    nickname: str | None = None


class _Agent(msgspec.Struct):
    index: int | None = None
    name: str | None = None
    codingamer: _Profile | None = None
    arenaboss: _Profile | None = None


class _File(msgspec.Struct, rename="camel"):
    """The union of both formats, and of the wrappers that the site's endpoints add."""

    success: _File | bool | None = None
    game_result: _File | None = None
    agents: list[_Agent] | None = None
    scores: list[float] | dict[str, float] | None = None
    # The site's download.
    frames: list[_Frame] | msgspec.UnsetType = msgspec.UNSET
    referee_input: _Parameters = None
    # The local runner's game.json. `outputs` and `errors` are indexed by seat, then by frame.
    outputs: dict[str, _FrameTexts | None] | None = None
    errors: dict[str, _FrameTexts | None] | None = None
    summaries: _FrameTexts | None = None
    views: _FrameTexts | None = None
    uinput: _Parameters = None
    game_parameters: _Parameters = None


class _Recording(NamedTuple):
    """The part of both formats that describes the play."""

    # Frame 0, which has no answer, is left out.
    frames: list[_Frame]
    # Empty if the referee crashed.
    scores: list[float]
    # The graphics of frame 0, which name the game's image files.
    first_view: str


def import_codingame_replay(text: str, name: str) -> DecodedReplay | None:
    """Return `None` if `text` is in neither format. Error messages start with `name`."""
    if '"frames"' not in text and '"outputs"' not in text:
        return None
    file = decode_json(text, _File, name=name, format_name="CodinGame replay")
    file = file.success if isinstance(file.success, _File) else file
    file = file.game_result or file
    if (recording := _get_recording(file)) is None:
        return None
    try:
        return _play_recording(recording, _find_seed(file), _get_player_names(file))
    except ValueError as error:
        if _is_other_game(recording):
            cause = "a CodinGame replay of another game than Tulips and Daisies"
        else:
            cause = f"the CodinGame replay is inconsistent: {error}"
        raise ValueError(f"{name}: {cause}") from None


def _get_recording(file: _File) -> _Recording | None:
    def get_text(texts: _FrameTexts | None, index: int) -> str:
        return (texts[index] if texts and index < len(texts) else None) or ""

    scores = file.scores or []
    if isinstance(scores, dict):
        scores = [score for _, score in sorted(scores.items())]
    if file.frames is not msgspec.UNSET:
        first_view = get_text([frame.view for frame in file.frames[:1]], 0)
        return _Recording([frame for frame in file.frames if frame.seat >= 0], scores, first_view)
    if file.outputs is None:
        return None
    frames, errors = [], file.errors or {}
    for index in range(1, len(file.outputs.get("0") or ())):
        seat = (index - 1) % 2
        columns = file.outputs.get(str(seat)), errors.get(str(seat)), file.summaries
        frames.append(_Frame(seat, *(get_text(column, index) for column in columns)))
    return _Recording(frames, scores, get_text(file.views, 0))


def _find_seed(file: _File) -> int | None:
    for parameters in (file.referee_input, file.uinput, file.game_parameters):
        if isinstance(parameters, dict):
            parameters = f"seed={parameters.get('seed')}"
        text = parameters if isinstance(parameters, str) else "\n".join(parameters or ())
        if match := _SEED_LINE.search(text):
            return int(match[1])
    return None


def _get_player_names(file: _File) -> tuple[str, str]:
    """Default to the names of the sides: a game played in the site's editor has no agents."""
    names = {}
    for index, agent in enumerate(file.agents or ()):
        user, boss = agent.codingamer or _Profile(), agent.arenaboss or _Profile()
        seat = index if agent.index is None else agent.index
        names[seat] = agent.name or user.pseudo or boss.nickname
    return names.get(0) or SIDES[0], names.get(1) or SIDES[1]


def _parse_response(frame: _Frame, is_last: bool) -> MoveResponse:
    stderr = frame.stderr or ""
    # The frame of a timeout may hold the partial output of the late bot.
    if not frame.stdout or (is_last and "timeout" in (frame.summary or "")):
        return MoveResponse(Turn(None, stderr=stderr), Termination.TIMEOUT)
    return MoveResponse.parse(frame.line, 0.0, stderr)


def _play_recording(
    recording: _Recording, seed: int | None, players: tuple[str, str]
) -> DecodedReplay:
    if seed is None:
        raise ValueError("it has no seed")
    game, termination = Game(seed), None
    start, turns = game.notation, list[StoredTurn]()
    for ply, frame in enumerate(recording.frames, start=1):
        if termination or not game.turns_left:
            cause = f" ({termination.reason})" if termination else ""
            raise ValueError(f"the game ends at ply {ply - 1}{cause}, but the file has more frames")
        if frame.seat != SIDES.index(game.side):
            raise ValueError(f"ply {ply} is answered by the wrong player")
        turn, termination = _parse_response(frame, ply == len(recording.frames)).apply_to(game)
        turns.append(StoredTurn(*turn))
    if game.outcome is None:
        raise ValueError(f"it stops after {len(turns)} plies, before the end of the game")
    # Some unreadable answers crash the official referee, which then gives no scores.
    if not recording.scores and termination is not Termination.UNREADABLE_ANSWER:
        raise ValueError("it has no scores")
    if recording.scores and recording.scores != list(game.outcome.scores):
        computed, recorded = (
            " to ".join(f"{score:.10g}" for score in scores[:8])
            for scores in (game.outcome.scores, recording.scores)
        )
        raise ValueError(f"its answers score {computed}, but its scores are {recorded}")
    return DecodedReplay(seed, start, players, turns, game.outcome, game)


def _is_other_game(recording: _Recording) -> bool:
    lines = [frame.line for frame in recording.frames if frame.stdout]
    return (
        len(recording.scores) not in (0, 2)
        or (len(lines) > 1 and not any(map(parse_answer, lines)))
        or ("{" in recording.first_view and "tulip" not in recording.first_view)
    )
