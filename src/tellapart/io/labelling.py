"""Moved: import these from their new modules."""

from tellapart.io.tables.parts import splits_of_masks

__all__ = ["splits_of_masks"]
