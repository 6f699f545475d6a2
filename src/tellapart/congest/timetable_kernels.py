"""All distances of a connected graph, and tokens that move along shortest paths."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from tellapart.runtime.arrays import Array, Indices, Words
from tellapart.runtime.jit import kernel

SOURCES = 64


@kernel
def fill_distances(
    indptr: Indices, indices: Indices, first: int, masks: Words, queues: Indices, distances: Array
) -> None:
    """Search from `SOURCES` nodes at once, one bit for each, and fill in their columns.

    The rows of ``masks`` are zero: who has reached a node, did so last level, and does so now.
    """
    reached, last, fresh = masks[0], masks[1], masks[2]
    front, following = queues[0], queues[1]
    count, level = min(SOURCES, len(reached) - first), 0
    for bit in range(count):
        front[bit] = first + bit
        reached[first + bit] = last[first + bit] = np.uint64(1) << np.uint64(bit)
    while count:
        found, level = 0, level + 1
        for node in front[:count]:
            for other in indices[indptr[node] : indptr[node + 1]]:
                old = fresh[other]
                fresh[other] = new = old | last[node] & ~reached[other]
                following[found] = other  # Kept only if new: a branch would be mispredicted.
                found += (old == 0) & (new != 0)
        for node in following[:found]:
            mask = last[node] = fresh[node]
            reached[node] |= mask
            fresh[node] = 0
            while mask:
                distances[node, first + np.int64(trailing_zeros(mask))] = level
                mask &= mask - np.uint64(1)
        front, following, count = following, front, found


@kernel
def next_arc(indptr: Indices, indices: Indices, distances: Array, place: int, goal: int) -> int:
    """Return the arc to the least neighbor of a place that is nearer to a goal."""
    left, arc, stop = distances[goal], np.int64(indptr[place]), np.int64(indptr[place + 1])
    if left[place] == 1:  # By bisection, or each token through a hub would read its whole row.
        while arc + 1 < stop:
            middle = (arc + stop) // 2
            arc, stop = (middle, stop) if indices[middle] <= goal else (arc, middle)
    while left[indices[arc]] >= left[place]:
        arc += 1
    return int(arc)


@kernel
def schedule(
    indptr: Indices,
    indices: Indices,
    distances: Array,
    goals: Indices,
    tokens: Indices,
    busy: Indices,
    slot: int,
    moves: Indices,
) -> int:
    """Move each token to its goal in the slots after ``slot``, and return the last slot used.

    ``tokens`` has a row for each, by ascending source: the source, and room for the arc that it
    waits for. ``busy`` has the last slot of each arc. A move is a slot, an arc and a source.
    """
    waiting, done = len(tokens), 0
    for token in tokens:
        token[1] = next_arc(
            indptr, indices, distances, np.int64(token[0]), np.int64(goals[token[0]])
        )
    while waiting:
        slot, kept = slot + 1, 0
        for index in range(waiting):
            source, arc = tokens[index, 0], tokens[index, 1]
            if busy[arc] != slot:
                busy[arc] = moves[0, done] = slot
                moves[1, done], moves[2, done] = arc, source
                done += 1
                place, goal = np.int64(indices[arc]), np.int64(goals[source])
                if place == goal:
                    continue
                arc = next_arc(indptr, indices, distances, place, goal)
            tokens[kept, 0], tokens[kept, 1] = source, arc
            kept += 1
        waiting = kept
    return slot
