"""The search behind `Vocabulary`."""

import numpy as np

from tellapart.runtime.arrays import Indices, Words
from tellapart.runtime.jit import kernel

_GUESSES = 3


@kernel
def find(known: Words, wanted: Words, start: int, out: Indices) -> int:
    """Write ``start`` plus the row of each wanted hash in ``known``, or -1, and count the -1s.

    ``known`` is sorted by its first lane. Hashes are uniform, so each guess takes the square root
    of the distance to the right row, and a few steps remain.
    """
    size, missing = len(known), 0
    for item in range(len(wanted)):
        low, high, row = wanted[item, 0], wanted[item, 1], 0
        for _ in range(_GUESSES if size else 0):
            row += int((np.float64(low) - np.float64(known[row, 0])) * (size * 2.0**-64))
            row = 0 if row < 0 else size - 1 if row >= size else row
        while row > 0 and known[row - 1, 0] >= low:
            row -= 1
        out[item] = -1
        while row < size and known[row, 0] <= low:
            if known[row, 0] == low and known[row, 1] == high:
                out[item] = start + row
                break
            row += 1
        missing += out[item] < 0
    return missing
