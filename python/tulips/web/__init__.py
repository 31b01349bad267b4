"""The replay viewer and the board. The sources of both pages are in `static/`."""
