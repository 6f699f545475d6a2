"""Twins: nodes with the same weighted neighbors, which an automorphism therefore swaps."""

import numpy as np

from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Indices, owners_of, positions_of


def first_twins(graphs: GraphSet) -> Indices:
    """Return, for each node of undirected graphs, a twin that stands for it, or else itself.

    Hashes only propose twins. Each is then compared arc by arc.

    >>> import networkx as nx, tellapart as ta
    >>> first_twins(ta.as_graphs(nx.star_graph(3))).tolist()
    [0, 1, 1, 1]
    """
    arcs, nodes = graphs.arcs, np.arange(graphs.num_nodes, dtype=np.int32)
    words = np.random.default_rng(0).integers(0, 2**64, len(nodes), np.uint64)[arcs.indices]
    if arcs.weights is not None:
        bits = arcs.weights.view(np.uint64)
        words *= bits ^ bits >> np.uint64(32)
    hashes = np.diff(np.append(np.uint64(0), words.cumsum())[arcs.indptr])
    _, firsts, classes = np.unique(hashes, return_index=True, return_inverse=True)
    twins, degrees = firsts[classes].astype(np.int32), np.diff(arcs.indptr)
    twins = np.where(degrees[twins] == degrees, twins, nodes)
    mirrored = positions_of(arcs.indptr, twins)
    differs = arcs.indices[mirrored] != arcs.indices
    if arcs.weights is not None:
        differs |= arcs.weights[mirrored] != arcs.weights
    strangers = owners_of(arcs.indptr)[differs]
    twins[strangers] = strangers
    return twins
