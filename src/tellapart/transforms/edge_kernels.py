"""The steps of `sort_rows` in one call: on a molecule, their calls cost more than their work."""

import numpy as np

from tellapart.graphs.sorting_kernels import fill_buckets, sort_buckets, write_arcs
from tellapart.runtime.arrays import Indices, Integers
from tellapart.runtime.jit import kernel


@kernel
def sort_small_graph(
    ends: Integers,
    indptr: Indices,
    indices: Indices,
    places: Indices,
    keys: Integers,
    work: Indices,
) -> bool:
    """Sort an ``edge_index`` into a CSR. Return False if an edge names no node.

    ``keys`` has an entry for each edge. ``work`` has ``2 * len(indptr) + 1``, all zero.
    """
    size, count = len(indptr) - 1, len(keys)
    first, no = np.int64(0), np.bool_(False)  # Literals would compile each kernel once more.
    for end in ends.flat:
        if not 0 <= end < size:
            return False
    offsets, cursors, nothing = work[: size + 2], work[size + 2 :], work[:0]
    fill_buckets(ends[0], ends[1], no, first, count, offsets[2:], keys[:0])
    for node in range(size + 1):
        offsets[node + 1] += offsets[node]
    fill_buckets(ends[0], ends[1], no, first, count, offsets[1:], keys)
    sort_buckets(offsets, keys, no, no, nothing, first, size, cursors)
    for node in range(size + 1):
        indptr[node] = cursors[node] = offsets[node]
    write_arcs(offsets, keys, no, first, size, cursors, indices, places, nothing)
    return True
