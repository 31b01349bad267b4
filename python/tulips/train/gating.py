"""A network's matches: against the best network so far, and on the scale of `bot:elo=`."""

import math
import statistics
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

import numpy as np

from tulips import _engine
from tulips._engine import LEVEL_ELOS, Bot
from tulips._executors.threads import Workers, raise_if_cancelled
from tulips.arena.performance import RatingEstimate
from tulips.stats.elo import Interval
from tulips.train.progress import Progress, ProgressCallback

# Equal in every run, so that ratings are comparable, and low, so that a rating is cheap.
RATING_NODES = 200
# Level 7 is the levels' network at `RATING_NODES`.
INITIAL_ELO = LEVEL_ELOS[6]
# This bounds the time of the one pair that a match plays even after its deadline.
MAX_GATING_NODES = 1000
# A match that its deadline cut short promotes only with this many pairs and standard errors.
MIN_PAIRS_IF_TRUNCATED = 8
MIN_Z_SCORE_IF_TRUNCATED = 2.0


def _play_pair(first: Bot, second: Bot, seed: int) -> float:
    return _engine.play_gating_pair(first, second, seed, raise_if_cancelled)


def should_promote(scores: list[float], pair_count: int) -> bool:
    """Return True if the pair `scores`, out of `pair_count` scheduled, show a stronger network."""
    margin = statistics.fmean(scores) - 0.5
    if len(scores) == pair_count:
        return margin > 0
    if len(scores) < MIN_PAIRS_IF_TRUNCATED:
        return False
    return margin > MIN_Z_SCORE_IF_TRUNCATED * statistics.stdev(scores) / math.sqrt(len(scores))


@dataclass
class Gating:
    """Each match has `pair_count` pairs of games, or fewer but at least one by its deadline."""

    pair_count: int
    workers: Workers
    rng: np.random.Generator
    callback: ProgressCallback

    def play_match(self, latest: bytes, best: bytes, nodes: int, deadline: float) -> list[float]:
        """Return the score of `latest` in each pair."""
        progress = Progress("promotion match", 2 * self.pair_count, "games", self.callback)
        first, second = (Bot(weights=w, nodes=min(nodes, MAX_GATING_NODES)) for w in (latest, best))
        scores = self._play_pairs(first, second, self.pair_count, deadline, progress)
        progress.finish()
        return scores

    def rate_network(self, weights: bytes, prior_elo: float | None, deadline: float) -> Interval:
        progress = Progress("rating", 2 * self.pair_count, "games", self.callback)
        bot, initial_elo = Bot(weights=weights, nodes=RATING_NODES), prior_elo or INITIAL_ELO
        estimate = RatingEstimate(initial_elo=initial_elo, min_round_pairs=self.workers.size)
        while indices := estimate.get_pending_games(margin=0, max_games=2 * self.pair_count):
            elo = estimate.opponent_elo
            scores = self._play_pairs(bot, Bot(elo=elo), len(indices) // 2, deadline, progress)
            for index, score in zip(indices, np.repeat(scores, 2), strict=False):
                estimate.add_result(index, (elo, float(score)))
            if time.monotonic() > deadline:
                break
        progress.finish()
        return estimate.interval

    def _play_pairs(
        self, first: Bot, second: Bot, pair_count: int, deadline: float, progress: Progress
    ) -> list[float]:
        scores, running = list[float](), set[Future[float]]()
        while len(scores) < pair_count and not (scores and time.monotonic() > deadline):
            while len(running) < min(self.workers.size + 1, pair_count - len(scores)):
                seed = int(self.rng.integers(1 << 63))
                running.add(self.workers.executor.submit(_play_pair, first, second, seed))
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            scores += (task.result() for task in finished)
            progress.advance(2 * len(finished))
        for task in running:
            task.cancel()
        return scores
