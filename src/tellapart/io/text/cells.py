"""`Cells`: a text file cut into integers and texts, which remembers their lines."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from tellapart.graphs.labels import Labels, number_rows
from tellapart.io.sources import File
from tellapart.io.text import cell_kernels, decimal_kernels
from tellapart.io.text.scan_kernels import TEXT, WORD
from tellapart.runtime.arrays import Array, Bools, Floats, Indices, offsets_of
from tellapart.runtime.errors import InputError
from tellapart.runtime.threads import serial_chunks

EMPTY = TEXT
"""The value of an empty cell."""

BLANKS = " "
"""The delimiter that stands for any run of spaces and tabs."""

ANY = " ,;"
"""The delimiter for files of numbers alone: any run of blanks, commas and semicolons."""

_TEXTS_AT_ONCE = 2**14


@dataclass(frozen=True, eq=False)
class Cells:
    """The cells of a file.

    Attributes
    ----------
    values
        One entry a cell, in reading order: an integer, or a reference to a text (see `is_text`).
    widths
        The number of cells on each line. It is 0 for a blank line and negative for a comment.
    pool
        The texts, each followed by NULs. Unless `scan` was told otherwise, each is there once, so
        cells are equal exactly when they are spelled alike.
    """

    file: File
    values: Array
    widths: Array
    pool: bytearray

    @cached_property
    def lines(self) -> Array:
        """The number of each line that has cells."""
        return np.flatnonzero(self.widths > 0) + 1

    @cached_property
    def starts(self) -> Indices:
        """Where each line that has cells starts in `values`, and where the last one ends."""
        return offsets_of(self.widths[self.widths > 0])

    def error(self, cause: str, cell: int) -> InputError:
        """Return the error for the cell at this place in `values`."""
        line = np.maximum(self.widths, 0).cumsum().searchsorted(cell, "right") + 1
        return self.file.error(cause, min(int(line), len(self.widths)))

    def texts(self, values: Array) -> list[str]:
        """Return cells as they were written."""
        if not has_text(values):
            return list(map(str, values.tolist()))
        pool, written = np.frombuffer(self.pool, np.uint8), []
        for start in range(0, len(values), _TEXTS_AT_ONCE):
            cells = np.ascontiguousarray(values[start : start + _TEXTS_AT_ONCE])
            joined = np.empty(cell_kernels.join_texts(cells, pool, pool[:0]), np.uint8)
            cell_kernels.join_texts(cells, pool, joined)
            written += str(joined[:-1].data, "utf-8").split("\0")
        integers = (~is_text(values)).nonzero()[0]
        for place, value in zip(integers.tolist(), values[integers].tolist(), strict=True):
            written[place] = str(value)
        return written

    def labels(self, values: Array) -> Labels:
        """Return cells as they were written, with one code for each spelling.

        If there is text among them, the codes follow the order of appearance.
        """
        codes, firsts = number_rows(values[:, None])
        spellings: list[Hashable] = [*self.texts(values[firsts])]
        return Labels(codes, (spellings,))

    def decimals(self, values: Array, mark: str) -> Floats:
        """Return decimal numbers as floats, empty cells as NaN, and others as infinity.

        A few numbers in a thousand, whose rounding is a close call, are among the others.
        """
        reals, pool = np.empty(len(values)), np.frombuffer(self.pool, np.uint8)
        for start, stop in serial_chunks(len(values)):
            cells = np.ascontiguousarray(values[start:stop], np.int64)
            decimal_kernels.parse_decimals(cells, pool, ord(mark), reals[start:stop])
        return reals

    def cell_of(self, text: str) -> np.int64:
        """Return the value of the cells that hold this text; if none does, one that no cell has."""
        place = self.pool.find(b"\0%b\0" % text.encode())
        return np.int64(TEXT + (-1 if place < 0 else (place + 1) // WORD))

    def rows(self, count: int) -> list[list[str]]:
        """Return the first lines that have cells, as they were written."""
        widths = self.widths[:count]
        if widths.min(initial=1) <= 0:
            widths = self.widths[self.widths > 0][:count]
        lengths = widths.tolist()
        texts = iter(self.texts(self.values[: sum(lengths)]))
        return [list(islice(texts, length)) for length in lengths]


def is_text(values: Array) -> Bools:
    """Return which cells are not plainly written integers."""
    return values < TEXT // 2


def has_text(values: Array) -> bool:
    """Return whether some cell is not a plainly written integer."""
    return values.itemsize == 8 and int(values.min(initial=0)) < TEXT // 2


def ranges_of(starts: Array, sizes: Array) -> Array:
    """Return ``range(start, start + size)`` for each pair, one after another."""
    shifts: Array = (starts - offsets_of(sizes)[:-1]).astype(np.int32).repeat(sizes)
    return shifts + np.arange(len(shifts), dtype=np.int32)
