"""Self-play and training. This module needs only NumPy; `tulips train` needs the `train` extra."""

from tulips.train.samples import SAMPLE, games_to_samples, load_samples, samples_to_games
from tulips.train.selfplay import play_games

__all__ = ["SAMPLE", "games_to_samples", "load_samples", "play_games", "samples_to_games"]
