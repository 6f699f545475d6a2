"""Bridges and cut vertices: by a search, or read from resistances alone.

The second way is Theorem 8 of the CONGEST paper: after that preprocessing, a global question is a
local one. It tests residues, because no tolerance can tell a cut vertex from a near miss.
"""

from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np

from tellapart.features import cut_kernels
from tellapart.features.costs import run_in_steps
from tellapart.features.operators import require_undirected
from tellapart.features.residues import choose_primes
from tellapart.features.resistances import resistance_bits, resistance_keys, resistance_residues
from tellapart.features.simple import simplified
from tellapart.graphs.arcs import Arcs
from tellapart.graphs.graphset import GraphSet
from tellapart.io.convert import as_graphs
from tellapart.runtime.arrays import Bools
from tellapart.runtime.errors import require_choice

Method: TypeAlias = Literal["search", "resistance"]


def bridges(graphs: Any, *, method: Method = "search", seed: int = 0) -> Bools:
    """Mark the rows of `GraphSet.edges` that are bridges: each is the only way between its ends.

    Parameters
    ----------
    graphs
        Anything that `tellapart.as_graphs` takes, if undirected. Weights are ignored.
    method
        ``"search"`` is exact and takes linear time. ``"resistance"`` marks the edges whose
        resistance is 1, at the cost of `resistance_keys`. It misses no bridge, and marks any other
        edge with a chance below 2^-40.
    seed
        Draws the primes for ``"resistance"``.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> ta.features.bridges(nx.lollipop_graph(3, 1)).tolist()
    [False, False, False, True]
    """
    graphs = _checked(graphs, method, "a bridge")
    if method == "search":
        on_arcs = _search(graphs.arcs)[0]
    else:
        on_arcs = (resistance_keys(_unweighted(graphs), "arcs", seed=seed) == 1).all(axis=1)
    marked: Bools = on_arcs.take(graphs.edge_arcs)
    return marked


def cut_vertices(graphs: Any, *, method: Method = "search", seed: int = 0) -> Bools:
    """Mark the nodes whose removal splits their component.

    The options and guarantees are those of `bridges`. ``"resistance"`` marks each node ``u`` with
    neighbors such that ``R(s, t) = R(s, u) + R(u, t)``.

    >>> import networkx as nx, tellapart as ta
    >>> ta.features.cut_vertices(nx.lollipop_graph(3, 1)).tolist()
    [False, False, True, False]
    """
    graphs = _checked(graphs, method, "a cut vertex")
    if method == "search":
        return _search(graphs.arcs)[1]
    graphs, arcs = _unweighted(graphs), simplified(graphs)
    # One neighbor is tried against all others: if there is a cut, some other lies across it.
    tails = arcs.tails()
    others = np.flatnonzero(arcs.indptr[tails] != np.arange(len(arcs)))
    nodes = tails[others]
    one, other = arcs.indices[arcs.indptr[nodes]], arcs.indices[others]
    pairs = np.stack([np.concatenate([one, one, nodes]), np.concatenate([other, nodes, other])], 1)
    primes = choose_primes(seed, len(pairs), resistance_bits(graphs))
    keys = resistance_residues(graphs, pairs, primes).reshape(3, len(nodes), len(primes))
    without_residue = (keys >= primes).any(axis=0)
    adds_up = (((keys[1] + keys[2]) % primes == keys[0]) | without_residue).all(axis=1)
    marked = np.zeros(graphs.num_nodes, np.bool_)
    marked[nodes[adds_up]] = True
    return marked


def _checked(data: Any, method: str, what: str) -> GraphSet:
    graphs = as_graphs(data)
    require_choice("method", method, ("search", "resistance"))
    require_undirected(graphs, what)
    return graphs


def _search(arcs: Arcs) -> tuple[Bools, Bools]:
    """Return a mark on each arc of a bridge, and on each cut vertex."""
    scratch, marked = np.zeros((6, len(arcs.indptr)), np.int32), np.zeros(len(arcs), np.bool_)
    search = partial(cut_kernels.search, arcs.indptr, arcs.indices, scratch, marked)
    run_in_steps(search, len(arcs.indptr) - 1, "Searching for cuts")
    return marked, scratch[cut_kernels.PIECES, :-1] > 0


def _unweighted(graphs: GraphSet) -> GraphSet:
    if graphs.arcs.weights is None:
        return graphs
    return GraphSet(graphs.node_offsets, Arcs(graphs.arcs.indptr, graphs.arcs.indices))
