"""Games and lawns as text, and as SVG images for notebooks."""

from functools import cache
from importlib.resources import files

from tulips._engine import Game, Lawn

SYMBOLS = {"S": ".", "G": '"', "R": "#", "T": "T", "D": "D"}
# The side length of a tile in art.svg.
_TILE_SIZE = 40
_MAX_LAWN_SIZE = 64
_GRASS_HEIGHTS = (8, 15, 22, 30)


@cache
def read_art() -> str:
    """Return the SVG definitions of the tiles, which the replay viewer uses too."""
    return files("tulips").joinpath("art.svg").read_text("utf-8")


def format_status(game: Game) -> str:
    state = game.outcome or f"{game.side} to move, turns left: {game.turns_left}"
    return "gold: tulips {}, daisies {}; {}".format(*game.gold, state)


def format_game(game: Game) -> str:
    lines = ["  " + "".join(f"{col:>3}" for col in range(game.width))]
    for row_index, row in enumerate(game.rows):
        lines.append(f"{row_index:>2}" + "".join(f"{SYMBOLS[tile]:>3}" for tile in row))
    return "\n".join([*lines, format_status(game)])


def _wrap_svg(width: int, height: int, scale: float, parts: list[str], caption: str) -> str:
    from html import escape

    view_width, view_height = (
        max(_TILE_SIZE * width + 30, 12 * len(caption)),
        _TILE_SIZE * height + 65,
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-30 -30 {view_width} {view_height}" '
        f'width="{view_width * scale:.0f}" font-family="sans-serif" font-size="18" fill="#888">'
        f"{read_art()}{''.join(parts)}"
        f'<text y="{_TILE_SIZE * height + 26}">{escape(caption)}</text></svg>'
    )


def _draw_highlight(tile: tuple[int, int]) -> str:
    corner = f'x="{_TILE_SIZE * tile[1] + 1}" y="{_TILE_SIZE * tile[0] + 1}"'
    return (
        f'<rect {corner} width="38" height="38" rx="6" fill="none" stroke="#fff" stroke-width="3"/>'
    )


def _draw_tiles(rows: list[str], prefix: str) -> list[str]:
    return [
        f'<use href="#{prefix}{tile}" x="{_TILE_SIZE * col}" y="{_TILE_SIZE * row}"/>'
        for row, tiles in enumerate(rows)
        for col, tile in enumerate(tiles)
    ]


def render_game_svg(game: Game) -> str:
    parts = _draw_tiles(list(game.rows), "tile-") + [
        _draw_highlight(move) for move in game.history[-1:]
    ]
    label = '<text x="{}" y="{}" text-anchor="middle">{}</text>'.format
    parts += [label(_TILE_SIZE * col + 20, -8, col) for col in range(game.width)]
    parts += [label(-15, _TILE_SIZE * row + 26, row) for row in range(game.height)]
    return _wrap_svg(game.width, game.height, 0.7, parts, format_status(game))


def render_lawn_svg(lawn: Lawn, mower: tuple[int, int] | None = None) -> str:
    """Render at most `_MAX_LAWN_SIZE` rows and columns, from the top left."""
    drawings = ['<rect width="40" height="40" fill="#a39885"/>', '<use href="#tile-S"/>']
    blades = '<path d="M10 36l-2-{0}M20 36v-{0}M30 36l2-{0}" stroke="#7cc74f" stroke-width="5"/>'
    drawings += [drawings[1] + blades.format(height) for height in _GRASS_HEIGHTS]
    drawings.append('<use href="#tile-D"/>')
    stages = "".join(
        f'<g id="stage-{stage}">{drawing}</g>' for stage, drawing in enumerate(drawings)
    )
    size = min(lawn.size, _MAX_LAWN_SIZE)
    rows = ["".join(map(str, row)) for row in lawn.to_numpy()[:size, :size].tolist()]
    parts = [f"<defs>{stages}</defs>", *_draw_tiles(rows, "stage-")]
    parts += [_draw_highlight(mower)] if mower and max(mower) < size else []
    corner = f", top left {size} shown" if size < lawn.size else ""
    caption = f"{lawn.size} x {lawn.size}{corner}, flowers: {lawn.flowers}"
    return _wrap_svg(size, size, min(0.7, 16 / size), parts, caption)
