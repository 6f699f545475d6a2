"""Decimal texts as correctly rounded floats."""

from typing import Any

import numpy as np

from tellapart.io.text.scan_kernels import TEXT, WORD
from tellapart.runtime.arrays import Array, Floats, Integers
from tellapart.runtime.jit import helper, kernel

_REACH = 100
_ONE, _TEN, _HALF, _LOW = np.uint64(1), np.uint64(10), np.uint64(32), np.uint64(2**32 - 1)
_ZERO_LETTER, _FULL = np.uint64(48), np.uint64(10**18)
_EXACT_POWERS = np.array([float(10**power) for power in range(23)])


def _in_binary(power: int) -> tuple[int, float]:
    """Return 64 bits and a power of two whose product is ``10**power * 2**64``, rounded down."""
    scaled = (10 ** max(power, 0) << 512) // 10 ** max(-power, 0)
    dropped = scaled.bit_length() - 64
    return scaled >> dropped, 2.0 ** (dropped - 512 + 64)


_POWERS = [_in_binary(power) for power in range(-_REACH, _REACH + 1)]
_MANTISSAS = np.array([mantissa for mantissa, _ in _POWERS], np.uint64)
_SCALES = np.array([scale for _, scale in _POWERS])


@helper
def _rounded(digits: np.uint64, power: int) -> Any:
    """Return ``digits * 10**power``, or infinity where 64 bits leave its rounding open.

    The digits may have been cut short if there are 19 of them.
    """
    if digits < np.uint64(2**53) and abs(power) < len(_EXACT_POWERS):  # One exact operation.
        return digits * _EXACT_POWERS[power] if power >= 0 else digits / _EXACT_POWERS[-power]
    if abs(power) > _REACH:
        return np.inf
    # The true product lies this far above the computed one at most: 1 for the mantissa's lost
    # bits, 1 for the product's, and 16 for digits that were cut off.
    slack, shift = np.uint64(18 if digits >= _FULL else 2), np.uint64(0)
    for step in range(5, -1, -1):
        bits = np.uint64(1 << step)
        shift += bits * np.uint64(digits << shift >> (np.uint64(64) - bits) == 0)
    left, right = digits << shift, _MANTISSAS[power + _REACH]
    middle = (left >> _HALF) * (right & _LOW) + ((left & _LOW) * (right & _LOW) >> _HALF)
    carry = ((left & _LOW) * (right >> _HALF) + (middle & _LOW)) >> _HALF
    high = (left >> _HALF) * (right >> _HALF) + (middle >> _HALF) + carry
    if np.float64(high) != np.float64(high + slack):
        return np.inf
    return np.float64(high) * _SCALES[power + _REACH] / np.float64(_ONE << shift)


@kernel
def parse_decimals(cells: Integers, pool: Array, mark: int, reals: Floats) -> None:
    """Convert cells such as ``-1.25e3``, and empty ones to NaN. Any other becomes infinity."""
    for index in range(len(cells)):
        if cells[index] >= TEXT // 2:
            reals[index] = cells[index]
            continue
        at = np.uint64((cells[index] - TEXT) * WORD)
        reals[index] = np.inf if pool[at] else np.nan
        sign = -1.0 if pool[at] == 45 else 1.0
        at += np.uint64(pool[at] == 45 or pool[at] == 43)
        first, digits, power, marks = at, np.uint64(0), 0, 0
        while True:
            digit = np.uint64(pool[at]) - _ZERO_LETTER
            if digit < _TEN and digits < _FULL:
                digits, power = digits * _TEN + digit, power - marks
            elif digit < _TEN:
                power += 1 - marks
            elif pool[at] == mark and not marks:
                marks = 1
            else:
                break
            at += _ONE
        if at == first + np.uint64(marks):
            continue
        if pool[at] | 32 == 101:
            at += _ONE
            direction = -1 if pool[at] == 45 else 1
            at += np.uint64(pool[at] == 45 or pool[at] == 43)
            first, exponent = at, 0
            while 48 <= pool[at] <= 57 and exponent < 1000:
                exponent, at = exponent * 10 + pool[at] - 48, at + _ONE
            if at == first:
                continue
            power += direction * exponent
        size = _rounded(digits, power)
        if pool[at] == 0 and size < np.inf:
            reals[index] = sign * size
