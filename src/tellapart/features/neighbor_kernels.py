"""Common neighbors, by marking those of one end and reading those of the other."""

from tellapart.runtime.arrays import Indices, Integers
from tellapart.runtime.jit import kernel


@kernel
def count_common(
    indptr: Indices, indices: Indices, ends: Indices, marks: Indices, counts: Integers
) -> None:
    """Count for each pair. Pairs in a row with the same first node mark its neighbors once.

    ``marks`` holds, for each node, -1 or one of its neighbors.
    """
    for pair in range(len(ends)):
        one, other = ends[pair, 0], ends[pair, 1]
        if pair == 0 or one != ends[pair - 1, 0]:
            for arc in range(indptr[one], indptr[one + 1]):
                marks[indices[arc]] = one
        count = 0
        for arc in range(indptr[other], indptr[other + 1]):
            count += marks[indices[arc]] == one
        counts[pair] = count
