"""Common neighbors, by marking those of one end and reading those of the other."""

import numpy as np

from tellapart.runtime.arrays import Indices, Integers
from tellapart.runtime.jit import kernel
from tellapart.runtime.search_kernels import lower_bound

_UNEVEN = 16
"""A row this many times longer than the other is searched, rather than read."""


@kernel
def count_common(
    indptr: Indices, indices: Indices, ends: Indices, marks: Indices, counts: Integers
) -> None:
    """Count for each pair. Pairs in a row with the same first node mark its neighbors once.

    ``marks`` holds, for each node, 0 or 1 more than one of its neighbors.
    """
    stop = 0
    while stop < len(ends):
        start, one, entries = stop, np.uint32(ends[stop, 0]), 0
        while stop < len(ends) and ends[stop, 0] == one:
            entries += indptr[np.uint32(ends[stop, 1] + 1)] - indptr[np.uint32(ends[stop, 1])]
            stop += 1
        own = indptr[one], indptr[one + 1]
        marked = own[1] - own[0] <= _UNEVEN * entries
        for arc in range(np.uint32(own[0]), np.uint32(own[1] if marked else own[0])):
            marks[np.uint32(indices[arc])] = one + 1
        for pair in range(np.uint32(start), np.uint32(stop)):
            other, count = np.uint32(ends[pair, 1]), 0
            row = indptr[other], indptr[other + 1]
            if marked and row[1] - row[0] <= _UNEVEN * (own[1] - own[0]):
                for arc in range(np.uint32(row[0]), np.uint32(row[1])):
                    count += marks[np.uint32(indices[arc])] == one + 1
            else:
                short, (begin, end) = (own, row) if marked else (row, own)
                for arc in range(short[0], short[1]):
                    found = lower_bound(indices, np.int64(begin), np.int64(end - 1), indices[arc])
                    count += indices[found] == indices[arc]
            counts[pair] = count
