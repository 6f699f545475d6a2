"""The hash families behind the randomized protocols: Lemma 4's, and the one of Theorem 3."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, lru_cache, reduce
from itertools import compress
from numbers import Real

from tellapart.congest.bitstrings import bits_for, encode
from tellapart.congest.fields import BinaryField, LinearMap, least_irreducible, next_prime
from tellapart.congest.randomness import Draw
from tellapart.runtime.errors import InputError, require_count

_LEAST_PROBABILITY = 1e-100
_CHUNK_BYTES = 32
_WINDOW_BITS = 8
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
    is never built: z is a polynomial to evaluate at x, which costs a look-up or two for each byte
    of the colors, whatever the padding.
    """

    def __init__(self, family: HashFamily, x: int, y: int, alpha: int, beta: int) -> None:
        self.family, self._alpha, self._beta = family, alpha, beta
        self._field = field = BinaryField(family.field_bits)
        self._padding = encode(family.num_colors, family.slot_bits)
        self._chunk = min(_CHUNK_BYTES, -(-family.size * family.slot_bits // 8))
        times_x, powers = LinearMap(field.multiples(x)), [1]
        for _ in range(8 * self._chunk):
            powers.append(times_x(field.to_bytes(powers[-1])))
        # One step of Horner's rule, on a chunk of z followed by the value so far.
        self._step = LinearMap(powers[:-1] + field.multiples(powers[-1]))
        # The sum of x^(l s) over all slots s, and x^U, by doubling the number of slots.
        slot_step, slots_sum, row_step = field.power(x, family.slot_bits), 0, 1
        for bit in bin(family.size)[2:]:
            slots_sum ^= field.multiply(slots_sum, row_step)
            row_step = field.multiply(row_step, row_step)
            if bit == "1":
                slots_sum ^= row_step
                row_step = field.multiply(row_step, slot_step)
        columns, row_start = [0] * family.field_bits, 1
        for row in range(family.hash_bits):
            for index, multiple in enumerate(field.multiples(row_start)):
                columns[index] |= ((multiple & y).bit_count() & 1) << row
            row_start = field.multiply(row_start, row_step)
        self._rows = LinearMap(columns)
        padding = int.from_bytes(self._evaluate(family.num_colors), "little")
        self._all_padding = self._rows(field.to_bytes(field.multiply(padding, slots_sum)))

    def __call__(self, slots: Sequence[int]) -> int:
        return self.of_bits(self._encoded(slots))

    def linear(self, slots: Sequence[int]) -> int:
        """Return ``A z`` for the slots of a type, given without the padding."""
        return self._linear(self._encoded(slots))

    def of_bits(self, slots: Sequence[str]) -> int:
        """Hash a type whose slots are messages of ``family.slot_bits`` bits each."""
        family = self.family
        return (self._alpha * self._linear(slots) + self._beta) % family.prime % family.values

    def _encoded(self, slots: Sequence[int]) -> list[str]:
        size, colors, bits = self.family.size, self.family.num_colors, self.family.slot_bits
        if not 0 < len(slots) <= size or not 0 <= min(slots) <= max(slots) < colors:
            raise InputError(f"a type has 1 to {size} colors in range({colors})")
        return [encode(slot, bits) for slot in slots]

    def _linear(self, slots: Sequence[str]) -> int:
        """By linearity, from where the type differs from one that is all padding."""
        difference = int("".join(slots[::-1]), 2) ^ int(self._padding * len(slots), 2)
        return self._rows(self._evaluate(difference)) ^ self._all_padding

    def _evaluate(self, polynomial: int) -> bytes:
        data = polynomial.to_bytes(-(-polynomial.bit_length() // 8) or 1, "little")
        value, chunk, to_bytes = b"", self._chunk, self._field.to_bytes
        for start in reversed(range(0, len(data), chunk)):
            value = to_bytes(self._step(data[start : start + chunk] + value))
        return value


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
        self._squares = [field.pack(bases)]
        self._power = cache(self._raise)
        self.label = lru_cache(_REMEMBERED)(self._label)
        self._weight = lru_cache(_REMEMBERED)(self._weigh)

    def __call__(self, own: str, neighbors: Sequence[str]) -> int:
        """Return the new color, from the node's label and its neighbors'."""
        total = self.family.size * self._weight(own) + sum(map(self._weight, neighbors))
        return total % self.family.values

    def _label(self, color: int) -> str:
        field, window = self._field, (1 << _WINDOW_BITS) - 1
        digits = [color & window << place for place in range(0, color.bit_length(), _WINDOW_BITS)]
        power = (
            reduce(field.multiply, map(self._power, filter(None, digits))) if color else field.one
        )
        power &= self._masks
        stride, lane = field.degree + 1, (1 << field.degree) - 1
        lanes = (power >> index * stride & lane for index in range(self.family.label_bits))
        return "".join(["01"[each.bit_count() & 1] for each in lanes])

    def _raise(self, exponent: int) -> int:
        """Return the bases to a positive power, by one product of powers that are remembered."""
        while len(self._squares) < exponent.bit_length():
            self._squares.append(self._field.multiply(self._squares[-1], self._squares[-1]))
        top = exponent.bit_length() - 1
        rest = exponent - (1 << top)
        return (
            self._field.multiply(self._power(rest), self._squares[top])
            if rest
            else self._squares[top]
        )

    def _weigh(self, label: str) -> int:
        return sum(compress(self._weights, map(int, label)))


# Runs with one seed draw the same members, so their tables are built once.
_type_hash = lru_cache(maxsize=64)(TypeHash)
_biased_hash = lru_cache(maxsize=4)(BiasedHash)
