"""The public import path of the type of `Pairing.stats`."""

from tulips.stats.pentanomial import PairStats

__all__ = ["PairStats"]
