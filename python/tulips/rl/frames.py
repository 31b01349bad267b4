"""A game as an RGB image in the viewer's style, composed from tiles that are rasterized once."""

import io
from functools import cache

import numpy as np
import resvg_py
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from tulips._engine import Game
from tulips._rendering import read_art
from tulips.rl.encoding import GRID

_TILE_PIXELS, _HEADER_PIXELS = 32, 48
# The same for any field, so that a video can span several games.
_FRAME_SIZE = (GRID * _TILE_PIXELS, _HEADER_PIXELS + GRID * _TILE_PIXELS)
_BACKGROUND, _CAPTION, _TULIPS, _DAISIES = "#171f18", "#9aa894", "#ff6b7f", "#f7d560"


@cache
def _rasterize_tile(letter: str) -> Image.Image:
    drawing = f'{read_art()}<use href="#tile-{letter}"/>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 40">{drawing}</svg>'
    png = resvg_py.svg_to_bytes(svg, width=_TILE_PIXELS, skip_system_fonts=True)
    return Image.open(io.BytesIO(png)).convert("RGB")


@cache
def _load_font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def _format_caption(game: Game) -> str:
    if game.outcome is None:
        return f"{game.side} to move\nturns left: {game.turns_left}"
    result = f"{game.outcome.winner} win" if game.outcome.winner else "a draw"
    return f"{result}\n{game.outcome.reason}"


def render_frame(game: Game) -> NDArray[np.uint8]:
    """Return the gold, the field and the last move as an array of shape (560, 512, 3)."""
    image = Image.new("RGB", _FRAME_SIZE, _BACKGROUND)
    draw, (frame_width, _), header_center = ImageDraw.Draw(image), _FRAME_SIZE, _HEADER_PIXELS // 2
    left, top = (
        (GRID - game.width) * _TILE_PIXELS // 2,
        _HEADER_PIXELS + (GRID - game.height) * _TILE_PIXELS // 2,
    )
    for row, letters in enumerate(game.rows):
        for col, letter in enumerate(letters):
            image.paste(
                _rasterize_tile(letter), (left + col * _TILE_PIXELS, top + row * _TILE_PIXELS)
            )
    for row, col in game.history[-1:]:
        x, y = left + col * _TILE_PIXELS, top + row * _TILE_PIXELS
        draw.rounded_rectangle(
            (x, y, x + _TILE_PIXELS - 1, y + _TILE_PIXELS - 1), 5, outline="white", width=2
        )
    image.paste(_rasterize_tile("T"), (8, 8))
    image.paste(_rasterize_tile("D"), (frame_width - 8 - _TILE_PIXELS, 8))
    draw.text((_HEADER_PIXELS, header_center), f"{game.gold[0]:,}", _TULIPS, _load_font(22), "lm")
    draw.text(
        (frame_width - _HEADER_PIXELS, header_center),
        f"{game.gold[1]:,}",
        _DAISIES,
        _load_font(22),
        "rm",
    )
    draw.text(
        (frame_width // 2, header_center),
        _format_caption(game),
        _CAPTION,
        _load_font(15),
        "mm",
        align="center",
    )
    return np.array(image)
