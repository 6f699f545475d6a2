"""Exact values as residues modulo 61-bit primes.

Equal rationals have equal residues, so different keys prove different values. Unequal values
share a residue only if the prime divides the numerator of their difference.
"""

import hashlib
import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

import numpy as np

from tellapart.features.arithmetic_kernels import ONE, PRIME, multiply_each
from tellapart.runtime.arrays import Array, Floats, Integers, frozen
from tellapart.runtime.errors import require_count
from tellapart.runtime.primes import is_prime

PINNED_PRIME = 0x1A3C59E7D24B8D97
"""Stored fingerprints depend on this prime. It is far from any power of two, as weights are not."""

PRIME_BITS = 60
"""Every prime lies between 2^60 and 2^61."""

INFINITE_KEY = -1
EXACT_FLOATS = 2.0**53
"""Floats add and multiply whole numbers exactly below this."""

FLOAT_RING: Floats = frozen(np.array([0, 0, 0, 1, 0.5, 1, np.inf]))

ERROR_BITS = 44
"""One call errs with a chance below 2^-44, so that a model of several steps stays below 2^-40."""

RESIDUE_SLOWDOWN = 2.5
"""How many times a step costs more modulo one prime than in floats."""

_CHOICE_BITS = 54  # There are more than 2^54 primes to draw from.


@lru_cache(maxsize=256)
def ring_of(prime: int) -> Integers:
    """Return the constants with which kernels compute modulo a prime."""
    one, half = 2**64 % prime, 2**63 % prime
    constants = [prime, pow(prime, -1, 2**64), 0, one, half, 1, INFINITE_KEY % 2**64]
    return frozen(np.array(constants, np.uint64).view(np.int64))


def choose_primes(seed: int | None, items: int, bits: float) -> list[int]:
    """Return the pinned prime, or enough drawn ones to merge none of the items but for 2^-44.

    ``bits`` bounds the length of the numerator of a difference of two values. Such a number has
    at most ``bits / 60`` of the primes as factors.
    """
    if seed is None:
        return [PINNED_PRIME]
    pair_bits = 2 * math.log2(max(items, 2)) - 1
    gain = _CHOICE_BITS - math.log2(max(bits / PRIME_BITS, 1))
    likely = math.floor((ERROR_BITS + pair_bits) / gain) + 1
    return draw_primes(require_count("seed", seed), min(likely, primes_to_hold(bits)))


def primes_to_hold(bits: float) -> int:
    """Return how many primes have a product of more than that many bits."""
    return int(bits // PRIME_BITS) + 1


def draw_primes(seed: int, count: int) -> list[int]:
    """Return uniformly drawn primes, the same in every process."""
    return [_draw_prime(seed, position) for position in range(count)]


@lru_cache(maxsize=4096)
def _draw_prime(seed: int, position: int) -> int:
    state = f"{seed}/{position}".encode()
    while True:
        state = hashlib.blake2b(state, digest_size=16).digest()
        candidate: int = int.from_bytes(state, "little") % 2**PRIME_BITS | 2**PRIME_BITS | 1
        if is_prime(candidate):
            return candidate


def encode(weights: Floats | None, count: int, ring: Array) -> Array:
    """Return finite weights, or that many ones, as new factors of the ring. No bit is lost."""
    if weights is None:
        return np.full(count, ring[ONE])
    if ring is FLOAT_RING:
        return weights.copy()
    prime = int(ring[PRIME])
    mantissas, exponents = _split(weights)
    lowest = int(exponents.min(initial=0))
    # One factor 2^64 is Montgomery form, and the product takes another away.
    powers = [pow(2, 128 + k, prime) for k in range(lowest, int(exponents.max(initial=0)) + 1)]
    mantissas %= prime
    multiply_each(mantissas, np.array(powers, np.int64)[exponents - lowest], ring)
    return mantissas


def fraction_bits(weights: Floats | None) -> int:
    """Return the least ``k`` for which all the weights times ``2^k`` are whole."""
    if weights is None:
        return 0
    mantissas, exponents = _split(weights[weights != 0])
    trailing_zeros = np.frexp(mantissas & -mantissas)[1] - 1
    return -int((exponents + trailing_zeros).min(initial=0))


def _split(weights: Floats) -> tuple[Integers, Array]:
    fractions, exponents = np.frexp(weights)
    return (fractions * EXACT_FLOATS).astype(np.int64), exponents - 53


def key_of(value: Fraction | int | None, prime: int) -> int:
    """Return the key of an exact value, where None is infinity.

    A value whose denominator the prime divides has no residue. It gets a key above the prime,
    from the residue of its reciprocal's prime-free part.

    >>> key_of(Fraction(1, 2), 7), key_of(None, 7), key_of(Fraction(1, 14), 7)
    (4, -1, 10)
    """
    if value is None:
        return INFINITE_KEY
    top, bottom, poles = value.numerator, value.denominator, 0
    while bottom % prime == 0:
        bottom, poles = bottom // prime, poles + 1
    if poles:
        return prime + (poles + bottom * pow(top, -1, prime)) % prime
    return top * pow(bottom, -1, prime) % prime


def reconstruct(residues: Sequence[Integers], primes: Sequence[int], near: Array | int) -> Array:
    """Return the Python integers nearest to the given ones that have these residues."""
    product = math.prod(primes)
    lowest = near - product // 2
    total = np.zeros(residues[0].shape, object) - lowest
    for column, prime in zip(residues, primes, strict=True):
        others = product // prime
        total += column.astype(object) * (others * pow(others, -1, prime))
    values: Array = total % product + lowest
    return values
