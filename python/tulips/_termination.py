"""The enum for why a game ended. `game/termination.rs` defines the same members."""

from enum import StrEnum

from tulips._engine import describe_termination


class Termination(StrEnum):
    """Why a game ended. Each value is the cause that listings and match results show."""

    LAST_TURN = "last turn"
    NO_AFFORDABLE_TILE = "no tile is affordable"
    UNAFFORDABLE_TILE = "tile too dear"
    OFF_FIELD = "tile off the field"
    UNREADABLE_ANSWER = "unreadable answer"
    TIMEOUT = "timeout"
    NO_ANSWER = "no answer in time"
    LATE_ANSWER = "late answer"
    EARLY_EXIT = "early exit"
    CRASH = "crash"
    CLOSED_OUTPUT = "closed output"
    ENDLESS_LINE = "endless line"
    ADJUDICATED = "adjudicated"
    RESIGNED = "resigned"
    UNFINISHED = "interrupted"
    OTHER = "other"

    @property
    def reason(self) -> str:
        """The default `Outcome.reason`: the official referee's verdict, where it has one."""
        return describe_termination(self)[0]

    @property
    def is_forfeit(self) -> bool:
        """False for `LAST_TURN`, `ADJUDICATED` and `UNFINISHED`; true for the other members."""
        return describe_termination(self)[1]

    @property
    def is_player_error(self) -> bool:
        """True for a forfeit that indicates a bug: not for resigning or running out of gold."""
        return self.is_forfeit and self not in (
            Termination.NO_AFFORDABLE_TILE,
            Termination.RESIGNED,
        )
