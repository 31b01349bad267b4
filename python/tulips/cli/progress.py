"""The progress bar of the commands."""

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


def create_progress_bar(console: Console | None = None) -> Progress:
    """Return a transient bar on `console`, by default standard error. Only a terminal shows it."""
    console = console or Console(stderr=True)
    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
