"""The per-item results as CSV."""

import os
import re
from collections.abc import Sequence

import numpy as np

from tellapart.reporting.report import Column
from tellapart.runtime.files import atomic_write, spreadsheet_text

_ROWS_AT_ONCE = 2**16
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


def write_columns(path: str | os.PathLike[str], columns: Sequence[Column]) -> None:
    """Write the columns atomically, with text that no spreadsheet runs as a formula."""
    with atomic_write(path) as stream:
        stream.write(_lines([[_text(column.title)] for column in columns]))
        for start in range(0, len(columns[0].values), _ROWS_AT_ONCE):
            stream.write(_lines([_cells(column, start) for column in columns]))


def _lines(columns: Sequence[Sequence[object]]) -> bytes:
    """Format all cells in one call. `csv.writer` would search every digit for a need of quotes."""
    width, height = len(columns), len(columns[0])
    cells: list[object] = [None] * (width * height)
    for place, column in enumerate(columns):
        cells[place::width] = column
    line = ",".join(["%s"] * width) + "\r\n"
    return (line * height % tuple(cells)).encode(errors="replace")


def _text(value: object) -> str:
    text = spreadsheet_text(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _cells(column: Column, start: int) -> Sequence[object]:
    values = column.values[start : start + _ROWS_AT_ONCE]
    if column.names is not None:
        names = [*map(_text, column.names), ""]
        return [names[code] for code in np.asarray(values).tolist()]
    if isinstance(values, range):
        return values
    if not isinstance(values, np.ndarray) or values.dtype.kind not in "iuf":
        return list(map(_text, values))
    if values.dtype.kind == "f":
        if ((values == np.floor(values)) & ~np.signbit(values) & (values < 2**15)).all():
            return list(values.astype(np.int64).tolist())  # Classes, as a rule.
        return ["" if x != x else repr(x).removesuffix(".0") for x in values.tolist()]
    return list(values.tolist())
