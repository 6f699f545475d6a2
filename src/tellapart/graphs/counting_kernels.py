"""The two halves of a counting sort. A key falls in the bin ``(key >> shift) - first``."""

import numpy as np

from tellapart.runtime.arrays import Indices
from tellapart.runtime.jit import kernel
from tellapart.runtime.prefetch_kernels import UNCACHED, prefetch

_AHEAD = 64


@kernel
def count(keys: Indices, shift: int, first: int, counts: Indices) -> None:
    """Add each key to the count of its bin."""
    for row in range(len(keys)):
        if len(counts) > UNCACHED and row + _AHEAD < len(keys):
            prefetch(counts, (keys[row + _AHEAD] >> shift) - first)
        counts[np.uint32((keys[row] >> shift) - first)] += 1


@kernel
def scatter(
    keys: Indices, shift: int, first: int, cursors: Indices, values: Indices, out: Indices
) -> None:
    """Put each value at the cursor of its key's bin, and advance that."""
    for row in range(len(keys)):
        slot = np.uint32((keys[row] >> shift) - first)
        out[np.uint32(cursors[slot])] = values[row]
        cursors[slot] += 1
