"""Loops that turn rows of edges into sorted arcs.

Each row goes to the bucket of its tail, as the key ``head << 32 | row << 1 | flipped``. A row of an
undirected graph is flipped if need be so that its tail is the lower node, and is sorted only once.
The key of a dropped row is negative.
"""

import numpy as np

from tellapart.graphs.arc_kernels import LOOPS, PARALLEL
from tellapart.runtime.arrays import Indices, Integers
from tellapart.runtime.jit import helper, kernel
from tellapart.runtime.prefetch_kernels import UNCACHED, prefetch

NOTHING, REPEATS, REVERSES = range(3)
"""What to drop among rows with equal ends and codes: all but the first, or each flipped row that
can be paired with one that is not."""

MIXED, OUTSIDE = 8, 16
"""Flags beside LOOPS and PARALLEL: parallel rows differ in their codes; an end is no node."""

SHORT_BUCKET = 48
_SIGN = np.int64(-(2**63))
_AHEAD = 24


@helper
def _tail(ends: Integers, row: int, undirected: bool) -> int:
    return min(ends[0, row], ends[1, row]) if undirected else ends[0, row]  # type: ignore[no-any-return]


@kernel
def fill_buckets(
    ends: Integers, first_row: int, undirected: bool, cursors: Indices, keys: Integers
) -> int:
    """Advance the cursor of each row's bucket, and store the row there unless ``keys`` is empty.

    ``ends`` has shape (2, rows), and ``cursors`` an entry a node. Returns OUTSIDE or 0.
    """
    count = ends.shape[1]
    for row in range(count):
        if len(cursors) > UNCACHED and row + 2 * _AHEAD < count:
            prefetch(cursors, _tail(ends, row + 2 * _AHEAD, undirected))
            if len(keys):
                prefetch(keys, cursors[_tail(ends, row + _AHEAD, undirected)])
        if max(np.uint64(ends[0, row]), np.uint64(ends[1, row])) >= np.uint64(len(cursors)):
            return OUTSIDE
        tail = _tail(ends, row, undirected)
        if len(keys):
            head, flipped = ends[0, row] + ends[1, row] - tail, tail != ends[0, row]
            keys[np.uint32(cursors[np.uint32(tail)])] = head << 32 | first_row + row << 1 | flipped
        cursors[np.uint32(tail)] += 1
    return 0


@helper
def _row(key: int) -> np.uint32:
    return np.uint32(np.uint32(key) >> np.uint32(1))


@helper
def _drop_in_run(keys: Integers, first: int, stop: int, drop: int, codes: Indices) -> int:
    """Drop rows among sorted keys with equal ends, and return the flags that they raise."""
    flags, kept, unpaired, end = 0, 0, 0, first
    for slot in range(first, stop):
        leads = slot == end
        if leads:  # Look ahead through the rows of this code.
            unpaired, flags = 0, flags | MIXED * (slot > first)
            while end < stop and (
                not len(codes) or codes[_row(keys[end])] == codes[_row(keys[slot])]
            ):
                unpaired += ~keys[end] & 1
                end += 1
        if (drop == REPEATS and not leads) or (drop == REVERSES and keys[slot] & 1 and unpaired):
            keys[slot] |= _SIGN
            unpaired -= 1
        else:
            kept += 1
    return flags | PARALLEL * (kept > 1)


@kernel
def sort_buckets(
    offsets: Indices,
    keys: Integers,
    undirected: bool,
    drop: int,
    codes: Indices,
    start: int,
    stop: int,
    degrees: Indices,
) -> int:
    """Sort short buckets, drop rows and count arcs, in a range of nodes. Return the flags.

    Long buckets must be sorted already. ``codes`` has an entry for each row, or none.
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
        kept, run_end = 0, np.int64(first)
        for slot in range(np.int64(first), np.int64(last)):
            if undirected and len(degrees) > UNCACHED and slot + 2 * _AHEAD < len(keys):
                prefetch(degrees, keys[slot + 2 * _AHEAD] >> 32)
            head = keys[np.uint32(slot)] >> 32
            if slot == run_end:
                while run_end < np.int64(last) and keys[np.uint32(run_end)] >> 32 == head:
                    run_end += 1
                if run_end > slot + 1:
                    flags |= _drop_in_run(keys, slot, run_end, drop, codes)
            if keys[np.uint32(slot)] >= 0:
                kept += 1
                if head == node:
                    flags |= LOOPS
                elif undirected:
                    degrees[np.uint32(head)] += 1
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
                prefetch(arc_of_row, _row(far))
                if undirected:
                    prefetch(cursors, far >> 32)
                    prefetch(indices, cursors[near >> 32])
            key = keys[slot]
            head, row = np.uint32(key >> 32), _row(key)
            if key < 0:
                arc_of_row[row] = -1
                continue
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
def sort_few(
    ends: Integers,
    undirected: bool,
    drop: int,
    codes: Indices,
    keys: Integers,
    indptr: Indices,
    indices: Indices,
    arc_of_row: Indices,
    row_of_arc: Indices,
    work: Indices,
) -> int:
    """Take all the steps above in one call, since on a molecule calls cost more than the work.

    ``indptr`` and ``work``, which has twice its length, are all zero. Returns the flags.
    """
    size, first = len(indptr) - 1, np.int64(0)  # A literal would compile each step once more.
    offsets, cursors = work[: size + 2], work[size + 2 :]
    if fill_buckets(ends, first, undirected, offsets[2:], keys[:0]):
        return OUTSIDE
    for node in range(size):
        offsets[node + 2] += offsets[node + 1]
    fill_buckets(ends, first, undirected, offsets[1:-1], keys)
    flags: int = sort_buckets(offsets, keys, undirected, drop, codes, first, size, indptr[1:])
    for node in range(size):
        cursors[node] = indptr[node]
        indptr[node + 1] += indptr[node]
    write_arcs(offsets, keys, undirected, first, size, cursors, indices, arc_of_row, row_of_arc)
    return flags
