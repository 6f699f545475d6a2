"""`Cells`: a text file cut into integers and texts, which remembers their lines."""

import re
import unicodedata
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from tellapart.graphs.labels import Labels
from tellapart.io.sources import File, with_plain_line_ends
from tellapart.io.text import cell_kernels, scan_kernels
from tellapart.io.text.scan_kernels import TEXT
from tellapart.runtime.arrays import Array, Bools, Floats, frozen, offsets_of, positions_of
from tellapart.runtime.errors import InputError
from tellapart.runtime.limits import require_indexable, require_memory
from tellapart.runtime.threads import serial_chunks

EMPTY = TEXT
"""The value of an empty cell."""

BLANKS = " "
"""The delimiter that stands for any run of spaces and tabs."""

ANY = " ,;"
"""The delimiter for files of numbers alone: any run of blanks, commas and semicolons."""

_LONGEST_QUOTE = 2**22
_TEXTS_AT_ONCE = 2**14
_BYTES_AT_ONCE = 2**18
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_SPREADSHEET_ERROR = re.compile(
    rb"#(?<![^\n]#)(N/A|REF!|DIV/0!|VALUE!|NAME\?|NUM!)"
)  # No comments.


@dataclass(frozen=True, eq=False)
class Cells:
    """The cells of a file.

    Attributes
    ----------
    values
        One entry a cell, in reading order: an integer, or a reference to a text (see `is_text`).
    widths
        The number of cells on each line. It is 0 for a blank line and negative for a comment.
    spill
        The texts, each followed by NUL.
    """

    file: File
    values: Array
    widths: Array
    spill: Array

    @cached_property
    def lines(self) -> Array:
        """The number of each line that has cells."""
        return np.flatnonzero(self.widths > 0) + 1

    @cached_property
    def _starts(self) -> Array:
        ends = (
            (np.flatnonzero(self.spill[start : start + _BYTES_AT_ONCE] == 0) + start + 1)
            for start in range(0, len(self.spill), _BYTES_AT_ONCE)
        )
        return np.concatenate([np.zeros(1, np.int32), *(each.astype(np.int32) for each in ends)])

    def error(self, cause: str, cell: int) -> InputError:
        """Return the error for the cell at this place in `values`."""
        line = np.maximum(self.widths, 0).cumsum().searchsorted(cell, "right") + 1
        return self.file.error(cause, min(int(line), len(self.widths)))

    def texts(self, values: Array) -> list[str]:
        """Return cells as they were written."""
        written = []
        for start in range(0, len(values), _TEXTS_AT_ONCE):
            piece = values[start : start + _TEXTS_AT_ONCE]
            texts = self.joined(piece[is_text(piece)]).decode().split("\0")[:-1]
            if len(texts) < len(piece):
                rest = iter(texts)
                texts = [next(rest) if v < TEXT // 2 else str(v) for v in piece.tolist()]
            written += texts
        return written

    def labels(self, values: Array) -> Labels:
        """Return cells as they were written, with one code for each spelling."""
        cells = np.ascontiguousarray(values, np.int64)
        table = np.zeros(1 << (len(cells) + len(cells) // 4).bit_length(), np.int32)
        codes, firsts, count = np.empty(len(cells), np.int32), np.empty(len(cells), np.int64), 0
        for start, stop in serial_chunks(len(cells)):
            count = cell_kernels.number_spellings(
                cells, self.spill, self._starts, start, stop, table, codes, firsts, count
            )
        spellings: list[Hashable] = [*self.texts(firsts[:count])]
        return Labels(codes, (spellings,))

    def decimals(self, values: Array, mark: str) -> Floats:
        """Return short decimal numbers as floats, empty cells as NaN, and others as infinity."""
        reals = np.empty(len(values))
        for start, stop in serial_chunks(len(values)):
            cells = np.ascontiguousarray(values[start:stop], np.int64)
            cell_kernels.parse_decimals(
                cells, self.spill, self._starts, ord(mark), reals[start:stop]
            )
        return reals

    def joined(self, references: Array) -> bytes:
        """Return texts, each followed by NUL."""
        if not len(references):
            return b""
        return self.spill[positions_of(self._starts, references - TEXT)].tobytes()

    def letters(self, values: Array) -> Array:
        """Return each cell that is one letter as that letter, and the others as ``b""``."""
        numbers = np.where(is_text(values), values - np.int64(TEXT), 0)
        starts = self._starts[numbers]
        letters: Array = self.spill[starts] * (self._starts[numbers + 1] - starts == 2)
        return letters.view("S1")

    def rows(self, count: int) -> list[list[str]]:
        """Return the first lines that have cells, as they were written."""
        widths = self.widths[: 64 * count + 4096]
        widths = widths[widths > 0][:count].tolist()
        texts = iter(self.texts(self.values[: sum(widths)]))
        return [[next(texts) for _ in range(width)] for width in widths]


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


def scan(file: File, delimiter: str, comments: str = "#%", first_line: int = 1) -> Cells:
    """Cut a whole file into cells."""
    return _scan(file, file.blocks(), delimiter, comments, first_line)


def scan_head(file: File, delimiter: str) -> Cells | None:
    """Cut the first lines into cells, or return None if they end inside a quote."""
    try:
        return _scan(file, [file.head_lines.decode(errors="replace").encode()], delimiter, "#%")
    except InputError:
        return None


def require_text(file: File) -> None:
    """Refuse a file that is empty, or whose start is not text."""
    if not file.head.strip():
        raise file.error("the file is empty")
    if _CONTROL.search(file.head[:4096].decode("latin-1")):
        raise _not_text(file, None)


def _scan(
    file: File, blocks: Iterable[bytes], delimiter: str, comments: str, line: int = 1
) -> Cells:
    roles = _roles(delimiter, comments)
    values, widths, spills = _Growing(np.int32), _Growing(np.int8), bytearray(1)
    texts, size, unfinished = 1, 0, b""
    cells, counts, spill = np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0, np.uint8)
    for block in blocks:
        block = unfinished + _checked(file, block, line)
        if len(block) > len(cells):
            room = len(block) + 4096
            require_memory(13 * room, f"{file.name}, line {line}", "check its line ends")
            cells, counts = np.empty(room, np.int64), np.empty(room, np.int32)
            spill = np.empty(room, np.uint8)
        count, lines, spilled, numbered, in_quote = scan_kernels.scan(
            np.frombuffer(block, np.uint8),
            roles,
            delimiter in (BLANKS, ANY),
            texts,
            cells,
            counts,
            spill,
        )
        unfinished, quote_line = block if in_quote else b"", line + lines
        if in_quote:
            if len(block) > _LONGEST_QUOTE:
                break
            continue
        values.extend(cells[:count])
        widths.extend(counts[:lines])
        spills += spill[:spilled].data
        texts, line, size = numbered, line + lines, size + count + spilled
        if size > 2**24:
            require_indexable(size, f"cells and letters in {file.name}")
            require_memory(12 * size + 8 * line, file.name, "split the input")
    if unfinished:
        raise file.error('a quote (") is never closed', quote_line)
    return Cells(file, values.array(), widths.array(), np.frombuffer(spills, np.uint8))


class _Growing:
    """Integers in one buffer that grows in place. They keep a narrow type while they fit it."""

    def __init__(self, dtype: type) -> None:
        self._dtype, self._buffer = np.dtype(dtype), bytearray()

    def extend(self, values: Array) -> None:
        top = 1 << (8 * self._dtype.itemsize - 1)
        if not -top <= values.min(initial=0) <= values.max(initial=0) < top:
            self._buffer = bytearray(self.array().astype(values.dtype).data)
            self._dtype = values.dtype
        self._buffer += values.astype(self._dtype, copy=False).data

    def array(self) -> Array:
        return np.frombuffer(self._buffer, self._dtype)


def _checked(file: File, block: bytes, line: int) -> bytes:
    """Return a block of UTF-8 in which every line ends in LF alone."""
    block = with_plain_line_ends(block)
    fault = block.find(b"\0")
    if not block.isascii():
        try:
            block = unicodedata.normalize("NFC", block.decode()).encode()
        except UnicodeDecodeError as error:
            fault = error.start
    if fault >= 0:
        raise _not_text(file, line + block.count(b"\n", 0, fault))
    return _SPREADSHEET_ERROR.sub(rb'"\g<0>"', block) if b"#" in block else block


def _not_text(file: File, line: int | None) -> InputError:
    return file.error("this is not UTF-8 text: save the file as UTF-8, or check --format", line)


@cache
def _roles(delimiter: str, comments: str) -> Array:
    roles = np.full(256, scan_kernels.OTHER, np.uint8)
    roles[list(b" \t\v\f\x1a")] = scan_kernels.BLANK
    roles[list(comments.encode())] = scan_kernels.COMMENT
    roles[ord('"')] = scan_kernels.QUOTE
    roles[ord("\n")] = scan_kernels.LINE_END
    if delimiter == BLANKS:
        roles[ord("{")] = scan_kernels.BRACE
    by_blanks = delimiter in (BLANKS, ANY)
    roles[list(delimiter.encode())] = scan_kernels.BLANK if by_blanks else scan_kernels.DELIMITER
    return frozen(roles)
