"""Moved: import these from their new modules."""

from tellapart.io.tables.edges import edge_columns, end_columns

__all__ = ["edge_columns", "end_columns"]
