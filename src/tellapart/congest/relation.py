"""The WL relation (Definition 2): are these colors one WL step after those?"""

from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np

from tellapart.congest.topology import wl_network
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Labels
from tellapart.refinement.engine import refine_graphs
from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import InputError

Colors: TypeAlias = Array | Sequence[Hashable]


def satisfies_wl(graph: Any, before: Colors, after: Colors, *, edge_labels: bool = False) -> bool:
    """Return whether two nodes agree in ``after`` exactly when their types under ``before`` do.

    A node's type is its color with the multiset of its neighbors' colors. With ``edge_labels``,
    each of those is paired with its edge's label. The answer is exact, and takes linear time.

    >>> import networkx as nx
    >>> satisfies_wl(nx.path_graph(3), [0, 0, 0], [2, 1, 2])
    True
    """
    return wl_violation(graph, before, after, edge_labels=edge_labels) is None


def wl_violation(
    graph: Any, before: Colors, after: Colors, *, edge_labels: bool = False
) -> tuple[int, int] | None:
    """Return two nodes that break the relation of `satisfies_wl`, or None if it holds.

    >>> import networkx as nx
    >>> wl_violation(nx.path_graph(3), [0, 0, 0], [1, 1, 1])
    (0, 1)
    """
    network = wl_network(graph, edge_labels)
    if not len(before) == len(after) == network.num_nodes:
        raise InputError(
            f"give one color for each of the {network.num_nodes:,} nodes, "
            f"not {len(before):,} before and {len(after):,} after"
        )
    colored = GraphSet(network.node_offsets, network.arcs, Labels.of(before))
    types = refine_graphs(colored, 1).colors
    by_type, by_color = _first_alike(types), _first_alike(Labels.of(after).codes)
    wrong = np.flatnonzero(by_type != by_color)
    if not len(wrong):
        return None
    return int(min(by_type[wrong[0]], by_color[wrong[0]])), int(wrong[0])


def _first_alike(codes: Array) -> Array:
    """Return, for each node, the first that has its code."""
    firsts = np.full(codes.max(initial=-1) + 1, len(codes), np.int32)
    np.minimum.at(firsts, codes, np.arange(len(codes), dtype=np.int32))
    alike: Array = firsts[codes]
    return alike
