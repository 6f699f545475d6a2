"""The public `fingerprint` and `node_fingerprint`."""

from typing import Any

from tellapart.io.convert import as_graphs
from tellapart.refinement.fingerprints import as_hex, graph_fingerprints, node_fingerprints
from tellapart.refinement.relations import Direction
from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import require_choice, require_count


def fingerprint(
    graphs: Any,
    model: str = "wl",
    depth: int | None = None,
    *,
    direction: Direction = "both",
    raw: bool = False,
) -> Array:
    """Return 128 bits for each graph that depend on that graph alone.

    Graphs that the model cannot tell apart get equal fingerprints, in every process, batch and
    platform; others differ, hash collisions aside. Compare only fingerprints made with the same
    model, depth, direction and `FINGERPRINT_SCHEME`. Time is linear for each round, and
    O((n + m) log n) until stable.

    Parameters
    ----------
    graphs, model, depth, direction
        As in `refine`.
    raw
        Return the bits as uint64, of shape (graphs, 2), instead of strings of 32 hex digits.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> triangles = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    >>> len(set(ta.fingerprint([nx.cycle_graph(6), triangles, nx.path_graph(6)])))
    2
    """
    if model != "wl":
        require_choice("model", model, ("wl",))
    depth = None if depth is None else require_count("depth", depth)
    words = graph_fingerprints(as_graphs(graphs), depth, direction)
    return words if raw else as_hex(words)


def node_fingerprint(
    graphs: Any, model: str = "wl", *, depth: int, direction: Direction = "both", raw: bool = False
) -> Array:
    """Return 128 bits for each node that depend only on what it sees within ``depth`` rounds.

    The guarantees and options are those of `fingerprint`.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> len(set(ta.node_fingerprint(nx.path_graph(6), depth=2)))
    3
    """
    require_choice("model", model, ("wl",))
    words = node_fingerprints(as_graphs(graphs), require_count("depth", depth), direction)
    return words if raw else as_hex(words)
