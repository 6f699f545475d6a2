"""The public `refine`."""

from functools import cached_property
from typing import Any

import numpy as np

from tellapart.graphs.graphset import GraphSet
from tellapart.io.convert import as_graphs
from tellapart.models.model import Model, make_request, own_nodes, preprocess
from tellapart.models.parts import Colors
from tellapart.refinement.error_bounds import certainty
from tellapart.refinement.multisets import combine
from tellapart.refinement.relations import Direction
from tellapart.runtime.arrays import Array, Indices
from tellapart.runtime.errors import InputError, require_count


class Coloring:
    """The classes that a model leaves together. Colors compare only within one result.

    Attributes
    ----------
    node_colors, graph_colors
        One integer for each node and graph, in input order, numbered from 0 without gaps. Nodes
        that a step added are left out.
    model
        The model that was run.
    depth
        The depth that was asked for. With none, the first depth at which the colors are stable;
        above 1-WL, at which each graph's own colors are stable and the graph colors are final.
    stable
        Whether it is known that more rounds would split no class.
    error_bound
        0 if the result is exact. Otherwise a bound on the chance that some classes were merged.
        Different colors always prove a difference.
    """

    def __init__(
        self, model: Model, graphs: GraphSet, built: GraphSet, colors: Colors, depth: int | None
    ) -> None:
        self.model, self.stable, self.error_bound = model, colors.stable, colors.error
        self.depth = colors.depth if depth is None else depth
        self._graphs, self._built, self._colors = graphs, built, colors

    def __repr__(self) -> str:
        return f"Coloring({self.model}, depth {self.depth}, {certainty(self.error_bound)})"

    @property
    def exact(self) -> bool:
        """Whether equal colors prove that the model cannot tell two items apart."""
        return not self.error_bound

    @cached_property
    def node_colors(self) -> Indices:
        colors = self._colors.nodes()
        if len(colors) == self._graphs.num_nodes:
            return colors
        return combine(colors[own_nodes(self._graphs, self._built)])

    @cached_property
    def graph_colors(self) -> Indices:
        return self._colors.graphs()

    def pair_colors(self, pairs: Any) -> Indices:
        """Color pairs of nodes, given as positions in the set in an array of shape (pairs, 2).

        The order within a pair counts only if the set is directed. Tuple tests give the color of
        (u, v, ..., v); GD-WL the colors of the ends with their distance and relation; subgraph
        tests those with the color of each end in the other's subgraph; ``iso`` the orbit; and
        ``wl`` the colors of the ends. Above 1-WL this runs the test again, and colors compare only
        within one call.
        """
        pairs = own_nodes(self._graphs, self._built)[_checked_pairs(self._graphs, pairs)]
        if self._graphs.directed:
            return self._colors.pairs(pairs)
        to, fro = self._colors.pairs(np.concatenate([pairs, pairs[:, ::-1]])).reshape(2, -1)
        return combine(np.minimum(to, fro), np.maximum(to, fro))


def refine(
    graphs: Any,
    model: str | Model = "wl",
    depth: int | None = None,
    *,
    direction: Direction = "both",
    seed: int = 0,
) -> Coloring:
    """Color the nodes and graphs of a set, in one joint color space.

    Two items get the same color exactly when the model cannot tell them apart. Under 1-WL the
    result is exact, and takes O((n + m) log n) time and O(n + m) memory at any depth. Higher tests
    hold one graph at a time and may merge classes, with a chance below 2^-40; they never split one.

    Parameters
    ----------
    graphs
        Anything that `as_graphs` takes.
    model
        A `Model` or its text form, such as ``"wl+walks:8"`` or ``"2-fwl"``.
    depth
        The number of rounds; 0 gives the input labels. By default, refine until stable.
    direction
        ``"both"`` sees incoming and outgoing arcs apart. ``"incoming"`` sees only the messages
        that a plain PyG layer receives; tests that look at all pairs see both anyway.
    seed
        Draws the hashes and primes of a probabilistic model.

    Raises
    ------
    LimitError
        If the model's estimate passes a limit. The message names a cheaper model.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> coloring = ta.refine([nx.path_graph(4), nx.star_graph(3)])
    >>> coloring.graph_colors.tolist(), coloring.depth
    ([0, 1], 2)
    >>> len(set(ta.refine("csl", "2-fwl").graph_colors))
    10
    """
    model, request = Model.parse(model), make_request(depth, direction, require_count("seed", seed))
    graphs = as_graphs(graphs)
    built, error = preprocess(model, graphs, request)
    colors = model.test.colors(built, request)
    colors = colors._replace(error=colors.error + error) if error else colors
    return Coloring(model, graphs, built, colors, request.depth)


def _checked_pairs(graphs: GraphSet, given: Any) -> Array:
    try:
        pairs = np.asarray(given) if len(given) else np.empty((0, 2), np.int64)
    except (TypeError, ValueError):
        raise InputError("pairs must be an array, or a list, of two node positions each") from None
    if pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.dtype.kind not in "iu":
        raise InputError(f"pairs must be integers of shape (pairs, 2), not of shape {pairs.shape}")
    if len(pairs) and not 0 <= pairs.min() <= pairs.max() < graphs.num_nodes:
        raise InputError(f"pairs must name nodes from 0 to {graphs.num_nodes - 1}")
    owners = graphs.graph_of_node[pairs]
    if len(crossing := np.flatnonzero(owners[:, 0] != owners[:, 1])):
        raise InputError(f"pair {crossing[0]} joins nodes of different graphs")
    return pairs.astype(np.int64)
