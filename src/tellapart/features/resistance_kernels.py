"""All resistances of one graph, inside the matrix that will hold them.

Eliminating a node ``v`` whose conductances ``c`` add up to ``d`` joins each two of its neighbors by
``c_a c_b / d``, and changes no resistance among the others. With the shares ``q = c / d``, its own
resistances then follow from theirs::

    R(v, x) = sum_a q_a R(a, x) + 1 / d - sum_ab q_a q_b R(a, b) / 2

Elimination subtracts nothing, and the last sum is at most ``R(v, x)`` times the degree. So floats
keep their relative accuracy however uneven the weights are, which an inverted Laplacian does not.
"""

import numpy as np

from tellapart.features.arithmetic_kernels import (
    HALF,
    INFINITE,
    LANES,
    PLAIN,
    ZERO,
    accumulate,
    add,
    load,
    modulus_of,
    multiply,
    reciprocal,
    spread,
    store,
    subtract,
)
from tellapart.runtime.arrays import Array, Bools, Indices, Integers
from tellapart.runtime.jit import kernel

DEGREES, ORDER, NEIGHBORS, COMPONENTS = range(4)
"""The parts of the scratch array ``nodes``, each as long as the graph has nodes."""


@kernel
def eliminate(matrix: Array, size: int, ring: Array, nodes: Indices, shares: Array) -> bool:
    """Eliminate nodes, least degree first. Return False if a residue vanishes by accident.

    A node's row keeps its conductances to later nodes, and its diagonal entry becomes ``1 / d``.
    """
    modulus = modulus_of(ring)
    order, neighbors = nodes[ORDER * size :], nodes[NEIGHBORS * size :]
    for step in range(size):
        best = np.int64(1) << 62
        for slot in range(np.uint32(step), np.uint32(size)):
            best = min(best, np.int64(nodes[np.uint32(order[slot])]) << 32 | slot)
        node = order[best & 0xFFFFFFFF]
        order[best & 0xFFFFFFFF], order[step] = order[step], node
        row, count, total = matrix[node * size :], np.uint32(0), ring[ZERO]
        for slot in range(np.uint32(step + 1), np.uint32(size)):
            neighbors[count] = order[slot]
            count = np.uint32(count + (row[np.uint32(order[slot])] != 0))
        if count == 0:
            continue
        for slot in range(count):
            shares[slot] = row[np.uint32(neighbors[slot])]
            total = add(total, shares[slot], modulus)
        if total == 0:
            return False
        row[node] = inverse = reciprocal(total, ring)
        for slot in range(count):
            one, share = np.uint32(neighbors[slot]), multiply(shares[slot], inverse, modulus)
            nodes[one] -= 1
            for earlier in range(slot):
                other = np.uint32(neighbors[earlier])
                old = matrix[np.uint64(one * size + other)]
                new = add(old, multiply(share, shares[earlier], modulus), modulus)
                if new == 0 and old != 0:
                    return False
                matrix[np.uint64(one * size + other)] = matrix[np.uint64(other * size + one)] = new
                nodes[one] += old == 0
                nodes[other] += old == 0
    return True


@kernel
def substitute(
    matrix: Array, size: int, ring: Array, nodes: Indices, shares: Array, start: int, stop: int
) -> None:
    """Turn the rows of steps ``start:stop`` of an elimination into resistances, last step first.

    Whole rows are combined, because that vectorizes. Entries of earlier nodes are garbage until
    those nodes write their columns.
    """
    modulus, zeros = modulus_of(ring), spread(ring[ZERO])
    order, neighbors = nodes[ORDER * size :], nodes[NEIGHBORS * size :]
    components = nodes[COMPONENTS * size :]
    for step in range(stop - 1, start - 1, -1):
        node, count = order[step], np.uint32(0)
        row = matrix[node * size :]
        inverse = row[node]
        for slot in range(np.uint32(step + 1), np.uint32(size)):
            neighbors[count] = order[slot]
            count = np.uint32(count + (row[np.uint32(order[slot])] != 0))
        components[node] = component = components[neighbors[0]] if count else node
        for slot in range(count):
            shares[slot] = multiply(row[np.uint32(neighbors[slot])], inverse, modulus)
        for begin in range(0, size if size >= LANES else 0, LANES):
            column, totals = min(begin, size - LANES), zeros
            for slot in range(count):
                others = load(matrix, neighbors[slot] * size + column)
                totals = accumulate(totals, spread(shares[slot]), others, zeros, modulus)
            store(row, column, totals)
        for column in range(size if size < LANES else 0):
            total = ring[ZERO]
            for slot in range(count):
                other = matrix[np.uint64(neighbors[slot] * size + column)]
                total = add(total, multiply(shares[slot], other, modulus), modulus)
            row[column] = total
        mean = ring[ZERO]
        for slot in range(count):
            term = multiply(shares[slot], row[np.uint32(neighbors[slot])], modulus)
            mean = add(mean, term, modulus)
        own = multiply(inverse, ring[PLAIN], modulus)
        shift = subtract(own, multiply(mean, ring[HALF], modulus), modulus)
        infinite = ring[INFINITE]
        for slot in range(np.uint32(step + 1), np.uint32(size)):
            later = np.uint32(order[slot])
            value = add(row[later], shift, modulus) if components[later] == component else infinite
            row[later] = matrix[np.uint64(later * size + node)] = value
        row[node] = 0


@kernel
def resistance_matrix(
    indptr: Indices,
    indices: Indices,
    conductances: Array,
    first: int,
    size: int,
    ring: Array,
    matrix: Array,
    nodes: Indices,
    shares: Array,
) -> bool:
    """Fill a flat matrix with the resistances of the graph on ``size`` nodes from ``first``.

    ``nodes`` and ``shares`` are scratch of ``4 * size`` and ``size`` entries. Returns False if the
    ring's prime happens to divide a pivot, and the matrix is then of no use.
    """
    modulus = modulus_of(ring)
    for entry in range(size * size):
        matrix[entry] = 0
    for node in range(size):
        row, degree = matrix[node * size :], 0
        for arc in range(indptr[first + node], indptr[first + node + 1]):
            other = np.uint32(indices[arc] - first)
            if other != node and conductances[arc] != 0:
                degree += row[other] == 0
                row[other] = add(row[other], conductances[arc], modulus)
                if row[other] == 0:
                    return False
        nodes[DEGREES * size + node], nodes[ORDER * size + node] = degree, node
    if not eliminate(matrix, size, ring, nodes, shares):
        return False
    substitute(matrix, size, ring, nodes, shares, np.int64(0), size)
    return True


@kernel
def solve_graphs(
    graphs: tuple[Indices, Indices, Indices, Array],
    pairs: tuple[Integers, Indices],
    ring: Array,
    start: int,
    stop: int,
    scratch: tuple[Array, Indices, Array],
    result: Array,
    unsolved: Bools,
) -> None:
    """Fill in the pairs of graphs ``start:stop``, and flag graphs that fail or exceed the scratch.

    Empty ends stand for all pairs.
    """
    offsets, indptr, indices, conductances = graphs
    item_offsets, ends = pairs
    spare, nodes, shares = scratch
    for graph in range(start, stop):
        first, size = np.int64(offsets[graph]), np.int64(offsets[graph + 1] - offsets[graph])
        begin, end = item_offsets[graph], item_offsets[graph + 1]
        matrix = spare[0:] if len(ends) else result[begin:]
        unsolved[graph] = begin < end and not (
            size <= len(shares)
            and resistance_matrix(
                indptr, indices, conductances, first, size, ring, matrix, nodes, shares
            )
        )
        if len(ends) and not unsolved[graph]:
            for item in range(begin, end):
                result[item] = matrix[(ends[item, 0] - first) * size + ends[item, 1] - first]
