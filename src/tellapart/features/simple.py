"""The simple undirected graph under each graph: no direction, loops or repeated edges."""

import numpy as np

from tellapart.graphs.arcs import Arcs
from tellapart.graphs.counting import count_keys, sort_order
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import offsets_of


def simplified(graphs: GraphSet) -> Arcs:
    """Return the arcs of the simple graphs. Any labels and weights on them mean nothing.

    >>> import networkx as nx, tellapart as ta
    >>> simplified(ta.as_graphs(nx.DiGraph([(0, 0), (0, 1)]))).indices.tolist()
    [1, 0]
    """
    return graphs.arcs if graphs.arcs.simple else graphs.derived(_simplify)


def _simplify(graphs: GraphSet) -> Arcs:
    tails, heads, nodes = graphs.arcs.tails(), graphs.arcs.indices, graphs.num_nodes
    if graphs.directed:
        tails, heads = np.concatenate([tails, heads]), np.concatenate([heads, tails])
        order = sort_order((tails, nodes), (heads, nodes))
        tails, heads = tails[order], heads[order]
    kept = tails != heads
    kept[1:] &= (tails[1:] != tails[:-1]) | (heads[1:] != heads[:-1])
    return Arcs(offsets_of(count_keys(tails[kept], nodes)), heads[kept], flags=0)
