"""Opening a URL in a browser that can run the pages."""

import os
import webbrowser

# `webbrowser` falls back to these on a machine without a display. They run no JavaScript.
_TEXT_BROWSERS = ("www-browser", "links", "links2", "elinks", "lynx", "w3m")


def open_in_browser(url: str) -> bool:
    """Open `url` in the default browser. Return False if there is no graphical browser."""
    try:
        browser = webbrowser.get()
    except webbrowser.Error:
        return False
    return os.path.basename(browser.name) not in _TEXT_BROWSERS and webbrowser.open(url)
