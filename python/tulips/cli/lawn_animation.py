"""The mowing of a lawn, step by step, in a terminal."""

import shutil
import sys
import time
from itertools import batched, chain

from tulips._engine import Lawn, LawnStep

_GAP = "   "
_COLOURS = {".": "grey42", "_": "orange4", "\\": "green4", "-": "green3", "/": "green1"}
_COLOURS |= {"|": "chartreuse1", "*": "bold magenta1"}
_FRAMES_PER_SECOND = 20
_MAX_DURATION_SECONDS = 20


def _get_arrow(step: LawnStep) -> str:
    down, up = "↓↑" if (sys.stdout.encoding or "").lower().startswith("utf") else "v^"
    return down if step.direction == "down" else up


def _format_panel(step: LawnStep, width: int) -> list[str]:
    """Return the step's number and lawn, with marks on the mower's column and row."""
    rows = step.lawn.rows
    row, col = step.mower or (-1, 0)
    lines = [f"#{step.number}", " " * col + _get_arrow(step) if step.mower else ""]
    lines += [text + "<" * (index == row) for index, text in enumerate(rows)]
    return [line.ljust(width) for line in lines]


def print_trace(lawn: Lawn) -> None:
    """Print every step, with as many side by side as the terminal fits."""
    width = max(lawn.size, len(str(lawn.size**2))) + 1
    panel_count = max(1, (shutil.get_terminal_size().columns + len(_GAP)) // (width + len(_GAP)))
    for steps in batched(chain([lawn.step(0)], lawn.steps()), panel_count, strict=False):
        panels = [_format_panel(step, width) for step in steps]
        lines = (_GAP.join(parts).rstrip() for parts in zip(*panels, strict=True))
        print("\n".join(lines), end="\n\n")
    print(f"flowers: {lawn.mow().flowers}")


def animate_mowing(lawn: Lawn) -> None:
    """Animate the steps. A large lawn skips some, to end within `_MAX_DURATION_SECONDS`."""
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    console, step_count = Console(), lawn.size**2
    if console.is_terminal and lawn.size > min(console.height - 2, console.width // 2):
        raise ValueError(f"a lawn of {lawn.size} rows does not fit this terminal: try --step")

    def render_frame(step: LawnStep) -> Text:
        text = Text()
        for row, symbols in enumerate(step.lawn.rows):
            for col, symbol in enumerate(symbols):
                if (row, col) == step.mower and step.number < step_count:
                    text.append(_get_arrow(step) + " ", "bold black on yellow")
                else:
                    text.append(symbol + " ", _COLOURS[symbol])
            text.append("\n")
        return text.append(f"step {step.number} of {step_count}, flowers: {step.lawn.flowers}")

    if not console.is_terminal:
        print(lawn.mow())
        return
    stride = 1 + step_count // (_FRAMES_PER_SECOND * _MAX_DURATION_SECONDS)
    with Live(console=console, auto_refresh=False) as live:
        for number in chain(range(0, step_count, stride), [step_count]):
            live.update(render_frame(lawn.step(number)), refresh=True)
            time.sleep(max(1 / _FRAMES_PER_SECOND, min(0.4, 4 / step_count)))
