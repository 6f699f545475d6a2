"""Arithmetic in GF(2^b) and modulo primes, on Python integers, so of any size."""

from collections.abc import Sequence
from functools import cache, reduce
from itertools import count
from operator import getitem, xor

from tellapart.congest.bitstrings import encode
from tellapart.runtime.errors import require_count
from tellapart.runtime.primes import is_prime


class BinaryField:
    """GF(2^degree), modulo the least irreducible polynomial. Bit i is the coefficient of t^i.

    With several ``lanes``, one integer packs that many elements, ``degree + 1`` bits apart, and
    each operation acts on all of them at once.

    >>> field = BinaryField(8)
    >>> hex(field.modulus), hex(field.multiply(0x57, 0x83))
    ('0x11b', '0xc1')
    """

    def __init__(self, degree: int, lanes: int = 1) -> None:
        self.degree = require_count("degree", degree, 1)
        self.modulus = least_irreducible(degree)
        self.one = self.pack([1] * require_count("lanes", lanes, 1))

    def pack(self, elements: Sequence[int]) -> int:
        """Put one element in each lane."""
        return int(encode(reversed(elements), self.degree + 1), 2)

    def to_bytes(self, element: int) -> bytes:
        """Return an element as a vector for a `LinearMap`."""
        return element.to_bytes(-(-self.degree // 8), "little")

    def multiply(self, first: int, second: int) -> int:
        """Return the product."""
        product, one, degree, modulus = 0, self.one, self.degree, self.modulus
        for bit in range(degree):
            if chosen := second >> bit & one:
                product ^= first & (chosen << degree) - chosen
            first <<= 1
            first ^= (first >> degree & one) * modulus
        return product

    def power(self, base: int, exponent: int) -> int:
        """Return a power, where 0^0 is 1."""
        result = self.one
        for bit in bin(exponent)[2:]:
            result = self.multiply(result, result)
            if bit == "1":
                result = self.multiply(result, base)
        return result

    def multiples(self, element: int) -> list[int]:
        """Return the element times t^0, t^1, ...: the columns of multiplication by it."""
        columns = [element]
        for _ in range(self.degree - 1):
            element <<= 1
            element ^= (element >> self.degree & self.one) * self.modulus
            columns.append(element)
        return columns


class LinearMap:
    """A matrix over GF(2), given by its columns, applied with one table look-up a byte."""

    def __init__(self, columns: Sequence[int]) -> None:
        self._tables = []
        for start in range(0, len(columns), 8):
            table = [0]
            for column in columns[start : start + 8]:
                table += [entry ^ column for entry in table]
            self._tables.append(table)

    def __call__(self, vector: bytes) -> int:
        """Multiply by a vector of at least one byte, the lowest first. Missing bytes are zero."""
        image: int = reduce(xor, map(getitem, self._tables, vector))
        return image


@cache
def least_irreducible(degree: int) -> int:
    """Return the numerically least irreducible polynomial of a degree over GF(2)."""
    return next(filter(_is_irreducible, count(1 << degree)))


def _is_irreducible(polynomial: int) -> bool:
    """Ben-Or's test: t^(2^i) - t is the product of the irreducibles whose degrees divide i."""
    power = 0b10
    for _ in range((polynomial.bit_length() - 1) // 2):
        power = _remainder(int(bin(power)[2:], 4), polynomial)  # Squaring spreads the bits.
        first, second = polynomial, power ^ 0b10
        while second:
            first, second = second, _remainder(first, second)
        if first != 1:
            return False
    return True


def _remainder(dividend: int, divisor: int) -> int:
    while (shift := dividend.bit_length() - divisor.bit_length()) >= 0:
        dividend ^= divisor << shift
    return dividend


@cache
def next_prime(least: int) -> int:
    """Return the least prime that is at least ``least``.

    >>> next_prime(64), next_prime(2**64) - 2**64
    (67, 13)
    """
    return next(filter(is_prime, count(max(least, 2))))
