"""The graphs that the model runs on: simple and undirected. A set counts as one network."""

from dataclasses import replace
from typing import Any

import numpy as np

from tellapart.graphs.arcs import Arcs, sort_order
from tellapart.graphs.graphset import GraphSet
from tellapart.io.convert import as_graphs
from tellapart.runtime.arrays import Array, Indices, Integers, offsets_of
from tellapart.runtime.errors import InputError


def as_network(graph: Any) -> GraphSet:
    """Return the input as a `GraphSet`, and refuse it unless it is simple and undirected."""
    graphs = as_graphs(graph)
    if not graphs.arcs.simple:
        raise InputError(
            f"the CONGEST model needs a simple undirected graph, and this one has "
            f"{extras_of(graphs)}: pass tellapart.congest.underlying(graph)"
        )
    return graphs


def wl_network(graph: Any, edge_labels: bool) -> GraphSet:
    """Return `as_network` of the input, with its edge labels only if they are to count."""
    network = as_network(graph)
    return network if edge_labels or network.arcs.labels is None else underlying(network)


def extras_of(graphs: GraphSet) -> str:
    """Name what keeps graphs from being simple and undirected."""
    arcs = graphs.arcs
    kinds = {
        "one-way arcs": arcs.directed,
        "loops": arcs.has_loops,
        "parallel edges": arcs.has_parallel,
    }
    return " and ".join(kind for kind, present in kinds.items() if present)


def underlying(graphs: Any) -> GraphSet:
    """Return the simple undirected graphs that join the same nodes.

    Node labels and ids are kept. Direction, loops, repeats, edge labels and targets are dropped.

    >>> import networkx as nx
    >>> underlying(nx.DiGraph([(0, 1), (1, 0), (1, 2), (2, 2)]))
    GraphSet(1 graphs, 3 nodes, 2 edges)
    """
    whole = as_graphs(graphs)
    old = whole.arcs
    if old.simple:
        arcs = old if old.labels is None else Arcs(old.indptr, old.indices)
    else:
        arcs = simple_arcs(whole.num_nodes, old.tails(), old.indices)
    return replace(whole, arcs=arcs, input_arcs=None, targets=None, splits=())


def largest_component(graph: Any) -> GraphSet:
    """Return the largest connected component, with its ids and labels.

    A graph that is not simple and undirected is first replaced by the `underlying` one.

    >>> import networkx as nx
    >>> largest_component(nx.Graph([(0, 1), (2, 3), (3, 4)]))
    GraphSet(1 graphs, 3 nodes, 2 edges)
    """
    from scipy.sparse.csgraph import connected_components

    whole = as_graphs(graph)
    whole = whole if whole.arcs.simple else underlying(whole)
    if not whole.num_nodes:
        return whole
    matrix = whole.adjacency()
    matrix.data[:] = 1  # An edge of weight 0 still connects.
    components = connected_components(matrix, connection="strong")[1]
    kept = components == components[np.bincount(components)[components].argmax()]
    nodes, old = np.flatnonzero(kept), whole.arcs
    arcs = np.flatnonzero(kept[old.indices])
    heads = (kept.cumsum(dtype=np.int32) - np.int32(1))[old.indices[arcs]]
    labels = None if old.labels is None else old.labels.take(arcs)
    weights = None if old.weights is None else old.weights[arcs]
    return GraphSet(
        offsets_of([len(nodes)]),
        Arcs(offsets_of(degrees_of(whole)[nodes]), heads, labels, weights),
        None if whole.node_labels is None else whole.node_labels.take(nodes),
        node_ids=whole.ids_of_nodes(nodes),
        source=whole.source,
    )


def simple_arcs(size: int, tails: Array, heads: Array) -> Arcs:
    """Return both directions of each distinct pair of different nodes."""
    from scipy.sparse import csr_array

    apart = tails != heads
    tails, heads = tails[apart], heads[apart]
    one_way = csr_array((np.ones(len(tails), np.bool_), (tails, heads)), shape=(size, size))
    both = (one_way + one_way.T).tocsr()
    both.sort_indices()
    return Arcs(both.indptr.astype(np.int32), both.indices.astype(np.int32))


def network_of(size: int, tails: Array, heads: Array) -> GraphSet:
    """Return the simple graph with these edges."""
    return GraphSet(offsets_of([size]), simple_arcs(size, tails, heads))


def degrees_of(graph: GraphSet) -> Indices:
    """Return the number of ports of each node."""
    return np.diff(graph.arcs.indptr)


def far_ports(graph: GraphSet) -> Indices:
    """Return, for each arc, the port at which its head hears it."""
    arcs = graph.arcs
    ports: Indices = sort_order((arcs.indices, graph.num_nodes)) - arcs.indptr[arcs.indices]
    return ports


def depths_from(graph: GraphSet, roots: Array) -> Integers:
    """Return each node's distance from the nearest root, or -1 where there is no path."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order

    # One search from an extra node, with an arc to each root, serves all graphs of a set.
    size, arcs = graph.num_nodes, graph.arcs
    heads = np.concatenate([arcs.indices, roots], dtype=np.int32)
    indptr = np.append(arcs.indptr, np.int32(len(heads)))
    matrix = csr_array((np.ones(len(heads)), heads, indptr), shape=(size + 1, size + 1))
    above = breadth_first_order(matrix, size)[1]
    depths = (above >= 0).astype(np.int64)
    above[above < 0] = size
    while (above != size).any():  # Each pass doubles the jump toward the extra node.
        depths += depths[above]
        above = above[above]
    return depths[:size] - 1


def require_connected(graph: GraphSet, what: str) -> Integers:
    """Return the distances from node 0, and refuse a graph in which some are infinite."""
    depths = depths_from(graph, np.arange(min(graph.num_nodes, 1)))
    if apart := int((depths < 0).sum()):
        raise DisconnectedError(what, apart, graph.num_nodes)
    return depths


class DisconnectedError(InputError):
    """A protocol that needs a connected graph was given another."""

    def __init__(self, what: str, apart: int, size: int) -> None:
        super().__init__(what, apart, size)
        self.problem = (
            f"{what} needs a connected graph, but {apart:,} of the {size:,} nodes "
            "have no path to node 0"
        )

    def __str__(self) -> str:
        return f"{self.problem}: pass tellapart.congest.largest_component(graph)"
