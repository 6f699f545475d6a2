"""The integer arithmetic of a `ReluNetwork`, which neither BLAS nor SciPy offers."""

from tellapart.runtime.arrays import Indices, Integers
from tellapart.runtime.jit import kernel


@kernel
def apply_map(
    values: Integers, weights: Integers, bias: Integers, limits: tuple[int, int, int], out: Integers
) -> None:
    """Map each row. ``limits`` holds the shift, and the least and the greatest result."""
    shift, least, greatest = limits
    for row in range(len(values)):
        total = out[row]
        for column in range(len(bias)):
            total[column] = bias[column]
        for index in range(len(weights)):
            value, factors = values[row, index], weights[index]
            for column in range(len(bias)):
                total[column] += value * factors[column]
        for column in range(len(bias)):
            total[column] = min(max(total[column] >> shift, least), greatest)


@kernel
def aggregate_rows(
    indptr: Indices, indices: Indices, values: Integers, greatest: bool, out: Integers
) -> None:
    """Put the sum, or the greatest, of each node's neighbors' rows in place of a row of zeros."""
    for node in range(len(out)):
        total = out[node]
        for arc in range(indptr[node], indptr[node + 1]):
            heard = values[indices[arc]]
            if greatest and arc > indptr[node]:
                for column in range(len(total)):
                    total[column] = max(total[column], heard[column])
            else:
                for column in range(len(total)):
                    total[column] += heard[column]
