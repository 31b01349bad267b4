"""Self-play samples in the encoding of the environments."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tulips._engine import encode_records
from tulips.train.samples import Samples, get_records


class Examples(NamedTuple):
    """Positions in their movers' perspective, with the policy and value targets."""

    observations: NDArray[np.uint8]
    masks: NDArray[np.bool_]
    policies: NDArray[np.float32]
    values: NDArray[np.float32]


def encode_samples(samples: Samples) -> Examples:
    """Encode any selection of samples from `tulips.train`. Each takes 3.6 kB in this form."""
    (observations, masks), policies = encode_records(get_records(samples))
    return Examples(observations, masks, policies, np.ravel(samples)["value"].copy())
