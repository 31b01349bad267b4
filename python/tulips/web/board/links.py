"""Links that contain a whole game. `static/js/board/links.js` writes them.

The URL's fragment has `position` (a notation) and optionally `line` (the moves, as two hexadecimal
digits each), `seed`, the names `tulips` and `daisies`, and a forfeit's `loser` and `termination`.
"""

import re
from urllib.parse import parse_qsl

from tulips._engine import Game
from tulips._termination import Termination
from tulips._types import SIDES
from tulips.replay import Replay

_LINK = re.compile(r"https?://[^#\s]*#(\S*position=\S*)")


def parse_link(text: str) -> dict[str, str] | None:
    """Return the parameters of `text`, or None if it is not a link that contains a game."""
    return dict(parse_qsl(match[1])) if (match := _LINK.fullmatch(text.strip())) else None


def decode_link(parameters: dict[str, str]) -> Replay:
    try:
        game = Game.from_notation(parameters["position"])
        for tile_index in bytes.fromhex(parameters.get("line", "")):
            game.play(divmod(tile_index, 16))
        if "loser" in parameters:
            loser = SIDES[SIDES.index(parameters["loser"])]
            game.forfeit(Termination[parameters["termination"]], loser)
        seed = Game(int(parameters["seed"])).seed if "seed" in parameters else None
    except (ValueError, KeyError, OverflowError) as error:
        raise ValueError(f"the link is damaged or incomplete: {error}") from None
    tulips, daisies = (parameters.get(side, side) for side in SIDES)
    return Replay.of(game, (tulips, daisies))._replace(seed=seed)
