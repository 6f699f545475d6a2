"""Tables that would pass for edge lists, though their first two columns are not the ends."""

import re

import numpy as np

from tellapart.graphs.labels import Labels
from tellapart.io.text.cells import has_text
from tellapart.io.text.table import Table

_NOTATION = re.compile(r'[\[({][^\])}]*|\{".*|\d+:( .*)?')
_FRACTION = re.compile(r"-?\d*[.,]\d*[1-9]")
_SAMPLE = slice(2000)


def refuse_lookalikes(table: Table, ends: list[int]) -> None:
    """Refuse a table in which the guess of the ends is likely to be wrong."""
    if all(map(_NOTATION.fullmatch, table.texts(0, slice(3)))):
        raise table.error(
            "expected two ids in each row, not brackets, JSON or 'node: neighbors': load it in "
            "Python and pass the edges, or give --columns 1,2 if these are ids",
            0,
        )
    if table.width < 3:
        return
    if _is_matrix(table):
        raise table.error(
            "this seems to be an adjacency matrix: save it as .npy or .mtx, or give --columns 1,2 "
            "if its rows are edges"
        )
    if table.names is None and len(table) == 2 and table.width > 4:
        raise table.error(
            "this seems to hold one edge a column: save it transposed or as .npy, or give "
            "--columns 1,2 if its two rows are edges"
        )
    if ends == [0, 1] and (likely := _other_ends(table)):
        raise table.error(
            f"the ends of the edges seem to be in columns {likely[0]} and {likely[1]}: "
            f"give --columns {likely[0]},{likely[1]} or 1,2"
        )


def _is_matrix(table: Table) -> bool:
    if len(table) < 3 or table.width - len(table) not in (0, 1):
        return False
    return table.width > 6 or bool(table.width == len(table) and np.isin(table.grid, (0, 1)).all())


def _other_ends(table: Table) -> tuple[int, int] | None:
    """Recognize ``head relation tail``, and a weight or a row number before the ends."""
    first, second, third = (set(table.texts(column, _SAMPLE)) for column in range(3))
    is_triple = table.width == 3 and first & third and not second & (first | third)
    if is_triple and isinstance(table.values(2), Labels):
        return 1, 3
    if not second & third:
        return None
    if all(map(_FRACTION.fullmatch, first)) and not any(map(_FRACTION.fullmatch, second)):
        return 2, 3
    tails, heads = table.grid[:, 0], table.grid[:, 1]
    if table.names or len(table) < 8 or has_text(tails) or tails[0] not in (0, 1):
        return None
    is_path = (heads[:-1] == tails[1:]).all()
    return (2, 3) if (np.diff(tails) == 1).all() and not is_path else None
