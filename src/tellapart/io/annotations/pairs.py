"""Pairs of nodes as items: finding them among edges or links."""

from dataclasses import replace

import numpy as np

from tellapart.graphs.annotations import Targets
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Array


def match_pairs(graphs: GraphSet, known: Array, wanted: Array) -> tuple[Array, Array]:
    """Return positions among the known pairs, and the wanted row that names each; -1 if unknown.

    Repeated pairs match in order. One that is wanted once stands for all its repeats.
    """
    keys, sought = pair_keys(graphs, known), pair_keys(graphs, wanted)
    order, rows = keys.argsort(kind="stable"), sought.argsort(kind="stable")
    keys, sought = keys[order], sought[rows]
    firsts, lasts = keys.searchsorted(sought), keys.searchsorted(sought, "right")
    ranks = np.arange(len(rows)) - sought.searchsorted(sought)
    items = np.append(order, -1)[
        np.where(lasts > firsts, np.minimum(firsts + ranks, lasts - 1), -1)
    ]
    named = sought.searchsorted(keys)
    repeats = (sought.searchsorted(keys, "right") == named + 1) & (
        keys.searchsorted(keys) < np.arange(len(keys))
    )
    return np.concatenate([items, order[repeats]]), np.concatenate([rows, rows[named[repeats]]])


def pair_keys(graphs: GraphSet, pairs: Array) -> Array:
    """Return one integer a pair. Order within a pair counts only in a directed graph."""
    ordered = pairs if graphs.directed else np.sort(pairs, axis=1)
    keys: Array = ordered[:, 0].astype(np.int64) * graphs.num_nodes + ordered[:, 1]
    return keys


def present_links(pairs: Array) -> Targets:
    """Return pairs as links that all exist."""
    ones = Targets.numeric("link", np.ones(len(pairs)), "link")
    return replace(ones, pairs=pairs.astype(np.int64))


def edges_as_links(graphs: GraphSet) -> GraphSet:
    """Return the set with its edges as the links, and any splits of edges as splits of those."""
    splits = tuple(replace(s, level="link") for s in graphs.splits if s.level == "edge")
    return replace(graphs, targets=present_links(graphs.edges), splits=splits)
