"""The hash families behind the randomized protocols: Lemma 4's, and the one of Theorem 3."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from itertools import compress
from numbers import Real
from typing import TypeAlias

from tellapart.congest.bitstrings import bits_for
from tellapart.congest.fields import BinaryField, LinearMap, least_irreducible, next_prime
from tellapart.runtime.errors import InputError, require_count

Draw: TypeAlias = Callable[[int], int]
"""A source of randomness: given a limit, it returns a uniform number below it."""

_LEAST_PROBABILITY = 1e-100
_WINDOW = 4
_REMEMBERED = 2**16


def as_probability(value: float | Fraction) -> Fraction:
    """Return a failure probability exactly, reading a float as the decimal that it prints as."""
    if not isinstance(value, Real) or not _LEAST_PROBABILITY <= float(value) < 1:
        raise InputError(
            f"failure_probability must be below 1 and at least {_LEAST_PROBABILITY}, not {value!r}"
        )
    return value if isinstance(value, Fraction) else Fraction(repr(float(value)))


def hash_values(size: int, failure: Fraction) -> int:
    """Return F, the values that keep ``size`` types apart except with that probability."""
    return math.ceil(3 * size**2 / (2 * failure))


@dataclass(frozen=True)
class HashFamily:
    """Lemma 4's almost universal hashes of WL types, each followed by a universal one into F.

    A type is ``size`` slots: the node's color, its neighbors' in ascending order, and padding with
    ``num_colors``. Two different types collide with probability at most 3/F, so among ``size``
    nodes some do with at most ``failure_probability``.

    >>> family = HashFamily(4, 48, 0.5)
    >>> family.values, family.field_bits, hex(family.modulus), family.prime
    (48, 14, '0x4021', 67)
    >>> TypeHash(family, x=0x1234, y=0xBCD, alpha=5, beta=7)([1, 2, 3, 47])
    43
    """

    size: int
    num_colors: int
    failure_probability: float | Fraction

    def __post_init__(self) -> None:
        require_count("size", self.size, 1)
        require_count("num_colors", self.num_colors, 1)

    @cached_property
    def values(self) -> int:
        """F: the hashes lie in ``range(values)``."""
        return hash_values(self.size, as_probability(self.failure_probability))

    @cached_property
    def hash_bits(self) -> int:
        """M: the rows of the matrix, and the bits of a hash."""
        return bits_for(self.values)

    @cached_property
    def slot_bits(self) -> int:
        """l: the bits of a color or of the padding."""
        return bits_for(self.num_colors + 1)

    @cached_property
    def field_bits(self) -> int:
        """b: the matrix comes from two elements of GF(2^b)."""
        return self.hash_bits + bits_for(self.hash_bits * self.size * self.slot_bits - 1)

    @property
    def modulus(self) -> int:
        """The polynomial that defines that field."""
        return least_irreducible(self.field_bits)

    @cached_property
    def prime(self) -> int:
        """P: the modulus of the second hash."""
        return next_prime(2**self.hash_bits)

    @property
    def seed_bits(self) -> int:
        """The size of a seed. Drawing one uniformly takes more, since some draws are rejected."""
        return 2 * self.field_bits + 2 * bits_for(self.prime)

    def draw(self, below: Draw) -> "TypeHash":
        """Return a random member."""
        x, y = below(2**self.field_bits), below(2**self.field_bits)
        return _type_hash(self, x, y, 1 + below(self.prime - 1), below(self.prime))


class TypeHash:
    """The member ``((alpha * A z + beta) mod P) mod F`` of a `HashFamily`.

    Here z is the type's U bits, and ``A[j, k]`` is the parity of ``x^(jU + k) AND y``. The matrix
    is never built: a type costs one field product for each neighbor, whatever the padding.
    """

    def __init__(self, family: HashFamily, x: int, y: int, alpha: int, beta: int) -> None:
        self.family, self._alpha, self._beta = family, alpha, beta
        field = BinaryField(family.field_bits)
        powers = [1]
        for _ in range(family.slot_bits):
            powers.append(field.multiply(powers[-1], x))
        self._evaluate = LinearMap(powers[:-1])
        self._next_slot = LinearMap(field.multiples(powers[-1]))
        # The sum of x^(l s) over all slots s, and x^U, by doubling the number of slots.
        slots_sum, row_step = 0, 1
        for bit in bin(family.size)[2:]:
            slots_sum ^= field.multiply(slots_sum, row_step)
            row_step = field.multiply(row_step, row_step)
            if bit == "1":
                slots_sum ^= row_step
                row_step = self._next_slot(row_step)
        self._padding = field.multiply(self._evaluate(family.num_colors), slots_sum)
        columns, row_start = [0] * family.field_bits, 1
        for row in range(family.hash_bits):
            for index, multiple in enumerate(field.multiples(row_start)):
                columns[index] |= ((multiple & y).bit_count() & 1) << row
            row_start = field.multiply(row_start, row_step)
        self._rows = LinearMap(columns)

    def linear(self, slots: Sequence[int]) -> int:
        """Return ``A z`` for the slots of a type, given without the padding."""
        padding = self.family.num_colors
        if not 0 < len(slots) <= self.family.size or not 0 <= min(slots) <= max(slots) < padding:
            raise InputError(f"a type has 1 to {self.family.size} colors in range({padding})")
        total, previous, term = 0, -1, 0
        for color in reversed(slots):
            if color != previous:
                previous, term = color, self._evaluate(color ^ padding)
            total = self._next_slot(total) ^ term
        return self._rows(total ^ self._padding)

    def __call__(self, slots: Sequence[int]) -> int:
        family = self.family
        return (self._alpha * self.linear(slots) + self._beta) % family.prime % family.values


@dataclass(frozen=True)
class BiasedFamily:
    """The hashes of Theorem 3, after Aamand et al.: sums of labels of small bias."""

    size: int
    num_colors: int
    failure_probability: Fraction

    @cached_property
    def label_bits(self) -> int:
        """t: the bits that a node sends in place of its color."""
        allowed, bits = self.failure_probability / self.size**2, 1
        while 5**bits * allowed.denominator > 8**bits * allowed.numerator:
            bits += 1
        return bits

    @cached_property
    def values(self) -> int:
        """F: the hashes lie in ``range(values)``."""
        return next_prime(math.ceil(self.size**2 / self.failure_probability))

    @cached_property
    def field_bits(self) -> int:
        """b: each bit of a label comes from two elements of GF(2^b)."""
        return bits_for(4 * self.num_colors)

    @property
    def seed_bits(self) -> int:
        """The size of a seed. Drawing one uniformly takes more, since some draws are rejected."""
        return self.label_bits * (2 * self.field_bits + bits_for(self.values))

    def draw(self, below: Draw) -> "BiasedHash":
        """Return a random member."""
        limits = (2**self.field_bits, 2**self.field_bits, self.values)
        bases, masks, weights = (tuple(map(below, [limit] * self.label_bits)) for limit in limits)
        return _biased_hash(self, bases, masks, weights)


class BiasedHash:
    """A member of a `BiasedFamily`. Bit i of x's label: the parity of bases[i]^x AND masks[i]."""

    def __init__(
        self,
        family: BiasedFamily,
        bases: Sequence[int],
        masks: Sequence[int],
        weights: Sequence[int],
    ) -> None:
        self.family, self._weights = family, weights
        self._field = field = BinaryField(family.field_bits, lanes=family.label_bits)
        self._masks = field.pack(masks)
        self._bases = field.pack(bases)
        self._power = cache(self._window_power)
        self.label = lru_cache(_REMEMBERED)(self._label)
        self._weight = lru_cache(_REMEMBERED)(self._weigh)

    def __call__(self, own: str, neighbors: Sequence[str]) -> int:
        """Return the new color, from the node's label and its neighbors'."""
        total = self.family.size * self._weight(own) + sum(map(self._weight, neighbors))
        return total % self.family.values

    def _label(self, color: int) -> str:
        field, power = self._field, self._field.one
        for place in range(-(-color.bit_length() // _WINDOW)):
            if digit := color >> _WINDOW * place & (1 << _WINDOW) - 1:
                power = field.multiply(power, self._power(place, digit))
        power &= self._masks
        stride, lane = field.degree + 1, (1 << field.degree) - 1
        lanes = (power >> index * stride & lane for index in range(self.family.label_bits))
        return "".join(["01"[each.bit_count() & 1] for each in lanes])

    def _window_power(self, place: int, digit: int) -> int:
        """Return the bases to the power ``digit << _WINDOW * place``."""
        if digit > 1:
            return self._field.multiply(self._power(place, digit - 1), self._power(place, 1))
        if place == 0:
            return self._bases
        return self._field.power(self._power(place - 1, 1), 1 << _WINDOW)

    def _weigh(self, label: str) -> int:
        return sum(compress(self._weights, map(int, label)))


# Every node draws the same member from the public bits, so its tables are built once.
_type_hash = lru_cache(maxsize=64)(TypeHash)
_biased_hash = lru_cache(maxsize=4)(BiasedHash)
