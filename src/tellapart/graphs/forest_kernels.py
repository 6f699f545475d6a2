"""Disjoint sets of nodes, held as a forest in which a root is its own parent."""

from tellapart.runtime.arrays import Array
from tellapart.runtime.jit import helper


@helper
def root_of(parents: Array, node: int) -> int:
    """Return the root of a node's tree, and halve the path to it."""
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
