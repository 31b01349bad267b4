"""The training loop: the workers play games while the network learns from the earlier ones."""

import math
import statistics
import time
from collections.abc import Iterator

import numpy as np

from tulips import _engine
from tulips._executors.threads import Workers
from tulips.train import learner, model
from tulips.train.checkpoint import Checkpoint
from tulips.train.config import TrainingConfig
from tulips.train.directory import RunDirectory
from tulips.train.gating import Gating, should_promote
from tulips.train.history import GenerationMetrics, History
from tulips.train.learner import Losses, average_losses
from tulips.train.progress import Progress, ProgressCallback
from tulips.train.replay_buffer import ReplayBuffer
from tulips.train.samples import Samples, read_sample_file
from tulips.train.selfplay import SelfPlayQueue

# A random network is pretrained on this many generations' worth of greedy games.
PRETRAINING_GENERATIONS = 3
PRETRAINING_EPOCHS = 3
HELD_OUT_POSITIONS = 8192
MIN_POSITIONS_PER_THREAD = 256
# The last matches get this fraction of the time, but no more than earlier matches took.
MAX_MATCH_TIME_FRACTION = 0.2
# Until a round of learning has been timed, it gets this fraction of the remaining time.
LEARNING_TIME_FRACTION = 0.4


def _get_time_between(fraction: float, deadline: float) -> float:
    """Return the time when `fraction` of the interval from now to `deadline` has passed."""
    now = time.monotonic()
    return now + fraction * (deadline - now)


class TrainingRun:
    """Resumes from the directory's checkpoint, or else starts from `weights` (random if `None`)."""

    def __init__(
        self,
        directory: RunDirectory,
        config: TrainingConfig,
        workers: Workers,
        weights: bytes | None,
        thread_count: int = 1,
        callback: ProgressCallback = lambda _: None,
    ) -> None:
        self._directory, self._config, self._workers = directory, config, workers
        self._callback, self._buffer = callback, ReplayBuffer(config.window)
        thread_count = min(thread_count, config.batch // MIN_POSITIONS_PER_THREAD, 64)
        self._computer = _engine.GradientComputer(thread_count)
        if directory.checkpoint:
            self.checkpoint = directory.checkpoint
            directory.write_outputs(self.checkpoint)
        else:
            params = model.decode_weights(weights) if weights else model.init_params(config.seed)
            state = learner.create_state(params)
            self.checkpoint = Checkpoint(state, weights or b"", weights or b"", History())
        self.history = self.checkpoint.history
        self._start_time = time.monotonic() - self.history.seconds
        self.deadline = self._start_time + 60 * config.minutes
        self._match_seconds = math.inf

    def iter_generations(self) -> Iterator[GenerationMetrics]:
        """Train until `config.minutes`, which includes the time before a resume."""
        config, history = self._config, self.history
        if history.seconds >= 60 * config.minutes:
            return
        # The sample files can be ahead of the checkpoint, after a kill or if it was removed.
        for file in self._directory.find_recent_samples(config.window):
            self._add_samples(read_sample_file(file), int(file.stem))
        self._rng = np.random.default_rng([config.seed, history.generations])
        max_match_seconds = MAX_MATCH_TIME_FRACTION * (self.deadline - time.monotonic())
        if not self.checkpoint.best:
            self._pretrain_network(_get_time_between(0.5, self.deadline))
        is_last, learning_seconds = False, None
        with self._create_queue(self.checkpoint.latest, self.deadline) as queue:
            while not is_last:
                learning_deadline = self.deadline - min(max_match_seconds, self._match_seconds)
                playing_deadline = (
                    _get_time_between(1 - LEARNING_TIME_FRACTION, learning_deadline)
                    if learning_seconds is None
                    else learning_deadline - learning_seconds
                )
                samples, per_second = queue.take_samples(config.generation, playing_deadline)
                if not len(samples):
                    return
                learning_start = time.monotonic()
                is_last = queue.is_paused = learning_start >= playing_deadline
                metrics = self._learn_generation(samples, per_second, learning_deadline)
                learning_seconds = time.monotonic() - learning_start
                is_last |= time.monotonic() >= learning_deadline
                queue.weights = self.checkpoint.latest
                is_match_due = history.generations % config.match_every == 0
                if is_last or is_match_due or not history.rated_metrics:
                    queue.is_paused = True
                    self._play_matches(metrics, self.deadline if is_last else learning_deadline)
                    is_last |= time.monotonic() >= learning_deadline
                    queue.is_paused = is_last
                self._save_generation(metrics, is_last)
                yield metrics

    def _create_queue(self, weights: bytes | None, deadline: float) -> SelfPlayQueue:
        return SelfPlayQueue(
            weights, self._config, self._workers, self._rng, deadline, self._callback
        )

    def _add_samples(self, samples: Samples, generation: int) -> None:
        self._buffer.add_samples(samples)
        if generation > self.history.generations:
            self.history.generations = generation
            self.history.positions += len(samples)

    def _pretrain_network(self, deadline: float) -> None:
        """Learn from the directory's samples, or else greedy's: self-play from random stalls."""
        buffer, count = self._buffer, min(self.history.positions * 2 // 3, self._config.window)
        if not count:
            playing_deadline = _get_time_between(0.5, deadline)
            with self._create_queue(None, playing_deadline) as queue:
                count = PRETRAINING_GENERATIONS * self._config.generation
                samples, _ = queue.take_samples(count, playing_deadline)
            buffer, count = ReplayBuffer(2 * len(samples)), min(count, len(samples))
            buffer.add_samples(samples)
        self._take_steps(buffer, PRETRAINING_EPOCHS * count, self._config.rate, deadline)
        self.checkpoint.best = self.checkpoint.latest

    def _learn_generation(
        self, samples: Samples, per_second: float, deadline: float
    ) -> GenerationMetrics:
        config, history = self._config, self.history
        self._add_samples(samples, history.generations + 1)
        self._directory.save_samples(samples, history.generations)
        # New samples are held out only for this measurement, so all of them are trained on.
        held_out = samples[:: math.ceil(len(samples) / HELD_OUT_POSITIONS)]
        held_out_buffer = ReplayBuffer(2 * len(held_out))
        held_out_buffer.add_samples(held_out)
        batch = held_out_buffer.draw_batch(HELD_OUT_POSITIONS, self._rng)
        params = self.checkpoint.state.averaged
        _, held_out_losses = learner.compute_gradient(params, batch, self._computer)
        elapsed = min(1.0, (time.monotonic() - self._start_time) / (60 * config.minutes))
        learning_rate = config.rate + (config.final_rate - config.rate) * elapsed
        count = config.reuse * min(len(samples), config.generation)
        losses = self._take_steps(self._buffer, count, learning_rate, deadline)
        counts = history.generations, 0.0, history.positions, round(per_second)
        return GenerationMetrics(*counts, learning_rate, *losses, *held_out_losses)

    def _take_steps(
        self, buffer: ReplayBuffer, position_count: float, learning_rate: float, deadline: float
    ) -> Losses:
        """Train on `position_count` positions, or fewer but at least one batch by `deadline`."""
        batch_size, state, losses = self._config.batch, self.checkpoint.state, list[Losses]()
        step_count = max(1, round(position_count / batch_size))
        progress = Progress("learning", step_count * batch_size, "positions", self._callback)
        while len(losses) < step_count and not (losses and time.monotonic() > deadline):
            batch = buffer.draw_batch(batch_size, self._rng)
            gradient, batch_losses = learner.compute_gradient(state.params, batch, self._computer)
            state = learner.apply_gradient(state, gradient, learning_rate)
            losses.append(batch_losses)
            progress.advance(batch_size)
        progress.finish()
        self.checkpoint.state, self.checkpoint.latest = state, model.encode_weights(state.averaged)
        return average_losses(losses)

    def _play_matches(self, metrics: GenerationMetrics, deadline: float) -> None:
        config, checkpoint, start_time = self._config, self.checkpoint, time.monotonic()
        gating = Gating(config.match_pairs, self._workers, self._rng, self._callback)
        rated = self.history.rated_metrics
        metrics.elo, metrics.low, metrics.high = gating.rate_network(
            checkpoint.latest, rated[-1].elo if rated else None, _get_time_between(0.4, deadline)
        )
        scores = gating.play_match(checkpoint.latest, checkpoint.best, config.nodes, deadline)
        metrics.score = statistics.fmean(scores)
        metrics.promoted = should_promote(scores, config.match_pairs)
        if metrics.promoted:
            checkpoint.best = checkpoint.latest
        self._match_seconds = 1.5 * (time.monotonic() - start_time)

    def _save_generation(self, metrics: GenerationMetrics, is_last: bool) -> None:
        config, history, seconds = self._config, self.history, time.monotonic() - self._start_time
        metrics.minutes = seconds / 60
        history.metrics.append(metrics)
        # The time left after the last generation counts as used, so a finished run stays finished.
        history.seconds = max(seconds, 60 * config.minutes if is_last else 0)
        self._directory.save_checkpoint(self.checkpoint)
        if config.samples_gb:
            self._directory.delete_old_samples(history, config.samples_gb)
