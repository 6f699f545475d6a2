"""Transforms that widen the network: the preprocessing of the CONGEST paper's Theorems 9 and 10."""

import numpy as np
import torch

from tellapart.congest.protocols import sample_expander
from tellapart.runtime.arrays import Array, owners_of
from tellapart.runtime.errors import InputError, require_count
from tellapart.transforms.base import Transform
from tellapart.transforms.joined import Joined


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
        _mark(joined, add_virtual_nodes(joined), self.num_edge_types)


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
        count = len(joined.sizes)
        seeds = (
            torch.randint(2**62, (count,)).tolist() if self.seed is None else [self.seed] * count
        )
        drawn = [
            sample_expander(size, seed)[0].edges.T + first
            for size, seed, first in zip(joined.sizes.tolist(), seeds, joined.offsets, strict=False)
        ]
        kinds = _add_edges(joined, joined.sizes, np.hstack([joined.ends[:, :0], *drawn]))
        _mark(joined, kinds.clip(max=1), self.num_edge_types)


def add_virtual_nodes(joined: Joined) -> Array:
    """Add the virtual nodes. Return for each edge 0 if it is old, 1 if to one, 2 if from one."""
    sizes = joined.sizes + 1
    hubs = (sizes.cumsum() - 1)[owners_of(joined.offsets)]
    return _add_edges(joined, sizes, np.stack([joined.moved(sizes), hubs]))


def _add_edges(joined: Joined, sizes: Array, added: Array) -> Array:
    graphs = joined.graphs()  # This refuses edges that name no node, or join two graphs.
    old, new = len(graphs.arcs), added.shape[1]
    ends = np.hstack([joined.moved(sizes)[joined.ends], added, added[::-1]])
    order = joined.rebuild(sizes, ends, np.append(np.arange(old), np.full(2 * new, -1)))
    return np.repeat([0, 1, 2], [old, new, new])[order]


def _require_types(joined: Joined, count: int) -> None:
    types = joined.fields.get("edge_type")
    if types is not None and types.numel() and (largest := int(types.max())) >= count:
        raise InputError(
            f"edge_type holds {largest}, which would also mark a virtual edge: give "
            "num_edge_types, the number of types in the whole data set"
        )


def _mark(joined: Joined, kinds: Array, first_type: int) -> None:
    marks = torch.from_numpy(np.where(kinds > 0, kinds - 1 + first_type, 0))
    if (types := joined.fields.get("edge_type")) is not None:
        marks = types + marks.to(types).view_as(types)
    joined.add("edge", "edge_type", marks)
