"""Loops that group rows by their multisets: first by hash, then checked exactly."""

from typing import NamedTuple

import numpy as np

from tellapart.runtime.arrays import Indices, Integers, Words
from tellapart.runtime.hash_kernels import GOLDEN, mix
from tellapart.runtime.jit import helper, kernel

UNRESOLVED = -1
_SHORT = 4


class Lists(NamedTuple):
    """Row ``r`` is the multiset of ``(tags[k], colors[members[k]])`` over its range of ``k``.

    ``tags`` is empty if all are 0.
    """

    starts: Indices
    stops: Indices
    members: Indices
    tags: Indices


@kernel
def sum_mixed(offsets: Indices, values: Indices, sums: Words) -> None:
    """Hash each segment of values as a multiset."""
    for row in range(len(sums)):
        total = np.uint64(0)
        for position in range(np.uint32(offsets[row]), np.uint32(offsets[row + 1])):
            total += mix(np.uint64(values[position]))
        sums[row] = total


@kernel
def sum_names(
    rows: Indices, lists: Lists, keys: Words, names: Words, sums: Words, accumulate: bool
) -> None:
    """Set or add to ``sums[row]`` the sum of ``keys[tag] * names[member]`` over its list."""
    starts, stops, members, tags = lists
    for index in range(len(rows)):
        row = np.uint32(rows[index])
        total = np.uint64(0)
        if len(tags):
            for k in range(np.uint32(starts[row]), np.uint32(stops[row])):
                total += keys[np.uint32(tags[k])] * names[np.uint32(members[k])]
        else:
            for k in range(np.uint32(starts[row]), np.uint32(stops[row])):
                total += names[np.uint32(members[k])]
            total *= keys[0]
        sums[row] = sums[row] + total if accumulate else total


@kernel
def group_by_hash(
    rows: Indices,
    own: Indices,
    sums: Words,
    table: Indices,
    groups: Indices,
    leaders: Indices,
    count: int,
) -> int:
    """Group rows with equal own color and sum; number new groups from ``count``, and return it.

    ``table`` holds leader + 1, or 0 where free; its size is a power of two above the row count.
    """
    mask = np.uint64(len(table) - 1)
    for index in range(len(rows)):
        row = np.uint32(rows[index])
        total, color = sums[row], own[row]
        slot = (((total + np.uint64(color)) * GOLDEN) >> np.uint64(32)) & mask
        while True:
            if table[slot] == 0:
                table[slot] = row + 1
                groups[row] = count
                leaders[count] = row
                count += 1
                break
            leader = np.uint32(table[slot] - 1)
            if sums[leader] == total and own[leader] == color:
                groups[row] = groups[leader]
                break
            slot = (slot + np.uint64(1)) & mask
    return count


@helper
def _element(lists: Lists, colors: Indices, k: int) -> np.int64:
    tag = np.int64(lists.tags[np.uint32(k)]) if len(lists.tags) else np.int64(0)
    return tag << 32 | np.int64(colors[np.uint32(lists.members[np.uint32(k)])])


@helper
def _sorted_short(lists: Lists, colors: Indices, start: int, size: int) -> tuple[np.int64, ...]:
    """Sort 1 to 4 elements, padded with -1, without a branch that depends on the data."""
    last = start + size - 1
    a = _element(lists, colors, start)
    b = _element(lists, colors, min(start + 1, last)) | (size - 2) >> 63
    c = _element(lists, colors, min(start + 2, last)) | (size - 3) >> 63
    d = _element(lists, colors, last) | (size - 4) >> 63
    a, b, c, d = min(a, b), max(a, b), min(c, d), max(c, d)
    a, b, c, d = min(a, c), min(b, d), max(a, c), max(b, d)
    return a, min(b, c), max(b, c), d


@kernel
def verify(
    rows: Indices,
    lists: Lists,
    colors: Indices,
    groups: Indices,
    leaders: Indices,
    scratch: Integers,
) -> int:
    """Mark as UNRESOLVED the rows whose multiset is not their leader's, and return how many.

    ``scratch`` has room for 8 entries for each element of the longest list.
    """
    failures = 0
    for index in range(len(rows)):
        row = np.uint32(rows[index])
        leader = np.uint32(leaders[np.uint32(groups[row])])
        if row == leader:
            continue
        mine, theirs = np.int64(lists.starts[row]), np.int64(lists.starts[leader])
        size = lists.stops[row] - mine
        differences = size ^ (lists.stops[leader] - theirs)
        if differences == 0 and 0 < size <= _SHORT:
            x = _sorted_short(lists, colors, mine, size)
            y = _sorted_short(lists, colors, theirs, size)
            differences = (x[0] ^ y[0]) | (x[1] ^ y[1]) | (x[2] ^ y[2]) | (x[3] ^ y[3])
        elif differences == 0:
            same = 0
            while same < size and (
                _element(lists, colors, mine + same) == _element(lists, colors, theirs + same)
            ):
                same += 1
            # Tally what is left in a table of (element + 1, balance): up for us, down for them.
            slots = 1
            while slots < 2 * (size - same):
                slots *= 2
            for slot in range(2 * slots):
                scratch[slot] = 0
            for start, step in ((mine, 1), (theirs, -1)):
                for k in range(start + same, start + size):
                    element = _element(lists, colors, k) + 1
                    slot = np.int64((np.uint64(element) * GOLDEN) >> np.uint64(32)) & (slots - 1)
                    while scratch[2 * slot] != element and scratch[2 * slot] != 0:
                        slot = (slot + 1) & (slots - 1)
                    scratch[2 * slot] = element
                    scratch[2 * slot + 1] += step
                    if scratch[2 * slot + 1] < 0:
                        differences = 1
                        break
        if differences:
            groups[row] = UNRESOLVED
            failures += 1
    return failures
