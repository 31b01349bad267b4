"""Recorded games: the model, its file format, and the import of CodinGame's formats."""

from tulips.replay.files import MAX_REPLAY_BYTES, REPLAY_FOOTER, Replay
from tulips.replay.record import Forfeit, Turn, forfeit_of

__all__ = ["MAX_REPLAY_BYTES", "REPLAY_FOOTER", "Forfeit", "Replay", "Turn", "forfeit_of"]
