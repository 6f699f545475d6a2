"""`scan`: a file's bytes as `Cells`, block by block."""

import re
import unicodedata
from functools import cache

import numpy as np

from tellapart.io.sources import File, with_plain_line_ends
from tellapart.io.text import cell_kernels, scan_kernels
from tellapart.io.text.cells import ANY, BLANKS, Cells
from tellapart.io.text.scan_kernels import WORD
from tellapart.runtime.arrays import Array, Indices, Integers, frozen
from tellapart.runtime.limits import require_indexable, require_memory

_LONG_BLOCK = 2**22
"""Blocks grow past this only with a line, or a quoted cell, that does not end."""

_SPREADSHEET_ERROR = re.compile(rb"#(?<![^\n]#)(N/A|REF!|DIV/0!|VALUE!|NAME\?|NUM!)")
"""What starts a line like a comment, but is a cell."""


def scan(
    file: File, delimiter: str, comments: str = "#%", line: int = 1, shared: bool = True
) -> Cells:
    """Cut a whole file, whose first line has this number, into cells.

    Where texts will only be read as numbers, ``shared=False`` spares finding the equal ones.
    """
    values, widths, pool = _Growing(np.int32), _Growing(np.int8), _Pool()
    cutter, size, unfinished = _Cutter(delimiter, comments), 0, b""
    for block in file.blocks():
        block = unfinished + _checked(file, block, line)
        if len(block) > _LONG_BLOCK:
            require_memory(16 * len(block), f"{file.name}, line {line}", "check its line ends")
        cells, counts, texts, in_quote = cutter.cut(block, len(pool.bytes))
        unfinished, quote_line = block if in_quote else b"", line + len(counts)
        if in_quote:
            if len(block) > _LONG_BLOCK:
                break
            continue
        pool.extend(texts, cells if shared else None)
        values.extend(cells)
        widths.extend(counts)
        line, size = line + len(counts), size + len(cells)
        if size + len(pool.bytes) > 2**24:
            require_indexable(max(size, len(pool.bytes) // WORD), f"cells in {file.name}")
            require_memory(12 * size + 3 * len(pool.bytes) + 8 * line, file.name, "split the input")
    if unfinished:
        raise file.error('a quote (") is never closed', quote_line)
    return Cells(file, values.array(), widths.array(), pool.bytes)


def first_rows(file: File, text: bytes, delimiter: str, count: int) -> list[list[str]]:
    """Return the first rows of some text of a file, which may be damaged or end inside a quote."""
    text = with_plain_line_ends(text.decode(errors="replace").replace("\0", "?").encode())
    cells, widths, texts, _ = _Cutter(delimiter, "#%").cut(text, WORD)
    return Cells(file, cells, widths, bytearray(WORD) + texts.data).rows(count)


class _Cutter:
    """Cuts blocks of lines. Each result lasts until the next, whose buffers it shares."""

    def __init__(self, delimiter: str, comments: str) -> None:
        self._rules, self._room = (_roles(delimiter, comments), delimiter in (BLANKS, ANY)), 0

    def cut(self, block: bytes, pooled: int) -> tuple[Integers, Indices, Array, bool]:
        """Return the cells, the widths, the texts, and whether a quote is still open."""
        if len(block) > self._room:
            room = self._room = len(block) + 4096
            self._buffers = (
                np.empty(room, np.int64),
                np.empty(room, np.int32),
                np.empty(room * WORD // 2 + WORD, np.uint8),
            )
        cells, widths, texts = self._buffers
        count, lines, length, in_quote = scan_kernels.scan(
            np.frombuffer(block, np.uint8), *self._rules, pooled // WORD, cells, widths, texts
        )
        return cells[:count], widths[:lines], texts[:length], in_quote


class _Pool:
    """The texts of a file, with a hash table to find each again."""

    def __init__(self) -> None:
        self.bytes, self._table, self._count = bytearray(WORD), np.empty(0, np.uint64), 0

    def extend(self, texts: Array, cells: Integers | None) -> None:
        """Add texts. Given their cells, keep only the new ones, and point the cells to them."""
        size = len(self.bytes) // WORD
        self.bytes += texts.data
        if cells is None or not len(texts):
            return
        most, old = min(len(cells), len(texts) // WORD), self._table[:0]
        if (slots := 3 * (self._count + most) // 2) >= len(self._table):
            old, self._table = self._table, np.zeros(1 << slots.bit_length(), np.uint64)
        hashes = np.empty(most, np.uint64)
        size, added = cell_kernels.share_texts(
            cells, np.frombuffer(self.bytes, np.uint64), size, old, self._table, hashes
        )
        del self.bytes[size * WORD :]
        self._count += added


class _Growing:
    """Integers in one buffer that grows in place. They keep a narrow type while they fit it."""

    def __init__(self, dtype: type) -> None:
        self._dtype, self._buffer = np.dtype(dtype), bytearray()

    def extend(self, values: Array) -> None:
        narrow = values.astype(self._dtype, copy=False)
        if narrow is not values and (narrow != values).any():
            self._buffer = bytearray(self.array().astype(values.dtype).data)
            self._dtype, narrow = values.dtype, values
        self._buffer += narrow.data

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
        cause = "this is not UTF-8 text: save the file as UTF-8, or check --format"
        raise file.error(cause, line + block.count(b"\n", 0, fault))
    return _SPREADSHEET_ERROR.sub(rb'"\g<0>"', block) if b"#" in block else block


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
