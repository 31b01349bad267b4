"""A replay as one web page that needs no server and no network."""

import sys
import tempfile
from pathlib import Path

from tulips._storage.atomic import write_atomically
from tulips._storage.checksum import ChecksumFooter
from tulips._text import escape_control_characters
from tulips.replay import Replay
from tulips.review import Review
from tulips.web.browser import open_in_browser
from tulips.web.bundle import bundle_page
from tulips.web.opponents import get_human_side
from tulips.web.serialization import serialize_game, serialize_review

PAGE_FOOTER = ChecksumFooter(
    b"<!-- `tulips view` may replace this page until it is edited: ", b" -->"
)


def render_page(replay: Replay, review: Review | None = None) -> str:
    """Return the viewer's HTML for `replay`, with `review` if it is given."""
    review_json = review and serialize_review(review, get_human_side(replay))
    return bundle_page("viewer", {"game": serialize_game(replay), "review": review_json})


def write_page(replay: Replay, path: Path, review: Review | None = None) -> None:
    """Write the viewer to `path`, followed by `PAGE_FOOTER`."""
    write_atomically(path, PAGE_FOOTER.append_to(render_page(replay, review).encode()), sync=False)


def open_page(path: Path) -> None:
    """Open the file `path` in the browser, or report on standard error that there is none."""
    if not open_in_browser(path.resolve().as_uri()):
        name = escape_control_characters(str(path))
        print(f"No graphical browser was found. Open {name} on any computer.", file=sys.stderr)


def show_replay(replay: Replay) -> None:
    """Write the viewer to a temporary file, and open it in the browser."""
    path = Path(tempfile.mkdtemp(prefix="tulips-"), "replay.html")
    write_page(replay, path)
    open_page(path)
