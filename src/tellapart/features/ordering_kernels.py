"""An elimination order with little fill, and the pattern that it fills.

The order is by approximate minimum degree (Amestoy, Davis and Duff, 1996). An eliminated node
becomes an *element*: the list of its neighbors, standing for the clique among them. A node not yet
eliminated is a *variable*, whose list holds its elements and then its neighbors. Variables with
equal lists merge, and leave together.
"""

import numpy as np

from tellapart.runtime.arrays import Indices, Integers
from tellapart.runtime.jit import helper, kernel

START, LENGTH, ELEMENTS, WEIGHT, DEGREE, NEXT, PREVIOUS, SEEN, OUTSIDE, MEMBER, LAST, TAG = range(
    12
)
"""The columns of a node's record. An element's DEGREE is its total weight, or 0 once absorbed."""
COLUMNS = 12

DONE, FREE, LEAST, STAMP, FILL, WIDEST = range(6)
"""The counters that carry over between calls."""


@helper
def _link(records: Indices, heads: Indices, key: int, node: int) -> None:
    records[node, NEXT], records[node, PREVIOUS] = heads[key], -1
    records[heads[key], PREVIOUS] = node  # The record after the last node's takes the place of -1.
    heads[key] = node


@helper
def _unlink(records: Indices, heads: Indices, node: int) -> None:
    before, after = records[node, PREVIOUS], records[node, NEXT]
    records[after, PREVIOUS], records[before, NEXT] = before, after
    if before < 0:
        heads[records[node, DEGREE]] = after


@helper
def _emit(records: Indices, node: int, order: Indices, done: int) -> int:
    records[node, WEIGHT] = 0
    while node >= 0:
        order[done], node = node, records[node, MEMBER]
        done += 1
    return done


@kernel
def _gather(records: Indices, pool: Indices, heads: Indices, pivot: int, free: int) -> int:
    """List the pivot's variables from ``free`` on, absorb its elements, and return the end."""
    stamp = records[pivot, SEEN]
    begin, elements = records[pivot, START], records[pivot, ELEMENTS]
    for part in range(elements + 1):
        start, stop = begin + elements, begin + records[pivot, LENGTH]
        if part < elements:
            element = pool[begin + part]
            start = records[element, START]
            stop = start + (records[element, LENGTH] if records[element, DEGREE] else 0)
            records[element, DEGREE] = 0
        for entry in range(start, stop):
            node = np.int64(pool[entry])
            if records[node, WEIGHT] and records[node, SEEN] != stamp:
                records[node, SEEN], pool[free] = stamp, node
                free += 1
                _unlink(records, heads, node)
    return free


@kernel
def _prune(records: Indices, pool: Indices, node: int, pivot: int) -> int:
    """Drop from a list what the pivot's element covers. Return the weight that is left outside."""
    begin = kept = records[node, START]
    middle, outside, digest = begin + records[node, ELEMENTS], 0, 0
    for entry in range(begin, middle):
        element = pool[entry]
        if records[element, DEGREE] and records[element, OUTSIDE]:
            pool[kept] = element
            kept, outside, digest = kept + 1, outside + records[element, OUTSIDE], digest + element
        else:
            records[element, DEGREE] = 0
    elements = kept
    for entry in range(middle, begin + records[node, LENGTH]):
        other = pool[entry]
        if records[other, WEIGHT] and records[other, SEEN] != records[pivot, SEEN]:
            pool[kept] = other
            kept, outside, digest = kept + 1, outside + records[other, WEIGHT], digest + other
    pool[kept] = pool[elements]  # There is room: the pivot, or one of its elements, was dropped.
    pool[elements] = pivot
    records[node, ELEMENTS], records[node, LENGTH] = elements + 1 - begin, kept + 1 - begin
    records[node, OUTSIDE] = digest
    return outside


@kernel
def _merge_twins(records: Indices, pool: Indices, node: int, stamp: int) -> int:
    """Merge the variables of one hash bucket that have equal lists. Return the last stamp used."""
    while node >= 0 and records[node, NEXT] >= 0:
        stamp += 1
        length = records[node, LENGTH]
        for entry in range(records[node, START], records[node, START] + length):
            records[pool[entry], TAG] = stamp
        before, other = node, records[node, NEXT]
        while other >= 0:
            equal = records[other, LENGTH] == length
            for entry in range(records[other, START], records[other, START] + length * equal):
                equal &= records[pool[entry], TAG] == stamp
            if equal:
                records[node, WEIGHT] += records[other, WEIGHT]
                records[other, WEIGHT], records[before, NEXT] = 0, records[other, NEXT]
                records[records[node, LAST], MEMBER] = other
                records[node, LAST] = records[other, LAST]
            else:
                before = other
            other = records[other, NEXT]
        node = records[node, NEXT]
    return stamp


@kernel
def minimum_degree(
    records: Indices,
    pool: Indices,
    heads: Indices,
    buckets: Indices,
    counters: Integers,
    order: Indices,
    budget: int,
) -> float:
    """Extend the order until it is whole, the budget is spent or the pool lacks room.

    Returns the sum of the squared column lengths that this call added to the factor.
    """
    size, squares = len(order), 0.0
    done, free, least, stamp = counters[DONE], counters[FREE], counters[LEAST], counters[STAMP]
    if stamp == 0:
        for each in range(size):
            _link(records, heads, records[each, DEGREE], each)
    while done < size and budget > 0 and free + size - done <= len(pool):
        while heads[least] < 0:
            least += 1
        pivot, earlier = np.int64(heads[least]), done
        _unlink(records, heads, pivot)
        records[pivot, SEEN] = stamp = stamp + 1
        done = _emit(records, pivot, order, done)
        begin, end, weight = free, _gather(records, pool, heads, pivot, free), 0
        for slot in range(begin, end):
            node = np.int64(pool[slot])
            budget -= 8 + records[node, LENGTH]
            for part in range(records[node, ELEMENTS]):
                element = pool[records[node, START] + part]
                if records[element, SEEN] != stamp:
                    records[element, SEEN] = stamp
                    records[element, OUTSIDE] = records[element, DEGREE]
                records[element, OUTSIDE] -= records[node, WEIGHT]
        for slot in range(begin, end):
            node = np.int64(pool[slot])
            outside = _prune(records, pool, node, pivot)
            if outside:
                weight += records[node, WEIGHT]
                records[node, DEGREE] = min(records[node, DEGREE], outside)
                records[node, OUTSIDE] = bucket = records[node, OUTSIDE] % size
                records[node, NEXT], buckets[bucket] = buckets[bucket], node
            else:
                done = _emit(records, node, order, done)
        for slot in range(begin, end):
            if records[pool[slot], WEIGHT]:
                bucket = records[pool[slot], OUTSIDE]
                stamp = _merge_twins(records, pool, np.int64(buckets[bucket]), stamp)
                buckets[bucket] = -1
        for slot in range(begin, end):
            node = np.int64(pool[slot])
            if records[node, WEIGHT]:
                degree = min(records[node, DEGREE] + weight, size - done) - records[node, WEIGHT]
                records[node, DEGREE], least, pool[free] = degree, min(least, degree), node
                free += 1
                _link(records, heads, degree, node)
        records[pivot, START], records[pivot, LENGTH] = begin, free - begin
        records[pivot, DEGREE] = weight
        counters[WIDEST] = max(counters[WIDEST], weight)
        for length in range(weight, weight + done - earlier):
            counters[FILL] += length
            squares += float(length) * length
    counters[DONE], counters[FREE], counters[LEAST], counters[STAMP] = done, free, least, stamp
    return squares


@kernel
def fill_pattern(
    graph: tuple[Indices, Indices, Indices, Indices],
    parents: Indices,
    marks: Indices,
    cursors: Integers,
    rows: Indices,
    start: int,
    budget: int,
) -> int:
    """Append rows from ``start`` on to the factor's columns, and return the row to go on from.

    Row ``i`` lies in the columns on the paths up the elimination tree from its earlier neighbors.
    The tree grows meanwhile. With empty ``rows``, the cursors only count.
    """
    indptr, indices, order, steps = graph
    for row in range(start, len(order)):
        if budget < 0:
            return row
        marks[row] = row
        for arc in range(indptr[order[row]], indptr[order[row] + 1]):
            column = steps[indices[arc]]
            while column < row and marks[column] != row:
                if len(rows):
                    rows[cursors[column]] = row
                cursors[column] += 1
                marks[column] = row
                if parents[column] < 0:
                    parents[column] = row
                column = parents[column]
                budget -= 1
    return len(order)


@kernel
def grow_cells(
    indptr: Indices, indices: Indices, count: int, queue: Indices, cells: Indices
) -> None:
    """Give each node the cell of the nearest among the first ``count`` in the queue."""
    expanded = 0
    while expanded < count:
        node = queue[expanded]
        expanded += 1
        for arc in range(indptr[node], indptr[node + 1]):
            if cells[indices[arc]] < 0:
                cells[indices[arc]], queue[count] = cells[node], indices[arc]
                count += 1


@kernel
def climb(parents: Indices, lengths: Integers, roots: Indices, paths: Integers) -> None:
    """Find each column's root in the elimination tree, and the work of a solve up to it."""
    for column in range(len(parents) - 1, -1, -1):
        parent = parents[column]
        roots[column] = column if parent < 0 else roots[parent]
        paths[column] = 0 if parent < 0 else paths[parent] + lengths[column] + 16
