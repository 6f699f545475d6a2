"""The virtual edges of Theorem 10."""

import math

import numpy as np

from tellapart.congest.expander_kernels import draw_edges
from tellapart.congest.topology import network_of
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Array, Integers, Words
from tellapart.runtime.limits import require_memory


def sample_expander(size: int, seed: int) -> GraphSet:
    """Return the `expander_edges` of one graph."""
    return network_of(size, *expander_edges(np.array([size]), np.array([seed % 2**64], np.uint64)))


def expander_edges(sizes: Array, seeds: Words) -> Integers:
    """Draw each graph's edges with probability 2 ln n / n, again and again until they connect it.

    A graph's edges depend only on its size and its seed. The result has the shape (2, edges), with
    the lower end first and nodes counted through all graphs.
    """
    sizes = sizes.astype(np.int64, copy=False)
    listed = sizes.tolist()
    largest = max(listed, default=0)
    room = int(sum(listed) * math.log(largest + 1) * 1.01) + 64
    require_memory(100.0 * room, f"about {room:,} virtual edges", "use fewer nodes at once")
    parents = np.empty(largest, np.int64)
    while True:
        edges = np.empty((2, room), np.int64)
        if (room := draw_edges(sizes, seeds, parents, edges)) <= edges.shape[1]:
            return edges[:, :room]
