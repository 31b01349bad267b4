"""Errors that the commands print on more than one line."""


class MultilineError(ValueError):
    """An error whose message has several lines, with control characters already escaped."""
