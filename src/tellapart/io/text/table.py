"""`Table`: the data rows of a delimited text, whose columns are converted on demand."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tellapart.graphs.labels import Labels
from tellapart.io.tables.columns import Columns
from tellapart.io.tables.ids import Keys, written_keys
from tellapart.io.tables.vocabulary import MISSING, shown
from tellapart.io.text import layout
from tellapart.io.text.cells import EMPTY, Cells, has_text
from tellapart.io.text.numbers import NotANumberError, as_numbers
from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import InputError

COMMENT = re.compile(rb"^[ \t]*[#%]+(.*?)\r?$", re.MULTILINE)
_LOST = re.compile(r"#[A-Z/0]+[!?]|-?inf|-+|(?i:total|sum):?")
_ROUNDED = re.compile(r"\d[.,]\d{1,5}E\+\d\d")


@dataclass(frozen=True, eq=False)
class Table(Columns):
    """Rows of equal width. Columns are converted when they are asked for.

    Attributes
    ----------
    grid
        The cells of the data rows, in an array of shape (rows, columns).
    names
        The header, if there is one.
    title
        The rows above the header or the data.
    skipped, kept
        The data rows are the lines with cells after the first ``skipped``; or, if some were empty,
        those at the positions ``kept``.
    places
        Where empty columns were left out: the place in the file of each column.
    """

    cells: Cells
    grid: Array
    names: tuple[str, ...] | None
    title: Sequence[layout.Row]
    decimal: str | None
    skipped: int
    kept: Array | None = None
    places: tuple[int, ...] = ()
    _numbers: dict[int, Array] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.grid)

    @property
    def width(self) -> int:
        """The number of columns."""
        return int(self.grid.shape[1])

    @property
    def comments(self) -> list[str]:
        """The comments among the first lines, without their markers."""
        found = COMMENT.findall(self.cells.file.head[:8192])
        return [text.decode(errors="replace").strip() for text in found]

    def line(self, row: int) -> int:
        """Return the line that a data row is on."""
        row += self.skipped
        return int(self.cells.lines[row if self.kept is None else self.kept[row]])

    def error(self, cause: str, row: int | None = None) -> InputError:
        """Return the error for a data row, or for the table."""
        return self.cells.file.error(cause, None if row is None else self.line(row))

    def ids(self, *columns: int) -> Keys:
        """Return ids. Whole numbers are compared by value, however they are written."""
        adjacent = columns == tuple(range(columns[0], columns[-1] + 1))
        cells = self.grid[:, slice(columns[0], columns[-1] + 1) if adjacent else list(columns)]
        if not has_text(cells):
            return Keys(cells)
        if (empty := cells == EMPTY).any():
            raise self.error(
                "an id is missing: the row may be cut short", int(empty.argmax()) // len(columns)
            )
        labels = self.labels(*columns)
        spellings = list(map(str, labels.blocks[0]))
        # Among numbers, NaN or #REF! is a lost id. Among names, "Nan" and "NA" are names.
        lost = [
            code
            for code, text in enumerate(spellings)
            if _LOST.fullmatch(text) or text.lower() in MISSING
        ]
        if lost and sum(map(layout.is_number, spellings)) + len(lost) == len(spellings) > len(lost):
            row = int((labels.codes == lost[0]).argmax()) // len(columns)
            raise self.error(f"expected an id, not {shown(spellings[lost[0]])}", row)
        if rounded := next(filter(_ROUNDED.fullmatch, spellings), None):
            row = int((labels.codes == spellings.index(rounded)).argmax()) // len(columns)
            raise self.error(f"a spreadsheet rounded the id {rounded}: save the ids as text", row)
        return written_keys(labels.codes.reshape(cells.shape), spellings)

    def first(self, column: int) -> Any:
        """Return the first cell of a column."""
        return self.texts(column, slice(1))[0]

    def texts(self, column: int, rows: slice = slice(None)) -> list[str]:
        """Return a column as it was written."""
        return self.cells.texts(self.grid[rows, column])

    def values(self, column: int) -> Array | Labels:
        """Return a column as numbers, with NaN for missing ones, if it holds nothing else."""
        try:
            return self.numbers(column)
        except NotANumberError:
            labels = self.labels(column)
            numbers = [text for text in map(str, labels.blocks[0]) if layout.is_number(text)]
            if (
                2 * len(numbers) > labels.count > 2
                and not "".join(numbers).replace("-", "").isdecimal()
            ):
                raise  # Measurements with a stray word among them are not names.
            return labels

    def identities(self, column: int) -> Array | Labels:
        """Return a column only to compare its rows, whatever it holds."""
        return self.labels(column) if has_text(self.grid[:, column]) else self.grid[:, column]

    def numbers(self, column: int) -> Array:
        """Return a column that must hold numbers, with NaN for missing ones."""
        if column not in self._numbers:
            cells = self.grid[:, column]
            self._numbers[column] = as_numbers(self.cells, cells, self.error, self.decimal)
        return self._numbers[column]

    def labels(self, *columns: int) -> Labels:
        """Return the texts of some columns, row by row, with one code for each spelling."""
        return self.cells.labels(self.grid[:, list(columns)].reshape(-1))

    def without_first_row(self) -> "Table":
        """Return the table with its first data row moved to the title."""
        title = [*self.title, self.cells.texts(self.grid[0])]
        return replace(self, grid=self.grid[1:], title=title, skipped=self.skipped + 1)
