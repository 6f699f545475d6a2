"""The loop that writes fingerprints as text."""

import numpy as np

from tellapart.runtime.arrays import Array, Integers, Words
from tellapart.runtime.jit import kernel

_HEX = np.frombuffer(b"0123456789abcdef", np.uint8)


@kernel
def write_rows(words: Words, ids: Integers, text: Array) -> int:
    """Write each fingerprint with its row of ids, which are not negative. Return the length."""
    one, ten, at = np.uint64(1), np.uint64(10), np.uint64(0)
    for row in range(len(words)):
        for lane in range(2):
            word = words[row, lane]
            for place in range(16):
                digit = word >> np.uint64(60 - 4 * place) & np.uint64(15)
                text[at + np.uint64(place)] = _HEX[digit]
            at += np.uint64(16)
        for column in range(ids.shape[1]):
            text[at] = 9
            number, bound = np.uint64(ids[row, column]), ten
            at += one
            while number >= bound:
                at, bound = at + one, bound * ten
            back = at
            while True:
                text[back] = np.uint64(48) + number % ten
                number, back = number // ten, back - one
                if not number:
                    break
            at += one
        text[at] = 10
        at += one
    return int(at)
