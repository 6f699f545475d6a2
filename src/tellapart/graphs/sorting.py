"""Rows of edges as sorted `Arcs`."""

import numpy as np

from tellapart.graphs import arc_kernels, sorting_kernels
from tellapart.graphs.arcs import NO_CODES, Arcs, gather, sort_order
from tellapart.graphs.labels import Labels
from tellapart.runtime.arrays import Floats, Indices, Integers, frozen
from tellapart.runtime.threads import serial_chunks, weighted_chunks

_NO_KEYS = np.empty(0, np.int64)


def sort_rows(
    size: int,
    tails: Indices,
    heads: Indices,
    labels: Labels | None,
    weights: Floats | None,
    undirected: bool,
    merge: bool = False,
    identities: Labels | None = None,
) -> tuple[Arcs, Indices]:
    """Sort valid rows of edges among ``size`` nodes. Also return the arc that each row became.

    With ``merge``, a row becomes -1 if an earlier one has the same ends and the same identity.
    Rows of one identity must have one label.
    """
    count, order, undirected = len(tails), None, bool(undirected)
    labelled = labels is not None or identities is not None
    offsets, keys = _buckets(size, tails, heads, undirected)
    indptr, flags = _sort(offsets, keys, undirected, bool(merge) and not labelled, NO_CODES)
    if labelled and flags & arc_kernels.PARALLEL:
        # Parallel arcs keep the order of their rows, so start again with rows in label order.
        del keys
        order = sort_order(*((by.codes, by.count) for by in (labels, identities) if by is not None))
        offsets, keys = _buckets(size, gather(tails, order), gather(heads, order), undirected)
        same = labels if identities is None else identities
        assert same is not None
        indptr, flags = _sort(offsets, keys, undirected, bool(merge), frozen(same.codes[order]))
    total = int(indptr[-1])
    indices, places = np.empty(total, np.int32), np.empty(count, np.int32)
    rows = np.empty(0 if labels is None else total, np.int32)
    if flags & sorting_kernels.MERGED:
        places.fill(-1)
    cursors = indptr.copy()
    for start, stop in _node_chunks(offsets):
        sorting_kernels.write_arcs(
            offsets, keys, undirected, start, stop, cursors, indices, places, rows
        )
    del keys, cursors, offsets
    if order is not None:
        rows, places[order] = gather(order, rows), places.copy()
    arcs = Arcs(
        indptr,
        indices,
        None if labels is None else labels.take(rows),
        None if weights is None else weights[rows],
        flags if undirected else None,
    )
    return arcs, places


def unpaired_rows(arcs: Arcs, listed: Indices) -> Indices:
    """Return the rows that are left once each that reverses an earlier one is dropped.

    ``listed`` is the arc of each row. The k-th of several equal arcs pairs with the k-th reverse.
    """
    row_of_arc, kept = np.empty(len(arcs), np.int32), np.ones(len(arcs), np.bool_)
    for start, stop in serial_chunks(len(arcs)):
        row_of_arc[listed[start:stop]] = np.arange(start, stop, dtype=np.int32)
    structure, cursors = (arcs.indptr, arcs.indices, arcs.codes), arcs.indptr.copy()
    for start, stop in _node_chunks(arcs.indptr):
        sorting_kernels.drop_reverses(*structure, row_of_arc, cursors, start, stop, kept)
    return np.arange(len(arcs), dtype=np.int32)[kept]


def _buckets(
    size: int, tails: Indices, heads: Indices, undirected: bool
) -> tuple[Indices, Integers]:
    ends = frozen(np.ascontiguousarray(tails).view()), frozen(np.ascontiguousarray(heads).view())
    chunks = serial_chunks(len(tails))
    offsets = np.zeros(size + 2, np.int32)
    for start, stop in chunks:
        sorting_kernels.fill_buckets(*ends, undirected, start, stop, offsets[2:], _NO_KEYS)
    np.add.accumulate(offsets, out=offsets)
    keys = np.empty(len(tails), np.int64)
    for start, stop in chunks:  # Each cursor ends where the next bucket starts.
        sorting_kernels.fill_buckets(*ends, undirected, start, stop, offsets[1:], keys)
    return offsets[:-1], keys


def _sort(
    offsets: Indices, keys: Integers, undirected: bool, merge: bool, codes: Indices
) -> tuple[Indices, int]:
    if len(keys) > 4 * sorting_kernels.SHORT_BUCKET:
        long = (offsets[1:] - offsets[:-1] > sorting_kernels.SHORT_BUCKET).nonzero()[0]
        for first, last in zip(offsets[long].tolist(), offsets[1:][long].tolist(), strict=True):
            keys[first:last].sort()
    indptr, flags = np.zeros(len(offsets), np.int32), 0
    for start, stop in _node_chunks(offsets):
        flags |= sorting_kernels.sort_buckets(
            offsets, keys, undirected, merge, codes, start, stop, indptr[1:]
        )
    return np.add.accumulate(indptr, out=indptr), flags


def _node_chunks(offsets: Indices) -> list[tuple[int, int]]:
    small = len(offsets) + offsets.item(-1) < 2**20
    return [(0, len(offsets) - 1)] if small else weighted_chunks(offsets)
