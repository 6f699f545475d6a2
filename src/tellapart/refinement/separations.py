"""`Separation`: a color class that shows two graphs to differ."""

from typing import NamedTuple

import numpy as np

from tellapart.refinement.separation_kernels import find_differences
from tellapart.runtime.arrays import Array, Indices

_BOUNDS = np.arange(3)


class Separation(NamedTuple):
    """The first depth at which two graphs differ, and a color class that shows it.

    Attributes
    ----------
    depth
        The number of rounds.
    graph, nodes
        A member of the class: a node or a tuple of nodes, by position in graph 0 or graph 1.
    counts
        How many members the class has in each graph.
    """

    depth: int
    graph: int
    nodes: tuple[int, ...]
    counts: tuple[int, int]


def first_differences(
    colors: Indices, offsets: Array, pairs: Array, depth: int
) -> dict[int, Separation]:
    """Compare the colors in segments 2i and 2i + 1, for each i in ``pairs``."""
    bounds = offsets[2 * pairs[:, None] + _BOUNDS].astype(np.int64)
    counts = np.zeros((colors.max(initial=0) + 1, 2), np.int32)
    find_differences(colors, bounds, counts, found := np.zeros((len(pairs), 4), np.int64))
    return {
        pair: Separation(depth, side, (item,), (first, second))
        for pair, (side, item, first, second) in zip(pairs.tolist(), found.tolist(), strict=True)
        if first != second
    }
