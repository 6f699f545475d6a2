"""Graphs that are hard to tell apart, by construction."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from tellapart.graphs.annotations import Source, Targets
from tellapart.graphs.building import from_edges, sort_arcs
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.errors import InputError, require_count

CSL_SKIPS = (2, 3, 4, 5, 6, 9, 11, 12, 13, 16)


def shuffle(graphs: GraphSet, seed: int = 0) -> GraphSet:
    """Return the same graphs with the nodes of each in a random order.

    Labels and weights follow their nodes and edges. Only graph-level targets and splits are kept.
    """
    keys = np.random.default_rng(seed).random(graphs.num_nodes)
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
    for skip in skips:
        if 2 * require_count("a skip", skip, 2) >= size:
            raise InputError(f"a skip must be below half of the {size} nodes, not {skip}")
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


BUILT_IN: dict[str, Callable[[], GraphSet]] = {"csl": csl}
"""The sets that `tellapart.read` and the commands know by name."""
