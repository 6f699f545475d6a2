"""Rows of edges as sorted `Arcs`."""

from typing import NamedTuple

import numpy as np

from tellapart.graphs import sorting_kernels as kernels
from tellapart.graphs.arcs import NO_CODES, Arcs
from tellapart.graphs.counting import gather, sort_order
from tellapart.graphs.labels import Labels
from tellapart.graphs.sorting_kernels import MIXED, NOTHING, OUTSIDE
from tellapart.runtime.arrays import Array, Floats, Indices, Integers, frozen
from tellapart.runtime.errors import InputError
from tellapart.runtime.fusing import once_frequent
from tellapart.runtime.threads import weighted_chunks

_FEW_ROWS = 2**10
_ROWS_AT_ONCE = 2**15
_NO_KEYS, _NONE = np.empty(0, np.int64), np.empty(0, np.int32)
_is_frequent = once_frequent()


class _Sorted(NamedTuple):
    flags: int
    indptr: Indices
    indices: Indices
    arc_of_row: Indices
    row_of_arc: Indices  # Empty for unlabelled rows.


def sort_arcs(
    size: int,
    tails: Array,
    heads: Array,
    labels: Labels | None = None,
    weights: Floats | None = None,
    undirected: bool = False,
    drop: int = NOTHING,
    identities: Labels | None = None,
) -> tuple[Arcs, Indices]:
    """Sort rows of edges among ``size`` nodes. Also return the arc that each row became.

    That is -1 for the rows that ``drop`` names, among those with the same ends and the same label
    or, if given, the same identity. Rows of one identity must have one label.
    """
    same = labels if identities is None else identities
    codes, labelled = NO_CODES if same is None else same.codes, labels is not None
    sort = _sort_few if len(tails) <= _FEW_ROWS and _is_frequent() else _sort
    built = sort(size, tails, heads, bool(undirected), drop, codes, labelled, False)
    if built is None:  # Parallel arcs keep the order of their rows, so put those in label order.
        order = sort_order(*((by.codes, by.count) for by in (labels, identities) if by is not None))
        tails, heads, codes = (
            frozen(gather(column.astype(np.int32, copy=False), order))
            for column in (tails, heads, codes)
        )
        built = sort(size, tails, heads, bool(undirected), drop, codes, labelled, True)
        assert built is not None
        built.arc_of_row[order] = built.arc_of_row.copy()
        built = built._replace(row_of_arc=gather(order, built.row_of_arc))
    arcs = Arcs(
        built.indptr,
        built.indices,
        None if labels is None else labels.take(built.row_of_arc),
        None if weights is None else weights[built.row_of_arc],
        built.flags if undirected else None,
    )
    return arcs, built.arc_of_row


def _sort(
    size: int,
    tails: Array,
    heads: Array,
    undirected: bool,
    drop: int,
    codes: Indices,
    labelled: bool,
    in_code_order: bool,
) -> _Sorted | None:
    """Return None if parallel rows differ in their codes, unless the rows come in their order."""
    offsets, keys = _buckets(size, tails, heads, undirected)
    long = (offsets[1:] - offsets[:-1] > kernels.SHORT_BUCKET).nonzero()[0]
    for first, last in zip(offsets[long].tolist(), offsets[1:][long].tolist(), strict=True):
        keys[first:last].sort()
    indptr, flags, chunks = np.zeros(size + 1, np.int32), 0, weighted_chunks(offsets)
    for start, stop in chunks:
        flags |= kernels.sort_buckets(
            offsets, keys, undirected, drop, codes, start, stop, indptr[1:]
        )
        if flags & MIXED and not in_code_order:
            return None
    cursors, total = np.add.accumulate(indptr, out=indptr).copy(), indptr.item(-1)
    indices, arc_of_row = np.empty(total, np.int32), np.empty(len(tails), np.int32)
    rows = np.empty(total, np.int32) if labelled else _NONE
    for start, stop in chunks:
        kernels.write_arcs(
            offsets, keys, undirected, start, stop, cursors, indices, arc_of_row, rows
        )
    return _Sorted(flags, indptr, indices, arc_of_row, rows)


def _sort_few(
    size: int,
    tails: Array,
    heads: Array,
    undirected: bool,
    drop: int,
    codes: Indices,
    labelled: bool,
    in_code_order: bool,
) -> _Sorted | None:
    """Do `_sort` in one call."""
    count = len(tails)
    room = count * (1 + undirected)
    ends, keys = np.array((tails, heads), np.int64), np.empty(count, np.int64)
    indptr, work = np.zeros(size + 1, np.int32), np.zeros(2 * size + 2, np.int32)
    indices, arc_of_row = np.empty(room, np.int32), np.empty(count, np.int32)
    rows = np.empty(room, np.int32) if labelled else _NONE
    flags = kernels.sort_few(
        ends, undirected, drop, codes, keys, indptr, indices, arc_of_row, rows, work
    )
    if flags == OUTSIDE:
        raise outside_error(size, tails, heads)
    if flags & MIXED and not in_code_order:
        return None
    if (total := indptr.item(-1)) < room:
        indices, rows = indices[:total], rows[:total]
    return _Sorted(flags, indptr, indices, arc_of_row, rows)


def _buckets(size: int, tails: Array, heads: Array, undirected: bool) -> tuple[Indices, Integers]:
    def fill(cursors: Indices, keys: Integers) -> None:
        # Converting a few rows at a time takes ends of any type and layout, without a whole copy.
        for start in range(0, len(tails), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            ends = np.array((tails[rows], heads[rows]), np.int64)
            if kernels.fill_buckets(ends, start, undirected, cursors, keys):
                raise outside_error(size, tails, heads)

    offsets = np.zeros(size + 2, np.int32)
    fill(offsets[2:], _NO_KEYS)
    np.add.accumulate(offsets, out=offsets)
    fill(offsets[1:-1], keys := np.empty(len(tails), np.int64))
    return offsets[:-1], keys  # Each cursor has ended where the next bucket starts.


def outside_error(size: int, tails: Array, heads: Array) -> InputError:
    """Return the error for the first row with an end that is not one of ``size`` nodes."""
    row = int(np.argmax((tails < 0) | (tails >= size) | (heads < 0) | (heads >= size)))
    node = heads[row] if 0 <= tails[row] < size else tails[row]
    return InputError(f"edge {row} names node {node}, but nodes run from 0 to {size - 1}")
