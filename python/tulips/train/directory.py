"""The output directory of a run. It replaces only files that the run wrote and nobody modified."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from tulips import _engine
from tulips._storage.atomic import write_atomically
from tulips._storage.checksum import ChecksumFooter, compute_digest
from tulips._storage.lock import lock_directory
from tulips._storage.overwrite import check_overwrite, is_replaceable
from tulips.train.checkpoint import Checkpoint
from tulips.train.history import History, format_csv
from tulips.train.plots import plot_losses, plot_strength
from tulips.train.samples import SAMPLE, Samples, find_sample_files

BEST, LATEST, METRICS = "best.weights", "latest.weights", "generations.csv"
LOSSES_PLOT, STRENGTH_PLOT = "losses.png", "strength.png"
# A PNG reader stops at the last chunk, so it ignores the footer.
_PLOT_FOOTER = ChecksumFooter(b"tulips train: ")


def _get_networks(checkpoint: Checkpoint) -> dict[str, bytes]:
    """Return the weights files that `checkpoint` determines, by relative path."""
    networks, metrics = (
        {BEST: checkpoint.best, LATEST: checkpoint.latest},
        checkpoint.history.metrics,
    )
    if metrics and metrics[-1].elo is not None:
        networks[f"networks/{metrics[-1].generation:06}.weights"] = checkpoint.latest
    return networks


class RunDirectory:
    """The checkpoint is written first and determines every output, so a kill loses nothing.

    A modified network stops the run. A modified table or plot is kept, with a call to `log`.
    """

    def __init__(self, path: Path, force: bool, log: Callable[[str], None]) -> None:
        self.path, self._force, self._log, self._kept_reports = path, force, log, set[str]()
        self._checkpoint_path = path / "checkpoint.npz"
        has_checkpoint = self._checkpoint_path.exists() and self._checkpoint_path.stat().st_size
        self.checkpoint = Checkpoint.load(self._checkpoint_path) if has_checkpoint else None
        history = self.checkpoint.history if self.checkpoint else History()
        if self.checkpoint and not history.digests:
            history.digests = self._derive_digests(self.checkpoint)
        numbered = (path / "networks").glob("[0-9]" * 6 + ".weights")
        future = [
            f"networks/{file.name}" for file in numbered if int(file.stem) > history.generations
        ]
        for name in BEST, LATEST, *future:
            if not (self.checkpoint or force or is_replaceable(path / name)):
                raise ValueError(
                    f"{path} has no checkpoint, so a new run would replace {name}: move that file, "
                    "choose another directory or pass --force"
                )
            check_overwrite(path / name, digests=history.digests.get(name, ()), force=force)

    def find_recent_samples(self, position_count: int) -> list[Path]:
        """Return the newest sample files that hold `position_count` positions, oldest first."""
        files, size = [], 0
        for file in reversed(find_sample_files(self.path / "samples")):
            if size < position_count * SAMPLE.itemsize:
                files.append(file)
                size += file.stat().st_size
        return files[::-1]

    def save_samples(self, samples: Samples, generation: int) -> None:
        file, path = io.BytesIO(), self._get_samples_path(generation)
        np.save(file, samples)
        check_overwrite(path)
        write_atomically(path, file.getvalue())

    def delete_old_samples(self, history: History, max_gb: float) -> None:
        """Delete the oldest files of this run's generations beyond `max_gb`, never the newest."""
        paths = (self._get_samples_path(row.generation) for row in reversed(history.metrics))
        total_size = 0
        for age, path in enumerate(filter(Path.exists, paths)):
            total_size += path.stat().st_size
            if age and total_size > 1e9 * max_gb:
                path.unlink()
                self._log(f"Deleted {path}, as --samples-gb is {max_gb:g}")

    def save_checkpoint(self, checkpoint: Checkpoint) -> None:
        history = checkpoint.history
        outputs = _get_networks(checkpoint) | {METRICS: format_csv(history.metrics)}
        history.digests = {
            name: [compute_digest(data), *history.digests.get(name, ())[:1]]
            for name, data in outputs.items()
        }
        checkpoint.save(self._checkpoint_path)
        self.write_outputs(checkpoint)

    def write_outputs(self, checkpoint: Checkpoint) -> None:
        """Bring every output up to date with `checkpoint`."""
        history = checkpoint.history
        for name, data in _get_networks(checkpoint).items():
            digests = [compute_digest(data), *history.digests.get(name, ())]
            check_overwrite(self.path / name, digests=digests, force=self._force)
            write_atomically(self.path / name, data)
        reports = {METRICS: format_csv(history.metrics)}
        if history.metrics:
            reports[LOSSES_PLOT] = _PLOT_FOOTER.append_to(plot_losses(history))
        if history.rated_metrics:
            reports[STRENGTH_PLOT] = _PLOT_FOOTER.append_to(plot_strength(history))
        for name, data in reports.items():
            path, digests = self.path / name, history.digests.get(name, [])
            if self._force or is_replaceable(path, _PLOT_FOOTER, digests=digests):
                write_atomically(path, data)
            elif name not in self._kept_reports:
                self._kept_reports.add(name)
                self._log(f"Not updating {path}, which this run did not write: pass --force")

    def _get_samples_path(self, generation: int) -> Path:
        return self.path / "samples" / f"{generation:06}.npy"

    def _derive_digests(self, checkpoint: Checkpoint) -> dict[str, list[str]]:
        """Return the digests that a checkpoint before version 3 does not record."""
        metrics = checkpoint.history.metrics
        digests = {METRICS: [compute_digest(format_csv(rows)) for rows in (metrics, metrics[:-1])]}
        for name, expected in _get_networks(checkpoint).items():
            digests[name] = [compute_digest(expected)]
            # The file may hold the same network in an older format version.
            with suppress(OSError, ValueError):
                data = _engine.read_weights(self.path / name)
                if _engine.unpack_weights(data) == _engine.unpack_weights(expected):
                    digests[name].append(compute_digest(data))
        return digests


@contextmanager
def open_run_directory(
    path: Path, force: bool = False, log: Callable[[str], None] = print
) -> Iterator[RunDirectory]:
    """Lock `path`, and raise `ValueError` before any work if a run would overwrite a network."""
    with lock_directory(path):
        yield RunDirectory(path, force, log)
