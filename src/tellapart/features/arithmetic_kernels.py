"""Arithmetic that lets one kernel serve both floats and residues.

The operands' type decides: float64 is ordinary arithmetic, and int64 is arithmetic modulo a prime
below 2^61, with factors in Montgomery form. A *ring* is a small array of that type with the
constants named below, and its *modulus* is its first two entries. Operands are scalars, or vectors
of `LANES` numbers that stay in registers: Numba does not vectorize such short loops by itself.
"""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from tellapart.runtime.arrays import Array
from tellapart.runtime.jit import helper, kernel

LANES = 16
PRIME, PRIME_INVERSE, ZERO, ONE, HALF, PLAIN, INFINITE = range(7)
"""Positions in a ring. A product with ``ring[PLAIN]`` leaves Montgomery form."""

_INDEX = ir.IntType(32)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        number = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(number, LANES))


def _spread(builder: Any, scalar: Any) -> Any:
    empty = ir.VectorType(scalar.type, LANES)(ir.Undefined)
    first = builder.insert_element(empty, scalar, _INDEX(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(_INDEX, LANES)(None))


class _FloatCode:
    """Writes the instructions for floats."""

    def __init__(self, builder: Any) -> None:
        self.builder = builder
        self.add, self.subtract, self.multiply = builder.fadd, builder.fsub, builder.fmul

    def accumulate(self, total: Any, left: Any, right: Any, grid: Any) -> Any:
        signature = ir.FunctionType(total.type, [total.type] * 3)
        name = f"llvm.fmuladd.v{LANES}f64"
        fused = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return self.add(total, self.subtract(self.builder.call(fused, [left, right, grid]), grid))


class _ResidueCode:
    """Writes the instructions for residues."""

    def __init__(self, builder: Any, modulus: Any, in_lanes: bool) -> None:
        self.builder, self.in_lanes = builder, in_lanes
        self.prime, self.inverse = map(self._shaped, cgutils.unpack_tuple(builder, modulus))

    def add(self, left: Any, right: Any) -> Any:
        total = self.builder.add(left, right)
        return self._least(total, self.builder.sub(total, self.prime))

    def subtract(self, left: Any, right: Any) -> Any:
        difference = self.builder.sub(left, right)
        return self._least(difference, self.builder.add(difference, self.prime))

    def multiply(self, left: Any, right: Any) -> Any:
        if self.in_lanes:
            return self._multiply_by_halves(left, right)
        multiple = self.builder.mul(self.builder.mul(left, self.inverse), right)
        return self.subtract(self._high(left, right), self._high(multiple, self.prime))

    def accumulate(self, total: Any, left: Any, right: Any, grid: Any) -> Any:
        return self.add(total, self.multiply(left, right))

    def _shaped(self, scalar: Any) -> Any:
        return _spread(self.builder, scalar) if self.in_lanes else scalar

    def _least(self, left: Any, right: Any) -> Any:
        return self.builder.select(self.builder.icmp_unsigned("<", left, right), left, right)

    def _high(self, left: Any, right: Any) -> Any:
        build, wide = self.builder, ir.IntType(128)
        product = build.mul(build.zext(left, wide), build.zext(right, wide))
        return build.trunc(build.lshr(product, wide(64)), left.type)

    def _multiply_by_halves(self, left: Any, right: Any) -> Any:
        """Reduce 32 bits at a time, since vector units multiply only 32 bits by 32."""
        build, word = self.builder, ir.IntType(64)
        mask, shift = self._shaped(word(2**32 - 1)), self._shaped(word(32))

        def halves(number: Any) -> tuple[Any, Any]:
            return build.and_(number, mask), build.lshr(number, shift)

        (low, high), (other_low, other_high) = halves(left), halves(right)
        prime_low, prime_high = halves(self.prime)
        negated, total = halves(build.neg(self.inverse))[0], build.mul(low, other_low)
        middle = build.add(build.mul(low, other_high), build.mul(high, other_low))
        for following in (middle, build.mul(high, other_high)):
            bottom, top = halves(total)
            multiple = halves(build.mul(bottom, negated))[0]
            carry = halves(build.add(build.mul(multiple, prime_low), bottom))[1]
            total = reduce(build.add, (following, top, build.mul(multiple, prime_high), carry))
        return self._least(total, build.sub(total, self.prime))


def _operation(name: str, *operands: Any) -> Any:
    """Return the signature and code of an operation whose last operand is the modulus."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if operands[-1].dtype == types.float64:
            return getattr(_FloatCode(builder), name)(*values[:-1])
        code = _ResidueCode(builder, values[-1], isinstance(operands[0], _Lanes))
        return getattr(code, name)(*values[:-1])

    return operands[0](*operands), write


def _add(typing: Any, left: Any, right: Any, modulus: Any) -> Any:
    return _operation("add", left, right, modulus)


def _subtract(typing: Any, left: Any, right: Any, modulus: Any) -> Any:
    return _operation("subtract", left, right, modulus)


def _multiply(typing: Any, left: Any, right: Any, modulus: Any) -> Any:
    return _operation("multiply", left, right, modulus)


def _accumulate(typing: Any, total: Any, left: Any, right: Any, grid: Any, modulus: Any) -> Any:
    """Add a product of vectors to a total.

    A float product is first rounded to the last bit of ``grid``. Totals below ``grid`` then add
    up exactly, and so in any order alike. A grid of zero is ordinary arithmetic.
    """
    return _operation("accumulate", total, left, right, grid, modulus)


def _larger(typing: Any, left: Any, right: Any) -> Any:
    """Return the larger of two vectors of floats, lane by lane."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values), *values)

    return left(left, right), write


def _spread_lanes(typing: Any, number: Any) -> Any:
    return _Lanes(number)(number), lambda context, builder, _, values: _spread(builder, *values)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array, position = signature.args[:2]
    data = context.make_array(array)(context, builder, values[0]).data
    entry = builder.gep(data, [context.cast(builder, values[1], position, types.intp)])
    return builder.bitcast(entry, context.get_value_type(_Lanes(array.dtype)).as_pointer())


def _load(typing: Any, array: Any, position: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _Lanes(array.dtype)(array, position), write


def _store(typing: Any, array: Any, position: Any, lanes: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.void(array, position, lanes), write


add, subtract, multiply, accumulate = map(intrinsic, (_add, _subtract, _multiply, _accumulate))
larger, spread, load, store = map(intrinsic, (_larger, _spread_lanes, _load, _store))


@helper
def modulus_of(ring: Array) -> Any:
    """Return what the operations take as their last operand."""
    return ring[PRIME], ring[PRIME_INVERSE]


@kernel
def reciprocal(number: Any, ring: Array) -> Any:
    """Return ``1 / number``; for residues by Fermat's little theorem, so that 0 gives 0."""
    if isinstance(number, float):
        return 1.0 / number
    modulus, power, exponent = modulus_of(ring), ring[ONE], ring[PRIME] - 2
    if number == power:
        return number
    while exponent:
        power = multiply(power, number if exponent & 1 else ring[ONE], modulus)
        number = multiply(number, number, modulus)
        exponent >>= 1
    return power


@kernel
def multiply_each(numbers: Array, factors: Array, ring: Array) -> None:
    """Multiply each number by its factor, in place."""
    modulus = modulus_of(ring)
    for item in range(len(numbers)):
        numbers[item] = multiply(numbers[item], factors[item], modulus)


@kernel
def invert_each(numbers: Array, ring: Array) -> None:
    """Replace each number by its reciprocal."""
    for item in range(len(numbers)):
        numbers[item] = reciprocal(numbers[item], ring)


@kernel
def add_rows(indptr: Array, numbers: Array, ring: Array, sums: Array) -> None:
    """Add each row of a CSR to its sum."""
    modulus = modulus_of(ring)
    for row in range(len(sums)):
        for entry in range(indptr[row], indptr[row + 1]):
            sums[row] = add(sums[row], numbers[entry], modulus)
