"""How a table was saved: its delimiter, and which of its first rows are not data."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeAlias

from tellapart.io.names import HEADER_WORDS, MISSING, words
from tellapart.io.sources import File
from tellapart.io.text.cells import BLANKS, scan_head
from tellapart.io.text.numbers import NUMBER
from tellapart.runtime.errors import InputError

Row: TypeAlias = Sequence[str]
Recognizer: TypeAlias = Callable[[Row], bool | None]
"""Says whether a first row is data, or None if it cannot tell."""

SAMPLED_ROWS = 100
MAX_TITLE_ROWS = 10

_DELIMITERS = ("\t", ";", ",", "|", BLANKS)
_NAMED = {"tab": "\t", "\\t": "\t", "space": BLANKS, "comma": ",", "semicolon": ";"}
_EXCEL_HINT = re.compile(rb'"?sep=([\t;,|])"?\s*$', re.MULTILINE)


def trimmed(row: Row) -> Row:
    """Return a row without the empty cells at its end."""
    width = len(row)
    while width and not row[width - 1]:
        width -= 1
    return row[:width]


def is_number(cell: str) -> bool:
    """Return whether a cell is written like a number."""
    return NUMBER.fullmatch(cell) is not None


def choose_delimiter(file: File, given: str | None) -> str:
    """Return the delimiter under which the first lines make the most regular table."""
    if given is not None:
        given = _NAMED.get(given, given)
        if len(given) != 1 or not given.isascii() or given.isalnum() or given in '"\r\n\0':
            raise InputError(f"the delimiter must be one mark, tab or space, not {given!r}")
        return given
    if hint := _EXCEL_HINT.match(file.head):
        return hint[1].decode()
    present = [mark for mark in _DELIMITERS[:-1] if mark.encode() in file.head]
    if not present:
        return BLANKS
    # Of equal scores the first wins, and one column is no evidence for a delimiter.
    return max([*present, BLANKS], key=lambda mark: _score(file, mark))


def _score(file: File, delimiter: str) -> tuple[float, int]:
    cells = scan_head(file, delimiter)
    wide = cells is not None and len(cells.values) > 16 * len(cells.widths)
    rows = [row for row in cells.rows(12 if wide else 40) if any(row)] if cells else []
    if not rows:
        return -1, 0
    width = usual_width(rows)
    body = rows[next(index for index, row in enumerate(rows) if len(row) == width) :]
    if width < 2:
        return 0, delimiter == BLANKS
    share = sum(len(row) == width for row in body) / max(len(body), len(rows) - 3)
    last = body[len(body) // 2 :]
    if all(is_number(cell) or not cell for row in last for cell in row):
        return share, 2
    if delimiter == BLANKS:  # Names, then numbers with decimal commas or networkx's dictionaries.
        marks = re.compile("[\t;,|]")
        ends_are_clean = not any(marks.search(cell) for row in last for cell in row[:2])
        rest = [cell for row in last for cell in row[2:]]
        if ends_are_clean and rest and all(is_number(c) or c.startswith("{") for c in rest):
            return share, 1
        return share * (1 if ends_are_clean else 0.4), 0
    return share, 0


def usual_width(rows: Sequence[Row]) -> int:
    """Return the most common number of cells; of equally common ones, the last to occur."""
    return Counter(map(len, reversed(rows))).most_common(1)[0][0]


def count_leading_rows(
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
    skipped = 0
    while skipped < min(MAX_TITLE_ROWS, len(rows) - 1) and _breaks_numbers(rows[skipped], numeric):
        skipped += 1
    if skipped:
        last = rows[skipped - 1]
        named = not any(map(is_number, last)) or not last[0] or has_header_words(last, 1)
        return skipped if named or (recognize and recognize(last) is False) else None
    for index, row in enumerate(rows[:3]):
        if has_header_words(row, min(2, len(row))) and not (recognize and recognize(row)):
            return index + 1
    first = rows[0]
    if len(first) > 1 and not first[0] and all(row[0] for row in rows[1:]):
        return 1  # pandas leaves its index unnamed.
    if recognize is not None and (is_data := recognize(first)) is not None:
        return int(not is_data)
    if any(numeric) or any(map(is_number, first)) or len(rows) == 1:
        return 0
    below = {cell for row in rows[1:] for cell in row}
    if below.intersection(first) or all(len(cell) <= 1 for cell in first):
        return 0
    if all(re.search(r"\d", cell) for cell in below if cell):
        return int(not all(re.search(r"\d", cell) for cell in first))
    return None


def _breaks_numbers(row: Row, numeric: Sequence[bool]) -> bool:
    return any(
        is_numeric
        and not is_number(cell)
        and cell.lower() not in MISSING
        and cell.lower() not in ("inf", "-inf", "none")
        for cell, is_numeric in zip(row, numeric, strict=False)
    )


def has_header_words(row: Row, least: int) -> bool:
    """Whether enough cells are usual column names. ``node1`` is one, but may be an id as well."""
    names = [found for cell in row if (found := words(cell))]
    known = [name for name in names if not name[-1].isdigit() and HEADER_WORDS.intersection(name)]
    return sum(len(name) > 1 or len(name[0]) > 1 for name in known) >= least and not any(
        word.isdigit() for name in known for word in name
    )
