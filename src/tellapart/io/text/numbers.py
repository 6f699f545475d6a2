"""Cells as numbers, and files that hold nothing else."""

import re
from collections.abc import Callable, Iterable

import numpy as np

from tellapart.io.sources import File
from tellapart.io.tables.vocabulary import MISSING, shown
from tellapart.io.text.cells import ANY, BLANKS, Cells, has_text, is_text, scan
from tellapart.runtime.arrays import Array, Floats
from tellapart.runtime.errors import InputError

Blame = Callable[[str, int], InputError]
"""Makes the error for a cause and a position among the cells in question."""

NUMBER = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)

_MISSING_NUMBER = MISSING | {"none", "-", "."}
_ONE_GROUP = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_GROUPED = {
    mark: re.compile(rf"[-+]?\d{{1,3}}(\{other}\d{{3}})+(\{mark}\d*)?")
    for mark, other in (".,", ",.")
}
_MARKS: dict[str | None, str] = {"point": ".", "comma": ","}
_CELLS_AT_ONCE = 2**12


class NotANumberError(InputError):
    """A cell is text of another kind, so its column may hold names."""


def as_reals(cells: Cells, values: Array, blame: Blame, decimal: str | None = None) -> Floats:
    """Return cells as floats, with NaN for missing ones."""
    mark = _MARKS.get(decimal) or _shown_mark(cells.texts(values[:100]))
    reals = cells.decimals(values, mark or ".")
    for start in range(0, len(values), _CELLS_AT_ONCE):
        places = np.flatnonzero(reals[start : start + _CELLS_AT_ONCE] == np.inf) + start
        joined = cells.joined(values[places])
        try:
            if b"_" in joined or (mark == "," and b"." in joined):
                raise ValueError
            texts = joined.replace(b",", b".") if mark == "," else joined
            reals[places] = np.fromiter(map(float, texts.split(b"\0")[:-1]), float, len(places))
        except ValueError:
            return _spelled_reals(cells, values, blame, mark)
    return reals


def as_numbers(cells: Cells, values: Array, blame: Blame, decimal: str | None = None) -> Array:
    """Return cells as they are if all are integers, and otherwise as floats."""
    return as_reals(cells, values, blame, decimal) if has_text(values) else values


def as_integers(cells: Cells, values: Array, blame: Blame | None = None) -> Array:
    """Return cells that must be whole numbers, however they are written."""
    if not has_text(values):
        return values
    blame = blame or cells.error
    reals, textual = as_reals(cells, values, blame), is_text(values)
    wrong = textual & ~((np.floor(reals) == reals) & (abs(reals) <= 2**53))
    if wrong.any():
        place = int(wrong.argmax())
        found = shown(cells.texts(values[place : place + 1])[0])
        raise blame(f"expected a whole number of at most 18 digits, not {found}", place)
    return np.where(textual, reals.astype(np.int64), values)


def integers_at(cells: Cells, places: Array) -> Array:
    """Return the cells at these places, which must be whole numbers."""
    return as_integers(cells, cells.values[places], lambda cause, k: cells.error(cause, places[k]))


def numbers_at(cells: Cells, places: Array) -> Array:
    """Return the cells at these places, of any shape, which must be numbers."""
    flat = places.reshape(-1)
    numbers = as_numbers(cells, cells.values[flat], lambda cause, k: cells.error(cause, flat[k]))
    return numbers.reshape(places.shape)


def read_matrix(file: File, whole: bool = False, width: int | None = None) -> tuple[Array, Cells]:
    """Read a file with the same count of numbers on each line, as TU and OGB write them."""
    first = file.head_lines.lstrip().split(b"\n", 1)[0]
    cells = scan(file, "," if b"," in first else ANY if whole else BLANKS)
    widths = cells.widths if cells.widths.min(initial=1) > 0 else cells.widths[cells.widths > 0]
    width = width or (int(widths[0]) if len(widths) else 1)
    if (wrong := widths != np.int32(width)).any():
        row = int(wrong.argmax())
        cause = f"expected {width} numbers, not {widths[row]}: the file may be damaged or cut short"
        raise file.error(cause, int(cells.lines[row]))
    numbers = (
        as_integers(cells, cells.values) if whole else as_numbers(cells, cells.values, cells.error)
    )
    return numbers.reshape(-1, width), cells


def read_rows(file: File, count: int, items: str) -> Array:
    """Read a file of numbers that must have one row for each of so many items."""
    rows, cells = read_matrix(file)
    if len(rows) != count:
        cause = f"it has {len(rows):,} rows for {count:,} {items}: this file or another is damaged"
        raise cells.error(cause, count * rows.shape[1]) if len(rows) else file.error(cause)
    return rows


def require_within(values: Array, low: int, high: int | Array, what: str, blame: Blame) -> None:
    """Refuse the first value outside ``low`` to ``high``, which may differ from value to value."""
    if isinstance(high, int) and low <= values.min(initial=low) and values.max(initial=low) <= high:
        return
    if (outside := (values < low) | (values > high)).any():
        place = int(outside.argmax())
        top = high if isinstance(high, int) else np.broadcast_to(high, values.shape).flat[place]
        raise blame(f"there is no {what} {values.flat[place]}: they run from {low} to {top}", place)


def _spelled_reals(cells: Cells, values: Array, blame: Blame, mark: str | None) -> Floats:
    """Convert cells among which are missing values, decimal commas or groups of thousands."""
    reals = values.astype(np.float64)
    places = np.flatnonzero(is_text(values))
    if not _is_numeric(first := cells.texts(values[places[:1]])[0]):
        raise NotANumberError(str(blame(f"expected a number, not {shown(first)}", int(places[0]))))
    texts = cells.texts(values[places])
    spellings = dict.fromkeys(texts, 0.0)

    def fault(cause: str, text: str) -> InputError:
        return blame(cause, int(places[texts.index(text)]))

    for text in spellings:
        if not _is_numeric(text):
            raise NotANumberError(str(fault(f"expected a number, not {shown(text)}", text)))
    mark = mark or _shown_mark(spellings)
    grouped = next((text for text in spellings if "," in text), None)
    if mark is None and grouped and not any("." in text for text in spellings):
        advice = "give --decimal comma or point"
        raise fault(f"{grouped} has a decimal comma or a comma for thousands: {advice}", grouped)
    mark = mark or "."
    other = "," if mark == "." else "."
    for text in spellings:
        if text.strip().lower() in _MISSING_NUMBER:
            spellings[text] = np.nan
            continue
        plain = _plain(text)
        try:
            if other in plain and not _GROUPED[mark].fullmatch(plain):
                raise ValueError
            spellings[text] = float(plain.replace(other, "").replace(mark, "."))
        except ValueError:
            cause = f"{shown(text)} is no number with the decimal mark {mark!r} (see --decimal)"
            raise fault(cause, text) from None
    reals[places] = np.fromiter(map(spellings.__getitem__, texts), float, len(texts))
    return reals


def _plain(text: str) -> str:
    """Return a number without a typographic minus, or no-break spaces between its thousands."""
    return text.strip().translate({0x2212: "-", 0xA0: None, 0x202F: None})


def _is_numeric(text: str) -> bool:
    text = _plain(text).lower()
    return (
        bool(NUMBER.fullmatch(text))
        or text in _MISSING_NUMBER
        or text.lstrip("+-") in ("inf", "infinity")
    )


def _shown_mark(texts: Iterable[str]) -> str | None:
    """Return the decimal mark of the first number whose commas can be read in only one way."""
    for text in texts:
        if "," in text and not _ONE_GROUP.fullmatch(text):
            return "." if text.count(",") > 1 or text.rfind(".") > text.rfind(",") else ","
    return None
