"""Diagonals of matrix powers, for `LANES` nearby sources at a time, inside the ball around them."""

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
    load,
    lower_bound,
    modulus_of,
    multiply,
    spread,
    store,
)
from tellapart.runtime.arrays import Array, Bools, Indices
from tellapart.runtime.jit import kernel

LOOKUP_COST = 16
"""A row this many times longer than the vector's support is searched, rather than read."""


@kernel
def cluster(
    indptr: Indices, indices: Indices, first: int, stop: int, taken: Bools, order: Indices
) -> None:
    """Order the nodes of one graph so that each run of `LANES` lies close together."""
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


@kernel
def diagonals(
    matrix: tuple[Indices, Indices, Array, bool],
    ring: Array,
    contracting: bool,
    offsets: Indices,
    order: Indices,
    start: int,
    stop: int,
    scratch: tuple[Indices, Indices, Indices, Array],
    result: Array,
) -> None:
    """Fill the rows of the blocks of sources that begin at ``start:stop`` of ``order``.

    Blocks are counted from each graph's first node, so no result depends on the chunks. With
    ``x_k`` for column ``i`` of the ``k``-th power, a symmetric matrix needs half of the steps:
    entries ``2k - 1`` and ``2k`` of row ``i`` are the products of ``x_k`` with ``x_(k-1)`` and
    itself. ``contracting`` promises entries of at least 0 and powers with entries of at most 1,
    which lets floats be added on a fixed grid. An empty ``order`` is the nodes' own.
    """
    indptr, indices, values, symmetric = matrix
    places, ball, layers, numbers = scratch
    modulus, length = modulus_of(ring), result.shape[1] - 1
    zeros, plain = spread(ring[ZERO]), spread(ring[PLAIN])
    grid = spread(ring[ONE] if contracting else ring[ZERO])
    products = -(np.int64(numbers.ctypes.data) // 8) % 8  # Vectors must not straddle cache lines.
    one = ring[ONE]
    most = one if contracting else max(ring[PRIME], ring[INFINITE])  # Rounding must not pass 1.
    stride = np.uint64(ring[PLAIN])  # A 1 that the compiler cannot see: unrolling slows short rows.
    graph = lower_bound(offsets, 0, len(offsets), start + 1) - 1
    block = min(start + (offsets[graph] - start) % LANES, offsets[graph + 1])
    while block < stop:
        while offsets[graph + 1] <= block:
            graph += 1
        first, count = np.int64(offsets[graph]), min(LANES, offsets[graph + 1] - block)
        for lane in range(count):
            ball[lane] = order[block + lane] if len(order) else block + lane
        size = grow_ball(indptr, indices, first, count, places, ball, layers)
        old = products + 2 * LANES  # Row 0 of both vectors stands for every node outside the ball.
        new = old + (size + 1) * LANES
        for row in range(2 * size + 2):
            store(numbers, old + row * LANES, zeros)
        for lane in range(count):
            numbers[old + (lane + 1) * LANES + lane] = one
            result[ball[lane], 0] = 1
        even = spread(one)
        for step in range(1, ((length + 1) // 2 if symmetric else length) + 1):
            # The last squared norm bounds both products, and a finer grid keeps more digits.
            fine = multiply(even, spread(2 * one if contracting else ring[ZERO]), modulus)
            odd = even = zeros
            support = layers[min(step - 1, length - step + 1)]
            for row in range(1, layers[min(step, length - step)] + 1):
                node, total = np.uint32(ball[np.uint32(row - 1)]), zeros
                arc, end = np.uint64(indptr[node]), np.uint64(indptr[node + 1])
                if np.int64(end - arc) > LOOKUP_COST * support:
                    for slot in range(support):
                        entry = lower_bound(indices, np.int64(arc), np.int64(end), ball[slot])
                        other = load(numbers, old + LANES * (slot + 1))
                        while entry < np.int64(end) and indices[entry] == ball[slot]:
                            total = accumulate(total, spread(values[entry]), other, grid, modulus)
                            entry += 1
                    arc = end
                while arc < end:
                    other = load(numbers, old + LANES * places[np.uint32(indices[arc] - first)])
                    if isinstance(one, float) or values[arc] != one:
                        total = accumulate(total, spread(values[arc]), other, grid, modulus)
                    else:
                        total = add(total, other, modulus)
                    arc += stride
                store(numbers, new + row * LANES, total)
                if symmetric:
                    odd = accumulate(odd, total, load(numbers, old + row * LANES), fine, modulus)
                    even = accumulate(even, total, total, fine, modulus)
            if symmetric:
                store(numbers, products, multiply(odd, plain, modulus))
                store(numbers, products + LANES, multiply(even, plain, modulus))
                for lane in range(count):
                    source = np.uint32(ball[lane])
                    # An odd length has no last even entry, which the odd one then overwrites.
                    last = np.uint32(min(2 * step, length))
                    result[source, last] = min(numbers[np.uint32(products + LANES + lane)], most)
                    result[source, np.uint32(2 * step - 1)] = min(
                        numbers[np.uint32(products + lane)], most
                    )
            else:
                for lane in range(count):
                    returned = numbers[new + (lane + 1) * LANES + lane]
                    result[ball[lane], step] = min(multiply(returned, ring[PLAIN], modulus), most)
            old, new = new, old
        for slot in range(size):
            places[np.uint32(ball[slot] - first)] = 0
        block += count
