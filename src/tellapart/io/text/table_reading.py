"""`read_table`: the one reader of delimited text, as people save it."""

from dataclasses import replace

import numpy as np

from tellapart.io.options import Options
from tellapart.io.sources import File
from tellapart.io.tables.vocabulary import is_number
from tellapart.io.text.cells import BLANKS, EMPTY, Cells, has_text
from tellapart.io.text.delimiters import choose_delimiter
from tellapart.io.text.headers import SAMPLED_ROWS, Recognizer, find_top, with_short_header
from tellapart.io.text.scan_kernels import TIGHT_COMMENT_LINE
from tellapart.io.text.scanning import scan
from tellapart.io.text.table import Table
from tellapart.runtime.arrays import Array


def read_table(
    file: File,
    options: Options,
    recognize: Recognizer | None = None,
    lone_is_header: bool = False,
    ragged: bool = False,
) -> Table:
    """Read a table whose delimiter, title and header are not known beforehand.

    Where a first row may be a header or data, that is an error, unless ``lone_is_header``: the
    caller will notice a lost row, and the user has no option for this file. With ``ragged``,
    rows between blanks may have any width, as where a name of several words ends each.
    """
    delimiter = choose_delimiter(file, options.delimiter)
    cells = scan(file, delimiter)
    widths, values, kept = _filled_rows(cells)
    if not len(widths):
        raise file.error("the file holds no rows of data")
    if ragged := ragged and delimiter == BLANKS:
        widths, values = _cut_or_padded(widths, values, 2)
    table, has_header = find_top(
        Table(cells, values, delimiter, options.decimal, kept=kept),
        Cells(file, values, widths, cells.pool),
        options.header,
        recognize,
        lone_is_header,
    )
    table = replace(table, grid=_grid(table, values, widths))
    if table.title and not has_header and options.header is not False and not ragged:
        table = with_short_header(table)
    _refuse_lost_rows(table)
    _refuse_repeated_header(table)
    return _without_empty_columns(table)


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
    if widths.min() == widths.max():
        return widths, values
    columns = np.arange(width)
    places = ((widths.cumsum() - widths)[:, None] + columns).clip(max=len(values) - 1)
    grid = np.where(columns < widths[:, None], values[places], np.int64(EMPTY))
    return np.full(len(widths), width), grid.reshape(-1)


def _grid(table: Table, values: Array, widths: Array) -> Array:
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
    needed = (
        width - 1
        if table.delimiter == BLANKS
        else int(columns[values != np.int64(EMPTY)].max()) + 1
    )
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
    if all(map(is_number, table.texts(0, slice(SAMPLED_ROWS)))):
        return
    if b"\0#" not in table.cells.pool:
        tight = tight[tight > table.line(0)]
    if len(tight):
        raise table.cells.file.error(
            "this line may be a comment or data: put a space after the mark of a comment, "
            "or quotes around a name that starts with # or %",
            int(tight[0]),
        )


def _refuse_repeated_header(table: Table) -> None:
    """Refuse the header among the rows, where joining files left it."""
    if table.names is None or table.width < 2 or not table.names[-1]:
        return
    last = table.cells.cell_of(table.names[-1])
    for row in (table.grid[:, -1] == last).nonzero()[0][:SAMPLED_ROWS].tolist():
        if tuple(table.cells.texts(table.grid[row])) == table.names:
            raise table.error("the header occurs again, as when files are joined: remove it", row)


def _without_empty_columns(table: Table) -> Table:
    if table.grid.itemsize < 8 or (table.grid[0] != EMPTY).all():
        return table
    keep = (table.grid != EMPTY).any(axis=0) | np.array([bool(n) for n in table.names or [""]])
    if keep.all():
        return table
    places = keep.nonzero()[0].tolist()
    names = table.names and tuple(table.names[place] for place in places)
    return replace(table, grid=table.grid[:, keep], names=names, places=tuple(places))
