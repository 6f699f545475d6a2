"""Which of a table's first rows are a title or a header, and not data."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import TypeAlias

import numpy as np

from tellapart.io.sources import File
from tellapart.io.tables.vocabulary import (
    HEADER_WORDS,
    MISSING,
    has_header_words,
    is_number,
    shown,
    words,
)
from tellapart.io.text.cells import BLANKS, Cells, has_text, is_text
from tellapart.io.text.delimiters import usual_width
from tellapart.io.text.table import Row, Table

Recognizer: TypeAlias = Callable[[Row], bool | None]
"""Says whether a first row is data, or None if it cannot tell."""

SAMPLED_ROWS = 100
_MOST_TITLE_ROWS = 10
_COMMENTS = re.compile(rb"(?:\s*+[#%]++([^\r\n]*+))*+(?:\r\n?|\n)[ \t]*\S")
_NUMERALS = re.compile(r"\d+")


def find_top(
    table: Table,
    filled: Cells,
    header: bool | None,
    recognize: Recognizer | None,
    lone_is_header: bool,
) -> tuple[Table, bool]:
    """Give a table without rows its width, title and names. Also say whether a header was found.

    ``filled`` holds its rows that are not wholly empty.
    """
    rows = filled.rows(SAMPLED_ROWS if filled.widths[:SAMPLED_ROWS].max() < 50 else 20)
    width, start = _find_start(rows, table.delimiter == BLANKS)
    table = replace(table, grid=filled.values[:0].reshape(0, width), skipped=start)
    numeric = _numeric_columns(filled, [row for row in rows[start:] if len(row) == width], start)
    leading = _count_leading_rows(rows[start:], numeric, header, recognize)
    if not leading and header is None and _stands_apart(table, rows[start:]):
        start += 1
        table = replace(table, skipped=start)
        leading = _count_leading_rows(rows[start:], numeric, None, recognize)
    if header and start and _is_data_below_header(rows[start], len(filled.widths) - start - 1):
        leading = 0
    if leading is None:
        leading = int(_is_lone_header(table, rows[start], lone_is_header))
    start += leading
    title, names = rows[:start], None
    if leading and len(title[-1]) == width and not all(map(is_number, title[-1])):
        names = tuple(title.pop())
    elif not leading and header is None:
        names = _commented_header(table.cells.file, table.delimiter, width)
    return replace(table, title=title, names=names, skipped=start), bool(leading or names)


def with_short_header(table: Table) -> Table:
    """Settle names above rows that have more cells. R leaves its row numbers without a name."""
    row = table.title[-1]
    is_quoted = table.cells.file.head.startswith(f'"{row[0]}"'.encode())
    are_names = has_header_words(row, 2) or (
        (is_quoted or table.delimiter != BLANKS) and all(cell.isidentifier() for cell in row)
    )
    if not (are_names and 1 < len(row) < table.width):
        return table
    if len(row) + 1 == table.width and is_quoted and not has_text(table.grid[:, 0]):
        return replace(table, title=table.title[:-1], names=("", *row))
    raise table.error(
        f"the header has {len(row)} columns and the rows have {table.width}: name every column, "
        "put quotes around numbers with a decimal comma, or remove this line if it is a title",
        -1,
    )


def _count_leading_rows(
    rows: Sequence[Row], numeric: Sequence[bool], header: bool | None, recognize: Recognizer | None
) -> int | None:
    """Return how many of these rows are title or header, or None if that is ambiguous.

    Parameters
    ----------
    rows
        The first rows, from the first one that has the table's width.
    numeric
        For each column, whether it holds only numbers below the first few rows.
    """
    if header is not None:
        return int(header)
    if (place := _find_header(rows, numeric, recognize)) is not None:
        return place + 1
    first = rows[0]
    if recognize is not None and (is_data := recognize(first)) is not None:
        return int(not is_data)
    if len(rows) > 1 and _breaks_numbers(first, numeric):
        return None
    if any(numeric) or any(map(is_number, first)) or len(rows) == 1:
        return 0
    below = {cell for row in rows[1:] for cell in row}
    if below.intersection(first) or all(len(cell) <= 1 for cell in first):
        return 0
    stems = {_NUMERALS.sub("", cell) for cell in first}
    if not stems.isdisjoint(_NUMERALS.sub("", cell) for cell in below):
        return 0
    if all(HEADER_WORDS.intersection(words(stem)) for stem in stems):  # As in "node1 node2".
        return 1
    if all(map(_NUMERALS.search, filter(None, below))):
        return int(not all(map(_NUMERALS.search, first)))
    return None


def _find_header(
    rows: Sequence[Row], numeric: Sequence[bool], recognize: Recognizer | None
) -> int | None:
    """Return the row that is plainly a header. What stands above it is a title."""
    limit = min(_MOST_TITLE_ROWS, len(rows) - 1)
    odd = next((k for k in range(limit) if not _breaks_numbers(rows[k], numeric)), limit)
    candidates = [
        k for k in range(min(odd or 3, len(rows))) if not (recognize and recognize(rows[k]))
    ]
    for least in (2, 1) if odd else (2,):
        for index in reversed(candidates):
            row = rows[index]
            if has_header_words(row, min(least, len(row))) and not is_number(row[0]):
                place = rows.index(row)  # Files that were joined repeat their header.
                above = {cell for other in rows[:place] for cell in other if cell}
                if odd or not any(above.intersection(other) for other in rows[place:]):
                    return place
    if odd and odd - 1 in candidates and not any(map(is_number, row := rows[odd - 1])):
        return odd - 1 if len(row) > 1 or not _NUMERALS.search(row[0]) else None
    first = rows[0]  # pandas leaves its index unnamed, and numbers the columns that have no name.
    named = list(first[1:]) == list(map(str, range(len(first) - 1))) or not any(
        map(is_number, first)
    )
    return (
        0 if len(first) > 1 and not first[0] and named and all(row[0] for row in rows[1:]) else None
    )


def _breaks_numbers(row: Row, numeric: Sequence[bool]) -> bool:
    return any(
        is_numeric
        and not is_number(cell)
        and cell.lower() not in MISSING
        and cell.lower() not in ("inf", "-inf", "none")
        for cell, is_numeric in zip(row, numeric, strict=False)
    )


def _is_data_below_header(row: Row, rows_below: int) -> bool:
    """Whether a row is neither names nor counts, so the header is the one of another width."""
    return any(map(is_number, row)) and str(rows_below) not in row


def _find_start(rows: Sequence[Row], by_blanks: bool) -> tuple[int, int]:
    """Return the table's width and its first row. A title has another width, or is padded."""
    width = usual_width(rows)
    if by_blanks and width < len(rows[0]) == max(map(len, rows[len(rows) // 2 :])) <= 3:
        width = len(rows[0])  # Most rows lack their last value.
    start = next(index for index, row in enumerate(rows) if len(row) == width)
    while start + 1 < len(rows) and _is_padded_title(rows[start], rows[start + 1 :]):
        start += 1
    for index, row in enumerate(rows[:start]):
        if index >= _MOST_TITLE_ROWS or _looks_like_data(row):
            return width, index
    return width, start


def _is_lone_header(table: Table, row: Row, allowed: bool) -> bool:
    """Settle a first row that may be a header or data, or refuse it."""
    if _recurs(table.cells, row):
        return False
    if not allowed:
        found = shown(table.delimiter.join(row))
        raise table.error(f"{found} may be a header or data: give --header or --no-header", 0)
    return not any(map(is_number, row)) and (len(row) > 1 or not re.search(r"\d", row[0]))


def _is_padded_title(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row stands above the table, rather than being data whose last cells are empty."""
    if is_number(row[0]) or (filled := _filled_width(row)) > 2 or has_header_words(row, 2):
        return False
    if filled >= (usual := max(map(_filled_width, below))):
        return False
    is_header = [has_header_words(r, 1) and _filled_width(r) == usual for r in below[:4]]
    return any(is_header) or " " in row[0] or is_number(below[-1][0])


def _stands_apart(table: Table, rows: Sequence[Row]) -> bool:
    """Whether a first row of words has a gap below it that other rows lack, as a title has."""
    if len(rows) < 3 or is_number(rows[0][0]):
        return False
    # Only comments and blank lines leave gaps, and numbering all lines takes memory.
    if table.kept is None and table.cells.widths.min() > 0:
        return False
    first, second, third = map(table.line, range(3))
    return second - first > third - second and not _recurs(table.cells, rows[0])


def _looks_like_data(row: Row) -> bool:
    """Whether a row above the table is a damaged part of it. Up to three counts are a title."""
    cells = " ".join(row).split()
    return all(map(is_number, cells)) and not (
        len(row) == len(cells) <= 3 and "".join(row).isdecimal()
    )


def _numeric_columns(cells: Cells, body: Sequence[Row], start: int) -> list[bool]:
    """Return which columns hold only numbers, leaving out the rows that may be titles."""
    values, widths = cells.values, cells.widths
    spared = min(_MOST_TITLE_ROWS, len(body) // 2) if len(body) > 1 else 0
    numeric = []
    for column in zip(*body[spared:], strict=True):
        others = list(filterfalse(str.isdecimal, column))
        present = [cell for cell in others if cell.lower() not in MISSING]
        numeric.append(len(others) - len(present) < len(column) and all(map(is_number, present)))
    if (
        has_text(values)
        and len(widths) > len(body) + start
        and (widths[start + spared :] == len(numeric)).all()
    ):
        # Ids that are mostly numbers can have names among them further down.
        grid = values[int(widths[: start + spared].sum()) :].reshape(-1, len(numeric))
        for index in np.flatnonzero(numeric[:2]).tolist():
            if has_text(grid[:, index]):
                texts = cells.texts(grid[:, index][is_text(grid[:, index])][: 4 * SAMPLED_ROWS])
                others = [t for t in texts if not is_number(t) and t.lower() not in MISSING]
                numeric[index] = len(others) < 3
    return numeric


def _recurs(cells: Cells, row: Row) -> bool:
    """Whether a name in a first row occurs again, which a column's name would not."""
    names = [cell for cell in row if cell and not is_number(cell)][:8]
    return any((cells.values == cells.cell_of(name)).sum() > row.count(name) for name in names)


def _commented_header(file: File, delimiter: str, width: int) -> tuple[str, ...] | None:
    """Return the names in a comment just above the data, as SNAP and NumPy write them."""
    above = _COMMENTS.match(file.head_lines)
    if above is None or above[1] is None:
        return None
    text = above[1].decode(errors="replace")
    names = tuple(
        name.strip(' "') for name in text.split(None if delimiter == BLANKS else delimiter)
    )
    return names if len(names) == width and has_header_words(names, min(2, width)) else None


def _filled_width(row: Row) -> int:
    """Return the width of a row without the empty cells at its end."""
    width = len(row)
    while width and not row[width - 1]:
        width -= 1
    return width
