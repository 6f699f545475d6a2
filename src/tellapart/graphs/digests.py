"""Label values as 128 bits that are the same in every process. Stored fingerprints rest on these.

Equal values have equal digests: a number is digested by its exact value, whatever its type, and a
row of an array like the tuple of its entries.
"""

import dataclasses
import datetime
import enum
import hashlib
import math
import operator
import struct
import uuid
from collections.abc import Hashable, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from tellapart.graphs import label_kernels
from tellapart.runtime.arrays import Array, Words
from tellapart.runtime.errors import InputError

_INTEGER, _FLOAT = 1, 2
_FLAT = frozenset({int, float, str})
_MANY = 16
_NAN_BITS = 0x7FF8000000000000


class _NotANumber:
    """The one NaN, which equals itself."""

    def __repr__(self) -> str:
        return "nan"

    def __reduce__(self) -> str:
        return "NAN"


NAN = _NotANumber()


def canonical(value: Any) -> Hashable:
    """Return a hashable stand-in that is ``==`` to another exactly when the values are equal."""
    if type(value) is str or type(value) is int or value is None:
        return value
    if isinstance(value, np.datetime64 | np.timedelta64):
        return value  # Their ``item()`` can be a bare integer.
    if hasattr(value, "tolist"):  # NumPy and PyTorch scalars and rows; one entry is a scalar.
        plain = value.tolist()
        if type(plain) is not type(value):
            return canonical(plain[0] if isinstance(plain, list) and len(plain) == 1 else plain)
    if isinstance(value, tuple | list):
        if _FLAT.issuperset(map(type, value)) and all(map(operator.eq, value, value)):  # No NaN.
            return tuple(value)
        return tuple(map(canonical, value))
    if isinstance(value, set | frozenset):
        return frozenset(map(canonical, value))
    if isinstance(value, dict):
        return frozenset((canonical(key), canonical(entry)) for key, entry in value.items())
    if isinstance(value, float | complex | Decimal) and value != value:
        return NAN
    if not isinstance(value, Hashable):
        raise InputError(
            f"the label {value!r} is neither hashable nor a row: use numbers, text or tuples"
        )
    return value


def canonical_values(values: Sequence[Any]) -> Sequence[Hashable]:
    """Return `canonical` of each value. Rows of numbers are checked all at once."""
    are_rows = set(map(type, values)) <= {tuple, list}
    if are_rows and set(map(type, chain.from_iterable(values))) <= {bool, int, float}:
        with suppress(OverflowError):
            if not math.isnan(sum(map(sum, values))):
                return list(map(tuple, values))
    return list(map(canonical, values))


def digest_values(values: Sequence[Any]) -> Words:
    """Return the digests of canonical values, in an array of shape (values, 2)."""
    kinds = set(map(type, values)) if len(values) >= _MANY else None
    if kinds == {int} or kinds == {float}:
        with suppress(OverflowError):
            dtype = np.int64 if int in kinds else np.float64
            return digest_numbers(np.fromiter(values, dtype, len(values)))
    elif kinds == {tuple} and len(set(map(len, values))) == 1 and values[0]:
        cells = digest_values(list(chain.from_iterable(values)))
        return digest_rows(cells.reshape(len(values), -1, 2))
    words = np.frombuffer(b"".join(map(_digest, values)), "<u8")
    return words.astype(np.uint64).reshape(-1, 2)


def digest_numbers(numbers: Array) -> Words:
    """Return the digest of each entry of an int64 or float64 array, along a new last axis."""
    digests = np.empty((*numbers.shape, 2), np.uint64)
    if numbers.dtype.kind == "i":
        digests[..., 0], digests[..., 1] = _INTEGER, numbers.view(np.uint64)
        return digests
    whole = (numbers == np.floor(numbers)) & (numbers >= -(2.0**63)) & (numbers < 2.0**63)
    bits = np.where(np.isnan(numbers), np.uint64(_NAN_BITS), numbers.view(np.uint64))
    integers = np.where(whole, numbers, 0).astype(np.int64).view(np.uint64)
    digests[..., 0] = np.where(whole, _INTEGER, _FLOAT)
    digests[..., 1] = np.where(whole, integers, bits)
    return digests


def digest_rows(cells: Words) -> Words:
    """Return one digest for each row of digests, given in an array of shape (rows, width, 2)."""
    digests = np.empty((len(cells), 2), np.uint64)
    label_kernels.digest_rows(np.ascontiguousarray(cells), digests)
    return digests


@lru_cache(maxsize=4096)
def _digest(value: Any) -> bytes:
    if isinstance(value, str):
        return _hash(b"text", str.encode(value, "utf-8", "surrogatepass"))
    if isinstance(value, complex) and not value.imag:
        return _digest(value.real)
    if isinstance(value, int | float | Fraction | Decimal):
        return _digest_number(value)
    if value is NAN:
        return struct.pack("<QQ", _FLOAT, _NAN_BITS)
    if isinstance(value, tuple):
        return digest_rows(digest_values(value)[None]).astype("<u8").tobytes()
    if isinstance(value, frozenset):
        return _hash(b"set", b"".join(sorted(map(_digest, value))))
    if isinstance(value, bytes):
        return _hash(b"bytes", value)
    if value is None:
        return _hash(b"none", b"")
    return _hash(b"object", _digest(_parts(value)))


def _digest_number(value: int | float | Fraction | Decimal) -> bytes:
    if value in (float("inf"), float("-inf")):
        return struct.pack("<Qd", _FLOAT, value)
    top, bottom = value.as_integer_ratio()
    if bottom == 1 and -(2**63) <= top < 2**63:
        return struct.pack("<Qq", _INTEGER, top)
    if abs(top) < bottom * (2**1024 - 2**970) and (top / bottom).as_integer_ratio() == (
        top,
        bottom,
    ):
        return struct.pack("<Qd", _FLOAT, top / bottom)
    return _hash(b"ratio", f"{top:x}/{bottom:x}".encode())


def _parts(value: object) -> Hashable:
    """Return plain values that identify an object of one of the standard library's value types."""
    match value:
        case complex():
            return ("complex", value.real, value.imag)
        case enum.Enum():
            return (type(value).__qualname__, value.name)
        case uuid.UUID():
            return ("uuid", value.int)
        case datetime.datetime() if value.utcoffset() is not None:
            return ("instant", value.astimezone(datetime.UTC).isoformat())
        case datetime.date():
            return ("date", value.isoformat())
        case datetime.timedelta():
            return ("duration", value.days, value.seconds, value.microseconds)
    if dataclasses.is_dataclass(value):
        compared = [getattr(value, f.name) for f in dataclasses.fields(value) if f.compare]
        return (type(value).__qualname__, canonical(compared))
    raise InputError(
        f"a label of type {type(value).__name__} has no value that is the same in every process, "
        "so it cannot enter a fingerprint: use numbers, text or tuples of them"
    )


def _hash(kind: bytes, content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=16, person=kind).digest()
