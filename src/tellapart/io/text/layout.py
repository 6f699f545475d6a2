"""How a table was saved: its delimiter, and which of its first rows are not data."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeAlias

from tellapart.io.sources import File
from tellapart.io.tables.vocabulary import HEADER_WORDS, MISSING, words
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
_NUMERALS = re.compile(r"\d+")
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
    lost = sum(len(row) > 0 and row[0][:1].isdigit() for row in rows[: len(rows) - len(body)])
    share = sum(len(row) == width for row in body) / max(len(body) + lost / 2, len(rows) - 3)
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
    return share, int(delimiter == "\t")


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
    limit = min(MAX_TITLE_ROWS, len(rows) - 1)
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


def has_header_words(row: Row, least: int) -> bool:
    """Whether enough cells are usual column names. ``node1`` is one, but may be an id as well."""
    names = [found for cell in row if (found := words(cell))]
    known = [name for name in names if not name[-1].isdigit() and HEADER_WORDS.intersection(name)]
    return sum(len(name) > 1 or len(name[0]) > 1 for name in known) >= least and not any(
        word.isdigit() for name in known for word in name
    )
