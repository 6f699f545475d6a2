"""Common neighbors of given pairs of nodes."""

from typing import Any

import numpy as np

from tellapart.features.costs import Cost
from tellapart.features.pairs import PairChoice, Pairs
from tellapart.io.convert import as_graphs
from tellapart.runtime.arrays import Integers
from tellapart.runtime.errors import InputError
from tellapart.runtime.threads import map_chunks, weighted_chunks

_ENTRY_COST = 15


def common_neighbors(graphs: Any, pairs: PairChoice = "edges") -> Integers:
    """Count, for each pair, the other nodes that are joined to both of its ends.

    Direction, weights, loops and repeats of an edge do not count. ``pairs`` is ``"edges"``,
    ``"arcs"`` or an array, as in `tellapart.resistance`. A pair costs the degrees of its ends.

    >>> import networkx as nx
    >>> common_neighbors(nx.cycle_graph(6), [(0, 2), (0, 3)]).tolist()
    [1, 0]
    """
    from scipy.sparse import csr_array

    graphs = as_graphs(graphs)
    asked, arcs = Pairs(graphs, pairs), graphs.arcs
    if asked.every:
        raise InputError("common neighbors are counted for edges or for an array of pairs")
    common_neighbor_cost(graphs, asked.ends).require("common neighbors", "ask for fewer pairs")
    entries = arcs.tails() != arcs.indices, arcs.indices, arcs.indptr
    matrix = csr_array(entries, shape=(graphs.num_nodes,) * 2, copy=True)
    joined = matrix + matrix.T

    def count(start: int, stop: int) -> Any:
        first, second = asked.ends[start:stop].T
        return joined[first].multiply(joined[second]).sum(axis=1)

    work = np.append(0, np.diff(joined.indptr)[asked.ends].sum(axis=1).cumsum())
    counts = map_chunks(count, weighted_chunks(work, _ENTRY_COST), "Counting common neighbors")
    return asked.restored(np.concatenate([np.empty(0, np.int64), *counts]), 0)


def common_neighbor_cost(graphs: Any, pairs: PairChoice = "edges") -> Cost:
    """Estimate the cost of `common_neighbors`."""
    graphs = as_graphs(graphs)
    ends, arcs = Pairs(graphs, pairs).ends, len(graphs.arcs)
    entries = float(np.diff(graphs.arcs.indptr)[ends].sum()) + len(ends) + 2 * arcs
    return Cost(_ENTRY_COST * entries, 30.0 * (arcs + len(ends)))
