"""Binary search, inside kernels."""

from tellapart.runtime.arrays import Array
from tellapart.runtime.jit import helper


@helper
def lower_bound(numbers: Array, low: int, high: int, target: int) -> int:
    """Return the first position of a sorted range that holds at least the target."""
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if numbers[middle] < target else (low, middle)
    return low
