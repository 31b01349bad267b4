"""Helpers for the browser tests of the viewer and the board."""

from contextlib import contextmanager

from models import STAR
from tulips import Game
from tulips.arena import Replay

HOSTILE_TEXT = "</script><img src=x onerror=alert(1)><!-- {{script}} \u2028&amp;"
LAPTOP = {"viewport": {"width": 1366, "height": 768}}
PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}
TIMEOUT_MS = 90_000


@contextmanager
def open_pages(browser):
    """Yield a function that opens a page in a new browser profile.

    The test fails on a script error, a console message, or a request for any other resource.
    """
    from playwright.sync_api import expect

    expect.set_options(timeout=TIMEOUT_MS)
    contexts, errors = [], []

    def record_console_message(message):
        # Chromium logs each failed attempt to reconnect.
        if not message.text.startswith("WebSocket connection"):
            errors.append(message.text)

    def open_page(url, device=LAPTOP, ready_selector="body[data-mode]"):
        permissions = ["clipboard-read", "clipboard-write"]
        context = browser.new_context(permissions=permissions, **device)
        contexts.append(context)
        context.set_default_timeout(TIMEOUT_MS)
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("console", record_console_message)
        context.on("dialog", lambda dialog: errors.append(dialog))
        context.on("request", lambda sent: sent.is_navigation_request() or errors.append(sent))
        page = context.new_page()
        page.goto(url)
        page.wait_for_selector(ready_selector, state="attached")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


def get_tile(page, row, col):
    return page.locator(f'#tiles .tile[y="{40 * row}"][x="{40 * col}"]')


def copy_text(page, button_selector):
    page.click(button_selector)
    page.wait_for_selector(f"{button_selector}:text-is('Copied')")
    return page.evaluate("navigator.clipboard.readText()")


def is_in_viewport(page, selector):
    box, size = page.locator(selector).first.bounding_box(), page.viewport_size
    right, bottom = box["x"] + box["width"], box["y"] + box["height"]
    return min(box["x"], box["y"]) >= 0 and right <= size["width"] and bottom <= size["height"]


def create_missed_star_replay(players=("first", "second"), turns_left=1):
    """Return two plies: the tulips miss (3, 3), which pays 196,417, and the daisies cut it."""
    game = Game(rows=STAR, gold=(0, 500), turns_left=turns_left)
    game.play((7, 4))
    game.play((3, 2))
    return Replay.of(game, players)
