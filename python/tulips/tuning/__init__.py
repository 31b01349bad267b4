"""Tunes a bot's parameters by play. `docs/tuning.md` describes the method."""

from tulips.tuning.parameters import Parameter
from tulips.tuning.run import Tuning
from tulips.tuning.spsa import Gains

__all__ = ["Gains", "Parameter", "Tuning"]
