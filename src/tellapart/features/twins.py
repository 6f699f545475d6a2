"""Twins: nodes of an undirected graph with the same weighted neighbors, and so the same walks."""

import numpy as np

from tellapart.graphs.arcs import Arcs
from tellapart.graphs.labels import number_rows
from tellapart.runtime.arrays import Indices, positions_of


def first_twins(arcs: Arcs, nodes: slice, most: float) -> Indices | None:
    """Return the twin that stands for each node of a graph, or None if over ``most`` are needed.

    Hashes decide that, and propose the twins. Each is then compared arc by arc.
    """
    bounds = arcs.indptr[nodes.start : nodes.stop + 1]
    span, indptr, degrees = slice(bounds[0], bounds[-1]), bounds - bounds[0], np.diff(bounds)
    heads = arcs.indices[span] - nodes.start
    words = np.random.default_rng(0).integers(0, 2**64, len(degrees), np.uint64).take(heads)
    columns = [heads]
    if arcs.weights is not None:
        columns.append(bits := arcs.weights[span].view(np.uint64))
        words *= bits ^ bits >> np.uint64(32) | np.uint64(1)
    hashes = np.zeros(len(degrees), np.uint64)
    hashes[degrees > 0] = np.add.reduceat(words, indptr[:-1][degrees > 0])
    classes, firsts = number_rows(np.column_stack([hashes.view(np.int64), degrees]))
    if len(firsts) > most:
        return None
    twins: Indices = firsts[classes]
    mirrored = positions_of(indptr, twins)
    for column in columns:
        differing = np.flatnonzero(column.take(mirrored) != column)
        strangers = indptr.searchsorted(differing, side="right") - 1
        twins[strangers] = strangers
    twins += nodes.start
    return twins
