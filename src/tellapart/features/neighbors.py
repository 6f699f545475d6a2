"""Common neighbors of given pairs of nodes."""

from typing import Any

import numpy as np

from tellapart.features.costs import Cost, PerThread
from tellapart.features.neighbor_kernels import count_common
from tellapart.features.pairs import PairChoice, listed_pairs
from tellapart.features.simple import simplified
from tellapart.graphs.arcs import Arcs
from tellapart.io.convert import as_graphs
from tellapart.runtime.arrays import Indices, Integers
from tellapart.runtime.threads import even_chunks, map_chunks

_PAIR_COST = 20


def common_neighbors(graphs: Any, pairs: PairChoice = "edges") -> Integers:
    """Count, for each pair, the other nodes that are joined to both of its ends.

    Direction, weights, loops and repeats of an edge do not count. ``pairs`` is ``"edges"``,
    ``"arcs"`` or an array, as in `tellapart.resistance`. A pair costs about the lesser degree of
    its ends, so hubs are cheap.

    >>> import networkx as nx
    >>> common_neighbors(nx.cycle_graph(6), [(0, 2), (0, 3)]).tolist()
    [1, 0]
    """
    graphs = as_graphs(graphs)
    arcs, ends = simplified(graphs), listed_pairs(graphs, pairs)
    cost, counts = _cost(arcs, ends), np.empty(len(ends), np.int64)
    cost.require("common neighbors", "ask for fewer pairs")
    marks = PerThread(lambda: np.zeros(graphs.num_nodes, np.int32))
    map_chunks(
        lambda start, stop: count_common(
            arcs.indptr, arcs.indices, ends[start:stop], marks.get(), counts[start:stop]
        ),
        even_chunks(len(ends), cost.operations / max(len(ends), 1)),
        "Counting common neighbors",
    )
    return counts


def common_neighbor_cost(graphs: Any, pairs: PairChoice = "edges") -> Cost:
    """Estimate the cost of `common_neighbors`."""
    graphs = as_graphs(graphs)
    return _cost(simplified(graphs), listed_pairs(graphs, pairs))


def _cost(arcs: Arcs, ends: Indices) -> Cost:
    degrees = (arcs.indptr[1:] - arcs.indptr[:-1]).take(ends)
    entries = float(np.minimum(degrees[:, 0], degrees[:, 1]).sum())
    return Cost(entries + _PAIR_COST * len(ends), 8.0 * len(arcs) + 30.0 * len(ends))
