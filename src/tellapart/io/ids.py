"""Moved: import these from their new modules."""

from tellapart.io.tables.ids import keys_of, number_nodes

__all__ = ["keys_of", "number_nodes"]
