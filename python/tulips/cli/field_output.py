"""The field in a terminal, in colour."""

from collections.abc import Mapping

from rich.text import Text

from tulips._engine import Game
from tulips._rendering import SYMBOLS, format_status
from tulips._types import Move

_STYLES = {"S": "grey50", "G": "green3", "R": "grey78", "T": "bold red1", "D": "bold yellow1"}
_MIN_TILE_WIDTH = 3


def render_field(game: Game, marks: Mapping[Move, tuple[str, str]]) -> Text:
    """Render `game`. `marks` maps a tile to a label and a style.

    A label follows the tile's symbol, so the field stays readable without colour. It replaces the
    symbol of soil.
    """
    texts = {}
    for row, letters in enumerate(game.rows):
        for col, letter in enumerate(letters):
            label, style = marks.get((row, col), ("", ""))
            symbol = "" if label and letter == "S" else SYMBOLS[letter]
            texts[row, col] = symbol + label, f"{_STYLES[letter]} {style}"
    width = max(_MIN_TILE_WIDTH, *(len(text) + 1 for text, _ in texts.values()))
    field = Text("   " + "".join(f"{col:^{width}}" for col in range(game.width)), no_wrap=True)
    for (row, col), (text, style) in texts.items():
        if col == 0:
            field.append(f"\n{row:>2} ")
        field.append(f"{text:^{width}}", style)
    return field.append(f"\n{format_status(game)}")
