"""The graph operators S, and the weights for which they are defined."""

import math
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

import numpy as np

from tellapart.features.residues import fraction_bits
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Floats, owners_of
from tellapart.runtime.errors import InputError, require_choice

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Operator: TypeAlias = Literal["adjacency", "random-walk", "normalized", "laplacian"]

OPERATORS = get_args(Operator)
STOCHASTIC = ("random-walk", "normalized")
"""These two are similar matrices, whose powers have the same diagonals."""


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


def walk_bits(graphs: GraphSet, length: int, operator: str) -> float:
    """Bound the bits of the numerator of a difference of two diagonal entries."""
    step = degree_bits(graphs) + (operator == "laplacian")
    if operator in STOCHASTIC:  # A denominator may hold every degree of its graph.
        step *= 2 * int(graphs.sizes.max(initial=0))
    return 1 + length * step


def weighted_degrees(graphs: GraphSet) -> Floats:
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
    adjacency = graphs.adjacency()
    if operator == "laplacian":
        return csr_array(diags_array(weighted_degrees(graphs)) - adjacency)
    if operator in STOCHASTIC:
        degrees = weighted_degrees(graphs)
        degrees[degrees == 0] = np.inf
        left, right = degrees[owners_of(adjacency.indptr)], degrees[adjacency.indices]
        adjacency.data /= left if operator == "random-walk" else np.sqrt(left) * np.sqrt(right)
    return adjacency
