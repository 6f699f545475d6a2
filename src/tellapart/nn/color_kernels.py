"""One WL round straight from ``edge_index``, into a dictionary of colors that outlives the call."""

import numpy as np

from tellapart.runtime.arrays import Indices, Integers, Words
from tellapart.runtime.hash_kernels import mix_pair
from tellapart.runtime.jit import kernel

_OWN, _HEARD, _LABELLED = np.uint64(1), np.uint64(2), np.uint64(3)


@kernel
def start_sums(digests: Words, sums: Words, messages: Words) -> None:
    """Hash each node's label twice: as the start of its own sum, and as what it sends."""
    for node in range(len(sums)):
        low, high = digests[node, 0], digests[node, 1]
        sums[node, 0], sums[node, 1] = mix_pair(low, high, _OWN)
        messages[node, 0], messages[node, 1] = mix_pair(low, high, _HEARD)


@kernel
def add_messages(
    sources: Integers, targets: Integers, labels: Words, messages: Words, sums: Words
) -> int:
    """Add each arc's message to its target's sum. Return the first arc that names no node, or -1.

    ``labels`` has a digest for each arc, or is empty.
    """
    size = np.uint64(len(sums))
    for arc in range(len(sources)):
        source, target = np.uint64(sources[arc]), np.uint64(targets[arc])
        if source >= size or target >= size:
            return arc
        low, high = messages[source, 0], messages[source, 1]
        if len(labels):
            low, high = mix_pair(low + labels[arc, 0], high + labels[arc, 1], _LABELLED)
        sums[target, 0] += low
        sums[target, 1] += high
    return -1


@kernel
def number_sums(sums: Words, table: Indices, known: Words, count: int, colors: Integers) -> int:
    """Give each sum its color, new ones counting on from ``count``, and return the new count.

    ``known`` holds each color's sum, and has room for all. ``table`` holds colors plus 1, and its
    length is a power of two above that of ``known``.
    """
    mask = np.uint64(len(table) - 1)
    for node in range(len(sums)):
        low, high = sums[node, 0], sums[node, 1]
        place = (low >> np.uint64(24)) & mask
        while True:
            entry = np.uint32(table[place])
            if entry == 0:
                known[count, 0], known[count, 1] = low, high
                count += 1
                table[place] = entry = np.uint32(count)
                break
            color = np.uint32(entry - 1)
            if known[color, 0] == low and known[color, 1] == high:
                break
            place = (place + np.uint64(1)) & mask
        colors[node] = np.int64(entry) - 1
    return count
