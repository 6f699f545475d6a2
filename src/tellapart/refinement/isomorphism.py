"""Exact label-preserving isomorphism: classes of graphs, orbits of nodes and pairs, mappings."""

import numpy as np

from tellapart.graphs.building import concatenate
from tellapart.graphs.graphset import GraphSet
from tellapart.refinement.bliss import Encoded
from tellapart.refinement.engine import graph_colors, refine_graphs
from tellapart.refinement.multisets import combine, multiset_classes
from tellapart.refinement.pieces import Pieces
from tellapart.runtime.arrays import Array, Indices, positions_of


def isomorphism_classes(graphs: GraphSet, colors: Indices | None = None) -> Indices:
    """Number the graphs by isomorphism class, given their stable node colors if known."""
    colors = refine_graphs(graphs).colors if colors is None else colors
    classes = graph_colors(graphs, colors)
    shared = np.flatnonzero(np.bincount(classes)[classes] > 1)
    if not len(shared):
        return classes
    part = graphs if len(shared) == len(graphs) else graphs[shared]
    pieces = Pieces(part, colors[positions_of(graphs.node_offsets, shared)])
    kinds = pieces.classify(~pieces.settled)[0]
    apart = np.zeros(len(graphs), np.int32)
    apart[shared] = multiset_classes(part.node_offsets, kinds[pieces.of_node], classes[shared])[0]
    return combine(classes, apart)


def node_orbits(graphs: GraphSet, colors: Indices | None = None) -> Indices:
    """Number the nodes, alike where an isomorphism of their graphs maps one to the other.

    No model that is equivariant, and sees one graph at a time, separates such nodes.
    """
    colors = refine_graphs(graphs).colors if colors is None else colors
    return _orbits(graphs, Pieces(graphs, colors))


def pair_orbits(graphs: GraphSet, pairs: Array, colors: Indices | None = None) -> Indices:
    """Number pairs of nodes as `node_orbits` does nodes. Order counts if the set is directed."""
    colors = refine_graphs(graphs).colors if colors is None else colors
    pieces = Pieces(graphs, colors)
    ends = _orbits(graphs, pieces)[pairs]
    homes = pieces.of_node[pairs]
    # Pieces move independently, so only ends in one piece can constrain each other.
    together = homes[:, 0] == homes[:, 1]
    ends = ends if graphs.directed else np.sort(ends, axis=1)
    classes = combine(ends[:, 0], ends[:, 1], together)
    doubtful = np.flatnonzero(
        together & ~pieces.discrete[homes[:, 0]] & (np.bincount(classes)[classes] > 1)
    )
    forms: dict[bytes, int] = {}
    apart = np.zeros(len(pairs), np.int32)
    for item, (nodes, entries) in zip(doubtful, pieces.each(homes[doubtful, 0]), strict=True):
        first, second = pairs[item]
        marks = (nodes == first) + (nodes == second) * (2 if graphs.directed else 1)
        key = Encoded(4 * colors[nodes].astype(np.int64) + marks, *entries).canonical()[0]
        apart[item] = forms.setdefault(key, len(forms))
    return combine(classes, apart)


def _orbits(graphs: GraphSet, pieces: Pieces) -> Indices:
    kinds, places = pieces.classify(~pieces.settled, orbits=True)
    kinds, colors = kinds[pieces.of_node], pieces.colors
    classes = multiset_classes(graphs.node_offsets, kinds, graph_colors(graphs, colors))[0]
    return combine(classes[graphs.graph_of_node], colors, kinds, places)


def isomorphism(first: GraphSet, second: GraphSet) -> Indices | None:
    """Return the node of the second graph that each node of the first maps to, or None."""
    both, size = concatenate([first, second]), first.num_nodes
    colors = refine_graphs(both).colors
    if graph_colors(both, colors).max():
        return None
    pieces = Pieces(both, colors)
    kinds, places = pieces.classify(~pieces.discrete)
    kinds = kinds[pieces.of_node]
    order = np.lexsort((colors, places, pieces.of_node, kinds, both.graph_of_node))
    if (kinds[order[:size]] != kinds[order[size:]]).any():
        return None
    mapping = np.empty(size, np.int32)
    mapping[order[:size]] = order[size:] - size
    return mapping
