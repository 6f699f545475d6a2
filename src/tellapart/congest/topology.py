"""The graphs that the model runs on: simple and undirected. A set counts as one network."""

from dataclasses import replace
from typing import Any

import numpy as np

from tellapart.congest.topology_kernels import find_largest
from tellapart.features.path_kernels import UNREACHED, count_hops
from tellapart.graphs.arcs import Arcs
from tellapart.graphs.building import from_edges
from tellapart.graphs.counting import sort_order
from tellapart.graphs.graphset import GraphSet
from tellapart.io.convert import as_graphs
from tellapart.runtime.arrays import Array, Indices, frozen, offsets_of
from tellapart.runtime.errors import InputError


def as_network(graph: Any) -> GraphSet:
    """Return the input as a `GraphSet`, and refuse it unless it is simple and undirected."""
    graphs = as_graphs(graph)
    if not (arcs := graphs.arcs).simple:
        kinds = {
            "one-way arcs": arcs.directed,
            "loops": arcs.has_loops,
            "parallel edges": arcs.has_parallel,
        }
        extras = " and ".join(kind for kind, present in kinds.items() if present)
        raise InputError(
            f"the CONGEST model needs a simple undirected graph, and this one has {extras}: "
            "pass tellapart.congest.underlying(graph)"
        )
    return graphs


def wl_network(graph: Any, edge_labels: bool) -> GraphSet:
    """Return `as_network` of the input, with its edge labels only if they are to count."""
    network = as_network(graph)
    return network if edge_labels or network.arcs.labels is None else underlying(network)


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
        arcs = network_of(whole.num_nodes, old.tails(), old.indices).arcs
    return replace(whole, arcs=arcs, input_arcs=None, targets=None, splits=())


def largest_component(graph: Any) -> GraphSet:
    """Return the largest connected component, with its ids and labels.

    A graph that is not simple and undirected is first replaced by the `underlying` one.

    >>> import networkx as nx
    >>> largest_component(nx.Graph([(0, 1), (2, 3), (3, 4)]))
    GraphSet(1 graphs, 3 nodes, 2 edges)
    """
    whole = as_graphs(graph)
    whole = whole if whole.arcs.simple else underlying(whole)
    if not whole.num_nodes:
        return whole
    old, size = whole.arcs, whole.num_nodes
    hops, queue = np.full(size, UNREACHED, np.int32), np.empty(size + 1, np.int32)
    kept = np.zeros(size, np.bool_)
    kept[queue[slice(*find_largest(old.indptr, old.indices, hops, queue))]] = True
    nodes = np.flatnonzero(kept)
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


def network_of(size: int, tails: Array, heads: Array) -> GraphSet:
    """Return the simple graph with an edge for each distinct pair of different nodes."""
    apart = tails != heads
    built = from_edges([size], tails[apart], heads[apart], undirected=True, merge=True)
    return GraphSet(built.node_offsets, built.arcs)


def degrees_of(graph: GraphSet) -> Indices:
    """Return the number of ports of each node."""
    return np.diff(graph.arcs.indptr)


def renumbered(codes: Indices) -> Array:
    """Number the codes of labels that occur from 0, in their order."""
    numbers: Array = ((np.bincount(codes) > 0).cumsum() - 1)[codes]
    return numbers


def far_ports(graph: GraphSet) -> Indices:
    """Return, for each arc, the port at which its head hears it."""
    arcs = graph.arcs
    ports: Indices = sort_order((arcs.indices, graph.num_nodes)) - arcs.indptr[arcs.indices]
    return ports


def depths_from(graph: GraphSet, roots: Array) -> Indices:
    """Return each node's distance from the nearest root, or -1 where there is no path."""
    # One search from an extra node, with an arc to each root, serves all graphs of a set.
    size, arcs = graph.num_nodes, graph.arcs
    heads = frozen(np.concatenate([arcs.indices, roots], dtype=np.int32))
    indptr = frozen(np.append(arcs.indptr, np.int32(len(heads))))
    hops = np.full(size + 1, UNREACHED, np.int32)
    count_hops(indptr, heads, 0, size, 1, hops, np.empty(size + 2, np.int32))
    depths: Indices = np.maximum(hops[:size] - 1, -1)
    return depths


def _depths(graph: GraphSet) -> Indices:
    return frozen(depths_from(graph, np.arange(min(graph.num_nodes, 1))))


def require_connected(graph: GraphSet, what: str) -> Indices:
    """Return the distances from node 0, and refuse a graph in which some are infinite."""
    depths = graph.derived(_depths)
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
