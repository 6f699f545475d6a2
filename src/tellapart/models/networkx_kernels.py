"""Fingerprints of one small graph in a single call, where each NumPy call would be felt."""

import numpy as np

from tellapart.refinement.fingerprint_kernels import hash_round, pool, seed_hashes
from tellapart.runtime.arrays import Indices, Words
from tellapart.runtime.hash_kernels import mix
from tellapart.runtime.jit import allocating_kernel, helper, kernel

POOLED = -1


@kernel
def spell(hashes: Words, width: int, out: bytearray, place: int, stride: int) -> None:
    """Write ``width`` bytes of each hash, big-endian. Bytes past 16 are derived from the others."""
    for row in range(len(hashes)):
        word, following = hashes[row, 0], hashes[row, 1]
        for byte in range(width):
            out[place + row * stride + byte] = (word >> np.uint64(56 - 8 * (byte & 7))) & 255
            if byte & 7 == 7:
                word, following = following, mix(word + mix(following))


@helper
def _relate(
    starts: Indices,
    ends: Indices,
    step: int,
    reverse: Indices,
    indptr: Indices,
    indices: Indices,
    bundles: Indices,
) -> int:
    """Fill in the arrays of `Relations`, with a code for each entry, and return their number."""
    size = len(reverse)
    directed = len(starts) > size + 1
    entries = 0
    for node in range(size):
        first, stop = (starts[size + node], starts[size + node + 1]) if directed else (0, 0)
        for arc in range(first, stop):
            reverse[ends[arc]] = arc
        for arc in range(starts[node], starts[node + 1]):
            indices[entries] = other = ends[arc]
            back, reverse[other] = reverse[other] if directed else arc, 0
            bundles[entries, 2 if other == node else 0] = arc * step
            if other != node and (back > 0 or not directed):
                bundles[entries, 1] = back * step
            entries += 1
        for arc in range(first, stop):
            if reverse[ends[arc]]:
                reverse[ends[arc]], indices[entries], bundles[entries, 1] = 0, ends[arc], arc * step
                entries += 1
        indptr[node + 1] = entries
    return entries


@allocating_kernel
def hash_graph(
    structure: bytes,
    rows: int,
    node_digests: bytes,
    arc_digests: bytes,
    depth: int,
    first: int,
    width: int,
    out: bytearray,
) -> None:
    """Spell each node's hashes from depth ``first`` on, or with POOLED the graph's.

    ``structure`` is int32: the lengths of ``rows`` lists of neighbors, then the lists. Each node
    has one, and in a directed graph a second, of its predecessors. No list repeats a node.
    ``arc_digests`` has a label for each listed neighbor, or one for all.
    """
    numbers = np.frombuffer(structure, np.int32)
    nodes = np.frombuffer(node_digests, np.uint64).reshape(-1, 2)
    edges = np.frombuffer(arc_digests, np.uint64).reshape(-1, 2)
    size, arcs = len(nodes), len(numbers) - rows
    space = np.zeros(rows + 2 * size + 2 * arcs + 3, np.int32)
    starts, space = space[: rows + 1], space[rows + 1 :]
    reverse, indptr, space = space[:size], space[size : 2 * size + 1], space[2 * size + 1 :]
    indices, codes, bundles = space[:arcs], space[arcs:], np.full((arcs, 3), -1, np.int32)
    for row in range(rows):
        starts[row + 1] = starts[row] + numbers[row]
    step = int(len(edges) > 1)
    entries = _relate(starts, numbers[rows:], step, reverse, indptr, indices, bundles)
    for entry in range(len(codes)):  # Each entry is a code, and each arc a bundle, of its own.
        codes[entry] = entry
    hashes = np.zeros((2 * size + entries + 1, 2), np.uint64)
    old, new, keys = hashes[:size], hashes[size : 2 * size], hashes[2 * size :]
    seed_hashes(nodes, edges, bundles, codes, codes, old, keys[:entries])
    zero = np.int64(0)
    for level in range(depth + 1):
        if level:
            hash_round(indptr, indices, codes, keys, old, new, zero, zero, size)
            old, new = new, old
        if first != POOLED and level >= first:
            spell(old, width, out, (level - first) * width, (depth + 1 - first) * width)
    if first == POOLED:
        pool(old, zero, size, keys, zero)
        spell(keys[:1], width, out, zero, zero)
