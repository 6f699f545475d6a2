"""Bridges and cut vertices, read from resistances alone.

This is Theorem 8 of the CONGEST paper: after that preprocessing, a global question is a local one.
Equalities are tested on residues, because no tolerance can tell a cut vertex from a near miss.
"""

from typing import Any

import numpy as np

from tellapart.features.operators import require_undirected
from tellapart.features.residues import choose_primes
from tellapart.features.resistances import resistance_bits, resistance_keys, resistance_residues
from tellapart.features.substructures import simple_arcs
from tellapart.graphs.arcs import Arcs
from tellapart.graphs.graphset import GraphSet
from tellapart.io.convert import as_graphs
from tellapart.runtime.arrays import Bools


def bridges(graphs: Any, *, seed: int = 0) -> Bools:
    """Mark the rows of `GraphSet.edges` whose resistance is 1: the bridges.

    Weights are ignored, and an edge with a parallel twin is no bridge. No bridge is ever missed.
    The chance, over the primes that ``seed`` draws, that any other edge is marked is below 2^-40.
    The cost is that of `resistance_keys`.

    >>> import networkx as nx, tellapart as ta
    >>> ta.features.bridges(nx.lollipop_graph(3, 1)).tolist()
    [False, False, False, True]
    """
    graphs = as_graphs(graphs)
    keys = resistance_keys(_unweighted(graphs), "arcs", seed=seed)
    marked: Bools = (keys[graphs.edge_arcs] == 1).all(axis=1)
    return marked


def cut_vertices(graphs: Any, *, seed: int = 0) -> Bools:
    """Mark each node ``u`` with neighbors such that ``R(s, t) = R(s, u) + R(u, t)``: cut vertices.

    One neighbor ``s`` is tried against all others, since some other lies across the cut if there
    is one. The guarantee is that of `bridges`.

    >>> import networkx as nx, tellapart as ta
    >>> ta.features.cut_vertices(nx.lollipop_graph(3, 1)).tolist()
    [False, False, True, False]
    """
    graphs = _unweighted(as_graphs(graphs))
    tails, heads = simple_arcs(graphs)
    firsts = tails.searchsorted(tails)
    others = np.flatnonzero(firsts != np.arange(len(tails)))
    nodes, one, other = tails[others], heads[firsts[others]], heads[others]
    pairs = np.stack([np.concatenate([one, one, nodes]), np.concatenate([other, nodes, other])], 1)
    primes = choose_primes(seed, len(pairs), resistance_bits(graphs))
    keys = resistance_residues(graphs, pairs, primes).reshape(3, len(nodes), len(primes))
    without_residue = (keys >= primes).any(axis=0)
    adds_up = (((keys[1] + keys[2]) % primes == keys[0]) | without_residue).all(axis=1)
    marked = np.zeros(graphs.num_nodes, np.bool_)
    marked[nodes[adds_up]] = True
    return marked


def _unweighted(graphs: GraphSet) -> GraphSet:
    require_undirected(graphs, "resistance")
    if graphs.arcs.weights is None:
        return graphs
    return GraphSet(graphs.node_offsets, Arcs(graphs.arcs.indptr, graphs.arcs.indices))
