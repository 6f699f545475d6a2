"""Depth-first counts of cycles and cliques, which can pause anywhere and go on later.

Nodes are numbered by rank and rows are sorted. Each cycle or clique is found from one root. A
search keeps, for each depth, its node, its next arc, and in ``found`` what lies below it by size.
``state`` is the root, the depth, and how many nodes are marked. Searches return the steps spent.
"""

import numpy as np

from tellapart.runtime.arrays import Floats, Indices, Integers
from tellapart.runtime.hash_kernels import mix
from tellapart.runtime.jit import helper, kernel

ROOT, DEPTH, MARKED = range(3)
NODE, CURSOR = range(2)
DISTANCE, CLOSERS, QUEUE = range(3)
"""For cycles: 1 + the distance from the root, negative on the path; and how many of the root's
neighbors, off the path, lie next to a node. For cliques, DISTANCE is how many path nodes do."""

Scratch = tuple[Integers, Indices, Integers, Indices, Integers]


@kernel
def rank_nodes(offsets: Indices, indptr: Indices, order: Indices, ranks: Indices) -> None:
    """Sort each graph's nodes by degree. ``ranks`` must be zero, and first counts the degrees."""
    for graph in range(len(offsets) - 1):
        first, stop = offsets[graph], offsets[graph + 1]
        for node in range(first, stop):
            ranks[first + indptr[node + 1] - indptr[node]] += 1
        place = first
        for slot in range(first, stop):
            ranks[slot], place = place, place + ranks[slot]
        for node in range(first, stop):
            slot = first + indptr[node + 1] - indptr[node]
            order[ranks[slot]] = node
            ranks[slot] += 1
        for rank in range(first, stop):
            ranks[order[rank]] = rank


@kernel
def fill_rows(
    graph: tuple[Indices, Indices, Indices, Indices, Indices],
    both_ways: bool,
    cursors: Indices,
    rows: Indices,
    turns: Floats,
    start: int,
    stop: int,
) -> None:
    """Append the ranks ``start:stop`` to the rows of their neighbors, or of their lower ones.

    With empty ``rows`` the cursors only count, and each graph's ``turns`` gain the ways in which a
    path can go on from the lower end of an edge.
    """
    indptr, indices, graph_of_node, order, ranks = graph
    for rank in range(np.uint32(start), np.uint32(stop)):
        node, lower = np.uint32(order[rank]), np.int64(0)
        begin, end = np.uint32(indptr[node]), np.uint32(indptr[node + np.uint32(1)])
        for arc in range(begin, end):
            other = np.uint32(ranks[np.uint32(indices[arc])])
            lower += other < rank
            if len(rows) and (both_ways or other < rank):
                rows[np.uint32(cursors[other])] = rank
                cursors[other] += 1
        if not len(rows):
            degree = np.int64(end - begin)
            cursors[rank] = degree if both_ways else degree - lower
            turns[graph_of_node[node]] += (degree - lower) * (degree - 1)


@helper
def _credit(found: Integers, depth: int, node: int, times: int, counts: Integers) -> None:
    """Give a node what was found below it, and pass that up."""
    for column in range(max(depth - 2, 0), found.shape[1]):
        amount, found[depth, column] = found[depth, column], 0
        if amount:
            counts[node, column] += times * amount
            found[depth - 1, column] += amount * (depth > 0)


@kernel
def _mark_ball(indptr: Indices, indices: Indices, root: int, radius: int, marks: Indices) -> int:
    """Mark the lower nodes within a radius of the root, and the closers. Return their number."""
    distances, closers, queue = marks[DISTANCE], marks[CLOSERS], marks[QUEUE]
    distances[root], queue[0] = 1, root
    expanded, count = 0, 1
    while expanded < count and distances[queue[expanded]] <= radius:
        node = queue[expanded]
        expanded += 1
        distance = distances[node]
        for arc in range(np.uint32(indptr[node]), np.uint32(indptr[node + 1])):
            other = np.uint32(indices[arc])
            if other >= root:
                break
            closers[other] += distance == 2
            if distances[other] == 0:
                distances[other], queue[count] = distance + 1, other
                count += 1
    return count


@helper
def _clear_ball(marks: Indices, count: int) -> None:
    for slot in range(count):
        marks[DISTANCE, marks[QUEUE, slot]] = marks[CLOSERS, marks[QUEUE, slot]] = 0


@helper
def _shift(indptr: Indices, indices: Indices, node: int, change: int, closers: Indices) -> int:
    for arc in range(np.uint32(indptr[node]), np.uint32(indptr[node + 1])):
        closers[np.uint32(indices[arc])] += change
    return int(indptr[node + 1] - indptr[node])


@kernel
def count_cycles(
    indptr: Indices, indices: Indices, stop: int, scratch: Scratch, budget: int
) -> int:
    """Count each cycle twice, once in each direction, from its highest node.

    A path's last node is never visited: the closers say how many there are. It is credited when it
    comes first, in the other direction.
    """
    state, stack, found, marks, counts = scratch
    distances, closers = marks[DISTANCE], marks[CLOSERS]
    root, depth, size, spent = state[ROOT], state[DEPTH], found.shape[1] + 2, 0
    while root < stop and spent < budget:
        if depth < 0:
            spent += 8
            if indptr[root + 1] - indptr[root] < 2 or indices[indptr[root] + 1] >= root:
                root += 1
                continue
            state[MARKED] = _mark_ball(indptr, indices, root, max(size // 2, 2), marks)
            spent += 8 * state[MARKED]
            depth, stack[0, NODE], stack[0, CURSOR] = 0, root, indptr[root]
        node, arc = stack[depth, NODE], np.int64(stack[depth, CURSOR])
        end, deeper = indptr[node + 1], False
        spent += 4 + end - arc if depth == size - 3 else 4
        while arc < end and indices[np.uint32(arc)] < root and not deeper:
            other = np.uint32(indices[np.uint32(arc)])
            arc += 1
            if depth == size - 3:
                amount = closers[other] * (distances[other] > 0)
                found[depth, depth] += amount
                counts[other, depth] += amount * (2 if depth == 0 else 1)
            else:
                spent += 1
                deeper = 0 < distances[other] <= size - depth
        stack[depth, CURSOR] = arc
        if deeper:
            other = np.uint32(indices[arc - 1])
            found[depth + 1, depth] = closers[other]
            depth += 1
            stack[depth, NODE], stack[depth, CURSOR] = other, indptr[other]
            node, change = np.int32(other), -1
        else:
            _credit(found, depth, node, 2 if depth == 1 else 1, counts)
            depth, change = depth - 1, 1
        if depth < 0:
            _clear_ball(marks, state[MARKED])
            root += 1
        else:
            spent += size
            distances[node] = -distances[node]
            if abs(distances[node]) == 2:
                spent += _shift(indptr, indices, node, change, closers)
    state[ROOT], state[DEPTH] = root, depth
    return int(spent)


@helper
def _relevel(
    indptr: Indices, indices: Indices, node: int, old: int, new: int, levels: Indices
) -> int:
    """Move a node's neighbors from one level to another, and return how many moved."""
    moved = 0
    for arc in range(np.uint32(indptr[node]), np.uint32(indptr[node + 1])):
        other = np.uint32(indices[arc])
        matches = levels[other] == old
        levels[other] += (new - old) * matches
        moved += matches
    return moved


@kernel
def count_cliques(
    indptr: Indices, indices: Indices, stop: int, scratch: Scratch, budget: int
) -> int:
    """Count each clique from its lowest node. Rows hold only higher neighbors."""
    state, stack, found, marks, counts = scratch
    levels = marks[DISTANCE]
    root, depth, size, spent = state[ROOT], state[DEPTH], found.shape[1] + 2, 0
    while root < stop and spent < budget:
        if depth < 0:
            _relevel(indptr, indices, root, 0, 1, levels)
            depth, stack[0, NODE], stack[0, CURSOR] = 0, root, indptr[root]
        node, arc = stack[depth, NODE], np.int64(stack[depth, CURSOR])
        while arc < indptr[node + 1] and levels[np.uint32(indices[np.uint32(arc)])] <= depth:
            arc += 1
        spent += size + arc - stack[depth, CURSOR]
        stack[depth, CURSOR] = arc + 1
        if arc == indptr[node + 1]:
            _relevel(indptr, indices, node, depth + 1, depth, levels)
            _credit(found, depth, node, 1, counts)
            depth -= 1
            root += depth < 0
            continue
        other = indices[arc]
        spent += indptr[other + 1] - indptr[other]
        if depth:
            found[depth + 1, depth - 1] = 1
        if depth == size - 3:
            amount = 0
            for each in range(np.uint32(indptr[other]), np.uint32(indptr[other + 1])):
                last = np.uint32(indices[each])
                counts[last, depth] += levels[last] > depth
                amount += levels[last] > depth
            found[depth + 1, depth] = amount
            _credit(found, depth + 1, other, 1, counts)
        else:
            depth += 1
            _relevel(indptr, indices, other, depth, depth + 1, levels)
            stack[depth, NODE], stack[depth, CURSOR] = other, indptr[other]
    state[ROOT], state[DEPTH] = root, depth
    return int(spent)


@kernel
def probe(
    indptr: Indices, indices: Indices, cycles: bool, root: int, scratch: Scratch, trials: int
) -> float:
    """Estimate the steps of one root's search from random descents (Knuth, 1975)."""
    _, stack, found, marks, _ = scratch
    levels, size = marks[DISTANCE], found.shape[1] + 2
    marked = _mark_ball(indptr, indices, root, max(size // 2, 2), marks) if cycles else 0
    word, total = np.uint64(root), 8.0 * marked * trials
    for _ in range(trials):
        node, weight, depth = root, 1.0, 0
        while node >= 0:
            total += weight * (2 * size + indptr[node + 1] - indptr[node])
            if depth == size - (3 if cycles else 2):
                break
            stack[depth, NODE], choices, chosen = node, 0, -1
            if cycles:
                levels[node] = -levels[node]
            else:
                _relevel(indptr, indices, node, depth, depth + 1, levels)
            for arc in range(indptr[node], indptr[node + 1]):
                level = levels[indices[arc]]
                if 0 < level <= size - depth if cycles else level > depth:
                    word, choices = mix(word), choices + 1
                    chosen = indices[arc] if word % np.uint64(choices) == 0 else chosen
            node, weight, depth = chosen, weight * choices, depth + 1
        for back in range(depth - 1, -1, -1):
            if cycles:
                levels[stack[back, NODE]] = -levels[stack[back, NODE]]
            else:
                _relevel(indptr, indices, stack[back, NODE], back + 1, back, levels)
    _clear_ball(marks, marked)
    return float(total / trials)
