"""Transforms that add structural features and leave the graph as it is."""

import numpy as np
import torch
from torch import Tensor

from tellapart import features
from tellapart.features.operators import OPERATORS, Operator
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Array, offsets_of, owners_of, positions_of
from tellapart.runtime.errors import InputError, require_choice, require_count
from tellapart.runtime.limits import require_indexable, require_memory
from tellapart.transforms.base import Transform
from tellapart.transforms.joined import Joined
from tellapart.transforms.values import as_tensor, finite

_DISTANCES = ("hops", "shortest-path", "resistance")


class AddClosedWalks(Transform):
    """Add each node's closed walks of lengths 0 to ``length``: the algebraic paper's input (14).

    Parameters
    ----------
    length, operator, scaled
        As in `tellapart.closed_walks`, but scaled by default: a count ``c`` of length ``k`` becomes
        ``log(1 + c) / k``. Weights are read from ``edge_weight``.
    attr_name
        The field to write. None appends to ``x``, as in PyG. An integer ``x`` then becomes floats
        of the same values, so keep a name if your model embeds ``x``.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> triangle = ta.transforms.as_dataset(nx.cycle_graph(3))[0]
    >>> AddClosedWalks(4, scaled=False)(triangle).closed_walks[0].tolist()
    [1.0, 0.0, 2.0, 2.0, 6.0]
    """

    def __init__(
        self,
        length: int,
        attr_name: str | None = "closed_walks",
        *,
        operator: Operator = "adjacency",
        scaled: bool = True,
    ) -> None:
        require_choice("operator", operator, OPERATORS)
        self.length, self.attr_name = require_count("length", length), attr_name
        self.operator, self.scaled = operator, scaled

    def change(self, joined: Joined) -> None:
        """Add the walks."""
        counts = features.closed_walks(
            joined.graphs(), self.length, self.operator, scaled=self.scaled
        )
        if not self.scaled and counts.size and abs(counts).max() > np.finfo(np.float32).max.item():
            raise InputError(f"closed walks of length {self.length} overflow: use scaled=True")
        joined.add("node", self.attr_name, as_tensor(counts.astype(np.float64, copy=False)))


class AddRandomWalkPE(Transform):
    """Add the probabilities that a random walk is back after 1 to ``walk_length`` steps.

    This replaces PyG's transform of the same name and signature. Unlike that one, it steps along
    an edge in proportion to ``edge_weight``, and adds up parallel edges at every size of graph.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> triangle = ta.transforms.as_dataset(nx.cycle_graph(3))[0]
    >>> AddRandomWalkPE(4)(triangle).random_walk_pe[0].tolist()
    [0.0, 0.5, 0.25, 0.375]
    """

    def __init__(self, walk_length: int, attr_name: str | None = "random_walk_pe") -> None:
        self.walk_length = require_count("walk_length", walk_length, 1)
        self.attr_name = attr_name

    def change(self, joined: Joined) -> None:
        """Add the probabilities."""
        returns = features.closed_walks(joined.graphs(), self.walk_length, "random-walk")
        joined.add("node", self.attr_name, as_tensor(returns[:, 1:]))


class AddEdgeResistance(Transform):
    """Add the effective resistance between the ends of each edge, which is 1 on a plain bridge.

    Graphs must be undirected, and ``edge_weight`` holds conductances. ``attr_name=None`` appends to
    ``edge_attr``. An edge of weight 0 between two components gets -1.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> square = ta.transforms.as_dataset(nx.cycle_graph(4))[0]
    >>> AddEdgeResistance()(square).edge_resistance[0].tolist()
    [0.75]
    """

    def __init__(self, attr_name: str | None = "edge_resistance") -> None:
        self.attr_name = attr_name

    def change(self, joined: Joined) -> None:
        """Add the resistances."""
        graphs = joined.graphs()
        values = finite(features.resistance(graphs, "arcs"))[graphs.input_arcs]
        joined.add("edge", self.attr_name, as_tensor(values[:, None]))


class AddSubstructureCounts(Transform):
    """Add how many cycles, then cliques, of each size from 3 contain each node.

    Parameters
    ----------
    cycles, cliques
        The largest size of each kind, or None to leave that kind out.
    attr_name
        As in `AddClosedWalks`.
    scaled
        Whether a count ``c`` becomes ``log(1 + c)``.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> clique = ta.transforms.as_dataset(nx.complete_graph(4))[0]
    >>> AddSubstructureCounts(cycles=4, cliques=4, scaled=False)(clique).substructures[0].tolist()
    [3.0, 3.0, 3.0, 1.0]
    """

    def __init__(
        self,
        *,
        cycles: int | None = None,
        cliques: int | None = None,
        attr_name: str | None = "substructures",
        scaled: bool = True,
    ) -> None:
        if cycles is None and cliques is None:
            raise InputError("give cycles, cliques or both, as the largest size to count")
        self.cycles = None if cycles is None else require_count("cycles", cycles, 3)
        self.cliques = None if cliques is None else require_count("cliques", cliques, 3)
        self.attr_name, self.scaled = attr_name, scaled

    def change(self, joined: Joined) -> None:
        """Add the counts."""
        graphs = joined.graphs()
        kinds = (features.cycle_counts, self.cycles), (features.clique_counts, self.cliques)
        counts = np.hstack([count(graphs, size) for count, size in kinds if size])
        joined.add("node", self.attr_name, as_tensor(np.log1p(counts) if self.scaled else counts))


class AddDistances(Transform):
    """Add every ordered pair of each graph's nodes as ``pair_index``, and its distances.

    ``pair_index`` batches as ``edge_index`` does. Infinity is written -1. Time and memory follow
    the squared sizes of the graphs.

    Parameters
    ----------
    *distances
        One column each: ``"hops"`` (the default), ``"shortest-path"`` with ``edge_weight`` as
        lengths, or ``"resistance"``.
    attr_name
        The field for the distances.
    scaled
        Whether a finite distance ``d`` becomes ``log(1 + d)``.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> path = ta.transforms.as_dataset(nx.path_graph(3))[0]
    >>> AddDistances(scaled=False)(path).pair_distance.view(3, 3).tolist()
    [[0.0, 1.0, 2.0], [1.0, 0.0, 1.0], [2.0, 1.0, 0.0]]
    """

    def __init__(
        self, *distances: str, attr_name: str = "pair_distance", scaled: bool = True
    ) -> None:
        for distance in distances:
            require_choice("distance", distance, _DISTANCES)
        if not isinstance(attr_name, str):
            raise InputError("distances belong to pairs, not nodes or edges: give attr_name")
        self.distances, self.attr_name, self.scaled = distances or ("hops",), attr_name, scaled

    def change(self, joined: Joined) -> None:
        """Add the pairs and their distances."""
        graphs = joined.graphs()
        pairs, offsets = all_pairs(graphs)
        columns = [pair_distances(graphs, kind, self.scaled) for kind in self.distances]
        joined.put_pairs("pair_index", pairs, offsets)
        joined.put(self.attr_name, torch.cat(columns, dim=1), offsets)


def all_pairs(graphs: GraphSet) -> tuple[Array, Array]:
    """Return the ordered pairs of each graph, row by row, and where each graph's start."""
    counts = graphs.sizes.astype(np.int64) ** 2
    total = int(counts.sum())
    require_memory(80.0 * total, f"{total:,} pairs of nodes", "use a feature of edges")
    require_indexable(total, "pairs of nodes")
    firsts = owners_of(offsets_of(graphs.sizes.repeat(graphs.sizes)))
    seconds = positions_of(graphs.node_offsets, graphs.graph_of_node)
    return np.stack([firsts, seconds], dtype=np.int64), offsets_of(counts)


def pair_distances(graphs: GraphSet, kind: str, scaled: bool) -> Tensor:
    """Return one of the distances for each of `all_pairs`, as a column for a network."""
    if kind == "resistance":
        matrices = features.resistance(graphs, "each")
    else:
        matrices = features.distances(graphs, "each", weighted=kind != "hops")
    values = np.concatenate([np.empty(0), *matrices], axis=None)[:, None]
    return as_tensor(finite(np.log1p(values, out=values) if scaled else values))
