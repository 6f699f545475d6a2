"""Loops of the tuple and distance tests. Stored fingerprints depend on them: see docs/models.md.

A color is two 64-bit lanes, in the first axis of an array so that loops over colors vectorize.
"""

import numpy as np

from tellapart.runtime.arrays import Floats, Indices, Integers, Words
from tellapart.runtime.hash_kernels import mix
from tellapart.runtime.jit import helper, kernel

_BLOCK = 512
"""Colors that go through all their passes while they are in the first-level cache."""


@helper
def cross(low: np.uint64, high: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Make each of two mixed lanes depend on both, so that one lane's collision does not last."""
    high = high ^ mix(low)
    return low ^ mix(high), high


@kernel
def absorb(colors: Words, words: Words, start: int, stop: int) -> None:
    """Hash each column of ``words`` into its color, the rows going to the two lanes in turn."""
    for first in range(start, stop, _BLOCK):
        block = range(np.uint64(first), np.uint64(min(first + _BLOCK, stop)))
        for row in range(len(words)):
            lane, given = colors[row & 1], words[row]
            for item in block:
                lane[item] = mix(lane[item] + given[item])
        low, high = colors[0], colors[1]
        for item in block:
            low[item], high[item] = cross(low[item], high[item])


@kernel
def pair_types(
    indptr: Indices,
    indices: Indices,
    codes: Indices,
    keys: Words,
    seeds: Words,
    firsts: Indices,
    types: Words,
    start: int,
    stop: int,
) -> None:
    """Fill rows of zeros of shape (2, graphs, n, n) with each pair's relation and node's label."""
    for graph in range(len(firsts)):
        first = firsts[graph]
        for node in range(start, stop):
            for lane in range(2):
                row = types[lane, graph, node]
                for k in range(indptr[first + node], indptr[first + node + 1]):
                    row[indices[k] - first] = keys[codes[k] if len(codes) else 0, lane]
                row[node] += seeds[first + node, lane]


@helper
def _count_new(low: Words, high: Words, table: Indices, start: int, stop: int) -> int:
    mask, count = np.uint64(len(table) - 1), 0
    for item in range(np.uint32(start), np.uint32(stop)):
        place = low[item] & mask
        while True:  # A new and a known color take the same branch, which is then predictable.
            held = table[place]
            other = np.uint32(held - 1 if held else item)
            if ((low[other] ^ low[item]) | (high[other] ^ high[item])) == 0:
                break
            place = (place + np.uint64(1)) & mask
        table[place] = other + 1
        count += held == 0
    return count


@kernel
def count_new(low: Words, high: Words, table: Indices, start: int, stop: int) -> int:
    """Enter a range of colors in a table whose size is a power of two, and count the new ones."""
    count: int = _count_new(low, high, table, start, stop)
    return count


@helper
def count_distinct(low: Words, high: Words, table: Indices) -> int:
    """Count the distinct colors, in a ``table`` of 4 entries a color and 16 more."""
    slots = 16
    while slots < 4 * len(low) and 2 * slots <= len(table):
        slots *= 2
    for slot in range(slots):
        table[slot] = 0
    count: int = _count_new(low, high, table[:slots], np.int64(0), len(low))
    return count


@kernel
def count_classes(colors: Words, table: Indices, counts: Integers) -> None:
    """Update each graph's number of classes, for colors of shape (2, graphs, items)."""
    for graph in range(len(counts)):
        if counts[graph] < colors.shape[2]:
            counts[graph] = count_distinct(colors[0, graph], colors[1, graph], table)


@helper
def _signed(bits: np.uint64, largest: np.uint64) -> np.float64:
    """Map 32 bits to a whole number within ``largest``, but never 0: no sum is then -0.0."""
    size = np.int64(((bits >> np.uint64(1)) * largest) >> np.uint64(31)) + 1
    return np.float64(np.int32(-size if bits & np.uint64(1) else size))


@kernel
def float_tables(
    colors: Words, largest: int, left: Floats, right: Floats, start: int, stop: int
) -> None:
    """Give each color two independent random numbers for each row of ``left`` and ``right``."""
    low, high, bound = colors[0], colors[1], np.uint64(np.uint32(largest))
    for first in range(start, stop, _BLOCK):
        block = range(np.uint64(first), np.uint64(min(first + _BLOCK, stop)))
        for row in range(len(left)):
            lefts, rights = left[row], right[row]
            for item in block:
                word = mix(low[item] + np.uint64(row) * high[item])
                lefts[item] = _signed(word >> np.uint64(32), bound)
                rights[item] = _signed(word & np.uint64(0xFFFFFFFF), bound)


@kernel
def word_tables(colors: Words, draw: int, tables: Words, start: int, stop: int) -> None:
    """Give each color one random word for each row of ``tables``, anew for each ``draw``."""
    low, high = colors[0], colors[1]
    for row in range(len(tables)):
        table, salt = tables[row], np.uint64(draw * len(tables) + row)
        for item in range(np.uint64(start), np.uint64(stop)):
            table[item] = mix(low[item] + salt * high[item])


@helper
def _line_without(prefix: int, stride: int, size: int) -> int:
    """Return the line of a prefix with the coordinate at ``stride`` dropped and 0 appended."""
    return (prefix // (stride * size) * stride + prefix % stride) * size


@kernel
def tuple_products(tables: Words, scratch: Words, sums: Words, start: int, stop: int) -> None:
    """For k >= 3, sum over w the product over i of ``tables[i]`` at (tuple without node i, w).

    Arrays hold one line of n words for each prefix of k - 1 nodes; this does a range of prefixes.
    """
    order, _, size = tables.shape
    # Prefixes that end in the same node come in a row, so that its plane stays in the cache.
    for first in range(start, min(start + size, stop)):
        for prefix in range(first, stop, size):
            near = _line_without(prefix, np.int64(1), size)
            far = _line_without(prefix, size, size)
            for last in range(size):
                rest, stride = tables[order - 1, prefix], size
                for coordinate in range(order - 4, -1, -1):
                    stride *= size
                    line = tables[coordinate, _line_without(prefix, stride, size) + last]
                    for w in range(size):
                        scratch[w] = rest[w] * line[w]
                    rest = scratch
                left, right = tables[order - 2, near + last], tables[order - 3, far + last]
                total = np.uint64(0)
                for w in range(size):
                    total += left[w] * right[w] * rest[w]
                sums[prefix, last] = total
