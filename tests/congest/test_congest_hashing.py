import random
from fractions import Fraction
from itertools import product

import flint
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tellapart as ta
from tellapart.congest import BinaryField, HashFamily, TypeHash
from tellapart.congest.fields import least_irreducible, next_prime
from tellapart.congest.hashing import BiasedFamily, BiasedHash, as_probability, hash_values
from tests.congest.naive_congest import field_product, matrix_hash


def test_golden_values():
    family = HashFamily(4, 48, Fraction(1, 2))
    sizes = family.values, family.hash_bits, family.slot_bits, family.field_bits
    assert (*sizes, family.modulus, family.prime) == (48, 6, 6, 14, 0x4021, 67)
    member = TypeHash(family, 0x1234, 0xBCD, 5, 7)
    found = [(member.linear(slots), member(slots)) for slots in ([0, 0], [0, 0, 0], [1, 2, 3, 47])]
    assert found == [(2, 17), (18, 30), (34, 43)]
    for size, failure, field_bits in [(1000, 1e-2, 48), (10**4, 1e-6, 73)]:
        colors = hash_values(size, as_probability(failure))
        assert colors == 3 * size**2 * round(1 / failure) // 2
        assert HashFamily(size, colors, failure).field_bits == field_bits


@settings(max_examples=40)
@given(st.integers(1, 6), st.sampled_from([0.5, 1e-6, 1e-20]), st.integers(1, 300), st.data())
def test_the_hash_is_its_matrix(size, failure, num_colors, data):
    family = HashFamily(size, num_colors, failure)
    x, y = (data.draw(st.integers(0, 2**family.field_bits - 1)) for _ in range(2))
    slots = data.draw(st.lists(st.integers(0, num_colors - 1), min_size=1, max_size=size))
    assert TypeHash(family, x, y, 1, 0).linear(slots) == matrix_hash(family, x, y, slots)


def test_the_hash_is_its_matrix_in_a_field_above_64_bits():
    family, choose = HashFamily(3, 2**70, 1e-20), random.Random(0)
    x, y = (choose.getrandbits(family.field_bits) for _ in range(2))
    slots = [2**69 + 5, 0, 2**70 - 1]
    assert family.field_bits > 80
    assert TypeHash(family, x, y, 1, 0).linear(slots) == matrix_hash(family, x, y, slots)


@pytest.mark.parametrize("length", [1, 12, 13, 25, 40])
def test_the_hash_of_a_long_type_is_its_matrix(length):
    family, choose = HashFamily(40, 2**20, 0.5), random.Random(length)
    x, y = (choose.getrandbits(family.field_bits) for _ in range(2))
    slots = choose.choices(range(2**20), k=length)
    assert TypeHash(family, x, y, 1, 0).linear(slots) == matrix_hash(family, x, y, slots)


def test_types_collide_no_more_often_than_lemma_4_allows():
    """Over every seed of the smallest family with two types."""
    family = HashFamily(1, 2, 0.4)
    elements = range(2**family.field_bits)
    members = [TypeHash(family, x, y, 1, 0) for x, y in product(elements, elements)]
    collisions = sum(member.linear([0]) == member.linear([1]) for member in members)
    assert 0 < collisions / len(members) <= 2 / 2**family.hash_bits


def test_a_type_must_fit_its_family():
    member = TypeHash(HashFamily(2, 4, 0.5), 3, 5, 1, 0)
    for slots in ([], [4], [-1], [0, 0, 0]):
        with pytest.raises(ta.InputError):
            member(slots)


@pytest.mark.parametrize("degree", [1, 2, 8, 14, 64, 73, 128])
def test_the_modulus_is_the_least_irreducible_polynomial(degree):
    def irreducible(number):
        factors = flint.nmod_poly([int(bit) for bit in bin(number)[:1:-1]], 2).factor()[1]
        return [power for _, power in factors] == [1]

    found = least_irreducible(degree)
    assert [number for number in range(2**degree, found + 1) if irreducible(number)] == [found]


@given(st.integers(0, 2**100) | st.integers(0, 20000) | st.just(3215031751))
def test_next_prime(least):
    found = next_prime(least)
    assert [n for n in range(least, found + 1) if flint.fmpz(n).is_prime()] == [found]


@given(st.integers(2, 80), st.data())
def test_lanes_multiply_independently(degree, data):
    element = st.integers(0, 2**degree - 1)
    pairs = data.draw(st.lists(st.tuples(element, element), min_size=1, max_size=4))
    field = BinaryField(degree, lanes=len(pairs))
    firsts, seconds = map(field.pack, zip(*pairs, strict=True))
    products = [field_product(*pair, field.modulus) for pair in pairs]
    assert field.multiply(firsts, seconds) == field.pack(products)


def test_biased_labels_and_sums_follow_their_definition():
    family, choose = BiasedFamily(4, 600, Fraction(1, 2)), random.Random(1)
    assert (family.label_bits, family.values, family.field_bits) == (8, 37, 12)
    bases, masks, weights = ([choose.randrange(n) for _ in range(8)] for n in (4096, 4096, 37))
    bases[0] = 0
    member, powers, labels = BiasedHash(family, bases, masks, weights), [1] * 8, []
    for color in range(600):
        labels.append([(p & mask).bit_count() % 2 for p, mask in zip(powers, masks, strict=True)])
        assert member.label(color) == "".join(map(str, labels[-1]))
        pairs = zip(powers, bases, strict=True)
        powers = [field_product(*pair, least_irreducible(12)) for pair in pairs]
    sums = [4 * labels[5][i] + labels[7][i] + labels[599][i] for i in range(8)]
    expected = sum(weight * total for weight, total in zip(weights, sums, strict=True)) % 37
    assert member(member.label(5), [member.label(7), member.label(599)]) == expected


@pytest.mark.parametrize("color", [2**16, 2**61 + 2**40 + 255, 2**300], ids=int.bit_length)
def test_the_label_of_a_large_color_comes_from_that_power(color):
    family, choose = BiasedFamily(2, color + 1, Fraction(1, 2)), random.Random(2)
    field, count = BinaryField(family.field_bits), family.label_bits
    bases, masks = ([choose.getrandbits(field.degree) for _ in range(count)] for _ in range(2))
    powers = [field.power(base, color) & mask for base, mask in zip(bases, masks, strict=True)]
    expected = "".join(str(power.bit_count() % 2) for power in powers)
    assert BiasedHash(family, bases, masks, [0] * count).label(color) == expected
