"""Loops that sort arcs into a CSR and find out what kind of graph they make."""

import numpy as np

from tellapart.runtime.arrays import Indices
from tellapart.runtime.jit import kernel

LOOPS, PARALLEL, ONE_WAY = 1, 2, 4


@kernel
def count_keys(keys: Indices, start: int, stop: int, counts: Indices) -> None:
    """Add the occurrences of each key to its count."""
    for position in range(start, stop):
        counts[np.uint32(keys[position])] += 1


@kernel
def scatter(
    keys: Indices, rows: Indices, start: int, stop: int, cursors: Indices, order: Indices
) -> None:
    """Place ``rows`` by their keys: the second half of a stable counting sort."""
    for position in range(start, stop):
        key = np.uint32(keys[position])
        order[np.uint32(cursors[key])] = rows[position]
        cursors[key] += 1


@kernel
def inspect(
    indptr: Indices,
    indices: Indices,
    codes: Indices,
    cursors: Indices,
    start: int,
    stop: int,
    pending: Indices,
) -> int:
    """Return the LOOPS, PARALLEL and ONE_WAY flags of the sorted rows in a range of nodes.

    Rows are read in order, so in an undirected graph the reverse of each arc to a higher node is
    the next unread arc of that node, and a node's arcs to lower nodes are all read when its turn
    comes. ``cursors`` starts as a copy of ``indptr``; ``codes`` may be empty. ``pending`` has
    three columns and a row for each arc in the range.
    """
    flags, count = 0, np.uint64(0)
    for node in range(start, stop):
        previous, lower = -1, 0
        first, last = np.uint32(indptr[node]), np.uint32(indptr[node + 1])
        for arc in range(first, last):
            other = indices[arc]
            flags |= LOOPS * (other == node) | PARALLEL * (other == previous)
            lower += other < node
            previous = other
        flags |= ONE_WAY * (cursors[node] != first + lower)
        if flags & ONE_WAY:
            continue
        for arc in range(np.uint32(first + lower), last):
            other = np.uint32(indices[arc])
            if other != node:
                pending[count, 0], pending[count, 1], pending[count, 2] = cursors[other], node, arc
                cursors[other] += 1
                count += np.uint64(1)
    # In a loop of their own, these scattered reads overlap: it is several times faster.
    differences = 0
    for row in range(count):
        back = np.uint32(pending[row, 0])
        if back >= len(indices):
            return flags | ONE_WAY
        differences |= indices[back] ^ pending[row, 1]
        if len(codes):
            differences |= codes[back] ^ codes[np.uint32(pending[row, 2])]
    return flags | ONE_WAY * (differences != 0)
