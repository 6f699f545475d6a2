"""Common neighbors of given pairs of nodes."""

from typing import Any

import numpy as np

from tellapart.features.costs import Cost, PerThread
from tellapart.features.neighbor_kernels import count_common
from tellapart.features.pairs import PairChoice, Pairs
from tellapart.features.simple import simplified
from tellapart.graphs.arcs import count_keys, sort_order
from tellapart.io.convert import as_graphs
from tellapart.runtime.arrays import Integers
from tellapart.runtime.errors import InputError
from tellapart.runtime.threads import map_chunks, weighted_chunks

_ITEM_COST = 20


def common_neighbors(graphs: Any, pairs: PairChoice = "edges") -> Integers:
    """Count, for each pair, the other nodes that are joined to both of its ends.

    Direction, weights, loops and repeats of an edge do not count. ``pairs`` is ``"edges"``,
    ``"arcs"`` or an array, as in `tellapart.resistance`. A pair costs the lesser degree of its
    ends, so hubs are cheap.

    >>> import networkx as nx
    >>> common_neighbors(nx.cycle_graph(6), [(0, 2), (0, 3)]).tolist()
    [1, 0]
    """
    graphs = as_graphs(graphs)
    asked, nodes = Pairs(graphs, pairs), graphs.num_nodes
    if asked.every:
        raise InputError("common neighbors are counted for edges or for an array of pairs")
    common_neighbor_cost(graphs, asked.ends).require("common neighbors", "ask for fewer pairs")
    arcs = simplified(graphs)
    structure, degrees = (arcs.indptr, arcs.indices), np.diff(arcs.indptr)
    rising = degrees[asked.ends[:, :1]] < degrees[asked.ends[:, 1:]]
    ends = np.where(rising, asked.ends[:, ::-1], asked.ends)
    order = sort_order((ends[:, 0], nodes))
    ends, (found, counts) = np.ascontiguousarray(ends[order]), np.empty((2, len(ends)), np.int64)
    marks = PerThread(lambda: np.full(nodes, -1, np.int32))
    map_chunks(
        lambda start, stop: count_common(
            *structure, ends[start:stop], marks.get(), found[start:stop]
        ),
        weighted_chunks(np.append(0, degrees[ends[:, 1]].cumsum())),
        "Counting common neighbors",
    )
    counts[order] = found
    return asked.restored(counts, 0)


def common_neighbor_cost(graphs: Any, pairs: PairChoice = "edges") -> Cost:
    """Estimate the cost of `common_neighbors`."""
    graphs = as_graphs(graphs)
    ends, arcs = Pairs(graphs, pairs).ends, len(graphs.arcs)
    degrees = np.diff(graphs.arcs.indptr)
    if graphs.directed:
        degrees = degrees + count_keys(graphs.arcs.indices, graphs.num_nodes)
    entries = float(np.minimum(*degrees[ends.T]).sum())
    return Cost(entries + _ITEM_COST * (arcs + len(ends)), 30.0 * arcs + 50.0 * len(ends))
