import math
from fractions import Fraction

import flint
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tellapart.features import residues
from tellapart.features.arithmetic_kernels import PLAIN, invert_each, multiply_each

PRIMES = [residues.PINNED_PRIME, 2**61 - 1, *residues.draw_primes(3, 20)]


def test_primes_are_prime_and_have_61_bits():
    assert all(flint.fmpz(prime).is_prime() and prime.bit_length() == 61 for prime in PRIMES)
    assert len(set(PRIMES)) == len(PRIMES)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False)), st.sampled_from(PRIMES))
def test_floats_are_taken_as_the_rationals_that_they_are(weights, prime):
    ring, exact = residues.ring_of(prime), list(map(Fraction, weights))
    numbers = residues.encode(np.array(weights), len(weights), ring)
    inverses = numbers.copy()
    invert_each(inverses, ring)
    for encoded, values in ((numbers, exact), (inverses, [v and 1 / v for v in exact])):
        multiply_each(encoded, np.full(len(encoded), ring[PLAIN]), ring)
        assert encoded.tolist() == [residues.key_of(value, prime) for value in values]
    denominator = max((value.denominator for value in exact), default=1)
    assert 2 ** residues.fraction_bits(np.array(weights)) == denominator


@given(st.integers(2, 10**10), st.floats(1, 1e9))
def test_enough_primes_are_drawn_for_the_bound(items, bits):
    count = len(residues.choose_primes(0, items, bits))
    chance = math.comb(items, 2) * (bits / 60 / 2**54) ** count
    assert 60 * count > bits or chance < 2.0**-residues.ERROR_BITS
