"""Conjugate gradients on a normalized Laplacian, for `LANES` right-hand sides at a time."""

import numpy as np

from tellapart.features.arithmetic_kernels import (
    LANES,
    accumulate,
    load,
    modulus_of,
    multiply,
    spread,
    store,
)
from tellapart.runtime.arrays import Floats, Indices
from tellapart.runtime.jit import kernel


@kernel
def iterate(
    matrix: tuple[Indices, Indices, Floats],
    ring: Floats,
    vectors: tuple[Floats, Floats, Floats, Floats],
    norms: Floats,
    ratios: Floats,
    steps: int,
    goal: float,
) -> int:
    """Take steps until every squared residual in ``norms`` meets the goal. Return their number."""
    indptr, indices, values = matrix
    solution, residual, direction, image = vectors
    modulus, zeros, minus = modulus_of(ring), spread(0.0), spread(-1.0)
    for step in range(steps):
        converged = True
        for lane in range(LANES):
            converged &= norms[lane] <= goal
        if converged:
            return step
        dots = zeros
        for row in range(len(indptr) - 1):
            total = zeros
            for entry in range(np.uint32(indptr[row]), np.uint32(indptr[row + 1])):
                other = load(direction, LANES * indices[entry])
                total = accumulate(total, spread(values[entry]), other, zeros, modulus)
            store(image, LANES * row, total)
            dots = accumulate(dots, total, load(direction, LANES * row), zeros, modulus)
        store(ratios, 0, dots)
        for lane in range(LANES):
            ratios[lane] = norms[lane] / ratios[lane] if norms[lane] > goal else 0.0
        forward, dots = load(ratios, 0), zeros
        backward = multiply(forward, minus, modulus)
        for at in range(0, len(image), LANES):
            left = accumulate(load(residual, at), backward, load(image, at), zeros, modulus)
            store(residual, at, left)
            dots = accumulate(dots, left, left, zeros, modulus)
        store(ratios, 0, dots)
        for lane in range(LANES):
            ratio = ratios[lane] / norms[lane] if norms[lane] > goal else 0.0
            norms[lane], ratios[lane] = ratios[lane], ratio
        kept = load(ratios, 0)
        for at in range(0, len(image), LANES):
            old = load(direction, at)
            store(solution, at, accumulate(load(solution, at), forward, old, zeros, modulus))
            store(direction, at, accumulate(load(residual, at), kept, old, zeros, modulus))
    return steps


@kernel
def inject(ends: Indices, roots: Floats, noise: Floats, ring: Floats, currents: Floats) -> None:
    """Send noise along each edge, scaled by the root of its conductance."""
    modulus, zeros = modulus_of(ring), spread(0.0)
    for edge in range(len(ends)):
        for side in range(2):
            at, scale = LANES * ends[edge, side], spread(roots[edge] * (1 - 2 * side))
            sent = accumulate(load(currents, at), scale, load(noise, LANES * edge), zeros, modulus)
            store(currents, at, sent)


@kernel
def square_drops(ends: Indices, voltages: Floats, squares: Floats) -> None:
    """Add up, over the lanes, the squared voltage between the nodes of each pair."""
    for pair in range(len(ends)):
        one, other, total = voltages[ends[pair, 0]], voltages[ends[pair, 1]], 0.0
        for lane in range(LANES):
            total += (one[lane] - other[lane]) ** 2
        squares[pair] = total
