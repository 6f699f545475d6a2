"""Integer mixing. Stored fingerprints depend on every constant here."""

import numpy as np

from tellapart.runtime.jit import helper

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)


@helper
def mix(word: np.uint64) -> np.uint64:
    """Scramble 64 bits, one to one (the output function of SplitMix64)."""
    word = word + GOLDEN
    word = (word ^ (word >> np.uint64(30))) * _FIRST
    word = (word ^ (word >> np.uint64(27))) * _SECOND
    return word ^ (word >> np.uint64(31))


@helper
def mix_pair(low: np.uint64, high: np.uint64, salt: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Scramble 128 bits, one to one, so that each half depends on both halves and the salt."""
    high = high ^ mix(low + salt * _FIRST)
    low = low ^ mix(high)
    return low, high ^ mix(low)
