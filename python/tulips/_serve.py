"""A Python function as a bot that speaks the referee's protocol."""

import sys

from tulips._engine import Game, serve_function

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from tulips._types import Move


def serve(choose: Callable[[Game], Move]) -> None:
    """Answer a referee on standard input and output with `choose`'s moves until the input ends.

    Whatever `choose` prints goes to standard error, so that it cannot be read as an answer.
    """
    # Importing this during the first `Bot.analyse` could exceed a later turn's shorter time limit.
    import tulips._candidate  # noqa: F401

    original_stdout, sys.stdout = sys.stdout, sys.stderr
    try:
        serve_function(choose)
    finally:
        sys.stdout = original_stdout
