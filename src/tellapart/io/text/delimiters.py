"""Which mark separates the cells of a table."""

import re
from collections import Counter
from collections.abc import Sequence

from tellapart.io.sources import File
from tellapart.io.tables.vocabulary import is_number
from tellapart.io.text.cells import BLANKS
from tellapart.io.text.scanning import first_rows
from tellapart.runtime.errors import InputError

_SAMPLE = re.compile(rb"(?:(?:\s*+[#%][^\r\n]*)*+\s*+[^\r\n]*){0,40}")
"""The first lines that are neither blank nor comments, with those between them."""

_MARK = re.compile("[\t;,|]")
_DELIMITERS = ("\t", ";", ",", "|")
_NAMED = {"tab": "\t", "\\t": "\t", "space": BLANKS, "comma": ",", "semicolon": ";"}
_EXCEL_HINT = re.compile(rb'"?sep=([\t;,|])"?\s*$', re.MULTILINE)


def choose_delimiter(file: File, given: str | None) -> str:
    """Return the delimiter under which the first lines make the most regular table."""
    if given is not None:
        given = _NAMED.get(given, given)
        if len(given) != 1 or not given.isascii() or given.isalnum() or given in '"\r\n\0':
            raise InputError(f"the delimiter must be one mark, tab or space, not {given!r}")
        return given
    if hint := _EXCEL_HINT.match(file.head):
        return hint[1].decode()
    sample = file.head_lines[: next(_SAMPLE.finditer(file.head_lines)).end()]
    marks = [mark for mark in _DELIMITERS if mark.encode() in sample]
    if not marks:
        return BLANKS
    # Of equal scores the first wins, and one column is no evidence for a delimiter.
    count = 12 if len(sample) > 2**13 else 40
    return max(
        [*marks, BLANKS], key=lambda mark: _score(first_rows(file, sample, mark, count), mark)
    )


def _score(rows: list[list[str]], delimiter: str) -> tuple[float, int]:
    """Return the share of rows that have one width, and a rank that breaks ties."""
    rows = list(filter(any, rows))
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
        ends_are_clean = not any(_MARK.search(cell) for row in last for cell in row[:2])
        rest = [cell for row in last for cell in row[2:]]
        if ends_are_clean and rest and all(is_number(c) or c.startswith("{") for c in rest):
            return share, 1
        return share * (1 if ends_are_clean else 0.4), 0
    return share, int(delimiter == "\t")


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """Return the most common number of cells; of equally common ones, the last to occur."""
    return Counter(map(len, reversed(rows))).most_common(1)[0][0]
