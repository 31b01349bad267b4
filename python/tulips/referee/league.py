"""A game's result in the formats of cg-brutaltester, psyleague and cgarena."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from tulips._types import SIDES
from tulips.replay import Replay, forfeit_of

_ATTRIBUTE_PATTERN = r"(?im)^[ \t]*\[([PT])DATA\] ?(?:\[(\d{1,9})\])? *(\w{1,100}) *=(.*)"


class Attribute(NamedTuple):
    """A value for the seat `player`, or for the game if that is `None`. The keys are cgarena's."""

    name: str
    player: int | None
    turn: int | None
    value: str


def parse_attributes(stderr: str, seat: int) -> list[Attribute]:
    """Parse the lines `[PDATA] name = value` and `[TDATA] ...`. `[PDATA][7]` refers to turn 7."""
    return [
        Attribute(name, seat if kind in "Pp" else None, int(turn) if turn else None, value.strip())
        for kind, turn, name, value in re.findall(_ATTRIBUTE_PATTERN, stderr)
    ]


def _collect_attributes(replay: Replay, bot_attributes: list[Attribute]) -> list[Attribute]:
    """Return the last value of each attribute. The referee's own replace a bot's of that name."""
    game, largest_harvests = replay.game(0), dict.fromkeys(SIDES, 0)
    for turn in replay.turns:
        if turn.move is not None:
            side = game.side
            largest_harvests[side] = max(largest_harvests[side], game.play(turn.move).harvested)
    values: dict[int | None, dict[str, object]] = {
        None: {"seed": replay.seed, "width": game.width, "height": game.height}
    }
    for seat, side in enumerate(SIDES):
        values[seat] = {
            "gold": game.gold[seat],
            "largest_harvest": largest_harvests[side],
            "slowest_ms": max((turn.ms for turn in replay.turns_of(side)[1:]), default=0),
        }
    own_attributes = [
        Attribute(name, seat, None, str(value))
        for seat, fields in values.items()
        for name, value in fields.items()
        if value is not None
    ]
    return list({item[:3]: item for item in (*bot_attributes, *own_attributes)}.values())


def _parse_number(text: str) -> float | None:
    with suppress(ValueError):
        return int(text)
    with suppress(ValueError):
        return float(text) if math.isfinite(float(text)) else None
    return None


def _format_json(replay: Replay, **fields: object) -> str:
    import json

    forfeit = forfeit_of(replay)
    ranks = [int(replay.outcome.winner not in (side, None)) for side in SIDES]
    errors = [int(forfeit is not None and forfeit.side == side) for side in SIDES]
    return json.dumps({"ranks": ranks, "errors": errors, **fields})


def _format_brutaltester(replay: Replay, bot_attributes: list[Attribute]) -> str:
    seed = [] if replay.seed is None else [f"seed={replay.seed}"]
    return "\n".join([*map(str, replay.outcome.scores), *seed])


def _format_psyleague(replay: Replay, bot_attributes: list[Attribute]) -> str:
    test_data: dict[str, object] = {}
    player_data: list[dict[str, float]] = [{}, {}]
    for name, seat, _, text in _collect_attributes(replay, bot_attributes):
        number = _parse_number(text)
        if seat is None:
            test_data[name] = text if number is None else number
        elif number is not None:
            # psyleague averages these values, and fails on one that is not a number.
            player_data[seat][name] = number
    return _format_json(replay, test_data=test_data, player_data=player_data)


def _format_cgarena(replay: Replay, bot_attributes: list[Attribute]) -> str:
    attributes = _collect_attributes(replay, bot_attributes)
    return _format_json(replay, attributes=[attribute._asdict() for attribute in attributes])


FORMATTERS: dict[str, Callable[[Replay, list[Attribute]], str]] = {
    "brutaltester": _format_brutaltester,
    "psyleague": _format_psyleague,
    "cgarena": _format_cgarena,
}
