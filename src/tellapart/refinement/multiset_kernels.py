"""Loops that group rows by their multisets: first by hash, then checked exactly."""

from typing import NamedTuple

import numpy as np

from tellapart.runtime.arrays import Indices, Integers, Words
from tellapart.runtime.hash_kernels import GOLDEN, mix
from tellapart.runtime.jit import helper, kernel
from tellapart.runtime.prefetch_kernels import UNCACHED, prefetch

UNRESOLVED = -1
MOST_PACKED = 4
_AHEAD, _SHORT = 16, 16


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
        if len(names) > 8 * UNCACHED and index + _AHEAD // 4 < len(rows):
            soon = rows[index + _AHEAD // 4]
            for k in range(np.uint32(starts[soon]), np.uint32(stops[soon])):
                prefetch(names, members[k])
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

    ``table`` is 0 where free; its size is a power of two above the row count. An entry holds its
    leader + 1, and in the bits above that more of the hash, which spares most looks at the leader.
    """
    mask, low = np.uint64(len(table) - 1), np.uint32(len(own))
    for power in range(5):
        low = np.uint32(low | low >> (1 << power))
    for index in range(len(rows)):
        if len(table) > UNCACHED and index + 2 * _AHEAD < len(rows):
            row = np.uint32(rows[index + 2 * _AHEAD])
            prefetch(table, mix(sums[row] + np.uint64(own[row]) * GOLDEN) & mask)
        row = np.uint32(rows[index])
        total, color = sums[row], own[row]
        word = mix(total + np.uint64(color) * GOLDEN)
        slot, high = word & mask, np.uint32(np.uint32(word >> np.uint64(32)) & ~low)
        while True:
            if table[slot] == 0:
                table[slot] = high + row + 1
                groups[row] = count
                leaders[count] = row
                count += 1
                break
            leader = np.uint32((np.uint32(table[slot]) ^ high) - 1)
            if leader < low and sums[leader] == total and own[leader] == color:
                groups[row] = groups[leader]
                break
            slot = (slot + np.uint64(1)) & mask
    return count


@helper
def _element(lists: Lists, colors: Indices, k: int, shift: int) -> np.int64:
    tag = np.int64(lists.tags[np.uint32(k)]) if len(lists.tags) else np.int64(0)
    return tag << shift | np.int64(colors[np.uint32(lists.members[np.uint32(k)])])


@kernel
def pack_short(
    rows: Indices, lists: Lists, colors: Indices, shift: int, bits: int, sums: Words, rest: Indices
) -> int:
    """Spell out each short multiset in its sum, so that it needs neither hash nor check.

    An element is ``tag << shift | color``, below ``2**bits - 1``. Rows that do not fit 64 bits or
    have more than MOST_PACKED elements are put in ``rest``; their number is returned.
    """
    most, field, count = min(MOST_PACKED, 64 // bits), (1 << bits) - 1, 0
    for index in range(len(rows)):
        row = np.uint32(rows[index])
        start = np.int64(lists.starts[row])
        size = lists.stops[row] - start
        if size > most:
            rest[count] = row
            count += 1
        elif size == 0:
            sums[row] = ~np.uint64(0)
        else:  # Pad with -1 and sort, without a branch that depends on the data.
            last = start + size - 1
            a = _element(lists, colors, start, shift)
            b = _element(lists, colors, min(start + 1, last), shift) | (size - 2) >> 63
            c = _element(lists, colors, min(start + 2, last), shift) | (size - 3) >> 63
            d = _element(lists, colors, last, shift) | (size - 4) >> 63
            a, b, c, d = min(a, b), max(a, b), min(c, d), max(c, d)
            a, b, c, d = min(a, c), min(b, d), max(a, c), max(b, d)
            packed = (a << bits | min(b, c) & field) << bits | max(b, c) & field
            sums[row] = np.uint64(packed << bits | d)
    return count


def new_scratch(longest: int) -> Integers:
    """Return the space that `verify` needs for lists of up to that many elements."""
    return np.empty(20 * longest + 2 * _SHORT, np.int64)


@kernel
def verify(
    rows: Indices,
    lists: Lists,
    colors: Indices,
    groups: Indices,
    leaders: Indices,
    exact: int,
    scratch: Integers,
) -> int:
    """Mark as UNRESOLVED the rows whose multiset is not their leader's, and return how many.

    Lists of equal size up to ``exact`` are known to agree. ``scratch`` comes from `new_scratch`.
    """
    starts, stops, failures = lists.starts, lists.stops, 0
    for index in range(len(rows)):
        if len(groups) > UNCACHED and index + 2 * _AHEAD < len(rows):
            prefetch(starts, leaders[groups[rows[index + 2 * _AHEAD]]])
            prefetch(lists.members, starts[leaders[groups[rows[index + _AHEAD]]]])
            soon = rows[index + _AHEAD // 4]
            if len(colors) > 8 * UNCACHED and soon != leaders[groups[soon]]:
                for each in (soon, leaders[groups[soon]]):
                    for k in range(np.uint32(starts[each]), np.uint32(stops[each])):
                        prefetch(colors, lists.members[k])
        row = np.uint32(rows[index])
        leader = np.uint32(leaders[np.uint32(groups[row])])
        if row == leader:
            continue
        mine, theirs = np.int64(starts[row]), np.int64(starts[leader])
        size = stops[row] - mine
        differences = size ^ (stops[leader] - theirs)
        if differences == 0 and size > exact:
            for k in range(2 * _SHORT):
                scratch[k] = 0
            second = max(size, _SHORT)
            for k in range(size):
                scratch[k] = a = _element(lists, colors, mine + k, 32) + 1
                scratch[second + k] = b = _element(lists, colors, theirs + k, 32) + 1
                differences |= a ^ b
            if differences:
                differences = (
                    _miscounted(scratch, size) if size <= _SHORT else _unbalanced(scratch, size)
                )
        if differences:
            groups[row] = UNRESOLVED
            failures += 1
    return failures


@helper
def _miscounted(scratch: Integers, size: int) -> np.int64:
    """Whether two runs, each padded to _SHORT, differ as multisets. The inner loop vectorizes."""
    differences = np.int64(0)
    for k in range(size):
        balance = np.int64(0)
        for other in range(_SHORT):
            balance += np.int64(scratch[other] == scratch[k])
            balance -= np.int64(scratch[_SHORT + other] == scratch[k])
        differences |= balance
    return differences


@helper
def _unbalanced(scratch: Integers, size: int) -> int:
    """Whether the first two runs of positive elements differ as multisets; the rest is a table."""
    mask = 7
    while mask < 3 * size:
        mask += mask + 1
    table = scratch[2 * size :]  # Pairs of an element and its balance.
    for slot in range(2 * mask + 2):
        table[slot] = 0
    overdrawn = 0
    for k in range(2 * size):
        element = scratch[k]
        at = np.int64((np.uint64(element) * GOLDEN) >> np.uint64(32)) & mask
        while min(table[2 * at], table[2 * at] ^ element) != 0:
            at = (at + 1) & mask
        table[2 * at] = element
        table[2 * at + 1] += 1 if k < size else -1
        overdrawn |= table[2 * at + 1] < 0
    return overdrawn
