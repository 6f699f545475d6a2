"""Counting and stable sorting by small integer keys, in linear time and in steps."""

from collections.abc import Sequence

import numpy as np

from tellapart.graphs import counting_kernels as kernels
from tellapart.runtime.arrays import Array, Indices, frozen, offsets_of
from tellapart.runtime.threads import map_chunks, serial_chunks, weighted_chunks

_FEW_ROWS = 2**15
"""Up to here NumPy's sorts are as fast, and need no compiling."""
_CACHED_BINS = 2**16
_COARSE_BITS, _FINE_BITS = 9, 14


def count_keys(keys: Indices, size: int) -> Indices:
    """Return how often each of ``range(size)`` occurs, without a 64-bit copy of large keys."""
    if len(keys) <= _FEW_ROWS:
        return np.bincount(keys, minlength=size).astype(np.int32)
    counts, keys = np.zeros(size, np.int32), _readable(keys)
    for start, stop in serial_chunks(len(keys)):
        kernels.count(keys[start:stop], 0, 0, counts)
    return counts


def sort_by(keys: Indices, size: int, *columns: Indices) -> tuple[Indices, list[Indices]]:
    """Return where the rows of each of ``range(size)`` start, and the columns in that order.

    Many keys are sorted by their high bits first, so that each pass stays in the cache.

    >>> offsets, (values,) = sort_by(np.array([2, 0, 2]), 3, np.array([7, 8, 9]))
    >>> offsets.tolist(), values.tolist()
    ([0, 1, 1, 3], [8, 7, 9])
    """
    if len(keys) <= _FEW_ROWS:
        order = _narrowed(keys, size).argsort(kind="stable")
        return offsets_of(np.bincount(keys, minlength=size)), [each[order] for each in columns]
    if size <= _CACHED_BINS:
        return _distribute(keys, 0, range(size), columns)
    shift = max(int(size).bit_length() - _COARSE_BITS, _FINE_BITS)
    starts, (keys, *coarse) = _distribute(keys, shift, range((size >> shift) + 1), (keys, *columns))
    offsets = np.empty(size + 1, np.int32)

    def finish(start: int, stop: int) -> None:
        for high in range(start, stop):
            rows = slice(starts[high], starts[high + 1])
            bins = range(size)[high << shift : (high + 1) << shift]
            own, fine = _distribute(keys[rows], 0, bins, [each[rows] for each in coarse])
            offsets[bins.start : bins.stop + 1] = own + rows.start
            for column, values in zip(coarse, fine, strict=True):
                column[rows] = values

    map_chunks(finish, weighted_chunks(starts, 4), "Sorting")
    return offsets, coarse


def sort_order(*columns: tuple[Indices, int]) -> Indices:
    """Return the stable order of rows by ``(keys, number of keys)`` columns, the first leading."""
    length = len(columns[0][0])
    if length <= _FEW_ROWS:
        return np.lexsort([_narrowed(*column) for column in reversed(columns)]).astype(np.int32)
    carried = [np.arange(length, dtype=np.int32), *(keys for keys, _ in columns)]
    for _, size in reversed(columns):
        carried = sort_by(carried.pop(), size, *carried)[1]
    return carried[0]


def gather(values: Indices, positions: Indices) -> Indices:
    """Return ``values[positions]``, in steps that Ctrl-C can come between."""
    if len(positions) <= _FEW_ROWS:
        return values.take(positions)
    gathered = np.empty(len(positions), np.int32)
    for start, stop in serial_chunks(len(positions)):
        values.take(positions[start:stop], out=gathered[start:stop], mode="clip")
    return gathered


def _distribute(
    keys: Indices, shift: int, bins: range, columns: Sequence[Indices]
) -> tuple[Indices, list[Indices]]:
    """Sort by ``key >> shift`` in one pass. Each chunk of rows has its own stretch of each bin."""
    keys, chunks = _readable(keys), serial_chunks(len(keys))
    cursors = {start: np.zeros(len(bins), np.int32) for start, _ in chunks}
    ordered = [np.empty(len(keys), np.int32) for _ in columns]

    def count(start: int, stop: int) -> None:
        kernels.count(keys[start:stop], shift, bins.start, cursors[start])

    def scatter(start: int, stop: int) -> None:
        for column, out in zip(columns, ordered, strict=True):
            values = _readable(column[start:stop])
            kernels.scatter(keys[start:stop], shift, bins.start, cursors[start].copy(), values, out)

    map_chunks(count, chunks, "Sorting")
    offsets = offsets_of(sum(cursors.values(), np.zeros(len(bins), np.int32)))
    free = offsets[:-1]
    for start, counts in cursors.items():
        cursors[start], free = free, free + counts
    map_chunks(scatter, chunks, "Sorting")
    return offsets, ordered


def _narrowed(keys: Indices, size: int) -> Array:
    """Return keys in 16 bits where that pays: NumPy sorts those by radix, ten times as fast."""
    return keys.astype(np.uint16) if size <= 2**16 and len(keys) > 256 else keys


def _readable(values: Indices) -> Indices:
    """Return the one type of array that the kernels are compiled for."""
    return frozen(np.ascontiguousarray(values, np.int32).view())
