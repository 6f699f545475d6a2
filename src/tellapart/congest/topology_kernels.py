"""The largest connected component."""

import numpy as np

from tellapart.features.path_kernels import UNREACHED, count_hops
from tellapart.runtime.arrays import Indices
from tellapart.runtime.jit import kernel


@kernel
def find_largest(
    indptr: Indices, indices: Indices, hops: Indices, queue: Indices
) -> tuple[int, int]:
    """List all nodes in ``queue``, by component, and return the span of the first largest one."""
    start = best = most = 0
    for node in range(len(hops)):
        if hops[node] == UNREACHED:
            count = count_hops(indptr, indices, np.int64(0), node, np.int64(1), hops, queue[start:])
            if count > most:
                best, most = start, count
            start += count
    return best, best + most
