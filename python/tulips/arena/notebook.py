"""HTML tables for notebooks."""

from collections.abc import Iterable, Sequence
from html import escape


def format_html_table(
    caption: str, headings: Sequence[str], rows: Iterable[Sequence[object]]
) -> str:
    """Return a `<table>` in which all text is escaped."""

    def format_row(tag: str, cells: Sequence[object]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(str(cell))}</{tag}>' for cell in cells)}</tr>"

    body = "".join(format_row("td", row) for row in rows)
    return (
        f"<table><caption>{escape(caption)}</caption>"
        f"<thead>{format_row('th', headings)}</thead><tbody>{body}</tbody></table>"
    )
