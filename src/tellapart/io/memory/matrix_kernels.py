"""The loop that takes over a CSR from SciPy."""

import numpy as np

from tellapart.graphs.arc_kernels import LOOPS
from tellapart.runtime.arrays import Array, Indices
from tellapart.runtime.jit import kernel

UNSORTED, OUTSIDE = 8, 16


@kernel
def copy_rows(indptr: Indices, given: Array, indices: Indices, start: int, stop: int) -> int:
    """Copy the columns of some rows, and return their LOOPS, UNSORTED and OUTSIDE flags."""
    first, last = np.uint64(indptr[start]), np.uint64(indptr[stop])
    low = high = descents = loops = 0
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
        while not loops and begin < end and indices[begin] <= node:
            loops = LOOPS * (indices[begin] == node)
            begin += np.uint64(1)
    return loops | UNSORTED * (descents > 0) | OUTSIDE * (low < 0 or high >= len(indptr) - 1)
