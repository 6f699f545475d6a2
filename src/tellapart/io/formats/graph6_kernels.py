"""Loops that decode graph6, digraph6 and sparse6. Each letter is 63 plus six bits."""

from typing import Any

import numpy as np

from tellapart.runtime.arrays import Array, Indices, Integers
from tellapart.runtime.jit import kernel

GRAPH6, DIGRAPH6, TRANSPOSED, SPARSE6 = range(4)
BAD_LETTER, BAD_LENGTH = 1, 2
KIND, LINE, START, STOP, NODES, ARCS = range(6)
"""The rows of the table that `measure` fills, with one column a graph."""

_ONES = np.array([(byte - 63).bit_count() if 63 <= byte <= 126 else -1 for byte in range(256)])


@kernel
def measure(text: Array, table: Integers) -> tuple[int, int, int]:
    """Check each line and describe its graph. Return the count, and any fault with its line.

    ``text`` ends in LF and holds no CR. ``table`` needs a column for each line.
    """
    at = count = line = 0
    while at < len(text):
        while text[at] == 32 or text[at] == 9:
            at += 1
        if text[at] == 62 and text[at + 1] == 62:  # A header such as >>graph6<<.
            while text[at] != 10 and text[at] != 60:
                at += 1
            while text[at] == 60:
                at += 1
        mark = text[at]
        if mark == 35:
            while text[at] != 10:
                at += 1
        elif mark != 10:
            kind = DIGRAPH6 * (mark == 38) + TRANSPOSED * (mark == 43) + SPARSE6 * (mark == 58)
            start = at = at + (kind != GRAPH6)
            ones = 0
            while _ONES[text[np.uint64(at)]] >= 0:
                ones += _ONES[text[np.uint64(at)]]
                at += 1
            stop = at
            while text[at] == 32 or text[at] == 9:
                at += 1
            if text[at] != 10:
                return count, BAD_LETTER, line
            marks = 0
            while marks < 2 and text[start + marks] == 126:
                marks += 1
            first, nodes = start + marks + max(1, 3 * marks), 0
            if first > stop:
                return count, BAD_LENGTH, line
            for place in range(start, first):
                ones -= _ONES[text[place]]
                nodes = (nodes << 6 | (text[place] - 63)) * (place >= start + marks)
            if kind != SPARSE6:
                bits = nodes * (nodes - 1) // 2 if kind == GRAPH6 else nodes * nodes
                if nodes >= 2**31 or (bits + 5) // 6 != stop - first:
                    return count, BAD_LENGTH, line
                padding = (text[stop - 1] - 63) & ((1 << 6 * (stop - first) - bits) - 1)
                ones -= _ONES[63 + padding]
            table[KIND, count], table[LINE, count] = kind, line
            table[START, count], table[STOP, count] = first, stop
            table[NODES, count], table[ARCS, count] = nodes, ones << (kind == GRAPH6)
            count += 1
        at, line = at + 1, line + 1
    return count, 0, line


@kernel
def write_matrices(
    text: Array,
    table: Integers,
    node_offsets: Indices,
    arc_offsets: Indices,
    start: int,
    stop: int,
    bits: Array,
    indptr: Indices,
    indices: Indices,
) -> None:
    """Write the CSR of measured graph6 and digraph6 lines. ``bits`` holds the longest line's.

    Every pair of nodes is written and then kept or not, since its bit cannot be predicted.
    """
    one: Any = np.uint64(1)
    for graph in range(start, stop):
        filled = np.uint64(0)
        for place in range(np.uint64(table[START, graph]), np.uint64(table[STOP, graph])):
            six = text[place] - 63
            for bit in range(6):
                bits[filled + np.uint64(bit)] = six >> (5 - bit) & 1
            filled += np.uint64(6)
        kind, size = table[KIND, graph], np.uint64(table[NODES, graph])
        base = np.uint64(node_offsets[graph])
        arc, end = np.uint64(arc_offsets[graph]), np.uint64(arc_offsets[graph + 1])
        for node in range(size):
            if kind == GRAPH6:  # Row `node` of the lower triangle, then its column.
                place, lower, other = node * (node - one) >> one, node, node + one
                far, step, growth = (node * other >> one) + node, other, one
            else:
                place = lower = other = growth = one - one
                far, step = (node * size, one) if kind == DIGRAPH6 else (node, size)
            for neighbor in range(lower):
                if arc == end:
                    break
                indices[arc] = base + neighbor
                arc += np.uint64(bits[place + neighbor])
            while other < size and arc < end:
                indices[arc] = base + other
                arc += np.uint64(bits[far])
                far, step, other = far + step, step + growth, other + one
            indptr[base + node + one] = arc


@kernel
def write_edges(
    text: Array, table: Integers, node_offsets: Indices, tails: Indices, heads: Indices
) -> int:
    """Write the edges of measured sparse6 lines, and return their number."""
    count = 0
    for graph in range(table.shape[1]):
        size, width = table[NODES, graph], 0
        while 1 << width < size:
            width += 1
        node = word = held = 0
        for place in range(table[START, graph], table[STOP, graph]):
            word, held = word << 6 | (text[place] - 63), held + 6
            while held > width:
                held -= width + 1
                node += word >> (held + width) & 1
                other = word >> held & ((1 << width) - 1)
                if other > node:
                    node = other
                elif node < size:
                    tails[count] = node_offsets[graph] + other
                    heads[count] = node_offsets[graph] + node
                    count += 1
    return count
