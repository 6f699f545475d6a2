"""`Matrix`: an operator in floats or in residues, as the kernels of closed walks take it."""

from typing import NamedTuple

import numpy as np

from tellapart.features.arithmetic_kernels import PRIME, add_rows, invert_each, multiply_each
from tellapart.features.operators import STOCHASTIC, weighted_degrees
from tellapart.features.residues import FLOAT_RING, encode
from tellapart.graphs.counting import count_keys, sort_order
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Array, Bools, Floats, Indices, frozen, offsets_of, owners_of
from tellapart.runtime.threads import even_chunks


class Matrix(NamedTuple):
    """A CSR with sorted rows. Repeated entries add up.

    Attributes
    ----------
    scales
        For a random walk, the factor that makes each row add up to 1. Otherwise empty.
    masses
        For a random walk, the degrees up to a factor for each graph. Otherwise empty.
    reversible
        Whether the matrix is symmetric; for a random walk, once each row is weighted by its mass.
    """

    indptr: Indices
    indices: Indices
    values: Array
    scales: Array
    masses: Array
    reversible: bool

    def plus(self, tails: Indices, heads: Indices, values: Array) -> "Matrix":
        """Return the matrix with more entries."""
        own = owners_of(self.indptr), self.indices, self.values
        tails, heads, values = map(np.concatenate, zip(own, (tails, heads, values), strict=True))
        size = len(self.indptr) - 1
        order = sort_order((tails, size), (heads, size))
        return self._of(tails, heads.take(order), values.take(order))

    def padded(self) -> "Matrix":
        """Return the matrix with the zeros that make its pattern symmetric."""
        if self.reversible:
            return self
        return self.plus(self.indices, owners_of(self.indptr), np.zeros_like(self.values))

    def transposed(self) -> "Matrix":
        """Return the transpose of the values."""
        order = sort_order((self.indices, len(self.indptr) - 1))
        return self._of(self.indices, owners_of(self.indptr).take(order), self.values.take(order))

    def scaled(self, ring: Array) -> "Matrix":
        """Return the matrix with the scales multiplied into the values."""
        if not len(self.scales):
            return self
        values = self.scales.repeat(np.diff(self.indptr))
        multiply_each(values, self.values, ring)
        return self._replace(values=values)

    def without(self, dropped: Bools) -> "Matrix":
        """Return the matrix with the rows and columns of some nodes emptied."""
        tails = owners_of(self.indptr)
        kept = ~(dropped.take(tails) | dropped.take(self.indices))
        return self._of(tails[kept], self.indices[kept], self.values[kept])

    def part(self, first: int, stop: int) -> tuple[Indices, Indices, Array]:
        """Return the CSR of one graph, with its nodes counted from 0."""
        begin, end = self.indptr[[first, stop]]
        indptr, indices = self.indptr[first : stop + 1] - begin, self.indices[begin:end] - first
        return frozen(indptr), frozen(indices), self.values[begin:end]

    def _of(self, tails: Indices, indices: Indices, values: Array) -> "Matrix":
        indptr = offsets_of(count_keys(tails, len(self.indptr) - 1))
        return Matrix(frozen(indptr), frozen(indices), values, *self[3:])


def pattern_of(graphs: GraphSet) -> Matrix:
    """Return the arcs as a matrix whose values take a byte each."""
    arcs, none = graphs.arcs, np.empty(0)
    return Matrix(
        arcs.indptr, arcs.indices, np.ones(len(arcs), bool), none, none, not arcs.directed
    )


def walk_matrix(graphs: GraphSet, operator: str, ring: Array) -> Matrix:
    """Return a matrix whose powers have the operator's diagonals."""
    arcs = graphs.arcs
    values = encode(arcs.weights, len(arcs), ring)
    scales = masses = np.empty(0, ring.dtype)
    if operator in STOCHASTIC and ring is FLOAT_RING:
        values, scales, masses = _float_walk(graphs, values)
    elif operator in STOCHASTIC:
        masses = ring_degrees(graphs, values, ring)
        degrees, kinds = np.unique(masses, return_inverse=True)
        for start, stop in even_chunks(len(degrees), 200):
            invert_each(degrees[start:stop], ring)
        scales = degrees[kinds]
    matrix = Matrix(arcs.indptr, arcs.indices, values, scales, masses, not arcs.directed)
    if operator != "laplacian":
        return matrix
    nodes = np.arange(graphs.num_nodes, dtype=np.int32)
    matrix = matrix._replace(values=-values if ring is FLOAT_RING else -values % ring[PRIME])
    return matrix.plus(nodes, nodes, ring_degrees(graphs, values, ring))


def ring_degrees(graphs: GraphSet, weights: Array, ring: Array) -> Array:
    """Return the total weight that leaves each node, given the weights in the ring."""
    if ring is FLOAT_RING:
        return weighted_degrees(graphs)
    degrees = np.zeros(graphs.num_nodes, np.int64)
    add_rows(graphs.arcs.indptr, weights, ring, degrees)
    return degrees


def _float_walk(graphs: GraphSet, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Return a random walk's values, scales and masses."""
    degrees = weighted_degrees(graphs)
    degrees[degrees == 0] = 1
    if graphs.arcs.weights is None:
        return weights, 1 / degrees, degrees
    heaviest = np.zeros(len(graphs))
    np.maximum.at(heaviest, graphs.graph_of_node, degrees)
    # Each graph's masses go to the top of the range of floats, where no ratio overflows.
    own, highest = np.frexp(degrees), np.frexp(heaviest[graphs.graph_of_node])
    masses = np.ldexp(own[0] / highest[0], np.maximum(own[1] - highest[1] + 980, -1000))
    return weights / degrees[graphs.arcs.tails()], np.ones_like(degrees), masses
