"""Sentences that keep their structure, so that a page can address a side and highlight tiles."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from string.templatelib import Interpolation, Template
from typing import NamedTuple, Self

from tulips._types import Move, Side


class Span(NamedTuple):
    """A piece of a message, with the `tiles` or the `ply` that it names."""

    text: str
    tiles: tuple[Move, ...] = ()
    ply: int | None = None


class _Part(NamedTuple):
    """A span, and the text that replaces it for a reader who plays one of `readers`."""

    span: Span
    readers: tuple[Side, ...] = ()
    personal_text: str = ""

    def capitalize(self) -> _Part:
        texts = self.span.text, self.personal_text
        text, personal_text = (text[:1].upper() + text[1:] for text in texts)
        return _Part(self.span._replace(text=text), self.readers, personal_text)


class Message(str):
    """A string that can also be written for the player of one side."""

    _parts: tuple[_Part, ...]

    def __new__(cls, parts: Iterable[_Part] = ()) -> Self:
        parts = tuple(parts)
        message = super().__new__(cls, "".join(part.span.text for part in parts))
        message._parts = parts
        return message

    def __getnewargs__(self) -> tuple[tuple[_Part, ...]]:  # type: ignore[override]
        return (self._parts,)

    def to_spans(self, you: Side | None = None) -> list[Span]:
        """Return the pieces of the text. The side `you` is called "you", and a ply a "move"."""
        return [
            span._replace(text=personal_text) if you in readers else span
            for span, readers, personal_text in self._parts
        ]

    def format_for(self, you: Side | None) -> str:
        """Return the text of `to_spans(you)`."""
        return "".join(span.text for span in self.to_spans(you))


def compose_message(*sentences: Template | Message) -> Message:
    """Join and capitalize `sentences`, skipping empty ones.

    An interpolation's format spec may be `side`, `possessive`, `tile`, `line` or `ply`. A `Span` is
    inserted as it is, and any other value is formatted as in an f-string.
    """
    parts: list[_Part] = []
    for sentence in sentences:
        if (
            added := sentence._parts
            if isinstance(sentence, Message)
            else [*_expand_template(sentence)]
        ):
            parts += [_Part(Span(" "))] * bool(parts) + [added[0].capitalize(), *added[1:]]
    return Message(parts)


def format_line(line: Iterable[Move]) -> str:
    """Return the moves of `line`, with each fight for one tile written once."""
    return compose_message(t"{line:line}").format_for(None)


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _expand_template(template: Template) -> Iterator[_Part]:
    for item in template:
        match item:
            case str():
                yield _Part(Span(item))
            case Interpolation(Span() as span):
                yield _Part(span)
            case Interpolation(Template() as nested):
                yield from _expand_template(nested)
            case Interpolation(side, format_spec="side"):
                yield _Part(Span(side), (side,), "you")
            case Interpolation(side, format_spec="possessive"):
                yield _Part(Span(f"{side}'"), (side,), "your")
            case Interpolation(move, format_spec="tile"):
                yield _Part(Span("({}, {})".format(*move), (move,)))
            case Interpolation(ply, format_spec="ply"):
                yield _Part(Span(f"ply {ply}", ply=ply), ("tulips", "daisies"), f"move {ply}")
            case Interpolation(line, format_spec="line"):
                for index, (move, run) in enumerate(groupby(line)):
                    count = len(list(run))
                    yield from _expand_template(t", {move:tile}" if index else t"{move:tile}")
                    yield from _expand_template(t" {count} times" if count > 1 else t"")
            case _:
                yield _Part(Span(format(item.value, item.format_spec)))
