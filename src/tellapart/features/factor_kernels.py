"""Elimination on a sparse pattern, and the resistances that follow from it.

The recurrences are those of `resistance_kernels`. Nodes are named by their step in the order. A
factor is ``(starts, rows, values, inverses)``: the conductances of each node to its sorted later
neighbors, and ``1 / d``. Kernels with a budget return the column to go on from.
"""

import numpy as np

from tellapart.features.arithmetic_kernels import (
    HALF,
    LANES,
    ONE,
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
from tellapart.runtime.arrays import Array, Indices, Integers
from tellapart.runtime.jit import helper, kernel
from tellapart.runtime.search_kernels import lower_bound

Factor = tuple[Integers, Indices, Array, Array]

FAILED = -1


@helper
def _is_run(rows: Indices, entry: int, end: int) -> bool:
    """Whether the next `LANES` rows are consecutive, as they mostly are in long columns."""
    if entry + LANES > end:
        return False
    return bool(rows[np.uint64(entry + LANES - 1)] - rows[np.uint64(entry)] == LANES - 1)


@helper
def _add_column(
    rows: Indices, values: Array, entry: int, end: int, share: float, ring: Array, totals: Array
) -> None:
    """Add a multiple of part of a column to a dense vector."""
    modulus, zeros, shares = modulus_of(ring), spread(ring[ZERO]), spread(share)
    while entry < end:
        if _is_run(rows, entry, end):
            row = rows[np.uint64(entry)]
            run = accumulate(load(totals, row), shares, load(values, entry), zeros, modulus)
            store(totals, row, run)
            entry += LANES
        else:
            stop = min(entry + LANES, end)
            for each in range(np.uint64(entry), np.uint64(stop)):
                at = np.uint32(rows[each])
                totals[at] = add(totals[at], multiply(share, values[each], modulus), modulus)
            entry = stop


@kernel
def factorize(
    graph: tuple[Indices, Indices, Indices, Indices],
    conductances: Array,
    factor: Factor,
    ring: Array,
    scratch: tuple[Array, Indices, Indices, Integers],
    start: int,
    budget: int,
) -> int:
    """Compute columns, each from the earlier ones that wait for it; FAILED if a pivot vanishes."""
    indptr, indices, order, steps = graph
    starts, rows, values, inverses = factor
    totals, waiting, links, cursors = scratch
    modulus = modulus_of(ring)
    for column in range(start, len(order)):
        if budget < 0:
            return column
        for arc in range(indptr[order[column]], indptr[order[column] + 1]):
            row = steps[indices[arc]]
            if row > column:
                totals[row] = add(totals[row], conductances[arc], modulus)
        earlier = waiting[column]
        while earlier >= 0:
            entry, end, following = cursors[earlier] + 1, starts[earlier + 1], links[earlier]
            if entry < end:
                share = multiply(values[entry - 1], inverses[earlier], modulus)
                _add_column(rows, values, entry, end, share, ring, totals)
                cursors[earlier], links[earlier] = entry, waiting[rows[entry]]
                waiting[rows[entry]] = earlier
            budget -= end - entry + 8
            earlier = following
        begin, end, total = starts[column], starts[column + 1], ring[ZERO]
        for entry in range(begin, end):
            values[entry], totals[rows[entry]] = totals[rows[entry]], 0
            total = add(total, values[entry], modulus)
        if begin < end:
            if total == 0:
                return FAILED
            inverses[column] = reciprocal(total, ring)
            cursors[column], links[column] = begin, waiting[rows[begin]]
            waiting[rows[begin]] = column
        budget -= 64
    return len(order)


@kernel
def invert_selected(
    factor: Factor, ring: Array, shares: Array, means: Array, start: int, budget: int
) -> int:
    """Overwrite the conductances with the resistances of the same pairs, counting from the end.

    A node's later neighbors form a clique in the pattern, so the recurrence never leaves it.
    ``shares`` must be zero; both vectors have `LANES` spare entries.
    """
    starts, rows, values, inverses = factor
    modulus, zeros, size = modulus_of(ring), spread(ring[ZERO]), len(inverses)
    for column in range(size - 1 - start, -1, -1):
        if budget < 0:
            return size - 1 - column
        begin, end = starts[column], starts[column + 1]
        for entry in range(begin, end):
            shares[rows[entry]] = multiply(values[entry], inverses[column], modulus)
            means[rows[entry]] = 0
        for neighbor in range(begin, end - 1):
            node, last = rows[neighbor], rows[end - 1]
            entry, limit = starts[node], starts[node + 1]
            share, total, totals, runs = shares[node], ring[ZERO], zeros, False
            while entry < limit and rows[np.uint64(entry)] <= last:
                if _is_run(rows, entry, limit):
                    row, run = rows[np.uint64(entry)], load(values, entry)
                    totals = accumulate(totals, load(shares, row), run, zeros, modulus)
                    run = accumulate(load(means, row), spread(share), run, zeros, modulus)
                    store(means, row, run)
                    entry, runs = entry + LANES, True
                else:
                    stop = min(entry + LANES, limit)
                    for each in range(np.uint64(entry), np.uint64(stop)):
                        at, value = np.uint32(rows[each]), values[each]
                        total = add(total, multiply(shares[at], value, modulus), modulus)
                        means[at] = add(means[at], multiply(share, value, modulus), modulus)
                    entry = stop
            if runs:
                store(means, size, totals)
                for lane in range(LANES):
                    total = add(total, means[size + lane], modulus)
            means[node] = add(means[node], total, modulus)
            budget -= entry - starts[node] + 8
        mean = ring[ZERO]
        for entry in range(begin, end):
            mean = add(mean, multiply(shares[rows[entry]], means[rows[entry]], modulus), modulus)
        own = multiply(inverses[column], ring[PLAIN], modulus)
        shift = subtract(own, multiply(mean, ring[HALF], modulus), modulus)
        for entry in range(begin, end):
            values[entry], shares[rows[entry]] = add(means[rows[entry]], shift, modulus), 0
        budget -= 16
    return size


@kernel
def solve_pairs(factor: Factor, ring: Array, ends: Indices, currents: Array, result: Array) -> None:
    """Add up the energy of a unit current between two distinct nodes of a component.

    Only nodes on their paths up the elimination tree carry current. ``currents`` must be zero.
    """
    starts, rows, values, inverses = factor
    modulus = modulus_of(ring)
    for pair in range(len(ends)):
        node, other, energy = ends[pair, 0], ends[pair, 1], ring[ZERO]
        currents[node], currents[other] = ring[ONE], subtract(ring[ZERO], ring[ONE], modulus)
        while True:
            node, other = min(node, other), max(node, other)
            current, currents[node] = currents[node], 0
            begin, end = starts[node], starts[node + 1]
            if begin == end:
                break
            voltage = multiply(current, inverses[node], modulus)
            energy = add(energy, multiply(current, voltage, modulus), modulus)
            _add_column(rows, values, begin, end, voltage, ring, currents)
            node = rows[begin]
        result[pair] = multiply(energy, ring[PLAIN], modulus)


@kernel
def find_entries(starts: Integers, rows: Indices, ends: Indices, entries: Integers) -> None:
    """Find where each pair lies in the pattern, which must hold it."""
    for pair in range(len(ends)):
        column, row = min(ends[pair, 0], ends[pair, 1]), max(ends[pair, 0], ends[pair, 1])
        entries[pair] = lower_bound(rows, starts[column], starts[column + 1], row)
