"""The explicit graphs G' on which stable 1-WL does the work of a higher test.

Each graph's own nodes come first. Labels are codes, which compare only within one result.
"""

from collections.abc import Callable
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from tellapart.graphs.building import from_edges
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field
from tellapart.refinement.engine import initial_colors, refine_graphs
from tellapart.refinement.hashing import node_types
from tellapart.refinement.relations import relations_of
from tellapart.refinement.subgraph_kernels import DELETED
from tellapart.runtime.arrays import Array, Floats, Integers, owners_of
from tellapart.runtime.limits import require_memory

_BYTES_AN_EDGE = 300


class _Part(NamedTuple):
    node_labels: Array
    tails: Array
    heads: Array
    edge_labels: Array


def tuple_graph(graphs: GraphSet, order: int, folklore: bool) -> GraphSet:
    """Return the graph of the tuples, labelled by their atomic types.

    For k-WL, an edge labelled i joins tuples that differ only in place i. For k-FWL, a node for
    each tuple u and node w is joined to u by label 0, and by label i to u with w in place i.
    """

    def build(graph: int, types: Integers) -> _Part:
        size = len(types)
        tuples = np.indices([size] * order).reshape(order, -1)
        listed = np.argsort((tuples != tuples[0]).any(axis=0), kind="stable")
        places, tuples = listed.argsort(), tuples[:, listed]
        atoms = combinations_with_replacement(tuples, 2)
        labels = np.stack([types[u, v] for u, v in atoms], axis=1)
        steps = size ** np.arange(order - 1, -1, -1)[:, None, None]
        others = places[listed[:, None] + (np.arange(size) - tuples[:, :, None]) * steps]
        own = np.broadcast_to(np.arange(len(listed))[:, None], others.shape)
        if not folklore:
            once = own < others
            return _Part(labels, own[once], others[once], 1 + once.nonzero()[0])
        added = len(listed) + np.arange(own[0].size)
        return _Part(
            np.pad(labels, ((0, len(added)), (0, 0))),
            np.tile(added, order + 1),
            np.append(own[0], others),
            np.arange(order + 1).repeat(len(added)),
        )

    with np.errstate(over="ignore"):
        edges = 2 * (order + 1) * graphs.sizes.astype(np.float64) ** (order + 1)
    return _assemble(graphs, build, edges, undirected=True)


def complete_graph(graphs: GraphSet, distance_keys: Callable[[GraphSet], Array]) -> GraphSet:
    """Return the complete graph, with each pair's distance and relation as its label."""

    def build(graph: int, types: Integers) -> _Part:
        keys = distance_keys(graphs[graph]).view(np.int64).reshape(*types.shape, -1)
        tails, heads = np.indices(types.shape).reshape(2, -1)[
            :, ~np.eye(len(types), dtype=bool).ravel()
        ]
        labels = np.column_stack([types.diagonal(), keys.diagonal().T])
        return _Part(
            labels, tails, heads, np.column_stack([types[tails, heads], keys[tails, heads]])
        )

    return _assemble(graphs, build, graphs.sizes.astype(np.float64) ** 2, undirected=False)


def subgraph_union(graphs: GraphSet, radius: int) -> GraphSet:
    """Return all the subgraphs side by side, each joined to a node for its root.

    That node carries the root's stable 1-WL color, and keeps the subgraphs' colors nested.
    """
    colors, labels = refine_graphs(graphs).colors, initial_colors(graphs)

    def build(graph: int, types: Integers) -> _Part:
        size, span = len(types), slice(*graphs.node_offsets[graph : graph + 2])
        own = np.eye(size, dtype=np.bool_)
        inside = own if radius >= 0 else ~(own & (radius == DELETED))
        for _ in range(min(radius, size)):
            inside = inside @ (types != 0)
        roots, nodes = inside.nonzero()
        copies = size - 1 + inside.cumsum().reshape(size, size)
        tails, heads = types.nonzero()
        homes, entries = (inside[:, tails] & inside[:, heads]).nonzero()
        # An entry on the diagonal also names the node's label, which the copy has anyway.
        tails, heads = tails[entries], heads[entries]
        return _Part(
            np.append(-1 - colors[span], 2 * labels[span][nodes] + (roots == nodes)),
            np.concatenate([copies[homes, tails], roots, copies[inside]]),
            np.concatenate([copies[homes, heads], copies[inside], roots]),
            np.append(types[tails, heads], np.zeros(2 * len(roots), np.int64)),
        )

    edges = graphs.sizes * (3.0 * graphs.sizes + 2 * np.diff(graphs.arc_offsets))
    return _assemble(graphs, build, edges, undirected=False)


def _assemble(
    graphs: GraphSet, build: Callable[[int, Integers], _Part], edges: Floats, undirected: bool
) -> GraphSet:
    """Join what ``build(graph, types)`` returns for each graph with nodes.

    ``types`` codes each pair's relation above 0, and each node's label with its loops below 0.
    """
    advice = "tellapart.refine gives the same classes without building it"
    require_memory(_BYTES_AN_EDGE * float(edges.sum()), "the auxiliary graph", advice)
    relations = relations_of(graphs)
    tails = owners_of(relations.indptr)
    codes = 1 + (relations.codes if len(relations.codes) else np.zeros_like(tails))
    kinds = -1 - node_types(graphs)
    parts, sizes = [], np.zeros(len(graphs), np.int64)
    for graph in np.flatnonzero(graphs.sizes).tolist():
        first, stop = graphs.node_offsets[graph : graph + 2].tolist()
        entries = slice(relations.indptr[first], relations.indptr[stop])
        types = np.zeros((stop - first, stop - first), np.int64)
        types[tails[entries] - first, relations.indices[entries] - first] = codes[entries]
        np.fill_diagonal(types, kinds[first:stop])
        parts.append(build(graph, types))
        sizes[graph] = len(parts[-1].node_labels)
    if not parts:
        return graphs
    whole = _Part(*map(np.concatenate, zip(*parts, strict=True)))
    shifts = (sizes.cumsum() - sizes)[sizes > 0].repeat([len(part.tails) for part in parts])
    return from_edges(
        sizes,
        whole.tails + shifts,
        whole.heads + shifts,
        undirected=undirected,
        node_fields=[Field("type", whole.node_labels)],
        edge_fields=[Field("relation", whole.edge_labels)],
        graph_ids=graphs.graph_ids,
    )
