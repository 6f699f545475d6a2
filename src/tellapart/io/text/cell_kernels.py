"""Loops over scanned cells. The cell ``TEXT + k`` is the text at the k-th word of the pool."""

import numpy as np

from tellapart.io.text.scan_kernels import TEXT, WORD
from tellapart.runtime.arrays import Array, Integers, Words
from tellapart.runtime.hash_kernels import GOLDEN, mix
from tellapart.runtime.jit import helper, kernel
from tellapart.runtime.prefetch_kernels import prefetch

_AHEAD = 12
_ONE, _HALF, _LOW = np.uint64(1), np.uint64(32), np.uint64(2**32 - 1)
_LAST_BYTE = np.frombuffer(bytes(WORD - 1) + b"\xff", np.uint64)[0]
"""A text ends with the first word in which this byte is NUL."""


@helper
def _home(entry: np.uint64, table: Words) -> np.uint64:
    return (entry >> _HALF) & np.uint64(len(table) - 1)


@kernel
def share_texts(
    cells: Integers, pool: Words, size: int, old: Words, table: Words, hashes: Words
) -> tuple[np.int64, int]:
    """Keep one copy of each text past the pool's first ``size`` words, and point cells to it.

    Return the new size, and how many texts were new. ``table`` first gains the entries of ``old``.
    An entry is ``hash << 32 | place``, or 0 where free; the number of slots is a power of two.
    """
    mask = np.uint64(len(table) - 1)
    for index in range(len(old)):
        if old[index]:
            slot = _home(old[index], table)
            while table[slot]:
                slot = (slot + _ONE) & mask
            table[slot] = old[index]
    count = 0
    for index in range(len(cells)):
        if TEXT < cells[index] < TEXT // 2:
            at = np.uint64(cells[index] - TEXT)
            total = pool[at]
            while pool[at] & _LAST_BYTE:
                at += _ONE
                total = (total ^ total >> _HALF) * GOLDEN + pool[at]
            hashes[count] = mix(total) << _HALF | np.uint64(index)
            count += 1
    end, added = np.uint64(size), 0
    for text in range(count):
        prefetch(table, _home(hashes[min(text + 2 * _AHEAD, count - 1)], table))
        prefetch(pool, table[_home(hashes[min(text + _AHEAD, count - 1)], table)] & _LOW)
        key, cell = hashes[text] & ~_LOW, hashes[text] & _LOW
        start, slot = np.uint64(cells[cell] - TEXT), _home(key, table)
        while table[slot]:
            if table[slot] & ~_LOW == key:
                at, other = start, table[slot] & _LOW
                while pool[at] == pool[other] and pool[at] & _LAST_BYTE:
                    at, other = at + _ONE, other + _ONE
                if pool[at] == pool[other]:
                    break
            slot = (slot + _ONE) & mask
        if not table[slot]:
            table[slot], added = key | end, added + 1
            while True:
                word = pool[end] = pool[start]
                start, end = start + _ONE, end + _ONE
                if not word & _LAST_BYTE:
                    break
        cells[cell] = TEXT + np.int64(table[slot] & _LOW)
    return np.int64(end), added


@kernel
def join_texts(cells: Integers, pool: Array, joined: Array) -> np.int64:
    """Write each cell's text and a NUL, unless ``joined`` is empty, and return the length.

    An integer has no text.
    """
    length = np.uint64(0)
    for index in range(len(cells)):
        at = np.uint64((cells[index] - TEXT) * WORD if cells[index] < TEXT // 2 else 0)
        while True:
            if len(joined):
                joined[length] = pool[at]
            length += _ONE
            if not pool[at]:
                break
            at += _ONE
    return np.int64(length)
