"""The settings of a training run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TrainingConfig:
    """Each field is an option of `tulips train`, whose `--help` describes it."""

    minutes: float = 212.0
    nodes: int = 600
    full_fraction: float = 0.5
    leaves: int = 4
    leaf_nodes: int = 28
    generation: int = 80_000
    window: int = 12_000_000
    reuse: float = 3.0
    batch: int = 1024
    rate: float = 0.0013
    final_rate: float = 0.00005
    match_every: int = 50
    match_pairs: int = 100
    seed: int = 1
    samples_gb: float | None = None
