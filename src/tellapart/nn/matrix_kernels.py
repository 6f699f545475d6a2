"""Products with a graph operator, straight from an unsorted ``edge_index``."""

import numpy as np

from tellapart.runtime.arrays import Array, Integers
from tellapart.runtime.jit import kernel


@kernel
def add_products(
    rows: Integers, columns: Integers, entries: Array, stack: Array, upward: bool
) -> bool:
    """Add ``S stack[:, k]`` to ``stack[:, k + 1]`` for each ``k`` in turn, or else to ``k - 1``.

    ``entries`` is empty for ones. Return False if an entry lies outside the matrix.
    """
    size, depth, width = stack.shape
    for arc in range(len(rows)):
        if max(np.uint64(rows[arc]), np.uint64(columns[arc])) >= np.uint64(size):
            return False
    for hop in range(depth - 1):
        read = np.uint64(hop if upward else depth - 1 - hop)
        write = np.uint64(hop + 1 if upward else depth - 2 - hop)
        for arc in range(len(rows)):
            given, sums = stack[np.uint64(columns[arc]), read], stack[np.uint64(rows[arc]), write]
            entry = entries[arc] if len(entries) else stack.dtype.type(1)
            for channel in range(np.uint64(width)):
                sums[channel] += entry * given[channel]
    return True
