"""Pairs of nodes as items: finding them among edges or links."""

from dataclasses import replace

import numpy as np

from tellapart.graphs.annotations import Targets
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import number_rows
from tellapart.runtime.arrays import Array, offsets_of, positions_of


def match_pairs(graphs: GraphSet, known: Array, wanted: Array) -> tuple[Array, Array]:
    """Return positions among the known pairs, and the wanted row that names each; -1 if unknown.

    Repeated pairs match in order. One that is wanted once stands for all its repeats.
    """
    keys = np.append(pair_keys(graphs, known), pair_keys(graphs, wanted))
    codes, firsts = number_rows(keys[:, None])
    held, sought = codes[: len(known)], codes[len(known) :].astype(np.intp)
    positions = np.full(len(firsts), -1)
    positions[held] = np.arange(len(known))
    items, counts = positions[sought], np.bincount(held, minlength=len(firsts))
    if counts.max(initial=0) <= 1:
        return items, np.arange(len(wanted))
    order, starts = held.argsort(kind="stable"), offsets_of(counts)
    rows = np.flatnonzero(counts[sought] > 1)
    rows = rows[sought[rows].argsort(kind="stable")]
    repeated = sought[rows]
    ranks = np.arange(len(rows)) - repeated.searchsorted(repeated)
    items[rows] = order[starts[repeated] + np.minimum(ranks, counts[repeated] - 1)]
    once = rows[np.bincount(repeated)[repeated] == 1]
    return (
        np.append(items, order[positions_of(starts, sought[once])]),
        np.append(np.arange(len(wanted)), once.repeat(counts[sought[once]])),
    )


def pair_keys(graphs: GraphSet, pairs: Array) -> Array:
    """Return one integer a pair. Order within a pair counts only in a directed graph."""
    tails, heads = pairs.T
    if not graphs.directed:
        tails, heads = np.minimum(tails, heads), np.maximum(tails, heads)
    keys: Array = tails.astype(np.int64) * graphs.num_nodes + heads
    return keys


def present_links(pairs: Array) -> Targets:
    """Return pairs as links that all exist."""
    ones = Targets.numeric("link", np.ones(len(pairs)), "link")
    return replace(ones, pairs=pairs.astype(np.int64))


def edges_as_links(graphs: GraphSet) -> GraphSet:
    """Return the set with its edges as the links, and any splits of edges as splits of those."""
    splits = tuple(replace(s, level="link") for s in graphs.splits if s.level == "edge")
    return replace(graphs, targets=present_links(graphs.edges), splits=splits)
