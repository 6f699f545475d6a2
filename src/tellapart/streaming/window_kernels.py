"""The loop that hashes nodes for many rounds, to see which of them still split."""

import numpy as np

from tellapart.runtime.arrays import Indices, Words
from tellapart.runtime.hash_kernels import GOLDEN, mix
from tellapart.runtime.jit import kernel


@kernel
def run_rounds(
    offsets: Indices,
    indptr: Indices,
    indices: Indices,
    codes: Indices,
    keys: Words,
    rounds: int,
    hashes: Words,
    sums: Words,
) -> None:
    """Take 64-bit node hashes through some rounds, in place. No such hash is ever stored.

    Each graph has all its rounds while it is in the cache. ``sums`` is longer than the entries of
    any graph: running sums spare the short loop over a node's neighbors, whose end the processor
    cannot predict.
    """
    sums[0], one_key = 0, np.uint64(1) if len(codes) else keys[0]
    for graph in range(len(offsets) - 1):
        first, stop = np.uint32(offsets[graph]), np.uint32(offsets[graph + 1])
        start, end = np.uint32(indptr[first]), np.uint32(indptr[stop])
        for _ in range(rounds):
            total = np.uint64(0)
            for k in range(start, end):
                seen = hashes[np.uint32(indices[k])]
                total += seen * keys[np.uint32(codes[k])] if len(codes) else seen
                sums[np.uint32(k - start + 1)] = total
            before = np.uint64(0)
            for node in range(first, stop):
                after = sums[np.uint32(indptr[np.uint32(node + 1)] - start)]
                hashes[node] = mix(hashes[node] * GOLDEN + (after - before) * one_key)
                before = after
