"""Random edges that connect a graph, drawn in time linear in their number."""

import math

import numpy as np

from tellapart.graphs.forest_kernels import root_of
from tellapart.runtime.arrays import Integers, Words
from tellapart.runtime.hash_kernels import GOLDEN, mix
from tellapart.runtime.jit import kernel


@kernel
def draw_edges(sizes: Integers, seeds: Words, parents: Integers, out: Integers) -> int:
    """Write the edges of all graphs into the columns of ``out``, and return how many there are.

    Edges that find no column are only counted. ``parents`` is as long as the largest graph.
    """
    first = count = 0
    for graph in range(len(sizes)):
        size, state, start = sizes[graph], mix(seeds[graph]), count
        components = size
        while components > 1:
            components, count = size, start
            for node in range(size):
                parents[node] = node
            scale = 1 / math.log1p(-2 * math.log(size) / size)
            low, high = -1, 1
            while True:  # The gaps between chosen pairs are geometric.
                state += GOLDEN
                uniform = (np.int64(mix(state) >> np.uint64(11)) + 1) / 2.0**53
                low += 1 + int(math.log(uniform) * scale)
                while low >= high and high < size:
                    low, high = low - high, high + 1
                if high == size:
                    break
                if count < out.shape[1]:
                    out[0, count], out[1, count] = first + low, first + high
                count += 1
                one, other = root_of(parents, low), root_of(parents, high)
                parents[other] = one
                components -= one != other
        first += size
    return count
