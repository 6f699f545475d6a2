"""`read_table`: the one reader of delimited text, as people save it."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tellapart.io.options import Options
from tellapart.io.sources import File
from tellapart.io.tables.vocabulary import MISSING, shown
from tellapart.io.text import layout
from tellapart.io.text.cells import BLANKS, EMPTY, Cells, has_text, is_text, require_text, scan
from tellapart.io.text.scan_kernels import TIGHT_COMMENT_LINE
from tellapart.io.text.table import COMMENT, Table
from tellapart.runtime.arrays import Array


def read_table(
    file: File,
    options: Options,
    recognize: layout.Recognizer | None = None,
    lone_is_header: bool = False,
    ragged: bool = False,
) -> Table:
    """Read a table whose delimiter, title and header are not known beforehand.

    Where a first row may be a header or data, that is an error, unless ``lone_is_header``: the
    caller will notice a lost row, and the user has no option for this file. With ``ragged``,
    rows may have any width, as where a name of several words ends each.
    """
    require_text(file)
    delimiter = layout.choose_delimiter(file, options.delimiter)
    cells = scan(file, delimiter)
    widths, values, kept = _filled_rows(cells)
    if not len(widths):
        raise file.error("the file holds no rows of data")
    if ragged and widths.min() < widths.max():
        widths, values = _cut_or_padded(widths, values, min(int(widths.max()), 2))
    rows = _first_rows(cells, values, widths)
    width, start = _find_start(rows, delimiter == BLANKS)
    table = Table(cells, values[:0].reshape(0, width), None, (), options.decimal, start, kept)
    numeric = _numeric_columns(
        cells, values, widths, [row for row in rows[start:] if len(row) == width], start
    )
    leading = layout.count_leading_rows(rows[start:], numeric, options.header, recognize)
    if not leading and options.header is None and _stands_apart(table, rows[start:]):
        start += 1
        table = replace(table, skipped=start)
        leading = layout.count_leading_rows(rows[start:], numeric, None, recognize)
    if options.header and start and _is_data_below_header(rows[start], len(widths) - start - 1):
        leading = 0
    if leading is None:
        leading = int(_is_lone_header(table, rows[start], delimiter, lone_is_header))
    start += leading
    title, names = rows[:start], None
    if leading and len(title[-1]) == width and not all(map(layout.is_number, title[-1])):
        names = tuple(title.pop())
    elif not leading and options.header is None:
        names = _commented_header(file, delimiter, width)
    table = replace(table, title=title, names=names, skipped=start)
    table = replace(table, grid=_grid(table, values, widths, delimiter == BLANKS))
    if title and not leading and names is None and options.header is not False and not ragged:
        table = _with_short_header(table, delimiter == BLANKS)
    _refuse_lost_rows(table)
    _refuse_repeated_header(table)
    return _without_empty_columns(table)


def _is_data_below_header(row: layout.Row, rows_below: int) -> bool:
    """Whether a row is neither names nor counts, so the header is the one of another width."""
    return any(map(layout.is_number, row)) and str(rows_below) not in row


def _with_short_header(table: Table, by_blanks: bool) -> Table:
    """Settle names above rows that have more cells. R leaves its row numbers without a name."""
    row = table.title[-1]
    is_quoted = table.cells.file.head.startswith(f'"{row[0]}"'.encode())
    are_names = layout.has_header_words(row, 2) or (
        (is_quoted or not by_blanks) and all(cell.isidentifier() for cell in row)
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


def _refuse_repeated_header(table: Table) -> None:
    """Refuse the header among the rows, where joining files left it."""
    if table.names is None or table.width < 2 or not _recurs(table.cells, table.names[-1:]):
        return
    last = table.labels(table.width - 1)
    is_name = np.array([text == table.names[-1] for text in last.blocks[0]])
    for row in np.flatnonzero(is_name[last.codes])[: layout.SAMPLED_ROWS].tolist():
        if tuple(table.cells.texts(table.grid[row])) == table.names:
            raise table.error("the header occurs again, as when files are joined: remove it", row)


def _find_start(rows: Sequence[layout.Row], by_blanks: bool) -> tuple[int, int]:
    """Return the table's width and its first row. A title has another width, or is padded."""
    width = layout.usual_width(rows)
    if by_blanks and width < len(rows[0]) == max(map(len, rows[len(rows) // 2 :])) <= 3:
        width = len(rows[0])  # Most rows lack their last value.
    start = next(index for index, row in enumerate(rows) if len(row) == width)
    while start + 1 < len(rows) and _is_padded_title(rows[start], rows[start + 1 :]):
        start += 1
    for index, row in enumerate(rows[:start]):
        if index >= layout.MAX_TITLE_ROWS or _looks_like_data(row):
            return width, index
    return width, start


def _is_lone_header(table: Table, row: layout.Row, delimiter: str, allowed: bool) -> bool:
    """Settle a first row that may be a header or data, or refuse it."""
    if _recurs(table.cells, row):
        return False
    if not allowed:
        found = shown(delimiter.join(row))
        raise table.error(f"{found} may be a header or data: give --header or --no-header", 0)
    return not any(map(layout.is_number, row)) and (len(row) > 1 or not re.search(r"\d", row[0]))


def _filled_rows(cells: Cells) -> tuple[Array, Array, Array | None]:
    """Return the widths and cells of the rows that are not wholly empty, and their positions."""
    widths, values = cells.widths[cells.widths > 0], cells.values
    if values.itemsize == 8 and len(values) and (empty := values == EMPTY).any():
        starts = widths.cumsum() - widths
        blank = np.logical_and.reduceat(empty, starts)
        if blank.any():
            return widths[~blank], values[~blank.repeat(widths)], np.flatnonzero(~blank)
    return widths, values, None


def _cut_or_padded(widths: Array, values: Array, width: int) -> tuple[Array, Array]:
    columns = np.arange(width)
    places = ((widths.cumsum() - widths)[:, None] + columns).clip(max=len(values) - 1)
    grid = np.where(columns < widths[:, None], values[places], np.int64(EMPTY))
    return np.full(len(widths), width), grid.reshape(-1)


def _first_rows(cells: Cells, values: Array, widths: Array) -> list[layout.Row]:
    count = layout.SAMPLED_ROWS if widths[: layout.SAMPLED_ROWS].max() < 50 else 20
    return list(replace(cells, values=values, widths=widths).rows(count))


def _is_padded_title(row: layout.Row, below: Sequence[layout.Row]) -> bool:
    """Whether a row stands above the table, rather than being data whose last cells are empty."""
    filled, usual = len(layout.trimmed(row)), max(len(layout.trimmed(other)) for other in below)
    if filled >= usual or filled > 2 or layout.is_number(row[0]) or layout.has_header_words(row, 2):
        return False
    is_header = [
        layout.has_header_words(r, 1) and len(layout.trimmed(r)) == usual for r in below[:4]
    ]
    return any(is_header) or " " in row[0] or layout.is_number(below[-1][0])


def _stands_apart(table: Table, rows: Sequence[layout.Row]) -> bool:
    """Whether a first row of words has a gap below it that other rows lack, as a title has."""
    if len(rows) < 3 or layout.is_number(rows[0][0]):
        return False
    first, second, third = map(table.line, range(3))
    return second - first > third - second and not _recurs(table.cells, rows[0])


def _looks_like_data(row: layout.Row) -> bool:
    """Whether a row above the table is a damaged part of it. Up to three counts are a title."""
    cells = " ".join(row).split()
    return all(map(layout.is_number, cells)) and not (
        len(row) == len(cells) <= 3 and "".join(row).isdecimal()
    )


def _numeric_columns(
    cells: Cells, values: Array, widths: Array, body: Sequence[layout.Row], start: int
) -> list[bool]:
    """Return which columns hold only numbers, leaving out the rows that may be titles."""
    spared = min(layout.MAX_TITLE_ROWS, len(body) // 2) if len(body) > 1 else 0
    numeric = []
    for column in zip(*body[spared:], strict=True):
        present = [cell for cell in column if cell.lower() not in MISSING]
        numeric.append(bool(present) and all(map(layout.is_number, present)))
    if len(widths) > len(body) + start and (widths[start + spared :] == len(numeric)).all():
        # Ids that are mostly numbers can have names among them further down.
        grid = values[int(widths[: start + spared].sum()) :].reshape(-1, len(numeric))
        for index in np.flatnonzero(numeric[:2]).tolist():
            if has_text(grid[:, index]):
                texts = cells.texts(
                    grid[:, index][is_text(grid[:, index])][: 4 * layout.SAMPLED_ROWS]
                )
                others = [t for t in texts if not layout.is_number(t) and t.lower() not in MISSING]
                numeric[index] = len(others) < 3
    return numeric


def _recurs(cells: Cells, row: layout.Row) -> bool:
    """Whether a name in a first row occurs again, which a column's name would not."""
    spill = cells.spill.tobytes().replace(b"\0", b"\0\0")
    names = [cell for cell in row if cell and not layout.is_number(cell)]
    return any(spill.count(b"\0%b\0" % name.encode()) > row.count(name) for name in names[:8])


def _commented_header(file: File, delimiter: str, width: int) -> tuple[str, ...] | None:
    """Return the names in a comment just above the data, as SNAP and NumPy write them."""
    lines = file.head_lines.splitlines()
    count = next((n for n, line in enumerate(lines) if line.strip() and not COMMENT.match(line)), 0)
    comment = COMMENT.match(lines[count - 1]) if count else None
    if comment is None:
        return None
    text = comment[1].decode(errors="replace")
    names = tuple(
        name.strip(' "') for name in text.split(None if delimiter == BLANKS else delimiter)
    )
    return names if len(names) == width and layout.has_header_words(names, min(2, width)) else None


def _grid(table: Table, values: Array, widths: Array, by_blanks: bool) -> Array:
    values, widths = values[int(widths[: table.skipped].sum()) :], widths[table.skipped :]
    width = table.width
    if not len(widths):
        raise table.error("the file holds a header but no rows of data")
    if widths.min() == widths.max() == width:
        return values.reshape(-1, width)
    rows = np.arange(len(widths)).repeat(widths)
    columns = np.arange(len(values)) - (widths.cumsum() - widths).repeat(widths)
    wrong = np.zeros(len(widths), np.bool_)
    wrong[rows[(columns >= width) & (values != np.int64(EMPTY))]] = True
    # Between blanks a missing last value leaves no trace; elsewhere only padding may be absent.
    needed = width - 1 if by_blanks else int(columns[values != np.int64(EMPTY)].max()) + 1
    if (wrong := wrong | (widths < np.int64(min(needed, width)))).any():
        row = int(wrong.argmax())
        raise table.error(
            f"expected {width} columns, as in the other rows, not {widths[row]}: "
            "repair the row, or check --delimiter",
            row,
        )
    grid = np.full((len(widths), width), EMPTY)
    inside = columns < width
    grid[rows[inside], columns[inside]] = values[inside]
    return grid


def _refuse_lost_rows(table: Table) -> None:
    """Refuse what may be a comment or a row whose first cell is a name like ``#tag``."""
    tight = np.flatnonzero(table.cells.widths == TIGHT_COMMENT_LINE) + 1
    if not len(tight) or not has_text(table.grid[:, 0]):
        return
    if all(map(layout.is_number, table.texts(0, slice(layout.SAMPLED_ROWS)))):
        return
    if b"\0#" not in table.cells.spill.tobytes():
        tight = tight[tight > table.line(0)]
    if len(tight):
        raise table.cells.file.error(
            "this line may be a comment or data: put a space after the mark of a comment, "
            "or quotes around a name that starts with # or %",
            int(tight[0]),
        )


def _without_empty_columns(table: Table) -> Table:
    if table.grid.itemsize < 8 or (table.grid[0] != EMPTY).all():
        return table
    keep = (table.grid != EMPTY).any(axis=0) | np.array([bool(n) for n in table.names or [""]])
    names = table.names and tuple(name for name, k in zip(table.names, keep, strict=True) if k)
    return (
        table
        if keep.all()
        else replace(
            table, grid=table.grid[:, keep], names=names, places=tuple(keep.nonzero()[0].tolist())
        )
    )
