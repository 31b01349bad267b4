"""Judgements in a terminal."""

import re
import textwrap

from rich.console import Console

from tulips._text import escape_control_characters
from tulips.replay.record import format_stderr_tail
from tulips.review import Judgement, format_line

_STDERR_LINE_COUNT = 5
_GRADE_STYLES = {"inaccuracy": "yellow", "mistake": "dark_orange", "blunder": "red"}


def print_indented(console: Console, text: str) -> None:
    """Wrap `text` to the console's width, without breaking a tile such as "(3, 4)"."""
    text = re.sub(r"(?<=\d,) (?=\d+\))", "\N{NO-BREAK SPACE}", text)
    wrapped = textwrap.fill(text, console.width, initial_indent="  ", subsequent_indent="  ")
    console.print(wrapped.replace("\N{NO-BREAK SPACE}", " "), soft_wrap=True)


def print_judgement(console: Console, judgement: Judgement, label: str = "") -> None:
    """Print the grade, the explanation and both lines. `label` follows the ply."""
    move = f" {format_line([judgement.move])}" if judgement.move else ""
    heading = f"Ply {judgement.ply}{label}, {judgement.side}{move}: {judgement.grade}."
    style = f"bold {_GRADE_STYLES.get(judgement.grade, 'green')}"
    console.print(f"{heading} {judgement.title}.", style=style)
    print_indented(console, judgement.text)
    if judgement.better:
        if judgement.played_line:
            print_indented(console, f"played: {format_line(judgement.played_line)}")
        print_indented(console, f"better: {format_line(judgement.line)}")


def print_bot_output(console: Console, comment: str, stderr: str) -> None:
    """Print a turn's comment and the end of its standard error, with control characters escaped."""
    if comment:
        print_indented(console, f"comment: {escape_control_characters(comment)}")
    for line in format_stderr_tail(stderr, _STDERR_LINE_COUNT):
        print_indented(console, f"stderr: {line}")
