"""Loops of fingerprint scheme 1, which docs/fingerprints.md specifies. Users store the results.

A hash is two 64-bit lanes, in the last axis of an array.
"""

import numpy as np

from tellapart.runtime.arrays import Indices, Integers, Words
from tellapart.runtime.hash_kernels import mix, mix_pair
from tellapart.runtime.jit import helper, kernel

UNTIL_STABLE = -1
SMALL_GRAPH = 256
"""The most nodes of a graph whose stable fingerprint comes from plain rounds."""

_OWN = np.uint64(0xD6E8FEB86659FD93)
_NODE_SALT, _ARC_SALT = 1, 2


@kernel
def seed_hashes(
    node_digests: Words,
    edge_digests: Words,
    bundles: Indices,
    offsets: Indices,
    labels: Indices,
    seeds: Words,
    keys: Words,
) -> None:
    """Hash each node label into ``seeds``, and each relation code into the odd ``keys``."""
    for code in range(len(seeds)):
        seeds[code, 0], seeds[code, 1] = mix_pair(
            node_digests[code, 0], node_digests[code, 1], np.uint64(_NODE_SALT)
        )
    bundled = len(bundles) > 0
    for code in range(len(keys)):
        low, high = np.uint64(0), np.uint64(0)
        for way in range(3 if bundled else 2):  # A plain edge is one arc out and one arc in.
            start, stop, bundle = code, code + 1, bundles[code, way] if bundled else 0
            if bundled:
                start, stop = offsets[max(bundle, 0)], offsets[bundle + 1]
            for k in range(start, stop):
                label, salt = labels[k] if bundled else k, np.uint64(_ARC_SALT + way)
                term = mix_pair(edge_digests[label, 0], edge_digests[label, 1], salt)
                low += term[0]
                high += term[1]
        keys[code, 0], keys[code, 1] = mix(low) | np.uint64(1), mix(high) | np.uint64(1)


@helper
def _update(old: Words, new: Words, own: int, low: np.uint64, high: np.uint64) -> None:
    new[own, 0], new[own, 1] = mix(old[own, 0] * _OWN + low), mix(old[own, 1] * _OWN + high)


@kernel
def hash_round(
    indptr: Indices,
    indices: Indices,
    codes: Indices,
    keys: Words,
    old: Words,
    new: Words,
    base: int,
    start: int,
    stop: int,
) -> None:
    """Hash a range of nodes one round further. Row 0 of ``old`` and ``new`` is node ``base``."""
    for node in range(start, stop):
        low, high = np.uint64(0), np.uint64(0)
        entries = range(np.uint32(indptr[np.uint32(node)]), np.uint32(indptr[np.uint32(node + 1)]))
        if len(codes):
            for k in entries:
                other, code = np.uint32(indices[k] - base), np.uint32(codes[k])
                low += keys[code, 0] * old[other, 0]
                high += keys[code, 1] * old[other, 1]
        else:
            for k in entries:
                other = np.uint32(indices[k] - base)
                low += old[other, 0]
                high += old[other, 1]
            low, high = low * keys[0, 0], high * keys[0, 1]
        _update(old, new, np.uint32(node - base), low, high)


@helper
def _short_round(
    indptr: Indices,
    indices: Indices,
    codes: Indices,
    keys: Words,
    old: Words,
    new: Words,
    first: int,
    stop: int,
    sums: Words,
) -> None:
    """Do `hash_round` on one graph by running sums, since short loops end unpredictably."""
    start = indptr[np.uint32(first)]
    low, high = np.uint64(0), np.uint64(0)
    low_key, high_key = np.uint64(1), np.uint64(1)
    entries = range(np.uint32(start), np.uint32(indptr[np.uint32(stop)]))
    if len(codes):
        for k in entries:
            other, code = np.uint32(indices[k] - first), np.uint32(codes[k])
            low += keys[code, 0] * old[other, 0]
            high += keys[code, 1] * old[other, 1]
            sums[np.uint32(k - start + 1), 0], sums[np.uint32(k - start + 1), 1] = low, high
    else:
        low_key, high_key = keys[0, 0], keys[0, 1]
        for k in entries:
            other = np.uint32(indices[k] - first)
            low += old[other, 0]
            high += old[other, 1]
            sums[np.uint32(k - start + 1), 0], sums[np.uint32(k - start + 1), 1] = low, high
    sums[0, 0] = sums[0, 1] = low = high = np.uint64(0)
    for own in range(np.uint32(stop - first)):
        end = np.uint32(indptr[np.uint32(first + own + 1)] - start)
        _update(old, new, own, (sums[end, 0] - low) * low_key, (sums[end, 1] - high) * high_key)
        low, high = sums[end, 0], sums[end, 1]


@helper
def pool(hashes: Words, start: int, stop: int, out: Words, row: int) -> None:
    """Hash the multiset of a range of node hashes into ``out[row]``."""
    low, high = np.uint64(0), np.uint64(0)
    for node in range(np.uint32(start), np.uint32(stop)):
        low += hashes[node, 0]
        high += hashes[node, 1]
    out[row, 0], out[row, 1] = mix_pair(low, high, np.uint64(stop - start))


@kernel
def pool_segments(hashes: Words, offsets: Integers, out: Words) -> None:
    """Hash the multiset of each segment of hashes."""
    for row in range(len(out)):
        pool(hashes, offsets[row], offsets[row + 1], out, row)


@helper
def _count_distinct(hashes: Words, size: int, table: Words) -> int:
    """Count the distinct first lanes, ignoring their lowest bit (which marks a slot as taken)."""
    mask = np.uint64(15)
    while mask < min(8 * size, 3 * SMALL_GRAPH):
        mask += mask + np.uint64(1)
    for slot in range(mask + np.uint64(1)):
        table[slot] = 0
    count = 0
    for node in range(size):
        word = hashes[node, 0] | np.uint64(1)
        place = (word >> np.uint64(32)) & mask
        while (table[place] != 0) & (table[place] != word):
            place = (place + np.uint64(1)) & mask
        count += table[place] == 0
        table[place] = word
    return count


@kernel
def hash_graphs(
    offsets: Indices,
    indptr: Indices,
    indices: Indices,
    codes: Indices,
    labels: Indices,
    seeds: Words,
    keys: Words,
    depth: int,
    scratch: Words,
    table: Words,
    sums: Words,
    out: Words,
) -> None:
    """Fingerprint graph after graph, each within the cache, skipping those too large for scratch.

    ``scratch`` has shape (2, nodes, 2). With UNTIL_STABLE, ``table`` has 4 * SMALL_GRAPH entries.
    ``sums`` has two columns, and serves the graphs with fewer entries than it has rows.
    """
    for graph in range(len(out)):
        first, stop = np.int64(offsets[graph]), np.int64(offsets[graph + 1])
        size = stop - first
        if size > scratch.shape[1]:
            continue
        old, new = scratch[0], scratch[1]
        for node in range(size):
            label = np.uint32(labels[np.uint32(first + node)] if len(labels) else 0)
            old[node, 0], old[node, 1] = seeds[label, 0], seeds[label, 1]
        rounds, classes = 0, 0
        while rounds != depth:
            if depth == UNTIL_STABLE:
                before = classes
                if before == size or not (rounds or len(labels)):
                    classes = before + int(before < size)
                else:
                    classes = _count_distinct(old, size, table)
                if classes <= before:
                    break
            if indptr[stop] - indptr[first] < len(sums):
                _short_round(indptr, indices, codes, keys, old, new, first, stop, sums)
            else:
                hash_round(indptr, indices, codes, keys, old, new, first, first, stop)
            old, new = new, old
            rounds += 1
        pool(old, np.int64(0), size, out, graph)
