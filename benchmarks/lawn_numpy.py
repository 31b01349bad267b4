"""The baseline for `lawn.py`: the closed form in NumPy, with every byte checked."""

import sys

import numpy as np

data = np.fromfile(sys.argv[1], np.uint8)
size = int(np.argmax(data[:100_000] == ord("\n")))
table = np.full(256, 255, np.uint8)
table[list(b"._\\-/|*")] = range(7)
stages = table[data.reshape(size, size + 1)[:, :size]]
if stages.max() > 6:
    sys.exit("not a lawn")
min_flowering_stage = np.maximum(3, 8 - np.arange(size)[::-1]).astype(np.uint8)
print(np.count_nonzero(stages >= min_flowering_stage))
