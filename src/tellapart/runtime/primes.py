"""Primality, for integers of any size."""

_BASES = tuple(base for base in range(2, 132) if all(base % other for other in range(2, base)))
_ENOUGH_FOR_64_BITS = 12


def is_prime(number: int) -> bool:
    """Run Miller and Rabin's test on a number above 1. It is a proof below 2^81.

    >>> is_prime(2**61 - 1), is_prime(3825123056546413051)  # The second fools nine bases.
    (True, False)
    """
    if any(number % base == 0 for base in _BASES):
        return number in _BASES
    twos = ((number - 1) & (1 - number)).bit_length() - 1
    for base in _BASES[:_ENOUGH_FOR_64_BITS] if number < 2**64 else _BASES:
        power = pow(base, (number - 1) >> twos, number)
        if power != 1 and all(pow(power, 1 << i, number) != number - 1 for i in range(twos)):
            return False
    return True
