"""The stored identity of a player, so that two versions never share one rating."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, Self

import msgspec

from tulips._engine import Bot
from tulips.players.identity.behaviour import BehaviourReport, Repeatability
from tulips.players.identity.files import (
    ENGINE_DIGEST,
    MISSING_DIGEST,
    FileMonitor,
    FileState,
    compute_file_digest,
)
from tulips.players.identity.objects import find_references
from tulips.players.saved import SourceRecord
from tulips.players.session import list_argument_files, observe_player
from tulips.players.snapshot import get_snapshot_path
from tulips.players.spec import (
    BuiltIn,
    Command,
    Function,
    Player,
    PlayerLike,
    Source,
    resolve_player,
)

# The keys of `PlayerManifest.digests` that are not absolute paths. `_SCRIPT` is present for every
# player that is a Python callable, and is empty unless the main script defines it.
_ENGINE, _SCRIPT, _SETTINGS, _SOURCE = _SPECIAL_KEYS = "engine", "code", "settings", "source"


class PlayerChangedError(ValueError):
    """A player differs from the one that played the earlier games."""

    # True if the change may have occurred before the latest game.
    affects_earlier_games = False


def _get_callable(player: Player) -> object | None:
    if isinstance(player, BuiltIn) and isinstance(player.kind, Bot):
        return player.kind.evaluator
    return player.choose if isinstance(player, Function) else None


def _hash_settings(kind: str | Bot) -> str:
    settings = kind.__getnewargs_ex__()[1] | {"evaluator": None} if isinstance(kind, Bot) else kind
    return hashlib.sha256(ascii(settings).encode()).hexdigest()


class PlayerManifest(msgspec.Struct, omit_defaults=True):
    """What was observed of the player called `name`. `docs/matches.md` describes the checks."""

    name: str
    digests: dict[str, str] = msgspec.field(name="build")
    # Files that were modified during every game so far, so that they may be the bot's output.
    possible_outputs: set[str] = msgspec.field(name="maybe_output", default_factory=set)
    # The text that follows `NAME=`.
    spec: str | None = None
    source: SourceRecord | None = None
    # False for releases before 0.3.0, which guessed the files and hashed bytecode.
    is_observed: bool = msgspec.field(name="observed", default=False)
    array_digests: set[str] = msgspec.field(name="arrays", default_factory=set)
    # The result of the first behaviour check, and the games that it repeated.
    repeatability: Repeatability | None = msgspec.field(name="repeats", default=None)
    reference_games: list[int] = msgspec.field(name="checked_games", default_factory=list)

    @classmethod
    def observe(cls, player: Player, trial: Callable[[str], str] | None = None) -> Self:
        """Return the manifest of `player` as it is now. A command is run for a few turns.

        `trial` fills in the placeholders in the arguments of a player that is being tuned.
        """
        manifest = cls(player.name, {}, spec=player.spec, is_observed=True)
        monitor, paths, uses_engine = FileMonitor({}), list_argument_files(player), True
        if isinstance(player, Command):
            usage = observe_player(player.substitute(trial) if trial else player)
            paths, uses_engine = paths | usage.files, usage.uses_engine
        elif isinstance(player, Source):
            paths, uses_engine = paths | set(player.data_files), player.uses_engine
            manifest.digests[_SOURCE] = player.snapshot.digest
            manifest.source = SourceRecord.from_source(player)
        elif isinstance(player, BuiltIn):
            manifest.digests[_SETTINGS] = _hash_settings(player.kind)
        if (function := _get_callable(player)) is not None:
            references = find_references(function)
            paths, manifest.array_digests = (
                paths | references.module_paths,
                references.array_digests,
            )
            uses_engine = references.uses_engine or isinstance(player, BuiltIn)
            script_path = references.script_path
            manifest.digests[_SCRIPT] = compute_file_digest(script_path) if script_path else ""
        if uses_engine:
            manifest.digests[_ENGINE] = ENGINE_DIGEST
        manifest.merge_file_states(monitor.get_states(paths))
        if not isinstance(player, Command | Source):
            manifest.possible_outputs.clear()
        return manifest

    @property
    def file_digests(self) -> dict[str, str]:
        """The digests of the user's files, by absolute path."""
        return {key: digest for key, digest in self.digests.items() if key not in _SPECIAL_KEYS}

    @property
    def is_callable(self) -> bool:
        """True for a function or a bot with an evaluator, which cannot be restored from a name."""
        return _SCRIPT in self.digests

    @property
    def is_mutable(self) -> bool:
        """False for a built-in player, which can change only with the engine."""
        return self.is_callable or _SETTINGS not in self.digests

    @property
    def has_current_engine(self) -> bool:
        """True if the saved games were played with the loaded engine."""
        return self.digests.get(_ENGINE) == ENGINE_DIGEST

    def matches_spec(self, spec: PlayerLike) -> bool:
        """Return False if `spec` is text other than the name, the spec or `NAME=SPEC`."""
        texts = self.name, self.spec, f"{self.name}={self.spec or self.name}"
        return not isinstance(spec, str) or spec in texts

    def restore_player(
        self,
        spec: PlayerLike,
        working_directory: str,
        snapshot_directory: Path | None,
        trial: Callable[[str], str] | None = None,
    ) -> Player:
        """Resolve `spec` for a resumed run. A source player comes from its saved snapshot."""
        text = spec[1] if type(spec) is tuple and len(spec) == 2 else spec
        if isinstance(text, str | os.PathLike) and self.matches_spec(os.fspath(text)):
            if self.is_callable:
                raise ValueError(f"{self.name} is a Python function: pass it again in Python")
            digest = self.digests.get(_SOURCE, "")
            if (
                self.source
                and snapshot_directory
                and get_snapshot_path(snapshot_directory, digest).exists()
            ):
                return self.source.restore(
                    self.name,
                    digest,
                    snapshot_directory,
                    working_directory,
                    _ENGINE in self.digests,
                )._replace(spec=self.spec)
            spec = (self.name, self.spec or self.name)
        return resolve_player(spec, working_directory, trial=trial)._replace(name=self.name)

    def relocate(self, current: PlayerManifest, old_directory: str, new_directory: str) -> Self:
        """Return this manifest with the paths of `current`. Raise if a file or setting differs."""
        if self.digests.get(_SOURCE) != current.digests.get(_SOURCE):
            self._raise_changed("its source differs, and the directory has no snapshot of it")
        # The representation of settings can differ between releases.
        if self.has_current_engine and self.digests.get(_SETTINGS) != current.digests.get(
            _SETTINGS
        ):
            self._raise_changed("its settings differ")
        digests, possible_outputs = current.file_digests, set(current.possible_outputs)
        for old_path, digest in self.file_digests.items():
            path = _relocate_path(
                old_path, digest, old_directory, new_directory, current.file_digests
            )
            if not self.is_observed and path not in digests:
                continue
            if old_path in self.possible_outputs:
                possible_outputs.add(path)
            elif compute_file_digest(path) == digest:
                possible_outputs.discard(path)
            else:
                self._raise_changed(_describe_file_change(path))
            digests[path] = digest
        digests |= {key: self.digests[key] for key in _SPECIAL_KEYS if key in self.digests}
        return msgspec.structs.replace(self, digests=digests, possible_outputs=possible_outputs)

    def upgrade(self, current: PlayerManifest) -> None:
        """After a resumed run's behaviour check, adopt the engine and objects of `current`.

        If the player is not repeatable, its answers prove nothing, so these must be unchanged.
        """
        if self.repeatability is Repeatability.NOTHING:
            if _ENGINE in current.digests and not self.has_current_engine:
                self._raise_changed("it is not repeatable, and tulips has a different engine now")
            if self.is_observed and self.digests.get(_SCRIPT) != current.digests.get(_SCRIPT):
                self._raise_changed("it is not repeatable, and the script that defines it differs")
            if not self.array_digests <= current.array_digests:
                self._raise_changed(
                    "it is not repeatable, and an array that is bound to it differs"
                )
        else:
            self.array_digests = current.array_digests
        self.digests, self.is_observed = current.digests | self.file_digests, True

    def monitor_files(self, player: Player, *, is_remote: bool) -> FileMonitor:
        """Before a game, check the files that `player` will load, and start monitoring them."""
        if is_remote and _ENGINE in self.digests and not self.has_current_engine:
            self._raise_changed("a Dask worker has a different engine")
        digests = self.file_digests
        if not isinstance(player, Command | Source):
            # A player in memory does not read its files again, but a worker imports its modules.
            is_imported = is_remote and self.is_callable
            digests = {
                path: digests[path] for path in digests if is_imported and os.path.exists(path)
            }
        for path, digest in digests.items():
            if path not in self.possible_outputs and compute_file_digest(path) != digest:
                self._raise_changed(_describe_file_change(path, " on a Dask worker" * is_remote))
        return FileMonitor(digests)

    def merge_file_states(self, states: dict[str, FileState]) -> bool:
        """Raise if an input file differs from the manifest. Return True if the manifest changed."""
        # Workers read the manifest concurrently, so its collections are replaced, not modified.
        digests, possible_outputs = dict(self.digests), set(self.possible_outputs)
        for path, (digest, was_modified) in states.items():
            if path not in digests:
                digests[path] = digest
                possible_outputs.add(path)
            elif not (was_modified and path in possible_outputs):
                if digest != digests[path]:
                    self._raise_changed(_describe_file_change(path), path in possible_outputs)
                possible_outputs.discard(path)
        has_changed = (digests, possible_outputs) != (self.digests, self.possible_outputs)
        self.possible_outputs, self.digests = possible_outputs, digests
        return has_changed

    def merge_report(self, report: BehaviourReport, reference_games: list[int]) -> None:
        """Record a behaviour check of `reference_games`, or raise if it proves a change."""
        if report.different_game is not None:
            cause = f"it answers differently to the input of game {report.different_game}"
            self._raise_changed(cause, affects_earlier_games=True)
        self.repeatability, self.reference_games = report.repeatability, reference_games
        new_files = {
            path: state for path, state in report.files.items() if path not in self.digests
        }
        self.merge_file_states(new_files)

    def discard_modified_arrays(self, player: Player) -> None:
        """Forget the arrays that `player` has modified: they are state, not weights."""
        if self.array_digests and self.repeatability is Repeatability.NOTHING:
            self.array_digests = (
                self.array_digests & find_references(_get_callable(player)).array_digests
            )

    def _raise_changed(self, cause: str, affects_earlier_games: bool = False) -> NoReturn:
        error = PlayerChangedError(
            f"{self.name} has changed: {cause}. Two versions must not share one rating: "
            "restore the player and resume, or start a new run"
        )
        error.affects_earlier_games = affects_earlier_games
        raise error


def _describe_file_change(path: str, location: str = "") -> str:
    if compute_file_digest(path) == MISSING_DIGEST:
        return f"{path} is missing{location}"
    return f"{path} differs{location} (if the bot writes this file, name it *.log)"


def _relocate_path(
    path: str, digest: str, old_directory: str, new_directory: str, current: dict[str, str]
) -> str:
    """Return where `path` is now: in the moved working directory, or elsewhere on `PATH`."""
    if Path(path).is_relative_to(old_directory):
        path = os.path.join(new_directory, os.path.relpath(path, old_directory))
    # A file that only whole games use is not in `current`, but has not moved.
    if path in current or (
        os.path.exists(path)
        and Path(path).is_relative_to(new_directory)
        and not os.access(path, os.X_OK)
    ):
        return path
    same_name = [other for other in current if os.path.basename(other) == os.path.basename(path)]
    return min(same_name, key=lambda other: current[other] != digest, default=path)
