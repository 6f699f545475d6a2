"""The per-item results as CSV."""

import csv
import io
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from tellapart.reporting.report import Column
from tellapart.runtime.files import atomic_write, spreadsheet_text

_ROWS_AT_ONCE = 2**16


def write_columns(path: str | os.PathLike[str], columns: Sequence[Column]) -> None:
    """Write the columns atomically, with text that no spreadsheet runs as a formula."""
    with (
        atomic_write(path) as stream,
        io.TextIOWrapper(stream, "utf-8", "replace", newline="") as text,
    ):
        writer = csv.writer(text)
        writer.writerow(spreadsheet_text(column.title) for column in columns)
        for start in range(0, len(columns[0].values), _ROWS_AT_ONCE):
            writer.writerows(zip(*(_cells(column, start) for column in columns), strict=True))


def _cells(column: Column, start: int) -> list[Any]:
    values = column.values[start : start + _ROWS_AT_ONCE]
    if column.names is not None:
        names = [*map(spreadsheet_text, column.names), ""]
        return [names[code] for code in np.asarray(values).tolist()]
    if isinstance(values, range):
        return list(values)
    if not isinstance(values, np.ndarray) or values.dtype.kind not in "iuf":
        return list(map(spreadsheet_text, values))
    if values.dtype.kind == "f":
        return ["" if x != x else repr(x).removesuffix(".0") for x in values.tolist()]
    return list(values.tolist())
