"""The loop that compares the colors of two graphs."""

import numpy as np

from tellapart.runtime.arrays import Indices, Integers
from tellapart.runtime.jit import kernel


@kernel
def find_differences(colors: Indices, bounds: Integers, counts: Indices, found: Integers) -> None:
    """Find in each pair of segments the first item whose color is not as frequent in the other.

    A row of ``bounds`` holds a pair's start, split and stop. Its row of ``found`` receives the
    item's side, its place there, and the two counts. ``found`` and ``counts`` start at zero.
    """
    for pair in range(len(bounds)):
        start, split, stop = bounds[pair, 0], bounds[pair, 1], bounds[pair, 2]
        for item in range(start, stop):
            counts[np.uint32(colors[item]), int(item >= split)] += 1
        for item in range(start, stop):
            first, second = counts[colors[item], 0], counts[colors[item], 1]
            if first != second:
                found[pair, 0] = item >= split
                found[pair, 1] = item - (split if item >= split else start)
                found[pair, 2], found[pair, 3] = first, second
                break
        for item in range(start, stop):
            counts[np.uint32(colors[item]), 0] = counts[np.uint32(colors[item]), 1] = 0
