"""Shortest paths: breadth first for hops, Dijkstra's for lengths.

Searches from one source count a graph's nodes from ``first``, mark unreached nodes by -1, and stop
once ``missing`` of the nodes marked `WANTED` are settled. They leave those reached in ``queue``.
"""

import numpy as np

from tellapart.runtime.arrays import Array, Floats, Indices, Integers
from tellapart.runtime.jit import helper, kernel
from tellapart.runtime.search_kernels import lower_bound

Rows = tuple[Indices, Indices]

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


@kernel
def _expand(
    rows: Rows, first: int, begin: int, end: int, side: int, sides: Indices, queue: Indices
) -> tuple[int, int]:
    """Queue the layer after ``queue[begin:end]``. Return its end, and its arcs or -1 on contact."""
    indptr, indices = rows
    count, arcs = end, 0
    for slot in range(np.uint32(begin), np.uint32(end)):
        node = np.uint32(queue[slot])
        for arc in range(np.uint32(indptr[node]), np.uint32(indptr[node + np.uint32(1)])):
            other = np.uint32(indices[arc])
            old = sides[np.uint32(other - first)]
            if old == 0:
                sides[np.uint32(other - first)], queue[np.uint32(count)] = side, other
                count, arcs = count + 1, arcs + indptr[other + np.uint32(1)] - indptr[other]
            elif old != side:
                return count, -1
    return count, arcs


@kernel
def meet(
    ways: tuple[Rows, Rows], first: int, source: int, target: int, scratch: Indices
) -> tuple[float, int]:
    """Return the hops between two nodes, by searches from both that meet, and the work done.

    The side with fewer arcs to read goes next. The scratch has a row of zeros and two queues.
    """
    (indptr, indices), starts = ways[0], ways[1][0]
    arc = lower_bound(indices, np.int64(indptr[source]), np.int64(indptr[source + 1]), target)
    if source == target or (arc < indptr[source + 1] and indices[arc] == target):
        return 0.0 if source == target else 1.0, 8
    sides, scratch[1, 0], scratch[2, 0] = scratch[0], source, target
    sides[source - first], sides[target - first] = 1, 2
    zero, one, hops, spent = np.int64(0), np.int64(1), 0.0, 8
    near = one, zero, one, np.int64(indptr[source + 1] - indptr[source])
    far = one + 1, zero, one, np.int64(starts[target + 1] - starts[target])
    while near[3] > 0 and far[3] > 0:  # A search is its side, its last layer, and that one's arcs.
        if far[3] < near[3]:
            near, far = far, near
        side, begin, end, arcs = near
        count, following = _expand(ways[side - 1], first, begin, end, side, sides, scratch[side])
        near, hops, spent = (side, end, count, following), hops + 1, spent + arcs + count - end
    for side, _, end, _ in (near, far):
        for slot in range(end):
            sides[scratch[side, slot] - first] = 0
    return hops if near[3] < 0 else np.inf, spent


@kernel
def meet_sources(
    graphs: tuple[Indices, Indices, Indices],
    ways: tuple[Rows, Rows],
    pairs: tuple[Integers, Indices, Indices, Indices],
    start: int,
    stop: int,
    scratch: Indices,
    result: Floats,
) -> int:
    """Fill in hops pair by pair, while that promises to beat one search of the whole graph.

    Arguments are as in `search_sources`. Begins move past what is done. Returns the pairs left.
    """
    (offsets, _, graph_of_node), (_, ends, node_begins, node_ends) = graphs, pairs
    indptr, left = ways[0][0], 0
    for node in range(start, stop):
        graph, item, work = graph_of_node[node], np.int64(node_begins[node]), 0
        first, last = np.int64(offsets[graph]), offsets[graph + 1]
        whole = last - first + indptr[last] - indptr[first]
        while item < node_ends[node] and work * (node_ends[node] - item) < whole:
            result[item], work = meet(ways, first, node, np.int64(ends[item, 1]), scratch)
            item += 1
        node_begins[node] = item
        left += node_ends[node] - item
    return left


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
    pairs: tuple[Integers, Indices, Indices, Indices],
    start: int,
    stop: int,
    scratch: tuple[Floats, Indices, Floats, Indices, Floats],
    result: Floats,
) -> None:
    """Fill in the pairs that start at nodes ``start:stop``; with infinity where no path leads.

    Empty lengths count hops, and empty ends stand for all pairs. Otherwise a node has the items
    from its begin to its end.
    """
    offsets, sizes, graph_of_node = graphs
    indptr, indices, lengths = structure
    graph_items, ends, node_begins, node_ends = pairs
    spare, queue, heap = scratch[0], scratch[1], scratch[2:]
    for node in range(start, stop):
        graph = graph_of_node[node]
        first, size = np.int64(offsets[graph]), np.int64(sizes[graph])
        source, missing, begin, end = node - first, size, np.int64(0), np.int64(0)
        if len(ends):
            begin, end = np.int64(node_begins[node]), np.int64(node_ends[node])
            row, missing = spare[0:], np.int64(0)
            if begin == end:
                continue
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
