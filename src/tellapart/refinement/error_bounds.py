"""Bounds on the chance that a test above 1-WL gives different colors one hash."""

import math

ERROR_BUDGET = 2.0**-41
"""The share of a test in the bound of 2^-40 on a model's error. Its steps have the rest."""


def sum_chance(terms: int, degree: int) -> float:
    """Bound the chance that different sums of that many products agree modulo 2^64.

    Each product has ``degree`` independent random factors. Their difference has a coefficient of
    at most ``terms``, so it vanishes only if the factors hold the other powers of two.
    """
    bits = 64 - max(terms, 1).bit_length()
    return math.comb(bits + degree - 1, degree - 1) * 2.0**-bits


def merge_chance(chance: float, words: int) -> float:
    """Bound the chance that two colors merge, if each word that they absorb agrees with that."""
    mixing = (words + 2) * 2.0**-64
    return (chance ** (words - words // 2) + mixing) * (chance ** (words // 2) + mixing)


def union_bound(items: float, rounds: int, chance: float) -> float:
    """Bound the chance that any two of the items merge in any round."""
    return (rounds + 1) * items * items / 2 * chance


def certainty(error: float) -> str:
    """Say what kind of result has this error bound.

    >>> certainty(0), certainty(1e-13)
    ('exact', 'wrong with a chance below 2^-43')
    """
    return f"wrong with a chance below 2^{math.frexp(error)[1]}" if error else "exact"
