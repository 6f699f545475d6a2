"""Graphs that are hard to tell apart, by construction."""

from collections.abc import Callable, Sequence, Sized
from dataclasses import replace
from functools import partial
from itertools import product
from math import isqrt
from typing import Any

import numpy as np

from tellapart.graphs.annotations import Source, Targets
from tellapart.graphs.building import concatenate, from_edges
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field, Labels
from tellapart.graphs.sorting import sort_arcs
from tellapart.runtime.arrays import Array, Indices
from tellapart.runtime.errors import InputError, require_count
from tellapart.runtime.limits import require_memory

CSL_SKIPS = (2, 3, 4, 5, 6, 9, 11, 12, 13, 16)

_BYTES_AN_EDGE = 100
_DRAWN = {
    "hexagon": "01 12 23 34 45 05",
    "two-triangles": "01 12 02 34 45 35",
    "prism": "01 02 04 12 15 23 34 35 45",
    "k33": "01 03 05 12 14 23 25 34 45",
    "decalin": "01 02 13 24 35 45 46 57 68 79 89",
    "bicyclopentyl": "01 02 13 24 34 45 56 57 68 79 89",
}


def shuffle(graphs: GraphSet, seed: int = 0) -> GraphSet:
    """Return the same graphs with the nodes of each in a random order.

    Labels and weights follow their nodes and edges. Only graph-level targets and splits are kept.
    """
    if not isinstance(graphs, GraphSet):
        raise InputError(f"shuffle takes a GraphSet, not {type(graphs).__name__}: call as_graphs")
    keys = np.random.default_rng(require_count("seed", seed)).random(graphs.num_nodes)
    old_of_new = np.lexsort((keys, graphs.graph_of_node))
    new_of_old = old_of_new.argsort().astype(np.int32)
    old, targets = graphs.arcs, graphs.targets
    ends = new_of_old[old.tails()], new_of_old[old.indices]
    return replace(
        graphs,
        arcs=sort_arcs(graphs.num_nodes, *ends, old.labels, old.weights)[0],
        node_labels=graphs.node_labels and graphs.node_labels.take(old_of_new),
        node_ids=None if graphs.node_ids is None else graphs.ids_of_nodes(old_of_new),
        targets=targets if targets is not None and targets.level == "graph" else None,
        splits=tuple(split for split in graphs.splits if split.level == "graph"),
        input_arcs=None,
    )


def csl(
    size: int = 41, skips: Sequence[int] = CSL_SKIPS, copies: int = 15, seed: int = 0
) -> GraphSet:
    """Return circular skip link graphs: node ``i`` is joined to ``i ± 1`` and ``i ± skip``.

    Each skip is a class, with ``copies`` graphs in shuffled node order. All are 4-regular, so 1-WL
    separates none. The defaults give the benchmark of Murphy et al., arXiv:1903.02541.

    >>> csl()
    GraphSet(150 graphs, 6150 nodes, 12300 edges)
    """
    size, copies = require_count("size", size, 5), require_count("copies", copies, 1)
    if not isinstance(skips, Sized) or not len(skips):
        raise InputError(f"skips must list at least one skip, as [2, 3] does, not {skips!r}")
    for skip in skips:
        if 2 * require_count("a skip", skip, 2) >= size:
            raise InputError(f"a skip must be below half of the {size} nodes, not {skip}")
    edges = 2 * size * copies * len(skips)
    require_memory(_BYTES_AN_EDGE * edges, f"{edges:,} edges", "ask for fewer or smaller graphs")
    classes = np.arange(len(skips)).repeat(copies)
    steps = np.stack([np.ones_like(classes), np.array(skips)[classes]], axis=1)[:, :, None]
    nodes = np.broadcast_to(np.arange(size), (len(classes), 2, size))
    firsts = size * np.arange(len(classes))[:, None, None]
    graphs = from_edges(
        np.full(len(classes), size),
        (firsts + nodes).ravel(),
        (firsts + (nodes + steps) % size).ravel(),
        undirected=True,
        targets=Targets.numeric("graph", classes, "skip class"),
        source=Source("csl", "built-in"),
    )
    return shuffle(graphs, seed)


def cfi(base: Any, *, labelled: bool = False) -> GraphSet:
    """Return the two Cai-Fürer-Immerman graphs over a base graph: untwisted, then twisted.

    A base node of degree d becomes two nodes for each of its edges, and one for each of the
    2^(d - 1) even sets of them. The two graphs are never isomorphic, and over a connected base
    k-FWL separates them exactly when the base has treewidth k or less.

    Parameters
    ----------
    base
        The edges of an undirected graph without loops, as pairs of nodes, or a graph that lists
        them as ``edges``: a `GraphSet` or a networkx graph. The first edge gets the twist.
    labelled
        Label each node by the base node, or the end of a base edge, that it came from.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> pair = ta.generators.cfi(nx.complete_graph(4))
    >>> [ta.compare(*pair, model).distinguished for model in ("2-fwl", "3-fwl")]
    [False, True]
    """
    owners = _base_ends(base)  # Edge e has the ends 2e and 2e + 1.
    degrees = np.bincount(owners)
    edges = float(degrees @ np.exp2(np.minimum(degrees, 99)))
    require_memory(_BYTES_AN_EDGE * edges, "the CFI graphs", "use a base of lower degree")
    tails, heads, labels = [], [], [np.arange(len(owners)).repeat(2)]
    size = 2 * len(owners)  # End i has the nodes 2i and 2i + 1.
    for node, ends in enumerate(np.split(owners.argsort(kind="stable"), degrees.cumsum()[:-1])):
        bits = np.arange(2 ** len(ends))[:, None] >> np.arange(len(ends)) & 1
        even = bits[bits.sum(axis=1) % 2 == 0]
        tails.append(np.arange(size, size + len(even)).repeat(len(ends)))
        heads.append((2 * ends + even).ravel())
        labels.append(np.full(len(even), len(owners) + node))
        size += len(even)
    near = np.flatnonzero(np.arange(2 * len(owners)) % 4 < 2)
    twisted = np.where(near < 2, near ^ 3, near ^ 2)
    return from_edges(
        [size, size],
        np.concatenate([*tails, near, np.concatenate([*tails, near]) + size]),
        np.concatenate([*heads, near ^ 2, np.concatenate([*heads, twisted]) + size]),
        undirected=True,
        node_fields=[Field("origin", np.concatenate(2 * labels))] if labelled else [],
        source=Source("cfi", "built-in"),
    )


def _base_ends(base: Any) -> Indices:
    """Return the node at each end of each edge of a base graph, numbered from 0."""
    if isinstance(base, GraphSet) and len(base) != 1:
        raise InputError(f"the base must be one graph, not {len(base):,}: pick one")
    directed = base.is_directed() if hasattr(base, "is_directed") else getattr(base, "directed", 0)
    edges = getattr(base, "edges", base)
    try:
        names = [end for u, v in (edges() if callable(edges) else edges) for end in (u, v)]
    except (TypeError, ValueError):
        raise InputError("give the base as pairs of nodes, or through as_graphs") from None
    ends = Labels.of(names).codes
    if not names or (ends[::2] == ends[1::2]).any() or directed:
        raise InputError("the base needs at least one edge, no loops and no direction")
    return ends


def shrikhande() -> GraphSet:
    """Return the Shrikhande graph: strongly regular with the parameters (16, 6, 2, 2) of `rook`."""
    return _cayley("shrikhande", (4, 4), [(0, 1), (0, 3), (1, 0), (3, 0), (1, 1), (3, 3)])


def rook(side: int = 4) -> GraphSet:
    """Return the rook's graph, which joins the squares of a board that share a row or column."""
    side = require_count("side", side, 1)
    require_memory(2 * _BYTES_AN_EDGE * side**3, "the rook's graph", "use a smaller board")
    moves = [move for step in range(1, side) for move in ((0, step), (step, 0))]
    return _cayley("rook", (side, side), moves)


def paley(order: int) -> GraphSet:
    """Return the Paley graph: elements of a finite field are joined if they differ by a square.

    ``order`` is a power of an odd prime. If it is 1 modulo 4 the graph is strongly regular, and
    otherwise it is the Paley tournament, which is directed.

    >>> paley(25), paley(7)
    (GraphSet(1 graphs, 25 nodes, 150 edges), GraphSet(1 graphs, 7 nodes, 21 arcs))
    """
    order = require_count("order", order, 3)
    require_memory(_BYTES_AN_EDGE * order**2 // 2, "the Paley graph", "use a smaller order")
    prime = next((p for p in range(2, isqrt(order) + 1) if order % p == 0), order)
    degree = round(np.log(order) / np.log(prime))
    if prime == 2 or prime**degree != order:
        raise InputError(f"order must be a power of an odd prime, such as 13 or 25, not {order}")
    # Try each rule for x^degree until the powers of x reach every element but 0.
    for rule in product(range(1, prime), *[range(prime)] * (degree - 1)):
        powers = [one := (1, *[0] * (degree - 1))]
        while len(powers) == 1 or powers[-1] != one:
            *shifted, carry = 0, *powers[-1]
            powers.append(
                tuple((a + carry * b) % prime for a, b in zip(shifted, rule, strict=True))
            )
        if len(powers) == order:
            break
    return _cayley("paley", (prime,) * degree, powers[:-1:2])


def petersen(size: int = 5, skip: int = 2) -> GraphSet:
    """Return a generalized Petersen graph: a cycle with spokes to a ring of steps of ``skip``.

    (10, 2) is the dodecahedron, and (10, 3) the Desargues graph.
    """
    size, skip = require_count("size", size, 3), require_count("skip", skip, 1)
    if 2 * skip >= size:
        raise InputError(f"skip must be below half of the size {size}, not {skip}")
    require_memory(3 * _BYTES_AN_EDGE * size, "the Petersen graph", "use a smaller size")
    ring = np.arange(size)
    heads = np.concatenate([(ring + 1) % size, size + ring, size + (ring + skip) % size])
    return _graph(
        f"petersen({size}, {skip})", 2 * size, np.concatenate([ring, ring, size + ring]), heads
    )


def random_graphs(count: int = 200, seed: int = 0) -> GraphSet:
    """Return the CONGEST paper's graphs: n is uniform in 20..100, and each edge has chance 5 / n.

    >>> len(random_graphs())
    200
    """
    count = require_count("count", count, 1)
    require_memory(150 * _BYTES_AN_EDGE * count, f"{count:,} random graphs", "ask for fewer")
    random = np.random.default_rng(require_count("seed", seed))
    sizes, ends = random.integers(20, 101, count), []
    for size, first in zip(sizes, sizes.cumsum() - sizes, strict=True):
        ends.append(first + np.argwhere(np.triu(random.random((size, size)) < 5 / size, 1)))
    tails, heads = np.concatenate(ends).T
    source = Source("random-graphs", "built-in")
    return from_edges(sizes, tails, heads, undirected=True, source=source)


def hard_pairs() -> dict[tuple[str, str], GraphSet]:
    """Return the classic pairs that 1-WL cannot tell apart, each a set of two, by their names.

    The second and third are Figures 1 and 2 of the algebraic paper, in its node order.
    """
    pairs = [
        ("hexagon", "two-triangles"),
        ("prism", "k33"),
        ("decalin", "bicyclopentyl"),
        ("dodecahedron", "desargues"),
        ("shrikhande", "rook"),
    ]
    return {pair: concatenate([BUILT_IN[name]() for name in pair]) for pair in pairs}


def _graph(name: str, size: int, tails: Array, heads: Array, undirected: bool = True) -> GraphSet:
    return from_edges([size], tails, heads, undirected=undirected, source=Source(name, "built-in"))


def _drawn(name: str) -> GraphSet:
    ends = np.array([[int(digit) for digit in edge] for edge in _DRAWN[name].split()])
    return _graph(name, int(ends.max()) + 1, ends[:, 0], ends[:, 1])


def _cayley(name: str, shape: tuple[int, ...], moves: Sequence[tuple[int, ...]]) -> GraphSet:
    """Return the graph on a product of cyclic groups with an arc for each element and move."""
    places = np.indices(shape).reshape(len(shape), -1, 1)
    steps = np.array(moves, np.int64).reshape(-1, len(shape)).T[:, None]
    heads = np.asarray(np.ravel_multi_index(tuple(places + steps), shape, mode="wrap"))
    tails = np.arange(len(heads)).repeat(len(moves))
    return _graph(name, len(heads), tails, heads.ravel(), undirected=False)


BUILT_IN: dict[str, Callable[[], GraphSet]] = {
    "csl": csl,
    "random-graphs": random_graphs,
    "cfi": partial(cfi, [(u, v) for v in range(4) for u in range(v)]),
    **{name: partial(_drawn, name) for name in _DRAWN},
    "petersen": petersen,
    "dodecahedron": partial(petersen, 10, 2),
    "desargues": partial(petersen, 10, 3),
    "shrikhande": shrikhande,
    "rook": rook,
}
"""The sets that `tellapart.read` and the commands know by name."""
