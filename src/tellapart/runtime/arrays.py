"""Array type names, and the few array idioms that every package uses."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
Bools: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int32]
Integers: TypeAlias = NDArray[np.int64]
Words: TypeAlias = NDArray[np.uint64]

_Array = TypeVar("_Array", bound=Array)


def frozen(array: _Array) -> _Array:
    """Make an array that we own read-only, and return it."""
    array.setflags(write=False)
    return array


def offsets_of(sizes: ArrayLike) -> Indices:
    """Return ``[0, sizes[0], sizes[0] + sizes[1], ...]``. The total must fit 31 bits."""
    sizes = np.asarray(sizes)
    offsets = np.zeros(len(sizes) + 1, np.int32)
    np.add.accumulate(sizes, dtype=np.int32, out=offsets[1:])
    return offsets


def owners_of(offsets: Array) -> Indices:
    """Return, for each position below ``offsets[-1]``, the segment that holds it."""
    return np.arange(len(offsets) - 1, dtype=np.int32).repeat(offsets[1:] - offsets[:-1])


def positions_of(offsets: Array, segments: Array) -> Indices:
    """Return the positions of the chosen segments, one segment after another."""
    starts = offsets[segments]
    sizes = offsets[1:][segments] - starts
    shifts: Indices = (starts - offsets_of(sizes)[:-1]).astype(np.int32).repeat(sizes)
    shifts += np.arange(len(shifts), dtype=np.int32)
    return shifts
