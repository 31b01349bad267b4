"""The four kinds of resolved player.

A player that was renamed keeps in `spec` the text by which it would otherwise be named.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, SupportsIndex

from tulips._engine import Bot, Game
from tulips._types import Move

if TYPE_CHECKING:
    from tulips.players.languages import Language
    from tulips.players.snapshot import Snapshot

# Returns a move, or an action number as in `tulips.rl`.
type Chooser = Callable[[Game], Move | SupportsIndex]
type Environment = tuple[tuple[str, str], ...]
type Substitution = Callable[[str], str]


class Command(NamedTuple):
    """A program that is started in `directory` for each game."""

    name: str
    argv: tuple[str, ...]
    directory: str
    spec: str | None = None
    environment: Environment = ()

    def substitute(self, render: Substitution) -> Command:
        """Return this command with `render` applied to `argv` and to the environment's values."""
        return self._replace(
            argv=tuple(map(render, self.argv)),
            environment=tuple((name, render(value)) for name, value in self.environment),
        )


class Source(NamedTuple):
    """A snapshot of a source file or project. It is built on each machine where it plays."""

    name: str
    arguments: tuple[str, ...]
    directory: str
    snapshot: Snapshot
    # The directory to which the snapshot's paths were relative.
    origin: str
    # The files that a script read but did not import. Every game reads the originals.
    data_files: tuple[str, ...] = ()
    uses_engine: bool = False
    spec: str | None = None
    flags: tuple[str, ...] = ()
    environment: Environment = ()
    debug: bool = False

    @property
    def language(self) -> Language:
        return self.snapshot.language

    def substitute(self, render: Substitution) -> Source:
        """Return this source with `render` applied to arguments, flags and environment values."""
        return self._replace(
            arguments=tuple(map(render, self.arguments)),
            flags=tuple(map(render, self.flags)),
            environment=tuple((name, render(value)) for name, value in self.environment),
        )


class BuiltIn(NamedTuple):
    """A heuristic, by name, or a `Bot`."""

    name: str
    kind: str | Bot
    weights: str | None = None
    spec: str | None = None
    # If false, no time limit applies.
    is_timed: bool = True


class Function(NamedTuple):
    name: str
    choose: Chooser
    spec: str | None = None


Player = Command | Source | BuiltIn | Function


def calls_user_function(player: Player) -> bool:
    """Return True for a `Function`, and for a `Bot` with an evaluator."""
    if isinstance(player, BuiltIn):
        return getattr(player.kind, "evaluator", None) is not None
    return isinstance(player, Function)


def is_thread_safe(player: Player) -> bool:
    """Return True if `player` is known to be able to play several games at once."""
    return not calls_user_function(player)


def get_thread_count(player: Player) -> int:
    """Return the number of threads with which `player` is known to search."""
    return getattr(player.kind, "threads", 1) if isinstance(player, BuiltIn) else 1
