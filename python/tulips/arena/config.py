"""The stored settings that matches, ratings and tuning runs share."""

import operator
import os
import random
from typing import Any, ClassVar, Self

import msgspec

from tulips._engine import Game
from tulips.arena.starts import (
    DEFAULT_BALANCED_PLIES,
    SeededStarts,
    StartList,
    read_start_notations,
)
from tulips.players.identity.manifest import PlayerManifest
from tulips.referee.game import Rules

RESULT_FILE = "result.json"


class StoredRules(msgspec.Struct, forbid_unknown_fields=True):
    """`Rules` as a JSON object."""

    turn_ms: int | float | None
    first_turn_ms: int | float | None
    opening: int = 0
    clock_built_ins: bool = False
    adjudicate: bool = False
    debug: bool = False


class TournamentConfig(msgspec.Struct, kw_only=True):
    """The content of the settings file, which is named after `COMMAND`."""

    COMMAND: ClassVar[str]

    players: list[PlayerManifest] = []
    # Where the players' commands run, as an absolute path and relative to the output directory.
    working_directory: str = msgspec.field(name="folder")
    relative_working_directory: str | None = msgspec.field(name="folder_from_here", default=None)
    seed: int
    stored_rules: StoredRules = msgspec.field(name="rules")
    balanced: bool = False
    start_notations: list[str] | None = msgspec.field(name="starts", default=None)
    # The digests that identify unmodified outputs, by file name.
    output_digests: dict[str, list[str]] = msgspec.field(name="outputs", default_factory=dict)
    # Release 0.2.0 recorded digests only for the result.
    result_digests: list[str] | msgspec.UnsetType = msgspec.field(
        name="results", default=msgspec.UNSET
    )

    def __post_init__(self) -> None:
        self.rules.validate()
        self.rules.create_game(self.seed)
        if self.start_notations is not None and (self.balanced or self.rules.opening):
            raise ValueError("starts cannot be combined with an opening or with balanced openings")
        if self.result_digests:
            self.output_digests.setdefault(RESULT_FILE, self.result_digests)

    @classmethod
    def create(
        cls,
        seed: int | None,
        rules: Rules,
        balanced: bool = False,
        starts: StartList | None = None,
        **settings: Any,
    ) -> Self:
        """Return the settings of a new tournament, without players. A missing `seed` is drawn."""
        if balanced and not rules.opening:
            rules = rules._replace(opening=DEFAULT_BALANCED_PLIES)
        return cls(
            working_directory=os.getcwd(),
            seed=random.SystemRandom().getrandbits(31) if seed is None else operator.index(seed),
            stored_rules=StoredRules(**rules._asdict()),
            balanced=balanced,
            start_notations=None if starts is None else read_start_notations(starts),
            **settings,
        )

    @property
    def rules(self) -> Rules:
        return Rules(**msgspec.structs.asdict(self.stored_rules))

    @property
    def names(self) -> list[str]:
        return [manifest.name for manifest in self.players]

    def get_starts(self, seed_prefix: str = "") -> list[Game] | SeededStarts:
        """Return the listed starts, or else those of the seed."""
        if self.start_notations is None:
            return SeededStarts(f"{seed_prefix}{self.seed}", self.balanced)
        games = [Game.from_notation(notation) for notation in self.start_notations]
        if not games or any(game.outcome for game in games):
            raise ValueError("starts must have at least one position, and no finished game")
        return games

    def merge(self, saved: Self) -> None:
        """Adopt what another process has added to the `saved` settings."""
        self.output_digests = saved.output_digests


class MatchConfig(TournamentConfig, kw_only=True):
    """The content of `match.json`. `games` is the number for each two players."""

    COMMAND: ClassVar[str] = "match"

    games: int
    sprt: tuple[float, float] | None = None
    gauntlet: bool = False

    def merge(self, saved: Self) -> None:
        super().merge(saved)
        self.games = max(self.games, saved.games)


class RatingConfig(TournamentConfig, kw_only=True):
    """The content of `rate.json`. `max_games` is the limit for each player."""

    COMMAND: ClassVar[str] = "rate"

    margin: int | float
    max_games: int | None = msgspec.field(name="games", default=None)
