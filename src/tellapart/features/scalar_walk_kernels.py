"""Closed walks from one source at a time: by sparse vectors, and through a hub.

A matrix here is ``(indptr, indices, values)``, with any scales inside the values. If ``gridded``,
terms are floats of at least 0, and are added on a grid, so that no bit depends on their order.
"""

from typing import Any

import numpy as np

from tellapart.features.arithmetic_kernels import ONE, PLAIN, ZERO, add, modulus_of, multiply
from tellapart.runtime.arrays import Array, Bools, Indices
from tellapart.runtime.jit import helper, kernel

Rows = tuple[Indices, Indices, Array]

FORWARD, BACKWARD, SUMS, LARGEST, TERMS = range(5)
"""The vectors of `push_sources`. They follow the order in which nodes were reached."""


@helper
def _dot(
    left: Array, right: Array, places: Indices, begin: int, end: int, ring: Array, gridded: bool
) -> Any:
    """Add up ``left[i] * right[places[i]]`` over a range; with no places, ``right[i]``."""
    total, modulus, plain = ring[ZERO], modulus_of(ring), len(places) == 0
    entries = range(np.uint32(begin), np.uint32(end))
    if isinstance(total, float):  # noqa: SIM102 (Numba prunes only a plain test)
        if gridded and end - begin > 2:  # Two terms add up alike in either order.
            coarse = high = low = 0.0
            for at in entries:
                coarse = max(coarse, left[at] * right[at if plain else np.uint32(places[at])])
            coarse *= end - begin + 1
            fine = coarse * (end - begin) * 2.0**-51  # It takes what the coarse grid leaves.
            for at in entries:
                term = left[at] * right[at if plain else np.uint32(places[at])]
                part = (term + coarse) - coarse
                high, low = high + part, low + ((term - part + fine) - fine)
            return high + low
    for at in entries:
        term = multiply(left[at], right[at if plain else np.uint32(places[at])], modulus)
        total = add(total, term, modulus)
    return total


@helper
def _push(
    matrix: Rows,
    vector: Array,
    count: int,
    scratch: tuple[Indices, Indices, Array],
    ring: Array,
    gridded: bool,
    last: bool,
) -> int:
    """Multiply a vector on the ``count`` nodes reached by the matrix. Return the new count.

    The ``last`` step needs no new nodes. Sums are redone on grids if some has over two terms.
    """
    indptr, indices, values = matrix
    places, reached, vectors = scratch
    sums, largest, terms = vectors[SUMS], vectors[LARGEST], vectors[TERMS]
    modulus, before, crowded = modulus_of(ring), count, False
    for again in range(2):
        for slot in range(np.uint32(1), np.uint32(before + 1)):
            amount, node = vector[slot], np.uint32(reached[slot])
            if amount == 0:
                continue
            for arc in range(np.uint32(indptr[node]), np.uint32(indptr[node + np.uint32(1)])):
                other = np.uint32(indices[arc])
                known = places[other]
                if last and known == 0:
                    continue
                reached[np.uint32(count + 1)] = other  # Kept only if new, which needs no branch.
                count += known == 0
                places[other] = place = np.uint32(known | count * (known == 0))
                term = multiply(amount, values[arc], modulus)
                if again:
                    grid = largest[place] * (terms[place] + 1)
                    term = (term + grid) - grid
                elif gridded:
                    largest[place], terms[place] = max(largest[place], term), terms[place] + 1
                    crowded |= terms[place] > 2
                sums[place] = add(sums[place], term, modulus)
        if again or not crowded:
            break
        for slot in range(np.uint32(count + 1)):
            sums[slot] = 0
    for slot in range(np.uint32(count + 1)):
        vector[slot], sums[slot] = sums[slot], 0
    for slot in range(np.uint32((count + 1) * gridded)):
        largest[slot] = terms[slot] = 0
    return count


@kernel
def push_sources(
    matrices: tuple[Rows, Rows],
    balance: tuple[bool, Array, Array],
    ring: Array,
    gridded: bool,
    sources: Indices,
    scratch: tuple[Indices, Indices, Array],
    result: Array,
) -> None:
    """Fill the rows of the sources: a walk out by the matrix meets a walk back by its transpose.

    If the matrix is reversible, the way back from ``v`` to ``i`` weighs as much as the way out,
    times ``scales[v] * masses[i]`` where there are such. The scratch is zero before and after.
    """
    reversible, scales, masses = balance
    places, reached, vectors = scratch
    forward, backward, modulus = vectors[FORWARD], vectors[BACKWARD], modulus_of(ring)
    for source in sources:
        places[source], reached[1], count, known = 1, source, np.int64(1), np.int64(1)
        forward[1] = backward[1] = ring[ONE]
        result[source, 0] = 1
        for step in range(1, result.shape[1]):
            if step % 2 or not reversible:
                known, way, last = count, 1 - step % 2, step == result.shape[1] - 1
                count = _push(matrices[way], vectors[way], count, scratch, ring, gridded, last)
            else:
                known = count
                for slot in range(np.uint32(count + 1)):
                    backward[slot] = forward[slot]
                for slot in range(np.uint32(1), np.uint32((count + 1) * (len(scales) > 0))):
                    ratio = multiply(scales[np.uint32(reached[slot])], masses[source], modulus)
                    backward[slot] = multiply(backward[slot], ratio, modulus)
            total = _dot(forward, backward, places[:0], 1, known + 1, ring, gridded)
            total = multiply(total, ring[PLAIN], modulus)
            result[source, step] = min(total, ring[ONE]) if gridded else total
        for slot in range(np.uint32(1), np.uint32(count + 1)):
            forward[slot] = backward[slot] = places[np.uint32(reached[slot])] = 0


@kernel
def advance(
    matrices: tuple[Rows, Rows],
    ring: Array,
    gridded: bool,
    is_hub: Bools,
    walks: Array,
    step: int,
    start: int,
    stop: int,
) -> None:
    """Extend the walks of a hub by a step, at the nodes ``start:stop``.

    ``walks[0, t, v]`` weighs those of ``t`` steps from ``v`` that meet no hub until they end at
    this one, and ``walks[1, t, v]`` all those from this hub to ``v``.
    """
    for way in range(2):
        indptr, indices, values = matrices[way]
        old, new = walks[way, step - 1], walks[way, step]
        for node in range(np.uint32(start), np.uint32(stop)):
            begin, end = indptr[node], indptr[node + np.uint32(1)]
            end = begin if is_hub[node] and not way else end
            new[node] = _dot(values, old, indices, begin, end, ring, gridded)


@kernel
def join(
    walks: Array, ring: Array, grids: Array, measuring: bool, result: Array, start: int, stop: int
) -> None:
    """Add the closed walks that meet this hub before any other: a way there, then a way back.

    With ``grids``, terms are rounded to them; or, while ``measuring``, raise them instead.
    """
    modulus = modulus_of(ring)
    for node in range(np.uint32(start), np.uint32(stop)):
        for length in range(1, result.shape[1]):
            total = ring[ZERO]
            for there in range(np.uint32(length + 1)):
                back = walks[1, np.uint32(length - there), node]
                total = add(total, multiply(walks[0, there, node], back, modulus), modulus)
            total = multiply(total, ring[PLAIN], modulus)
            if measuring:
                grids[node, length] = max(grids[node, length], total)
                continue
            if len(grids):
                total = (total + grids[node, length]) - grids[node, length]
            result[node, length] = add(result[node, length], total, modulus)
