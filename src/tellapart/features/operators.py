"""The graph operators S, as sparse matrices of floats or of residues."""

import math
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from tellapart.features.arithmetic_kernels import PRIME, add_rows, invert_each
from tellapart.features.residues import FLOAT_RING, encode, fraction_bits
from tellapart.graphs.arcs import count_keys, sort_order
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Array, Floats, Indices, frozen, offsets_of, owners_of
from tellapart.runtime.errors import InputError, require_choice
from tellapart.runtime.threads import even_chunks

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Operator: TypeAlias = Literal["adjacency", "random-walk", "normalized", "laplacian"]

OPERATORS = get_args(Operator)
STOCHASTIC = ("random-walk", "normalized")
"""These two are similar matrices, whose powers have the same diagonals."""


class Matrix(NamedTuple):
    """A CSR with sorted rows and a symmetric pattern. Repeated entries add up.

    Attributes
    ----------
    scales
        For a random walk, the factor that makes each row add up to 1. Otherwise empty.
    masses
        For a random walk in floats, the degrees up to a factor for each graph. Otherwise empty.
    reversible
        Whether the matrix is symmetric; for a random walk, once each row is weighted by its degree.
    """

    indptr: Indices
    indices: Indices
    values: Array
    scales: Array
    masses: Array
    reversible: bool


def checked_weights(graphs: GraphSet, nonnegative_for: str | None = None) -> Floats | None:
    """Return the weights of the arcs once they are known to be finite and, if asked, unsigned."""
    weights = graphs.arcs.weights
    if weights is None:
        return None
    usable = np.isfinite(weights) & (weights >= 0 if nonnegative_for else True)
    if not usable.all():
        arc = int(usable.argmin())
        ends = np.array([graphs.arcs.tails()[arc], graphs.arcs.indices[arc]])
        tail, head = np.array(graphs.ids_of_nodes(ends), object).tolist()
        need = "features need finite weights"
        if np.isfinite(weights[arc]):
            need = f"{nonnegative_for} needs weights of at least 0"
        raise InputError(
            f"the edge from {tail!r} to {head!r} in graph {graphs.graph_of_node[ends[0]]} has "
            f"weight {weights[arc]:g}, but {need}: change it, or read the graph without weights"
        )
    return weights


def check_operator(graphs: GraphSet, operator: str) -> None:
    """Refuse an unknown operator, or weights for which it is not defined."""
    require_choice("operator", operator, OPERATORS)
    checked_weights(graphs, f"the {operator} operator" if operator in STOCHASTIC else None)


def require_undirected(graphs: GraphSet, what: str) -> None:
    """Refuse a set with a one-way arc."""
    if graphs.directed:
        raise InputError(
            f"{what} is defined for undirected graphs only, and some arc here has no reverse arc "
            "with an equal label: give each edge in both directions, or read it as undirected"
        )


def degree_bits(graphs: GraphSet) -> float:
    """Bound the bits of any node's total absolute weight, once all weights are scaled to whole."""
    arcs = graphs.arcs
    heaviest = 1.0 if arcs.weights is None else float(np.abs(arcs.weights).max(initial=0))
    busiest = int(np.diff(arcs.indptr).max(initial=1))
    return math.log2(busiest) + math.log2(max(heaviest, 1)) + fraction_bits(arcs.weights)


def degrees_of(graphs: GraphSet) -> Floats:
    """Return the total weight that leaves each node, rounded alike in every node order."""
    arcs = graphs.arcs
    if arcs.weights is None:
        return np.subtract(arcs.indptr[1:], arcs.indptr[:-1], dtype=np.float64)
    order = arcs.weights.argsort()
    degrees = np.bincount(arcs.tails()[order], arcs.weights[order], graphs.num_nodes)
    if not np.isfinite(degrees).all():
        raise InputError("the weights at one node add up to more than a float holds: rescale them")
    return degrees.astype(np.float64, copy=False)


def sparse_operator(graphs: GraphSet, operator: str) -> "csr_array[np.float64]":
    """Return the block-diagonal operator of a set, for SciPy."""
    from scipy.sparse import csr_array, diags_array

    check_operator(graphs, operator)
    adjacency, degrees = graphs.adjacency(), degrees_of(graphs)
    if operator == "laplacian":
        return csr_array(diags_array(degrees) - adjacency)
    if operator in STOCHASTIC:
        degrees[degrees == 0] = np.inf
        left, right = degrees[owners_of(adjacency.indptr)], degrees[adjacency.indices]
        adjacency.data /= left if operator == "random-walk" else np.sqrt(left) * np.sqrt(right)
    return adjacency


def walk_matrix(graphs: GraphSet, operator: str, ring: Array) -> Matrix:
    """Return a matrix whose powers have the operator's diagonals."""
    arcs = graphs.arcs
    values = encode(arcs.weights, len(arcs), ring)
    scales = masses = np.empty(0, ring.dtype)
    extra = []
    if operator == "laplacian":
        nodes = np.arange(graphs.num_nodes, dtype=np.int32)
        extra.append((nodes, nodes, ring_degrees(graphs, values, ring)))
        values = -values if ring is FLOAT_RING else -values % ring[PRIME]
    elif operator in STOCHASTIC and ring is FLOAT_RING:
        values, scales, masses = _float_walk(graphs, values)
    elif operator in STOCHASTIC:
        degrees, kinds = np.unique(ring_degrees(graphs, values, ring), return_inverse=True)
        for start, stop in even_chunks(len(degrees), 200):
            invert_each(degrees[start:stop], ring)
        scales = degrees[kinds]
    if graphs.directed:
        extra.append((arcs.indices, arcs.tails(), np.zeros_like(values)))
    if not extra:
        return Matrix(arcs.indptr, arcs.indices, values, scales, masses, not arcs.directed)
    parts = zip((arcs.tails(), arcs.indices, values), *extra, strict=True)
    tails, heads, values = map(np.concatenate, parts)
    order = sort_order((tails, graphs.num_nodes), (heads, graphs.num_nodes))
    indptr = offsets_of(count_keys(tails, graphs.num_nodes))
    entries = frozen(indptr), frozen(heads[order]), values[order]
    return Matrix(*entries, scales, masses, not arcs.directed)


def ring_degrees(graphs: GraphSet, weights: Array, ring: Array) -> Array:
    """Return the total weight that leaves each node, given the weights in the ring."""
    if ring is FLOAT_RING:
        return degrees_of(graphs)
    degrees = np.zeros(graphs.num_nodes, np.int64)
    add_rows(graphs.arcs.indptr, weights, ring, degrees)
    return degrees


def _float_walk(graphs: GraphSet, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Return a random walk's values, scales and masses."""
    degrees = degrees_of(graphs)
    degrees[degrees == 0] = 1
    if graphs.arcs.weights is None:
        return weights, 1 / degrees, degrees
    heaviest = np.zeros(len(graphs))
    np.maximum.at(heaviest, graphs.graph_of_node, degrees)
    # Each graph's masses go to the top of the range of floats, where no ratio overflows.
    own, highest = np.frexp(degrees), np.frexp(heaviest[graphs.graph_of_node])
    masses = np.ldexp(own[0] / highest[0], np.maximum(own[1] - highest[1] + 980, -1000))
    return weights / degrees[graphs.arcs.tails()], np.ones_like(degrees), masses
