"""Loops over scanned cells. The k-th text is ``spill[starts[k] : starts[k + 1]]``, with its NUL."""

import numpy as np

from tellapart.io.text.scan_kernels import TEXT
from tellapart.runtime.arrays import Array, Floats, Indices, Integers
from tellapart.runtime.hash_kernels import GOLDEN, mix
from tellapart.runtime.jit import kernel
from tellapart.runtime.prefetch_kernels import prefetch

_AHEAD = 16
_POWERS = np.array([float(10**power) for power in range(23)])
"""The powers of ten that floats hold exactly."""


@kernel
def parse_decimals(
    cells: Integers, spill: Array, starts: Indices, mark: int, reals: Floats
) -> None:
    """Convert cells such as ``-1.25e3``, and empty ones to NaN. Any other becomes infinity.

    One product or quotient of two exact floats is rounded correctly, so only digits below 2^53
    and powers within 10^22 are converted here.
    """
    for index in range(len(cells)):
        if cells[index] >= TEXT // 2:
            reals[index] = cells[index]
            continue
        at = np.int64(starts[cells[index] - TEXT])
        reals[index] = np.inf if spill[at] else np.nan
        sign = -1.0 if spill[at] == 45 else 1.0
        at += sign < 0
        first, marks, digits, zeros, power = at, 0, 0, 0, 0
        while digits < 2**53 and (48 <= spill[at] <= 57 or (spill[at] == mark and not marks)):
            if spill[at] == mark:
                marks = 1
            elif spill[at] == 48:  # Zeros count only once another digit follows.
                zeros, power = zeros + 1, power - marks
            else:
                while zeros and digits < 2**53:
                    digits, zeros = digits * 10, zeros - 1
                digits, power = digits * 10 + spill[at] - 48, power - marks
            at += 1
        if at == first + marks:
            continue
        power += zeros
        if spill[at] | 32 == 101 and spill[at + 1]:
            direction = -1 if spill[at + 1] == 45 else 1
            at += 1 + (spill[at + 1] == 45 or spill[at + 1] == 43)
            first, exponent = at, 0
            while 48 <= spill[at] <= 57 and exponent < 1000:
                exponent, at = exponent * 10 + spill[at] - 48, at + 1
            if at == first:
                continue
            power += direction * exponent
        if spill[at] == 0 and digits < 2**53 and abs(power) < len(_POWERS):
            size = digits * _POWERS[power] if power >= 0 else digits / _POWERS[-power]
            reals[index] = sign * size


@kernel
def number_spellings(
    cells: Integers,
    spill: Array,
    starts: Indices,
    start: int,
    stop: int,
    table: Indices,
    codes: Indices,
    firsts: Integers,
    count: int,
) -> int:
    """Give cells of equal spelling equal codes, in order of appearance, and return their number.

    ``firsts`` gains a cell for each code. ``table`` holds code + 1, or 0 where free; its size is a
    power of two above the number of cells.
    """
    mask = np.uint64(len(table) - 1)
    for index in range(start, stop):
        total = np.uint64(cells[index])
        if cells[index] < TEXT // 2:
            total, text = np.uint64(0), cells[index] - TEXT
            for at in range(starts[text], starts[text + 1]):
                total = (total ^ (total >> np.uint64(32)) ^ np.uint64(spill[at])) * GOLDEN
        codes[index] = mix(total) & mask
    for index in range(start, stop):
        prefetch(table, np.uint32(codes[min(index + _AHEAD, stop - 1)]))
        cell, slot = cells[index], np.uint64(np.uint32(codes[index]))
        while table[slot] != 0:
            other = firsts[table[slot] - 1]
            if other == cell:
                break
            if cell < TEXT // 2 and other < TEXT // 2:
                at, shift = starts[cell - TEXT], starts[other - TEXT] - starts[cell - TEXT]
                while spill[at] == spill[at + shift] and spill[at]:
                    at += 1
                if spill[at] == spill[at + shift]:
                    break
            slot = (slot + np.uint64(1)) & mask
        if table[slot] == 0:
            firsts[count] = cell
            count += 1
            table[slot] = count
        codes[index] = table[slot] - 1
    return count
