"""The state from which a run resumes, in one file that is replaced atomically."""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from tulips._storage.atomic import write_atomically
from tulips.train import learner, model
from tulips.train.factorizer import FACTORS
from tulips.train.history import History
from tulips.train.shape import LAYOUT

VERSION = 3
_NETWORKS = ("params", "averaged")


@dataclass
class Checkpoint:
    state: learner.LearnerState
    # Weights files. `best` is empty until a random network is pretrained.
    best: bytes
    latest: bytes
    history: History

    def save(self, path: Path) -> None:
        """Write the checkpoint, without the optimizer's moments, which recover in a few steps."""
        # A rating's bound can be infinite, which `json` encodes and `msgspec.json` does not.
        notes = json.dumps({"version": VERSION, **msgspec.to_builtins(self.history)})
        arrays: dict[str, Any] = {"notes": notes}
        arrays |= {key: np.frombuffer(getattr(self, key), np.uint8) for key in ("best", "latest")}
        for network in _NETWORKS:
            matrices = model.coalesce_params(getattr(self.state, network))
            arrays |= {f"{network}.{name}": matrix for name, matrix in matrices.items()}
        file = io.BytesIO()
        np.savez(file, **arrays)
        write_atomically(path, file.getvalue())

    @staticmethod
    def load(path: Path) -> Checkpoint:
        try:
            with path.open("rb") as stream, np.load(stream) as file:
                notes = json.loads(str(file["notes"]))
                version = notes["version"]
                if version <= VERSION:
                    params, averaged = (_read_params(file, name, version) for name in _NETWORKS)
                    match version:
                        case 1:
                            latest = model.encode_weights(averaged, steps={})
                        case 2:
                            latest = model.encode_weights(averaged)
                        case _:
                            latest = file["latest"].tobytes()
                    state, best = learner.create_state(params, averaged), file["best"].tobytes()
                    return Checkpoint(state, best, latest, msgspec.convert(notes, History))
        except (ValueError, KeyError, TypeError, IndexError, EOFError, zipfile.BadZipFile) as error:
            raise ValueError(f"{path}: the checkpoint is damaged") from error
        raise ValueError(f"{path}: checkpoint version {version} needs a newer tulips")


def _read_params(
    file: Mapping[str, NDArray[np.float32]], network: str, version: int
) -> model.Params:
    if version == 1:
        names = [matrix.name for matrix in LAYOUT if matrix.name not in ("grass", "buckets")]
        matrices = {name: file[f"{network}.{name}"] for name in names}
        for name in ("plain_lines", "arms", "slots"):
            matrices[name] += FACTORS[name] @ file[f"{network}.{name}_traits"]
    else:
        matrices = {matrix.name: file[f"{network}.{matrix.name}"] for matrix in LAYOUT}
        for name, row_count, column_count, *_ in LAYOUT:
            if matrices[name].shape != (row_count, column_count):
                raise ValueError(f"{name} must have shape {row_count, column_count}")
    return model.build_params(matrices)
