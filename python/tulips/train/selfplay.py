"""Self-play: games of a bot against itself, as samples."""

import operator
import threading
import time
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Self, SupportsIndex

import numpy as np

from tulips import _engine
from tulips._engine import Bot, Game
from tulips._executors.threads import Workers, raise_if_cancelled
from tulips.train.config import TrainingConfig
from tulips.train.progress import Progress, ProgressCallback
from tulips.train.samples import SAMPLE, Samples, join_samples

MAX_GAMES = 100_000
MAX_LEAVES = 1000
MAX_NODES = 1_000_000
# A task of this many games takes about a second at the default settings.
_MAX_GAMES_PER_TASK = 8
_TYPICAL_POSITIONS_PER_GAME = 400
# A task gets this long even after the deadline, so that a very short run completes a generation.
_MIN_TASK_SECONDS = 5.0
_POLL_SECONDS = 0.1


def _check_range(name: str, value: SupportsIndex, minimum: int, maximum: int) -> int:
    if not minimum <= (number := operator.index(value)) <= maximum:
        raise ValueError(f"{name} must be from {minimum} to {maximum:,}, got {number}")
    return number


def _draw_game_ids(count: int, rng: np.random.Generator) -> list[int]:
    """Draw ids, which also seed the games. The id 0 marks a sample whose game is unknown."""
    ids: list[int] = rng.integers(1, 1 << 63, size=count).tolist()
    return ids


def play_games(
    bot: Bot,
    games: SupportsIndex | Iterable[Game],
    *,
    seed: int | None = None,
    leaves: SupportsIndex = 0,
    leaf_nodes: SupportsIndex = 64,
) -> Samples:
    """Play `bot` against itself to the end of each game, and return a sample for each move.

    `games` is a number of random official fields, or the start positions. The bot's limits,
    threads, settings and evaluator apply, with noise at the root and moves sampled by visits.
    `leaves` more positions from each move's search get a search of `leaf_nodes` and a sample.
    """
    rng = np.random.default_rng(seed)
    if isinstance(games, SupportsIndex):
        games = map(Game, _draw_game_ids(_check_range("games", games, 0, MAX_GAMES), rng))
    starts = list(games)
    if any(game.outcome for game in starts):
        raise ValueError("games must not include a game that is over")
    leaf_count = _check_range("leaves", leaves, 0, MAX_LEAVES)
    options = 1.0, leaf_count, _check_range("leaf_nodes", leaf_nodes, 1, MAX_NODES)
    requests = list(zip(_draw_game_ids(len(starts), rng), starts, strict=True))
    return _engine.play_self_play_games(bot, requests, options).view(SAMPLE)


def _play_training_games(
    weights: bytes | None, config: TrainingConfig, game_ids: list[int], timeout: float
) -> Samples:
    if weights is None:
        return _engine.play_imitation_games(game_ids).view(SAMPLE)
    bot, requests = Bot(weights=weights, nodes=config.nodes), [(id_, None) for id_ in game_ids]
    options = config.full_fraction, config.leaves, config.leaf_nodes
    records = _engine.play_self_play_games(bot, requests, options, timeout, raise_if_cancelled)
    return records.view(SAMPLE)


class SelfPlayQueue:
    """Keeps every worker playing training games, unless `is_paused`, until `deadline`.

    New tasks use the current `weights`, or `greedy` if that is `None`.
    """

    def __init__(
        self,
        weights: bytes | None,
        config: TrainingConfig,
        workers: Workers,
        rng: np.random.Generator,
        deadline: float,
        callback: ProgressCallback,
    ) -> None:
        self.weights, self.is_paused = weights, False
        self._config, self._workers, self._rng = config, workers, rng.spawn(1)[0]
        self._deadline, self._callback = deadline, callback
        self._finished, self._progress = list[Future[Samples]](), self._create_progress()
        self._changed, self._is_closed = threading.Condition(), False
        self._thread = threading.Thread(target=self._submit_tasks, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closed = True
        self._thread.join()
        self._progress.finish()

    def take_samples(self, count: int, deadline: float) -> tuple[Samples, float]:
        """Wait for `count` samples, or for any after `deadline`. Return all, and their rate."""
        with self._changed:
            while self._thread.is_alive():
                # `result` re-raises the error of a failed task.
                ready_count = sum(len(task.result()) for task in self._finished)
                if ready_count >= (count if time.monotonic() < deadline else 1):
                    break
                self._changed.wait(_POLL_SECONDS)
            tasks, per_second = self._finished, self._progress.units_per_second
            self._finished, self._progress = [], self._create_progress()
        return join_samples(task.result() for task in tasks), per_second

    def _create_progress(self) -> Progress:
        name = "self-play" if self.weights else "greedy's games"
        return Progress(name, self._config.generation, "positions", self._callback)

    def _submit_tasks(self) -> None:
        running, is_first_round = set[Future[Samples]](), True
        while not self._is_closed:
            if self.is_paused:
                running = {task for task in running if not task.cancel()}
            elif is_first_round or time.monotonic() < self._deadline:
                # One spare task hides the latency of submitting the next.
                free_count = self._workers.size + 1 - len(running)
                running.update(self._submit_task() for _ in range(free_count))
            elif not running:
                break
            if not running:
                time.sleep(_POLL_SECONDS)
            finished, running = wait(running, _POLL_SECONDS, FIRST_COMPLETED)
            is_first_round = False
            with self._changed:
                self._finished += finished
                sizes = (len(task.result()) for task in finished if not task.exception())
                self._progress.advance(sum(sizes))
                self._changed.notify()
        for task in running:
            task.cancel()

    def _submit_task(self) -> Future[Samples]:
        games_per_worker = (
            self._config.generation / _TYPICAL_POSITIONS_PER_GAME / self._workers.size
        )
        game_count = int(np.clip(games_per_worker / 4, 1, _MAX_GAMES_PER_TASK))
        timeout = max(self._deadline - time.monotonic(), _MIN_TASK_SECONDS)
        arguments = self.weights, self._config, _draw_game_ids(game_count, self._rng), timeout
        return self._workers.executor.submit(_play_training_games, *arguments)
