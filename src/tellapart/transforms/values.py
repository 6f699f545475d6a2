"""Exact values as tensors for a network."""

import numpy as np
import torch
from torch import Tensor

from tellapart.refinement.hashing import hashed
from tellapart.runtime.arrays import Array, Floats
from tellapart.runtime.errors import InputError

UNREACHABLE = -1.0
"""What stands for an infinite distance or resistance."""

_PAST_TIES = 1 + 2.0**-36


def as_tensor(values: Array) -> Tensor:
    """Round computed values to PyTorch's default type, alike in every node order.

    Probabilities and resistances are often fractions that lie halfway between two float32 values,
    where an error in the last bit of a double would decide the rounding. All are moved past that.
    """
    dtype = torch.get_default_dtype()
    if dtype == torch.float64:
        return torch.tensor(values, dtype=dtype)
    single = np.multiply(values, _PAST_TIES, out=np.empty(values.shape, np.float32))
    return torch.from_numpy(single) if dtype == torch.float32 else torch.tensor(single, dtype=dtype)


def finite(values: Floats) -> Floats:
    """Replace infinity, which no network can take."""
    infinite = values == np.inf
    return np.where(infinite, UNREACHABLE, values) if infinite.any() else values


def spelled(keys: Array) -> Floats:
    """Hash each row of 64-bit keys to four numbers in [0, 1): a code for a value of any kind."""
    words = hashed(np.zeros((len(keys), 2), np.uint64), *keys.view(np.uint64).T)
    return np.hstack([words >> 40, (words >> 16) & 0xFFFFFF]) / 2**24


def as_rows(name: str, tensor: Tensor, dtype: torch.dtype) -> Tensor:
    """Return a field as rows of floats, at least as wide as a type, with every value unchanged."""
    rows = tensor.to_dense().flatten(1) if tensor.dim() > 1 else tensor[:, None]
    converted = rows.to(torch.promote_types(rows.dtype, dtype))
    if not rows.is_floating_point() and not torch.equal(converted.to(rows.dtype), rows):
        raise InputError(
            f"{name} holds integers that {converted.dtype} would round, so floats cannot be "
            "appended to it: give attr_name, to store them apart"
        )
    return converted
