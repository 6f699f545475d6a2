"""The loop that finds out what kind of graph some sorted arcs make."""

import numpy as np

from tellapart.runtime.arrays import Indices
from tellapart.runtime.jit import kernel
from tellapart.runtime.prefetch_kernels import UNCACHED, prefetch

LOOPS, PARALLEL, ONE_WAY = 1, 2, 4
HINTS = 2**12
_AHEAD, _SCANNED = 24, 16


@kernel
def inspect(
    indptr: Indices,
    indices: Indices,
    codes: Indices,
    start: int,
    stop: int,
    upward: Indices,
    hints: Indices,
) -> tuple[int, int]:
    """Return the LOOPS, PARALLEL and ONE_WAY flags of the sorted rows in a range of nodes.

    Each arc to a higher node looks for its own reverse: the k-th of parallel arcs for the k-th.
    Also returns how many more arcs go up than down. If that is 0 over all nodes and no arc is
    ONE_WAY, the graph is undirected. ``codes`` may be empty; ``upward`` has three columns, and a
    row for each arc in the range; ``hints`` has HINTS entries of any value.
    """
    flags, count, downward = 0, 0, 0
    for node in range(start, stop):
        previous = -1
        for arc in range(np.uint32(indptr[node]), np.uint32(indptr[node + 1])):
            other, row = indices[arc], np.uint32(count)
            flags |= LOOPS * (other == node) | PARALLEL * (other == previous)
            upward[row, 0], upward[row, 1], upward[row, 2] = node, other, arc
            count += other > node
            downward += other < node
            previous = other
    # In a loop of their own, the scattered reads can be started early.
    back = np.uint32(0)
    for at in range(count):
        if len(indptr) > UNCACHED // 8:
            prefetch(indptr, upward[np.uint32(min(at + 2 * _AHEAD, count - 1)), 1])
            soon = indptr[np.uint32(upward[np.uint32(min(at + _AHEAD, count - 1)), 1])]
            prefetch(indices, soon)
            prefetch(indices, soon + _SCANNED // 2)
        tail, head = upward[at, 0], np.uint32(upward[at, 1])
        end = high = np.uint32(indptr[head + np.uint32(1)])
        if flags & PARALLEL and at and upward[at - 1, 0] == tail and upward[at - 1, 1] == head:
            back = np.uint32(back + 1)
        else:
            back = np.uint32(indptr[head])
            is_long = end - back > _SCANNED
            if is_long:  # It may have been asked a moment ago, for the entry before this one.
                hint = np.uint32(hints[head % HINTS])
                if back < hint < end and indices[hint - np.uint32(1)] < tail <= indices[hint]:
                    back = high = hint
                while high - back > _SCANNED:
                    middle = np.uint32((back + high) >> 1)
                    back, high = (middle, high) if indices[middle] < tail else (back, middle)
            while back < end and indices[back] < tail:
                back = np.uint32(back + 1)
            if is_long:
                hints[head % HINTS] = back + 1
        if (
            back >= end
            or indices[back] != tail
            or (len(codes) > 0 and codes[back] != codes[np.uint32(upward[at, 2])])
        ):
            return flags | ONE_WAY, 0
    return flags, count - downward
