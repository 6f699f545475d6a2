"""The public `fingerprint` and `node_fingerprint`."""

from typing import Any

from tellapart.io.convert import as_graphs
from tellapart.models.model import Model, make_request, own_nodes, preprocess
from tellapart.refinement.fingerprints import as_hex
from tellapart.refinement.relations import Direction
from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import require_count


def fingerprint(
    graphs: Any,
    model: str | Model = "wl",
    depth: int | None = None,
    *,
    direction: Direction = "both",
    raw: bool = False,
) -> Array:
    """Return 128 bits for each graph that depend on that graph alone.

    Graphs that the model cannot tell apart get equal fingerprints, in every process, batch and
    platform; others differ, hash collisions aside. Compare only fingerprints made with the same
    model, depth, direction and `FINGERPRINT_SCHEME`. Under ``wl``, time is linear for each round,
    and O((n + m) log n) until stable. Under ``iso``, the hash is that of a canonical form, and
    also depends on the version of bliss that igraph holds.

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
    model, request = Model.parse(model), make_request(depth, direction, None)
    words = model.test.fingerprints(preprocess(model, as_graphs(graphs), request)[0], request)
    return words if raw else as_hex(words)


def node_fingerprint(
    graphs: Any,
    model: str | Model = "wl",
    *,
    depth: int,
    direction: Direction = "both",
    raw: bool = False,
) -> Array:
    """Return 128 bits for each node that depend only on what it sees within ``depth`` rounds.

    The guarantees and options are those of `fingerprint`.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> len(set(ta.node_fingerprint(nx.path_graph(6), depth=2)))
    3
    """
    model, request = (
        Model.parse(model),
        make_request(require_count("depth", depth), direction, None),
    )
    graphs = as_graphs(graphs)
    built = preprocess(model, graphs, request)[0]
    words = model.test.node_fingerprints(built, request)
    if built.num_nodes > graphs.num_nodes:
        words = words[own_nodes(graphs, built)]
    return words if raw else as_hex(words)
