"""The loop that takes over a CSR from SciPy."""

import numpy as np

from tellapart.runtime.arrays import Array, Indices
from tellapart.runtime.jit import kernel

UNSORTED, OUTSIDE = 1, 2


@kernel
def copy_rows(indptr: Indices, given: Array, indices: Indices, start: int, stop: int) -> int:
    """Copy the columns of some rows, and return their UNSORTED and OUTSIDE flags."""
    first, last = np.uint64(indptr[start]), np.uint64(indptr[stop])
    low = high = descents = 0
    for arc in range(first, last):
        indices[arc] = given[arc]
        low, high = min(low, given[arc]), max(high, given[arc])
    # Counting descents over all rows at once vectorizes. Those between rows are then taken off.
    for arc in range(first + np.uint64(1), last):
        descents += indices[arc] <= indices[np.uint64(arc) - np.uint64(1)]
    for node in range(start, stop):
        begin, end = np.uint64(indptr[node]), np.uint64(indptr[node + 1])
        if first < begin < end:
            descents -= indices[begin] <= indices[begin - np.uint64(1)]
    return UNSORTED * (descents > 0) | OUTSIDE * (low < 0 or high >= len(indptr) - 1)
