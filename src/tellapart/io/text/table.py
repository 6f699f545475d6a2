"""`Table`: the data rows of a delimited text, whose columns are converted on demand."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias, cast

import numpy as np

from tellapart.graphs.labels import Labels
from tellapart.io.tables.columns import Columns
from tellapart.io.tables.ids import Keys, written_keys
from tellapart.io.tables.vocabulary import MISSING, is_number, shown
from tellapart.io.text.cells import EMPTY, Cells, has_text
from tellapart.io.text.numbers import NotANumberError, as_numbers
from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import InputError

Row: TypeAlias = Sequence[str]

_COMMENT = re.compile(rb"^[ \t]*[#%]+(.*?)\r?$", re.MULTILINE)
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
    delimiter: str
    decimal: str | None = None
    names: tuple[str, ...] | None = None
    title: Sequence[Row] = ()
    skipped: int = 0
    kept: Array | None = None
    places: tuple[int, ...] = ()
    _values: dict[int, Array | Labels] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.grid)

    @property
    def width(self) -> int:
        """The number of columns."""
        return int(self.grid.shape[1])

    @property
    def comments(self) -> list[str]:
        """The comments among the first lines, without their markers."""
        head = self.cells.file.head[:8192]
        found = _COMMENT.findall(head) if b"#" in head or b"%" in head else []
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
        cells = self._cells(columns)
        if not has_text(cells):
            return Keys(cells)
        if (empty := cells == EMPTY).any():
            raise self.error(
                "an id is missing: the row may be cut short", int(empty.argmax()) // len(columns)
            )
        labels = self.labels(*columns)
        spellings = cast(list[str], labels.blocks[0])
        if (fault := _damaged_id(spellings)) is not None:
            row = int((labels.codes == fault[0]).argmax()) // len(columns)
            raise self.error(fault[1], row)
        return written_keys(labels.codes.reshape(cells.shape), spellings)

    def first(self, column: int) -> Any:
        """Return the first cell of a column."""
        return self.texts(column, slice(1))[0]

    def texts(self, column: int, rows: slice = slice(None)) -> list[str]:
        """Return a column as it was written."""
        return self.cells.texts(self.grid[rows, column])

    def values(self, column: int) -> Array | Labels:
        """Return a column as numbers, with NaN for missing ones, if it holds nothing else."""
        if column not in self._values:
            try:
                self._values[column] = self.numbers(column)
            except NotANumberError:
                labels = self.labels(column)
                numbers = list(filter(is_number, cast(list[str], labels.blocks[0])))
                are_whole = "".join(numbers).replace("-", "").isdecimal()
                if 2 * len(numbers) > labels.count > 2 and not are_whole:
                    raise  # Measurements with a stray word among them are not names.
                self._values[column] = labels
        return self._values[column]

    def identities(self, column: int) -> Array | Labels:
        """Return a column only to compare its rows, whatever it holds."""
        return self.grid[:, column].copy()

    def numbers(self, column: int) -> Array:
        """Return a column that must hold numbers, with NaN for missing ones."""
        if isinstance(known := self._values.get(column), np.ndarray):
            return known
        return as_numbers(self.cells, self.grid[:, column], self.error, self.decimal)

    def labels(self, *columns: int) -> Labels:
        """Return the texts of some columns, row by row, with one code for each spelling."""
        return self.cells.labels(self._cells(columns).reshape(-1))

    def _cells(self, columns: tuple[int, ...]) -> Array:
        if columns == tuple(range(self.width)):
            return self.grid
        return np.stack([self.grid[:, column] for column in columns]).T  # Columns stay contiguous.

    def without_first_row(self) -> "Table":
        """Return the table with its first data row moved to the title."""
        title = [*self.title, self.cells.texts(self.grid[0])]
        return replace(self, grid=self.grid[1:], title=title, skipped=self.skipped + 1)


def _damaged_id(spellings: list[str]) -> tuple[int, str] | None:
    """Return the first spelling that stands where an id was lost, and what to say of it."""
    # Among numbers, NaN or #REF! is a lost id. Among names, "Nan" and "NA" are names.
    others = (text for text in spellings if not is_number(text))
    if all(_LOST.fullmatch(text) or text.lower() in MISSING for text in others):
        lost = [code for code, text in enumerate(spellings) if not is_number(text)]
        if 0 < len(lost) < len(spellings):
            return lost[0], f"expected an id, not {shown(spellings[lost[0]])}"
    if "E+" in "".join(spellings) and (text := next(filter(_ROUNDED.fullmatch, spellings), None)):
        return spellings.index(text), f"a spreadsheet rounded the id {text}: save the ids as text"
    return None
