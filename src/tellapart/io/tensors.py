"""Array-like values of other libraries as NumPy arrays, without importing those libraries."""

from typing import Any

import numpy as np

from tellapart.runtime.arrays import Array


def as_array(values: Any) -> Array:
    """Return a tensor, a pandas column or a sequence as an array."""
    if hasattr(values, "detach"):
        try:
            array: Array = values.numpy()
            return array
        except (TypeError, RuntimeError):  # On a device, tracking gradients, sparse or bfloat16.
            values = values.detach().cpu().to_dense()
            values = values.double() if values.is_floating_point() else values
    return np.asarray(values)
