"""Estimates of the subgraph tests."""

import numpy as np

from tellapart.features.costs import Cost
from tellapart.graphs.graphset import GraphSet
from tellapart.refinement.engine import stable_depths
from tellapart.runtime.arrays import Floats

PLAIN_ROUNDS = 48
"""About the engine's time on a subgraph, in rounds of hashing. After that many, it takes over."""


def subgraph_cost(graphs: GraphSet, radius: int, depth: int | None) -> Cost:
    """Estimate the colors of a subgraph test."""
    most = 2 * PLAIN_ROUNDS
    work = hashing_work(graphs, radius, most if depth is None else min(depth, most))
    return Cost(float(work.sum()), 160.0 * graphs.num_nodes + 48.0 * len(graphs.arcs))


def hashing_work(graphs: GraphSet, radius: int, depth: int | None) -> Floats:
    """Estimate the operations of hashing all the subgraphs of each graph."""
    sizes, arcs = graphs.sizes.astype(np.float64), np.diff(graphs.arc_offsets).astype(np.float64)
    branching, nodes = graphs.derived(_branching), sizes
    # Rounds go on until the mark has reached the far end, which takes long in a thin graph.
    rounds = 3 + np.minimum(np.log(sizes + 1) / np.log(np.maximum(branching, 1 + 1e-9)), sizes / 2)
    if radius >= 0:
        growth = radius * np.maximum(branching, 1) ** min(max(radius - 1, 0), 30)
        nodes = np.minimum(sizes, 1 + growth * arcs / np.maximum(sizes, 1))
        arcs, rounds = np.minimum(arcs, nodes * (branching + 1)), np.minimum(rounds, 3.0 + radius)
        if radius == 1:
            arcs = graphs.derived(_arcs_among_neighbors) / np.maximum(sizes, 1)
    elif depth is None or depth > rounds.min(initial=np.inf):
        # Degrees hide a long tail. A mark crosses the graph, while 1-WL meets in the middle.
        rounds = np.maximum(rounds, np.minimum(2 * graphs.derived(stable_depths), sizes / 2))
    rounds = np.minimum(rounds, np.inf if depth is None else depth)
    work: Floats = sizes * (rounds + 1) * (20 + 6 * nodes + 0.6 * arcs)
    return work


def _branching(graphs: GraphSet) -> Floats:
    """Return, for each graph, how many other arcs leave the end of an average arc."""
    degrees = np.diff(graphs.arcs.indptr).astype(np.float64)
    squares = np.bincount(graphs.graph_of_node, degrees * degrees, len(graphs))
    branching: Floats = squares / np.maximum(np.diff(graphs.arc_offsets), 1) - 1
    return branching


def _arcs_among_neighbors(graphs: GraphSet) -> Floats:
    """Bound, for each graph, the arcs in all its ego nets of radius 1."""
    degrees, tails = np.diff(graphs.arcs.indptr), graphs.arcs.tails()
    shared = np.minimum(degrees[tails], degrees[graphs.arcs.indices])
    return np.bincount(graphs.graph_of_node[tails], shared + 1.0, len(graphs)).astype(np.float64)
