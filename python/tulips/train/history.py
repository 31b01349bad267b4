"""The metrics of a run, by generation. Encoded field names are stored in checkpoints and CSV."""

import csv
import io

import msgspec


class GenerationMetrics(
    msgspec.Struct, rename={"positions_per_second": "positions_a_second", "learning_rate": "rate"}
):
    """A row of `generations.csv`. The fields from `score` on are set only after matches."""

    generation: int
    minutes: float
    positions: int
    positions_per_second: int
    learning_rate: float
    value_loss: float
    policy_loss: float
    held_out_value_loss: float
    held_out_policy_loss: float
    score: float | None = None
    promoted: bool | None = None
    elo: float | None = None
    low: float | None = None
    high: float | None = None


class ChainedRating(msgspec.Struct):
    """A promotion match of release 0.1.0, whose `elo` is relative to the run's first network."""

    minutes: float
    score: float
    promoted: bool
    elo: float


class History(msgspec.Struct, rename={"metrics": "figures"}):
    seconds: float = 0.0
    generations: int = 0
    positions: int = 0
    metrics: list[GenerationMetrics] = []
    ratings: list[ChainedRating] = []
    # By output path: the `compute_digest` of its current content, then that of its previous one.
    digests: dict[str, list[str]] = {}

    @property
    def rated_metrics(self) -> list[GenerationMetrics]:
        return [row for row in self.metrics if row.elo is not None]


def format_csv(metrics: list[GenerationMetrics]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(field.encode_name for field in msgspec.structs.fields(GenerationMetrics))
    for row in map(msgspec.structs.astuple, metrics):
        writer.writerow(f"{cell:.5g}" if isinstance(cell, float) else cell for cell in row)
    return text.getvalue().encode()
