"""Exact classes of equal multisets: the step behind node colors, graph colors and relations."""

import numpy as np

from tellapart.graphs.arcs import NO_CODES
from tellapart.graphs.labels import number_rows
from tellapart.refinement import multiset_kernels as kernels
from tellapart.refinement.multiset_kernels import Lists
from tellapart.runtime.arrays import Array, Indices, Words, frozen
from tellapart.runtime.threads import Workers, even_chunks, serial_chunks


def multiset_classes(
    offsets: Array, values: Array, own: Array | None = None
) -> tuple[Indices, Indices]:
    """Number the segments of ``values`` by their multisets, exactly and in linear time.

    ``values`` are non-negative 32-bit integers. Segments with different ``own`` colors stay apart.
    Returns the class of each segment, from 0, and one segment of each class.

    >>> multiset_classes(np.array([0, 2, 4, 5]), np.array([7, 3, 3, 7, 3]))[0].tolist()
    [0, 0, 1]
    """
    count = len(offsets) - 1
    offsets = frozen(offsets.astype(np.int32))
    values = np.require(values, np.int32, ["C", "W"])
    sums = np.empty(count, np.uint64)
    groups, leaders = np.empty(count, np.int32), np.empty(count, np.int32)
    lists = Lists(
        offsets[:-1], offsets[1:], frozen(np.arange(len(values), dtype=np.int32)), NO_CODES
    )
    kernels.sum_mixed(offsets, values, sums)
    with Workers() as workers:
        found = group_exactly(
            np.arange(count, dtype=np.int32),
            lists,
            values,
            np.zeros(count, np.int32) if own is None else own.astype(np.int32),
            sums,
            (groups, leaders),
            longest=int((lists.stops - lists.starts).max(initial=0)),
            cost=len(values) / max(count, 1),
            workers=workers,
        )
    return groups, leaders[:found]


def combine(*columns: Array) -> Indices:
    """Number the items by their values in all columns together. A 2-D array is several columns."""
    parts = [column if column.ndim == 2 else column[:, None] for column in columns]
    # NumPy would join hashes and signed integers as floats, which round.
    dtype = np.uint64 if any(part.dtype == np.uint64 for part in parts) else None
    return number_rows(np.concatenate(parts, axis=1, dtype=dtype, casting="unsafe"))[0]


def find_rows(known: Array, wanted: Array) -> Indices:
    """Return where each wanted value or row stands among the known ones, or -1, in linear time.

    >>> find_rows(np.array([[0, 1], [2, 0]]), np.array([[2, 0], [1, 0]])).tolist()
    [1, -1]
    """
    codes = combine(np.concatenate([known, wanted]))
    places = np.full(len(codes), -1, np.int32)
    places[codes[: len(known)]] = np.arange(len(known), dtype=np.int32)
    return places[codes[len(known) :]]


def scrambled(count: int) -> Words:
    """Return that many fixed, odd, random-looking words."""
    words, steps = np.empty(count, np.uint64), np.arange(count + 1, dtype=np.int32)
    kernels.sum_mixed(frozen(steps.view()), steps, words)
    return words | np.uint64(1)


def group_exactly(
    rows: Indices,
    lists: Lists,
    colors: Indices,
    own: Indices,
    sums: Words,
    out: tuple[Indices, Indices],
    *,
    longest: int,
    exact: int = 0,
    cost: float,
    workers: Workers,
) -> int:
    """Group rows by own color and multiset, given any hash of the multisets; return the count.

    ``out`` receives the group of each row and the leader of each group. Rows that a collision put
    in the wrong group are grouped again among themselves, so the hash decides only the speed. The
    sums of lists of up to ``exact`` elements must be free of collisions among themselves.
    """
    groups, leaders = out
    count = 0

    def verify(start: int, stop: int) -> int:
        scratch = kernels.new_scratch(longest)
        failures: int = kernels.verify(rows[start:stop], lists, colors, *out, exact, scratch)
        return failures

    while True:
        table = np.zeros(1 << (len(rows) + len(rows) // 2).bit_length(), np.int32)
        before = count
        for start, stop in serial_chunks(len(rows)):
            count = kernels.group_by_hash(
                rows[start:stop], own, sums, table, groups, leaders, count
            )
        del table
        followers = (len(rows) - (count - before)) / max(len(rows), 1)
        if not followers or longest <= exact:
            return count
        if not any(workers.map(verify, even_chunks(len(rows), followers * cost))):
            return count
        rows = rows[groups[rows] == kernels.UNRESOLVED]
