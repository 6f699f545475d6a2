"""Shortest paths from one source at a time: breadth first for hops, Dijkstra's for lengths.

Searches count a graph's nodes from ``first``, mark unreached nodes by -1, and stop once ``missing``
of the nodes marked `WANTED` are settled. They leave the nodes they reached in ``queue``.
"""

import numpy as np

from tellapart.runtime.arrays import Array, Floats, Indices, Integers
from tellapart.runtime.jit import helper, kernel

UNREACHED, WANTED = -1, -2


@kernel
def count_hops(
    indptr: Indices,
    indices: Indices,
    first: int,
    source: int,
    missing: int,
    hops: Array,
    queue: Indices,
) -> int:
    """Search breadth first, and return how many nodes were reached."""
    missing -= hops[source] == WANTED
    hops[source], queue[0] = 0, source
    expanded, count = 0, 1
    while expanded < count and missing:
        node = np.uint32(queue[np.uint32(expanded)])
        following, row = hops[node] + 1, np.uint32(node + first)
        expanded += 1
        for arc in range(np.uint32(indptr[row]), np.uint32(indptr[row + np.uint32(1)])):
            other = np.uint32(indices[arc] - first)
            old = hops[other]
            queue[np.uint32(count)] = other  # Kept only if new: a branch would be mispredicted.
            hops[other] = following if old < 0 else old
            count += old < 0
            missing -= old == WANTED
    return count


@helper
def _push(keys: Floats, nodes: Indices, hole: int, key: float, node: int) -> None:
    while hole and keys[(hole - 1) >> 1] > key:
        keys[hole], nodes[hole] = keys[(hole - 1) >> 1], nodes[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    keys[hole], nodes[hole] = key, node


@helper
def _pop(keys: Floats, nodes: Indices, last: int) -> None:
    """Sink the root's hole to a leaf, and let the last entry rise from there."""
    hole = np.int64(0)
    while 2 * hole + 1 < last:
        child = np.uint64(2 * hole + 1)
        child += np.uint64(keys[child + np.uint64(1)] < keys[child] and 2 * hole + 2 < last)
        keys[hole], nodes[hole], hole = keys[child], nodes[child], np.int64(child)
    _push(keys, nodes, hole, keys[last], nodes[last])


@kernel
def add_lengths(
    graph: tuple[Indices, Indices, Floats],
    first: int,
    source: int,
    missing: int,
    distances: Floats,
    queue: Indices,
    heap: tuple[Floats, Indices, Floats],
) -> int:
    """Search by length, and return how many nodes were reached.

    ``distances`` is written only as nodes are settled. The heap's third array holds the best
    offers so far, and is infinite before and after.
    """
    indptr, indices, lengths = graph
    keys, nodes, offers = heap
    keys[0], nodes[0], offers[source], queue[0] = 0, source, 0, source
    waiting = count = 1
    while waiting and missing:
        distance, node = keys[0], np.uint32(nodes[0])
        waiting -= 1
        _pop(keys, nodes, waiting)
        if distances[node] >= 0:
            continue
        missing -= distances[node] == WANTED
        distances[node] = distance
        if not missing:  # Or each leaf of a star would read the hub's row.
            break
        for arc in range(np.uint32(indptr[node + first]), np.uint32(indptr[node + first + 1])):
            other, offer = np.uint32(indices[arc] - first), distance + lengths[arc]
            if offer < offers[other]:
                queue[count] = other
                count += offers[other] == np.inf
                offers[other] = offer
                _push(keys, nodes, waiting, offer, other)
                waiting += 1
    for slot in range(count):
        offers[queue[slot]] = np.inf
    return count


@kernel
def search_sources(
    graphs: tuple[Indices, Indices, Indices],
    structure: tuple[Indices, Indices, Floats],
    pairs: tuple[Integers, Indices, Integers],
    start: int,
    stop: int,
    scratch: tuple[Floats, Indices, Floats, Indices, Floats],
    result: Floats,
) -> None:
    """Fill in the pairs that start at nodes ``start:stop``; with infinity where no path leads.

    Empty lengths count hops, and empty ends stand for all pairs.
    """
    offsets, sizes, graph_of_node = graphs
    indptr, indices, lengths = structure
    graph_items, ends, node_items = pairs
    spare, queue, heap = scratch[0], scratch[1], scratch[2:]
    for node in range(start, stop):
        graph = graph_of_node[node]
        first, size = np.int64(offsets[graph]), np.int64(sizes[graph])
        source, missing, begin, end = node - first, size, 0, 0
        if len(ends):
            begin, end, row, missing = (
                node_items[node],
                node_items[node + 1],
                spare[0:],
                np.int64(0),
            )
            for item in range(begin, end):
                missing += row[ends[item, 1] - first] != WANTED
                row[ends[item, 1] - first] = WANTED
        else:
            row = result[graph_items[graph] + source * size :]
            for other in range(size):
                row[other] = WANTED
        if len(lengths):
            count = add_lengths(structure, first, source, missing, row, queue, heap)
        else:
            count = count_hops(indptr, indices, first, source, missing, row, queue)
        if len(ends):
            for item in range(begin, end):
                target = ends[item, 1] - first
                row[target] = max(row[target], UNREACHED)
                result[item] = row[target] if row[target] >= 0 else np.inf
            for slot in range(count):
                row[queue[slot]] = UNREACHED
        else:
            for other in range(size):
                row[other] = row[other] if row[other] >= 0 else np.inf
