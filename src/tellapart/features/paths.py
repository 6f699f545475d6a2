"""Shortest-path distances: as floats for features, and as exact keys for colors."""

import math
from fractions import Fraction
from typing import Any, Literal, overload

import numpy as np

from tellapart.features import path_kernels, rationals
from tellapart.features.arithmetic_kernels import PLAIN, multiply_each
from tellapart.features.costs import STEP_BUDGET, Cost, PerThread, chunks_by_cost, spread_sample
from tellapart.features.matrices import pattern_of
from tellapart.features.operators import checked_weights, degree_bits
from tellapart.features.pairs import PairChoice, Pairs
from tellapart.features.residues import (
    INFINITE_KEY,
    choose_primes,
    encode,
    fraction_bits,
    key_of,
    ring_of,
)
from tellapart.graphs.counting import count_keys
from tellapart.io.convert import as_graphs
from tellapart.runtime.arrays import Array, Floats, Indices, Integers, frozen, offsets_of
from tellapart.runtime.errors import InputError
from tellapart.runtime.threads import map_chunks

_HOPS: Floats = frozen(np.empty(0))
_NO_ITEMS: Indices = np.empty(0, np.int32)
_LARGEST_TOTAL = 1e308
_SAMPLES = 16


@overload
def distances(graphs: Any, pairs: Literal["each"], *, weighted: bool = ...) -> list[Floats]: ...
@overload
def distances(
    graphs: Any, pairs: Literal["all"] = ..., *, weighted: bool = ...
) -> Floats | list[Floats]: ...
@overload
def distances(graphs: Any, pairs: PairChoice, *, weighted: bool = ...) -> Floats: ...
def distances(
    graphs: Any, pairs: PairChoice = "all", *, weighted: bool = True
) -> Floats | list[Floats]:
    """Return the length of the shortest path from the first node of each pair to the second.

    Paths follow arcs forwards, and the distance is infinite where there is none. There is one
    search from each first node, which stops once it has found its pairs. Hops to a few far nodes
    come from searches from both ends, which in a well-connected graph meet early.

    Parameters
    ----------
    graphs
        Anything that `tellapart.as_graphs` takes.
    pairs
        As in `tellapart.resistance`, but all pairs by default.
    weighted
        Whether weights, if there are any, are the edges' lengths. Otherwise hops are counted.

    Raises
    ------
    InputError
        If a length is negative or not finite.
    LimitError
        If the result or the work would pass its limit.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> ta.distances(nx.DiGraph([(0, 1), (1, 2)])).tolist()
    [[0.0, 1.0, 2.0], [inf, 0.0, 1.0], [inf, inf, 0.0]]
    """
    plan = _Plan(graphs, pairs, weighted)
    return plan.pairs.shaped(plan.solve(copies=1))


def distance_keys(
    graphs: Any, pairs: PairChoice = "all", *, weighted: bool = True, seed: int | None = None
) -> Integers:
    """Return a row of integers for each pair, equal wherever the exact distances are equal.

    The key of a whole distance below 2^60 is that distance, and the key of infinity is -1. Float
    lengths are added as the rationals that they are, and keyed by their residues; where floats
    could round such a sum, the graph is searched in unbounded integers, which is far slower.
    Rows and ``seed`` are as in `resistance_keys`.

    >>> import networkx as nx, tellapart as ta
    >>> ta.features.distance_keys(nx.DiGraph([(0, 1)])).tolist()
    [[0], [1], [-1], [0]]
    """
    plan = _Plan(graphs, pairs, weighted)
    graphs = plan.graphs
    if plan.lengths is None:
        hops = plan.solve(copies=2)
        hops[hops == np.inf] = INFINITE_KEY
        return plan.pairs.restored(hops.astype(np.int64), INFINITE_KEY)[:, None]
    bits = degree_bits(graphs) + math.log2(int(graphs.sizes.max(initial=1)))
    primes = choose_primes(seed, plan.pairs.count, bits)
    values = plan.solve(copies=6 + 2 * len(primes))
    keys = np.stack([_keys_of_floats(values, prime) for prime in primes])
    for graph in np.flatnonzero(plan.pairs.counts).tolist() if bits >= 53 else []:
        span = plan.pairs.span(graph)
        shift = fraction_bits(plan.lengths[slice(*graphs.arc_offsets[graph : graph + 2])])
        if values[span].max(where=values[span] < np.inf, initial=0) >= math.ldexp(1, 53 - shift):
            ends = plan.pairs.local(graph).tolist()
            sources = sorted({source for source, _ in ends})
            found = rationals.scaled_distances(graphs[graph], sources, shift)
            table = dict(zip(sources, found, strict=True))
            exact = [Fraction(table[u][v], 2**shift) if v in table[u] else None for u, v in ends]
            keys[:, span] = [[key_of(value, prime) for value in exact] for prime in primes]
    return np.stack([plan.pairs.restored(column, INFINITE_KEY) for column in keys], axis=1)


def distance_cost(graphs: Any, pairs: PairChoice = "all", *, weighted: bool = True) -> Cost:
    """Estimate the cost of `distances`, in time linear in the input.

    >>> import tellapart as ta
    >>> ta.features.distance_cost(ta.read("csl")).operations
    2773650.0
    """
    return _Plan(graphs, pairs, weighted).cost


def _keys_of_floats(values: Floats, prime: int) -> Integers:
    ring, infinite = ring_of(prime), values == np.inf
    keys = encode(np.where(infinite, 0, values), len(values), ring)
    multiply_each(keys, np.full(len(keys), ring[PLAIN]), ring)
    keys[infinite] = INFINITE_KEY
    return keys


class _Plan:
    """A valid request, and its cost."""

    def __init__(self, data: Any, choice: PairChoice, weighted: bool) -> None:
        self.graphs = graphs = as_graphs(data)
        self.lengths = checked_weights(graphs, "a shortest path") if weighted else None
        if self.lengths is not None and (self.lengths / _LARGEST_TOTAL).sum() > 1:
            raise InputError("the weights add up to more than a float holds: rescale them")
        self.pairs = pairs = Pairs(graphs, choice, by_source=True)
        self._node_items, forwards = _NO_ITEMS, (graphs.arcs.indptr, graphs.arcs.indices)
        self._meeting = self.lengths is None and not pairs.every
        one_way = self._meeting and graphs.directed
        self._ways = forwards, pattern_of(graphs).transposed()[:2] if one_way else forwards
        node_cost, bounds = 2.0 if self.lengths is None else 42.0, graphs.arc_offsets
        searches = 2.0 * (bounds[1:] - bounds[:-1]) + node_cost * graphs.sizes
        if pairs.every:
            self._segments, self._costs = graphs.node_offsets, searches * graphs.sizes
        else:
            self._node_items = offsets_of(count_keys(pairs.ends[:, 0], graphs.num_nodes))
            counts = self._node_items[1:] - self._node_items[:-1]
            sources = counts.nonzero()[0]
            costs, counts = searches[graphs.graph_of_node[sources]], counts[sources]
            if isinstance(choice, str):  # A search for neighbors seldom goes much past them.
                costs = np.minimum(costs, (20.0 if self._meeting else 200.0) * counts)
            elif self._meeting and costs.sum() > STEP_BUDGET / 8:
                costs = np.minimum(costs, self._meeting_cost() * counts)
            self._segments, self._costs = np.concatenate([sources, [graphs.num_nodes]]), costs
        self.cost = Cost(float(self._costs.sum()) + pairs.cost.operations, pairs.cost.memory)

    def solve(self, copies: int) -> Floats:
        graphs, pairs = self.graphs, self.pairs
        Cost(self.cost.operations, self.cost.memory * copies).require(
            f"shortest paths between {pairs}",
            "ask for an array of the pairs that you need, with few distinct first nodes",
        )
        result = np.empty(pairs.offsets[-1])
        if not len(result):
            return result
        lengths = _HOPS if self.lengths is None else self.lengths
        structure = graphs.arcs.indptr, graphs.arcs.indices, lengths
        owners = graphs.node_offsets, graphs.sizes, graphs.graph_of_node
        items = pairs.offsets, pairs.ends, self._node_items[:-1].copy(), self._node_items[1:]
        meeting, scratch = PerThread(self._meeting_scratch), PerThread(self._scratch)

        def search(start: int, stop: int) -> None:
            if not self._meeting or path_kernels.meet_sources(
                owners, self._ways, items, start, stop, meeting.get(), result
            ):
                path_kernels.search_sources(
                    owners, structure, items, start, stop, scratch.get(), result
                )

        # Hops are often all found early, and a thread's start would then outlast the work.
        costs = self._costs / 4 if self.lengths is None else self._costs
        map_chunks(search, chunks_by_cost(self._segments, costs), "Finding shortest paths")
        return result

    def _meeting_cost(self) -> float:
        """Return the mean operations for the hops of one pair, from a sample."""
        graphs, ends, scratch = self.graphs, self.pairs.ends, self._meeting_scratch()
        sample = ends[spread_sample(len(ends), _SAMPLES)]
        firsts = graphs.node_offsets[graphs.graph_of_node[sample[:, 0]]]
        rows = np.column_stack([firsts, sample]).tolist()
        return 4 * float(np.mean([path_kernels.meet(self._ways, *row, scratch)[1] for row in rows]))

    def _meeting_scratch(self) -> Indices:
        return np.zeros((3, int(self.graphs.sizes.max())), np.int32)

    def _scratch(self) -> tuple[Array, ...]:
        size, bounds = int(self.graphs.sizes.max()), self.graphs.arc_offsets
        offers = 0 if self.lengths is None else int((bounds[1:] - bounds[:-1]).max()) + 2
        return (
            np.full(size, float(path_kernels.UNREACHED)),
            np.empty(size + 1, np.int32),
            np.empty(offers),
            np.empty(offers, np.int32),
            np.full(size if offers else 0, np.inf),
        )
