"""Resistance distance: as floats for features, and as exact keys for colors."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from tellapart.features import rationals, resistance_kernels
from tellapart.features.arithmetic_kernels import PRIME
from tellapart.features.costs import Cost, PerThread
from tellapart.features.operators import checked_weights, degree_bits, require_undirected
from tellapart.features.pairs import PairChoice, Pairs
from tellapart.features.residues import (
    FLOAT_RING,
    INFINITE_KEY,
    RESIDUE_SLOWDOWN,
    choose_primes,
    encode,
    key_of,
    ring_of,
)
from tellapart.graphs.graphset import GraphSet
from tellapart.io.convert import as_graphs
from tellapart.runtime.arrays import Array, Floats, Integers
from tellapart.runtime.errors import InputError
from tellapart.runtime.limits import memory_limit
from tellapart.runtime.threads import map_chunks, weighted_chunks

if TYPE_CHECKING:
    from tellapart.features.factoring import Factoring

_SMALL_GRAPH = 256
"""Graphs up to this size are solved whole, many in one call. Larger ones get a sparse factor."""

_LIGHTEST, _HEAVIEST = 1e-150, 1e150


@overload
def resistance(graphs: Any, pairs: Literal["each"]) -> list[Floats]: ...
@overload
def resistance(graphs: Any, pairs: Literal["all"]) -> Floats | list[Floats]: ...
@overload
def resistance(graphs: Any, pairs: PairChoice = "edges") -> Floats: ...
def resistance(graphs: Any, pairs: PairChoice = "edges") -> Floats | list[Floats]:
    """Return effective resistances, with each edge a conductor of its weight.

    Parallel edges add up, loops and edges of weight 0 carry nothing, and the resistance between
    components is infinite. The result is exact up to rounding, in relative terms too. The method
    is sparse elimination, so edges cost about as much as a Cholesky factor of the Laplacian, and
    all pairs the number of nodes times the size of that factor.

    Parameters
    ----------
    graphs
        Anything that `tellapart.as_graphs` takes, if undirected.
    pairs
        ``"edges"`` for the rows of `GraphSet.edges`; ``"arcs"`` for both directions, as stored;
        an array of shape (pairs, 2) of node positions, counted through the whole set; ``"all"``
        for the matrix of a single graph, or a list of matrices for several; ``"each"`` for that
        list however many graphs there are.

    Raises
    ------
    InputError
        If a graph is directed, or a weight is negative or not finite.
    LimitError
        If the result or the factor would pass a limit. `sketch_resistance` needs no factor.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> ta.resistance(nx.cycle_graph(4)).tolist()
    [0.75, 0.75, 0.75, 0.75]
    >>> ta.resistance(nx.Graph([(0, 1), (1, 2), (3, 4)]), [[0, 2], [0, 3]]).tolist()
    [2.0, inf]
    """
    plan = _Plan(graphs, pairs)
    require_float_range(plan.graphs)
    plan.require(plan.cost)
    return plan.pairs.shaped(plan.solve(FLOAT_RING))


def resistance_keys(
    graphs: Any, pairs: PairChoice = "edges", *, seed: int | None = None
) -> Integers:
    """Return a row of integers for each pair, equal wherever the exact resistances are equal.

    Keys are residues of the exact rationals, and -1 for infinity. Different rows prove different
    resistances.

    Parameters
    ----------
    graphs, pairs
        As in `resistance`. All pairs come as one row each, graph after graph and row after row.
    seed
        By default one pinned prime is used, so keys from any set or process can be compared. A seed
        draws as many primes, one a column, as keep the chance that any two unequal resistances of
        this call get equal keys below 2^-40.

    Examples
    --------
    >>> import networkx as nx, numpy as np, tellapart as ta
    >>> len(np.unique(ta.features.resistance_keys(nx.cycle_graph(128), "all")))
    65
    """
    plan = _Plan(graphs, pairs)
    return plan.keys(plan.primes(seed))


def resistance_residues(graphs: Any, pairs: PairChoice, primes: int | Sequence[int]) -> Integers:
    """Return `resistance_keys` for given primes, one a column; or flat for a single prime."""
    plan = _Plan(graphs, pairs)
    return plan.keys([primes])[:, 0] if isinstance(primes, int) else plan.keys(primes)


def resistance_cost(graphs: Any, pairs: PairChoice = "edges", *, keys: bool = False) -> Cost:
    """Estimate the cost of `resistance`, or with ``keys`` that of `resistance_keys` with a seed.

    A graph of more than 256 nodes is ordered to learn the size of its factor. That stops once the
    cost is known to pass a limit, and the estimate is then only the part found so far. A `GraphSet`
    keeps the order for later calls.

    >>> import tellapart as ta
    >>> ta.features.resistance_cost(ta.read("csl"), "all").memory
    2017200.0
    """
    plan = _Plan(graphs, pairs)
    return plan.key_cost(len(plan.primes(0))) if keys else plan.cost


def resistance_bits(graphs: GraphSet) -> float:
    """Bound the bits of the numerator of a sum or difference of up to three resistances.

    A resistance is a weighted count of forests over one of trees, and each is at most the product
    of the degrees.
    """
    return 2 + 2 * int(graphs.sizes.max(initial=0)) * (degree_bits(graphs) + 1)


def check_conductors(graphs: GraphSet) -> None:
    """Refuse graphs that are no electrical networks."""
    require_undirected(graphs, "resistance")
    checked_weights(graphs, "resistance")


def require_float_range(graphs: GraphSet) -> None:
    """Refuse weights whose products or reciprocals floats might not hold."""
    weights = graphs.arcs.weights
    if (
        weights is not None
        and ((weights > _HEAVIEST) | (weights > 0) & (weights < _LIGHTEST)).any()
    ):
        raise InputError(
            f"resistance in floats needs weights of 0 or from {_LIGHTEST:g} to {_HEAVIEST:g}: "
            "rescale them"
        )


class _Plan:
    """A valid request and its cost, to be solved in floats or modulo primes."""

    def __init__(self, data: Any, choice: PairChoice) -> None:
        self.graphs = graphs = as_graphs(data)
        check_conductors(graphs)
        self.pairs = pairs = Pairs(graphs, choice)
        self._largest = int(graphs.sizes.max(initial=0))
        self._chunks = [(0, len(graphs))]
        self._large: dict[int, Factoring] = {}
        operations = len(graphs) * self._largest**2 * (4.0 + self._largest / 8)
        memory = pairs.cost.memory
        if operations > 2**17:
            costs = self._small_costs()
            self._chunks = weighted_chunks(np.append(0, costs.cumsum()))
            operations = float(costs.sum())
        if self._largest > _SMALL_GRAPH and memory <= memory_limit():
            self._plan_large(isinstance(choice, str))
            operations += sum(each.cost.operations for each in self._large.values())
            memory += sum(each.cost.memory for each in self._large.values())
        self.cost = Cost(operations + pairs.cost.operations, memory)

    def _small_costs(self) -> Floats:
        sizes, edges = self.graphs.sizes.astype(np.float64), np.diff(self.graphs.arc_offsets) / 2
        fill = np.minimum(sizes**2 / 2, edges + np.maximum(edges - sizes, 0) ** 2 / 8)
        solved_whole = (sizes <= _SMALL_GRAPH) & (self.pairs.counts > 0)
        costs: Floats = sizes * (4 * sizes + fill / 2) * solved_whole
        return costs

    def _plan_large(self, named: bool) -> None:
        from tellapart.features.factoring import Factoring

        graphs, pairs = self.graphs, self.pairs
        for graph in np.flatnonzero((graphs.sizes > _SMALL_GRAPH) & (pairs.counts > 0)).tolist():
            ends = None if pairs.every else pairs.local(graph)
            self._large[graph] = Factoring(graphs, graph, ends, named)

    def primes(self, seed: int | None) -> list[int]:
        return choose_primes(seed, self.pairs.count, resistance_bits(self.graphs))

    def key_cost(self, primes: int) -> Cost:
        operations, memory = self.cost
        copies = 0 if primes == 1 else 2 * primes - 1
        return Cost(
            operations * primes * RESIDUE_SLOWDOWN, memory + copies * self.pairs.cost.memory
        )

    def require(self, cost: Cost) -> None:
        advice = "use tellapart.features.sketch_resistance, which is approximate"
        if self.pairs.every:
            advice = 'ask for pairs="edges", or for an array of the pairs that you need'
        what = f"resistance of {self.pairs}"
        if not all(each.complete for each in self._large.values()):
            what = f"just the first part of the {what}"
        cost.require(what, advice)

    def keys(self, primes: Sequence[int]) -> Integers:
        self.require(self.key_cost(len(primes)))
        columns = [self.pairs.restored(self.solve(ring_of(p)), INFINITE_KEY) for p in primes]
        return np.stack(columns, axis=1) if len(primes) > 1 else columns[0][:, None]

    def solve(self, ring: Array) -> Array:
        graphs, pairs, arcs = self.graphs, self.pairs, self.graphs.arcs
        result = np.empty(pairs.offsets[-1], ring.dtype)
        unsolved = list(self._large)
        if len(unsolved) < len(graphs):
            flags, size = np.zeros(len(graphs), np.bool_), min(self._largest, _SMALL_GRAPH)
            weights = encode(arcs.weights, len(arcs), ring)
            structure = graphs.node_offsets, arcs.indptr, arcs.indices, weights
            scratch = PerThread(
                lambda: (
                    np.empty(size * size, ring.dtype),
                    np.empty(4 * size, np.int32),
                    np.empty(size, ring.dtype),
                )
            )
            items = pairs.offsets, pairs.ends
            map_chunks(
                lambda start, stop: resistance_kernels.solve_graphs(
                    structure, items, ring, start, stop, scratch.get(), result, flags
                ),
                self._chunks,
                "Computing resistances",
            )
            unsolved = flags.nonzero()[0].tolist()
        for graph in unsolved:
            values = result[pairs.span(graph)]
            if graph not in self._large or not self._large[graph].solve(ring, values):
                self._solve_in_rationals(graph, ring, values)
        return result

    def _solve_in_rationals(self, graph: int, ring: Array, values: Array) -> None:
        table = rationals.resistances(self.graphs[graph])
        exact = [table[one].get(other) for one, other in self.pairs.local(graph).tolist()]
        if ring is FLOAT_RING:
            values[:] = [math.inf if value is None else float(value) for value in exact]
        else:
            values[:] = [key_of(value, int(ring[PRIME])) for value in exact]
