"""Diagonals of matrix powers, for `LANES` nearby sources at a time, inside the ball around them.

Probabilities in floats are added on a grid (see `accumulate`), so that no bit depends on the order
of the nodes. Each sum gets a grid near its own size, so that small ones keep their digits too.
"""

from typing import Any

import numpy as np

from tellapart.features.arithmetic_kernels import (
    INFINITE,
    LANES,
    ONE,
    PLAIN,
    PRIME,
    ZERO,
    accumulate,
    add,
    larger,
    load,
    modulus_of,
    multiply,
    spread,
    store,
)
from tellapart.runtime.arrays import Array, Bools, Floats, Indices
from tellapart.runtime.jit import helper, kernel
from tellapart.runtime.search_kernels import lower_bound

_COARSE, _COARSE_PER_NODE = 2.0**-14, 2.0**-23
"""A sum below this share of its grid is redone on a finer one; sooner if it may have many terms."""

_LONG_ROW = 512
"""The grid from a longer row's largest term may be too coarse, so its sum gives a second one."""


@kernel
def cluster(
    indptr: Indices, indices: Indices, first: int, stop: int, taken: Bools, order: Indices
) -> None:
    """Fill ``order[first:stop]`` with nodes not yet taken, each run of `LANES` close together."""
    filled = expanded = seed = first
    while filled < stop:
        if expanded == filled or (filled - first) % LANES == 0:
            while taken[seed]:
                seed += 1
            taken[seed], order[filled] = True, seed
            expanded, filled = filled, filled + 1
        node = order[expanded]
        expanded += 1
        for arc in range(indptr[node], indptr[node + 1]):
            if (filled - first) % LANES and not taken[indices[arc]]:
                taken[indices[arc]], order[filled] = True, indices[arc]
                filled += 1


@kernel
def grow_ball(
    indptr: Indices,
    indices: Indices,
    first: int,
    count: int,
    places: Indices,
    ball: Indices,
    layers: Indices,
) -> int:
    """Extend the sources ``ball[:count]`` breadth first, and return the size of the ball.

    ``layers[r]`` becomes the number of nodes within distance ``r``. ``places`` must be zero, and
    gets the position of each node in the ball, from 1; it is indexed from the graph's first node.
    """
    for slot in range(count):
        places[np.uint32(ball[slot] - first)] = slot + 1
    layers[0], expanded = count, 0
    for radius in range(1, len(layers)):
        for slot in range(expanded, count):
            node = np.uint32(ball[np.uint32(slot)])
            for arc in range(np.uint32(indptr[node]), np.uint32(indptr[node + 1])):
                other = indices[arc]
                place = places[np.uint32(other - first)]
                ball[np.uint32(count)] = other  # Kept only if new: a branch would be mispredicted.
                count += place == 0
                places[np.uint32(other - first)] = place | count * (place == 0)
        expanded, layers[radius] = layers[radius - 1], count
    return count


@helper
def _row_product(
    row: tuple[Indices, Array, np.uint64, np.uint64],
    vector: tuple[Array, int, Indices, int],
    grid: Any,
    ring: Array,
    largest: bool,
) -> Any:
    """Return the product of a row with the vectors; or, for floats, its ``largest`` term."""
    indices, values, arc, end = row
    numbers, old, places, first = vector
    total, modulus = spread(ring[ZERO]), modulus_of(ring)
    stride = np.uint64(ring[PLAIN])  # A 1 that the compiler cannot see: unrolling slows short rows.
    while arc < end:
        other = load(numbers, old + LANES * places[np.uint32(indices[arc] - first)])
        value, arc = values[arc], arc + stride
        if isinstance(value, float):
            if largest:
                total = larger(total, multiply(spread(value), other, modulus))
                continue
        elif value == ring[ONE]:
            total = add(total, other, modulus)
            continue
        total = accumulate(total, spread(value), other, grid, modulus)
    return total


@helper
def _refined(
    numbers: Floats,
    starts: tuple[int, int],
    ball: Indices,
    masses: Floats,
    total: float,
    grid: float,
) -> float:
    """Redo one lane's inner product on ever finer grids, until it has enough digits."""
    while total < grid / 4:
        grid, total, plain = 2 * total + grid * 2.0**-20, 0.0, 0.0  # Under 2^31 terms were rounded.
        for slot in range(len(ball)):
            row = (slot + 1) * LANES
            term = numbers[starts[0] + row] * masses[ball[slot]] * numbers[starts[1] + row]
            total += (term + grid) - grid
            plain += term
        if plain == 0:
            break
    return total


@kernel
def diagonals(
    matrix: tuple[Indices, Indices, Array, Array, Array, bool],
    both_ways: tuple[Indices, Indices],
    ring: Array,
    offsets: Indices,
    order: Indices,
    start: int,
    stop: int,
    scratch: tuple[Indices, Indices, Indices, Array],
    result: Array,
) -> None:
    """Fill the rows of the blocks of sources that begin at ``start:stop`` of ``order``.

    Blocks are counted from each graph's first node, so no result depends on the chunks. An empty
    ``order`` is the nodes' own; otherwise -1 follows the last source of a graph. With ``x_k`` for
    column ``i`` of the ``k``-th power, a reversible matrix needs half of the steps: entries
    ``2k - 1`` and ``2k`` of row ``i`` are the products of ``x_k`` with ``x_(k-1)`` and itself,
    weighted by the masses over that of ``i``. Balls grow along the pattern ``both_ways``.
    """
    indptr, indices, values, scales, masses, reversible = matrix
    places, ball, layers, numbers = scratch
    modulus, length, stochastic = modulus_of(ring), result.shape[1] - 1, len(scales) > 0
    one, zeros = ring[ONE], spread(ring[ZERO])
    gridded = stochastic and isinstance(one, float)
    most = one if gridded else max(ring[PRIME], ring[INFINITE])  # Rounding must not pass 1.
    # Four vectors come first, and none may straddle cache lines.
    odds = -(np.int64(numbers.ctypes.data) // 8) % 8
    # A trace is an odd product without a grid: it shows whether the true one is 0.
    evens, traces, grids = odds + LANES, odds + 2 * LANES, odds + 3 * LANES
    graph = lower_bound(offsets, 0, len(offsets), start + 1) - 1
    block = min(start + (offsets[graph] - start) % LANES, offsets[graph + 1])
    while block < stop:
        while offsets[graph + 1] <= block:
            graph += 1
        first, count = np.int64(offsets[graph]), np.int64(0)
        for slot in range(block, min(block + LANES, offsets[graph + 1])):
            ball[count] = order[slot] if len(order) else slot
            count += ball[count] >= 0
        block = min(block + LANES, offsets[graph + 1])
        if not count:
            continue
        size = grow_ball(both_ways[0], both_ways[1], first, count, places, ball, layers)
        old = grids + LANES  # Row 0 of both vectors stands for every node outside the ball.
        new = old + (size + 1) * LANES
        for row in range(2 * size + 6):
            store(numbers, odds + row * LANES, zeros)
        for lane in range(count):
            numbers[old + (lane + 1) * LANES + lane] = one
            numbers[odds + lane] = ring[PLAIN]
            if gridded:
                numbers[evens + lane] = masses[ball[lane]]
            elif stochastic:  # Residues divide by the source's mass as they leave Montgomery form.
                numbers[odds + lane] = multiply(scales[ball[lane]], ring[PLAIN], modulus)
            result[ball[lane], 0] = 1
        plain = load(numbers, odds)
        share = min(max(_COARSE, _COARSE_PER_NODE * (offsets[graph + 1] - first)), 1 / 64)
        for step in range(1, ((length + 1) // 2 if reversible else length) + 1):
            # The last squared norm bounds both products.
            fine = add(load(numbers, evens), load(numbers, evens), modulus) if gridded else zeros
            odd = even = trace = zeros
            vector = numbers, old, places, first
            rows = layers[min(step, length - step)]
            for row in range(1, rows + 1):
                node, grid = np.uint32(ball[np.uint32(row - 1)]), zeros
                arc, end = np.uint64(indptr[node]), np.uint64(indptr[node + 1])
                entries = indices, values, arc, end
                if isinstance(one, float):  # noqa: SIM102 (Numba prunes only a plain test)
                    if gridded and end - arc > 2:  # Two terms add up alike in either order.
                        grid = _row_product(entries, vector, zeros, ring, True)
                        grid = multiply(grid, spread(np.float64(end - arc) + 1), modulus)
                heavy, again = zeros, gridded and end - arc > _LONG_ROW
                while True:
                    heavy = _row_product(entries, vector, grid, ring, False)
                    if not again:
                        break
                    grid, again = add(heavy, heavy, modulus), False
                total = heavy
                if stochastic:
                    total = multiply(total, spread(scales[node]), modulus)
                store(numbers, new + row * LANES, total)
                if reversible:
                    before = load(numbers, old + row * LANES)
                    if gridded:
                        heavy = multiply(total, spread(masses[node]), modulus)
                        trace = accumulate(trace, heavy, before, zeros, modulus)
                    odd = accumulate(odd, heavy, before, fine, modulus)
                    even = accumulate(even, heavy, total, fine, modulus)
            if not reversible:
                for lane in range(count):
                    returned = numbers[new + (lane + 1) * LANES + lane]
                    result[ball[lane], step] = min(multiply(returned, ring[PLAIN], modulus), most)
            store(numbers, odds, multiply(odd, plain, modulus))
            store(numbers, evens, multiply(even, plain, modulus))
            store(numbers, traces, trace)
            store(numbers, grids, fine)
            for half in range(min(2, length + 2 - 2 * step) if reversible else 0):
                sums, column = odds + half * LANES, np.uint32(2 * step - 1 + half)
                for lane in range(count):
                    source, value = np.uint32(ball[lane]), numbers[np.uint32(sums + lane)]
                    if isinstance(one, float):  # noqa: SIM102
                        if gridded:
                            coarse = numbers[np.uint32(grids + lane)]
                            nonzero = numbers[np.uint32(traces + lane)] + half > 0
                            if nonzero & (value < coarse * share):
                                starts = new + lane, (new if half else old) + lane
                                value = numbers[np.uint32(sums + lane)] = _refined(
                                    numbers, starts, ball[:rows], masses, value, coarse
                                )
                            value = min(value / masses[source], most)
                    result[source, column] = value
            old, new = new, old
        for slot in range(size):
            places[np.uint32(ball[slot] - first)] = 0
