"""Messages are strings of "0" and "1", so that each has a length. These convert numbers."""

from collections.abc import Iterable
from operator import index

from tellapart.runtime.errors import InputError


def bits_for(count: int) -> int:
    """Return the bits that name one of ``count`` values: at least one.

    >>> bits_for(1), bits_for(256), bits_for(257)
    (1, 8, 9)
    """
    return (index(count) - 1).bit_length() if count > 2 else 1


def encode(values: int | Iterable[int], bits: int) -> str:
    """Write a whole number, or several in a row, in ``bits`` bits each, the highest bit first.

    >>> encode(5, 4), encode([1, 2], 2)
    ('0101', '0110')
    """
    if type(values) is not int and isinstance(values, Iterable):  # The first test is far cheaper.
        return "".join([_encode(value, bits) for value in values])
    return _encode(values, bits)


def _encode(value: int, bits: int) -> str:
    if bits < 1 or index(value) >> bits:
        raise InputError(f"{value} does not fit {bits} bits without a sign: use more bits")
    return bin(value)[2:].zfill(bits)


def decode(message: str, bits: int) -> list[int]:
    """Read the numbers of ``bits`` bits each in a message. For one, use ``int(message, 2)``.

    >>> decode("0110", 2)
    [1, 2]
    """
    return [int(piece, 2) for piece in split(message, bits)]


def split(message: str, bits: int) -> list[str]:
    """Cut a message into pieces of ``bits`` bits."""
    if len(message) == bits > 0:
        return [message]
    if bits < 1 or len(message) % bits:
        raise InputError(f"a message of {len(message)} bits has no equal parts of {bits} bits")
    return [message[start : start + bits] for start in range(0, len(message), bits)]
