"""The public `refine`."""

from dataclasses import dataclass
from typing import Any

from tellapart.io.convert import as_graphs
from tellapart.refinement.engine import graph_colors, refine_graphs
from tellapart.refinement.relations import Direction
from tellapart.runtime.arrays import Indices
from tellapart.runtime.errors import require_choice, require_count


@dataclass(frozen=True, eq=False)
class Coloring:
    """The classes that a model leaves together. Colors compare only within one result.

    Attributes
    ----------
    node_colors, graph_colors
        One integer for each node and graph, in input order, numbered from 0 without gaps.
    depth
        The depth that was asked for; with none, the first depth at which the colors are stable.
    stable
        Whether it is known that more rounds would split no class.
    """

    node_colors: Indices
    graph_colors: Indices
    depth: int
    stable: bool


def refine(
    graphs: Any, model: str = "wl", depth: int | None = None, *, direction: Direction = "both"
) -> Coloring:
    """Color the nodes and graphs of a set, in one joint color space.

    Two items get the same color exactly when the model cannot tell them apart. Under 1-WL the
    result is exact, and takes O((n + m) log n) time and O(n + m) memory at any depth.

    Parameters
    ----------
    graphs
        Anything that `as_graphs` takes.
    model
        The test to run.
    depth
        The number of rounds; 0 gives the input labels. By default, refine until stable.
    direction
        ``"both"`` sees incoming and outgoing arcs apart. ``"incoming"`` sees only the messages
        that a plain PyG layer receives.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> coloring = ta.refine([nx.path_graph(4), nx.star_graph(3)])
    >>> coloring.graph_colors.tolist(), coloring.depth
    ([0, 1], 2)
    """
    require_choice("model", model, ("wl",))
    depth = None if depth is None else require_count("depth", depth)
    graphs = as_graphs(graphs)
    history = refine_graphs(graphs, depth, direction)
    reached = history.depth if depth is None else depth
    return Coloring(history.colors, graph_colors(graphs, history.colors), reached, history.stable)
