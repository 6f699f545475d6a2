"""The loop that fingerprints graphs at one depth after another, until each has settled."""

import numpy as np

from tellapart.refinement.fingerprint_kernels import hash_round, pool
from tellapart.runtime.arrays import Indices, Words
from tellapart.runtime.jit import kernel


@kernel
def hash_until_settled(
    offsets: Indices,
    indptr: Indices,
    indices: Indices,
    codes: Indices,
    keys: Words,
    starts: Words,
    stable: Words,
    depths: int,
    scratch: Words,
    out: Words,
    settled: Indices,
) -> None:
    """Find the first depth at which each graph has its ``stable`` fingerprint, or else ``depths``.

    ``starts`` has the nodes' hashes at depth 0, and ``scratch`` room for two graphs' hashes.
    ``out[graph]`` gets the fingerprints at the last of the depths, as far as the graph goes.
    """
    unlisted = depths - out.shape[1]
    for graph in range(len(settled)):
        first, stop = np.int64(offsets[graph]), np.int64(offsets[graph + 1])
        old, new, words = scratch[0], scratch[1], out[graph]
        for node in range(stop - first):
            old[node, 0], old[node, 1] = starts[first + node, 0], starts[first + node, 1]
        settled[graph] = depths
        for depth in range(depths):
            row = max(depth - unlisted, 0)
            pool(old, np.int64(0), stop - first, words, row)
            if words[row, 0] == stable[graph, 0] and words[row, 1] == stable[graph, 1]:
                settled[graph] = depth
                break
            hash_round(indptr, indices, codes, keys, old, new, first, first, stop)
            old, new = new, old
