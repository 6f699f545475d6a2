"""Loops that turn rows of edges into sorted arcs.

Each row goes to the bucket of its tail, as the key ``head << 32 | row << 1 | flipped``. A row of an
undirected graph is flipped if need be so that its tail is the lower node, and is sorted only once.
"""

import numpy as np

from tellapart.graphs.arc_kernels import LOOPS, PARALLEL
from tellapart.runtime.arrays import Bools, Indices, Integers
from tellapart.runtime.jit import kernel
from tellapart.runtime.prefetch_kernels import UNCACHED, prefetch

SHORT_BUCKET = 48
MERGED = 8
_DROPPED = -1
_AHEAD = 16


@kernel
def fill_buckets(
    tails: Indices,
    heads: Indices,
    undirected: bool,
    start: int,
    stop: int,
    cursors: Indices,
    keys: Integers,
) -> None:
    """Advance the cursor of each row's bucket, and store the row there unless ``keys`` is empty."""
    for row in range(np.uint32(start), np.uint32(stop)):
        if len(cursors) > UNCACHED and row + 2 * _AHEAD < stop:
            far, near = row + 2 * _AHEAD, row + _AHEAD
            prefetch(cursors, min(tails[far], heads[far]) if undirected else tails[far])
            if len(keys):
                prefetch(
                    keys, cursors[min(tails[near], heads[near]) if undirected else tails[near]]
                )
        flipped = undirected & (heads[row] < tails[row])
        tail = np.uint32(heads[row] if flipped else tails[row])
        head = np.int64(tails[row] if flipped else heads[row])
        if len(keys):
            keys[np.uint32(cursors[tail])] = head << 32 | np.int64(row) << 1 | flipped
        cursors[tail] += 1


@kernel
def sort_buckets(
    offsets: Indices,
    keys: Integers,
    undirected: bool,
    merge: bool,
    codes: Indices,
    start: int,
    stop: int,
    degrees: Indices,
) -> int:
    """Sort short buckets, drop repeats and count arcs. Return LOOPS, PARALLEL and MERGED flags.

    Long buckets must be sorted already. Rows with equal ends repeat each other if their ``codes``
    are equal, or if there are none.
    """
    flags = 0
    one = np.uint64(1)
    for node in range(np.uint32(start), np.uint32(stop)):
        first, last = np.uint64(offsets[node]), np.uint64(offsets[node + one])
        for slot in range(first + one, last):
            key, place = keys[slot], np.uint64(slot)
            while place > first and keys[place - one] > key:
                keys[place] = keys[place - one]
                place -= one
            keys[place] = key
        previous, kept = -1, 0
        for slot in range(first, last):
            key = keys[slot]
            if key >> 32 == previous >> 32:
                if merge and (
                    len(codes) == 0 or codes[np.uint32(key) >> 1] == codes[np.uint32(previous) >> 1]
                ):
                    keys[slot] = _DROPPED
                    flags |= MERGED
                    continue
                flags |= PARALLEL
            previous = key
            kept += 1
            if key >> 32 == node:
                flags |= LOOPS
            elif undirected:
                degrees[np.uint32(key >> 32)] += 1
        degrees[node] += kept
    return flags


@kernel
def write_arcs(
    offsets: Indices,
    keys: Integers,
    undirected: bool,
    start: int,
    stop: int,
    cursors: Indices,
    indices: Indices,
    arc_of_row: Indices,
    row_of_arc: Indices,
) -> None:
    """Write the arcs of sorted buckets. Taking buckets in order keeps the reverse arcs sorted."""
    for node in range(np.uint32(start), np.uint32(stop)):
        for slot in range(np.uint32(offsets[node]), np.uint32(offsets[node + np.uint32(1)])):
            if len(cursors) > UNCACHED and slot + 2 * _AHEAD < len(keys):
                far, near = max(keys[slot + 2 * _AHEAD], 0), max(keys[slot + _AHEAD], 0)
                prefetch(arc_of_row, np.uint32(far) >> np.uint32(1))
                if undirected:
                    prefetch(cursors, far >> 32)
                    prefetch(indices, cursors[near >> 32])
            key = keys[slot]
            if key == _DROPPED:
                continue
            head, row = np.uint32(key >> 32), np.uint32(key) >> np.uint32(1)
            arc = back = np.uint32(cursors[node])
            cursors[node] += 1
            indices[arc] = head
            if undirected and head != node:
                back = np.uint32(cursors[head])
                cursors[head] += 1
                indices[back] = node
            arc_of_row[row] = back if key & 1 else arc
            if len(row_of_arc):
                row_of_arc[arc] = row_of_arc[back] = row


@kernel
def drop_reverses(
    indptr: Indices,
    indices: Indices,
    codes: Indices,
    row_of_arc: Indices,
    cursors: Indices,
    start: int,
    stop: int,
    kept: Bools,
) -> None:
    """Pair arcs off with reverse arcs of equal code, and clear ``kept`` for each later row.

    Nodes are taken in order, so the arcs back to them come in order too. ``cursors`` starts as a
    copy of ``indptr``; ``codes`` may be empty.
    """
    for node in range(start, stop):
        for arc in range(indptr[node], indptr[node + 1]):
            if len(cursors) > UNCACHED and arc + 2 * _AHEAD < len(indices):
                prefetch(cursors, indices[arc + 2 * _AHEAD])
                prefetch(indptr, indices[arc + 2 * _AHEAD] + 1)
                prefetch(indices, cursors[max(indices[arc + _AHEAD], node)])
            head = indices[arc]
            if head <= node:
                continue
            wanted = np.int64(node) << 32 | (codes[arc] if len(codes) else 0)
            for back in range(cursors[head], indptr[head + 1]):
                found = np.int64(indices[back]) << 32 | (codes[back] if len(codes) else 0)
                if found > wanted:
                    break
                cursors[head] += 1
                if found == wanted:
                    kept[max(row_of_arc[arc], row_of_arc[back])] = False
                    break
