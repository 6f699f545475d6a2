"""Moved: import these from their new modules."""

from tellapart.io.tables.columns import Frame
from tellapart.io.tensors import as_array

__all__ = ["Frame", "as_array"]
