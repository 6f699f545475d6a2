"""Transforms that widen the network: the preprocessing of the CONGEST paper's Theorems 9 and 10."""

import numpy as np
import torch

from tellapart.congest.expanders import expander_edges
from tellapart.runtime.errors import InputError, require_count
from tellapart.transforms.base import Transform
from tellapart.transforms.growing import Growth, grow, moved
from tellapart.transforms.joined import Joined, Level


class VirtualNode(Transform):
    """Give each graph a last node, joined both ways to all its others.

    As in PyG's transform of this name, new rows of all fields are zero, new weights are 1, and
    ``edge_type`` marks the new edges. Unlike that one, it keeps the graphs of a batch apart, and
    the marks are the same in every graph.

    Parameters
    ----------
    num_edge_types
        How many values ``edge_type`` has in the whole data set. Edges to the virtual node get this
        type, and edges from it the next.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> graph = VirtualNode()(ta.transforms.as_dataset(nx.path_graph(2))[0])
    >>> graph.edge_index.tolist(), graph.edge_type.tolist()
    ([[0, 1, 0, 1, 2, 2], [1, 0, 2, 2, 0, 1]], [0, 0, 1, 1, 2, 2])
    """

    def __init__(self, num_edge_types: int = 1) -> None:
        self.num_edge_types = require_count("num_edge_types", num_edge_types, 1)

    def change(self, joined: Joined) -> None:
        """Add the nodes and their edges."""
        _require_types(joined, self.num_edge_types)
        counts = joined.count("edge"), joined.num_nodes, joined.num_nodes
        steps = 0, self.num_edge_types, self.num_edge_types + 1
        _mark(joined, add_virtual_nodes(joined)["edge"], steps, counts)


class VirtualEdges(Transform):
    """Add random edges that by themselves connect each graph, about ``2 ln n`` at each node.

    They shorten all paths to about ``log n`` hops, as Theorem 10 needs, and ``edge_type`` marks
    them. A model that uses them is invariant in distribution only.

    Parameters
    ----------
    num_edge_types
        How many values ``edge_type`` has in the whole data set. New edges get this type.
    seed
        None draws new edges at each call, from PyTorch's generator. With a seed, a graph's edges
        depend only on that and on its number of nodes.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> VirtualEdges()(ta.transforms.as_dataset(nx.empty_graph(2))[0]).edge_type.tolist()
    [1, 1]
    """

    def __init__(self, num_edge_types: int = 1, *, seed: int | None = None) -> None:
        self.num_edge_types = require_count("num_edge_types", num_edge_types, 1)
        self.seed = None if seed is None else require_count("seed", seed)

    def change(self, joined: Joined) -> None:
        """Add the edges."""
        _require_types(joined, self.num_edge_types)
        seeds = np.empty(len(joined.sizes), np.int64)
        if self.seed is None:
            torch.from_numpy(seeds).random_()
        else:
            seeds.fill(self.seed % 2**63)
        added = expander_edges(joined.sizes, seeds.view(np.uint64))
        counts = joined.count("edge"), 2 * added.shape[1]
        edges = grow(joined, joined.sizes, added, added[::-1])["edge"]
        _mark(joined, edges, (0, self.num_edge_types), counts)


def add_virtual_nodes(joined: Joined) -> dict[Level, Growth]:
    """Add the virtual nodes, the edges to them, and then the edges from them."""
    sizes = joined.sizes + 1
    added = np.empty((2, joined.num_nodes), np.int64)
    added[0], added[1] = moved(joined, sizes), (np.add.accumulate(sizes) - 1).repeat(joined.sizes)
    return grow(joined, sizes, added, added[::-1])


def _require_types(joined: Joined, count: int) -> None:
    types = joined.fields.get("edge_type")
    if types is not None and types.numel() and (largest := int(types.max())) >= count:
        raise InputError(
            f"edge_type holds {largest}, which would also mark a virtual edge: give "
            "num_edge_types, the number of types in the whole data set"
        )


def _mark(joined: Joined, edges: Growth, steps: tuple[int, ...], counts: tuple[int, ...]) -> None:
    """Raise ``edge_type`` by each step in turn, for that count of edges."""
    marks = torch.from_numpy(edges.arranged(np.array(steps).repeat(counts)))
    if (types := joined.fields.get("edge_type")) is not None:
        marks = types + marks.to(types).view_as(types)
    joined.put("edge_type", marks, edges.offsets)
