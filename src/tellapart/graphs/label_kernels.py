"""Loops behind `Labels`."""

import numpy as np

from tellapart.runtime.arrays import Array, Indices, Words
from tellapart.runtime.hash_kernels import GOLDEN, mix, mix_pair
from tellapart.runtime.jit import kernel
from tellapart.runtime.prefetch_kernels import prefetch

_AHEAD = 16


@kernel
def number_rows(
    rows: Array, start: int, stop: int, table: Indices, codes: Indices, firsts: Indices, count: int
) -> int:
    """Give equal rows equal codes, in order of appearance, and return the number of codes.

    ``table`` holds code + 1, or 0 where free; its size is a power of two above the row count.
    """
    mask = np.uint64(len(table) - 1)
    width = rows.shape[1]
    for row in range(start, stop):
        total = np.uint64(0)
        for column in range(width):
            term = (np.uint64(rows[row, column]) + (np.uint64(column) << np.uint64(32))) * GOLDEN
            total += (term ^ (term >> np.uint64(29))) * GOLDEN
        codes[row] = mix(total) & mask
    for row in range(start, stop):
        prefetch(table, np.uint32(codes[min(row + _AHEAD, stop - 1)]))
        slot = np.uint64(np.uint32(codes[row]))
        while table[slot] != 0:
            first = firsts[table[slot] - 1]
            differences = 0
            for column in range(width):
                differences |= rows[row, column] ^ rows[first, column]
            if differences == 0:
                break
            slot = (slot + np.uint64(1)) & mask
        if table[slot] == 0:
            firsts[count] = row
            count += 1
            table[slot] = count
        codes[row] = table[slot] - 1
    return count


@kernel
def digest_rows(cells: Words, digests: Words) -> None:
    """Fold each row of 128-bit cells, of shape (rows, width, 2), into one 128-bit digest."""
    for row in range(cells.shape[0]):
        low, high = np.uint64(0), np.uint64(0)
        for column in range(cells.shape[1]):
            term = mix_pair(cells[row, column, 0], cells[row, column, 1], np.uint64(column + 1))
            low += term[0]
            high += term[1]
        digests[row, 0], digests[row, 1] = mix_pair(low, high, np.uint64(0))
