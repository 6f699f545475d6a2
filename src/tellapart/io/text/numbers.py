"""Cells as numbers, and files that hold nothing else."""

import re
from collections.abc import Callable, Iterable

import numpy as np

from tellapart.io.sources import File
from tellapart.io.tables.vocabulary import MISSING, is_number, shown
from tellapart.io.text.cells import ANY, BLANKS, EMPTY, Cells, has_text, is_text
from tellapart.io.text.scanning import scan
from tellapart.runtime.arrays import Array, Floats
from tellapart.runtime.errors import InputError

Blame = Callable[[str, int], InputError]
"""Makes the error for a cause and a position among the cells in question."""

_MISSING_NUMBER = MISSING | {"none", "-nan", "-", "."}
_INFINITE = ("inf", "infinity")
_ONE_GROUP = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_GROUPED = {
    mark: re.compile(rf"[-+]?\d{{1,3}}(\{other}\d{{3}})+(\{mark}\d*)?")
    for mark, other in (".,", ",.")
}
_MARKS: dict[str | None, str] = {"point": ".", "comma": ","}
_SAMPLED_CELLS = 20


class NotANumberError(InputError):
    """A cell is text of another kind, so its column may hold names."""


def as_reals(cells: Cells, values: Array, blame: Blame, decimal: str | None = None) -> Floats:
    """Return cells as floats, with NaN for missing ones."""
    sample = cells.texts(values[:_SAMPLED_CELLS])
    _require_numeric(sample[:1], blame)  # Most columns of names end here.
    mark = _MARKS.get(decimal) or _shown_mark(sample)
    reals = cells.decimals(values, mark or ".")
    if not len(places := (reals == np.inf).nonzero()[0]):
        return reals
    # What is left: missing values, groups of thousands, a late decimal comma, and close calls.
    texts = cells.texts(values[places])

    def blame_text(cause: str, index: int) -> InputError:
        return blame(cause, int(places[index]))

    _require_numeric(texts, blame_text)
    if mark is None and (commas := [k for k, text in enumerate(texts) if "," in text]):
        if (mark := _shown_mark(texts)) == ",":
            return as_reals(cells, values, blame, "comma")
        if mark is None and not any("." in text for text in cells.texts(values)):
            cause = f"{texts[commas[0]]} has a decimal comma or a comma for thousands"
            raise blame_text(f"{cause}: give --decimal comma or point", commas[0])
    spellings = dict.fromkeys(texts, 0.0)
    for text in spellings:
        try:
            spellings[text] = _as_real(text, mark := mark or ".")
        except ValueError:
            cause = f"{shown(text)} is no number with the decimal mark {mark!r} (see --decimal)"
            raise blame_text(cause, texts.index(text)) from None
    reals[places] = list(map(spellings.__getitem__, texts))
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
    return as_integers(
        cells, cells.values.take(places), lambda cause, k: cells.error(cause, places[k])
    )


def nodes_at(cells: Cells, places: Array, low: int, high: int | Array) -> Array:
    """Return the cells at these places, which must be nodes from ``low`` to ``high``."""
    nodes = integers_at(cells, places)
    require_within(nodes, low, high, "node", lambda cause, k: cells.error(cause, places[k]))
    return nodes


def numbers_at(cells: Cells, places: Array) -> Array:
    """Return the cells at these places, of any shape, which must be numbers."""
    flat = places.reshape(-1)
    numbers = as_numbers(
        cells, cells.values.take(flat), lambda cause, k: cells.error(cause, flat[k])
    )
    return numbers.reshape(places.shape)


def read_matrix(file: File, whole: bool = False, width: int | None = None) -> tuple[Array, Cells]:
    """Read a file with the same count of numbers on each line, as TU and OGB write them."""
    first = file.head.lstrip().partition(b"\n")[0]
    # Where values may be missing, each separator counts.
    delimiter = ANY if whole else ";" if b";" in first else "," if b"," in first else BLANKS
    cells = scan(file, delimiter, shared=False)
    widths = cells.widths if cells.widths.min(initial=1) > 0 else cells.widths[cells.widths > 0]
    width = width or (int(widths[0]) if len(widths) else 1)
    if (wrong := widths != np.int32(width)).any():
        row = int(wrong.argmax())
        cause = f"expected {width} numbers, not {widths[row]}: the file may be damaged or cut short"
        raise file.error(cause, int(cells.lines[row]))
    if whole:
        return as_integers(cells, cells.values).reshape(-1, width), cells
    numbers = as_numbers(cells, cells.values, cells.error).reshape(-1, width)
    is_padded = width > 1 and (cells.values[width - 1 :: width] == np.int64(EMPTY)).all()
    return numbers[:, :-1] if is_padded else numbers, cells


def read_counts(file: File, least: int, what: str) -> Array:
    """Read a file with one whole number on each line."""
    counts, cells = read_matrix(file, whole=True, width=1)
    if not len(counts):
        raise file.error("the file is empty")
    if counts.min() < least:
        raise cells.error(f"{what} start at {least}, not {counts.min()}", int(counts.argmin()))
    return counts[:, 0]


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


def _as_real(text: str, mark: str) -> float:
    plain, other = _plain(text), "," if mark == "." else "."
    if plain in _MISSING_NUMBER:
        return np.nan
    if other in plain and not _GROUPED[mark].fullmatch(plain):
        raise ValueError
    return float(plain.replace(other, "").replace(mark, "."))


def _plain(text: str) -> str:
    """Return a number without a typographic minus, or no-break spaces between its thousands."""
    return text.strip().lower().translate({0x2212: "-", 0xA0: None, 0x202F: None})


def _require_numeric(texts: list[str], blame: Blame) -> None:
    for text in dict.fromkeys(texts):
        plain = _plain(text)
        if not (is_number(plain) or plain in _MISSING_NUMBER or plain.lstrip("+-") in _INFINITE):
            error = blame(f"expected a number, not {shown(text)}", texts.index(text))
            raise NotANumberError(str(error))


def _shown_mark(texts: Iterable[str]) -> str | None:
    """Return the decimal mark of the first number whose commas can be read in only one way."""
    for text in texts:
        if "," in text and not _ONE_GROUP.fullmatch(text):
            return "." if text.count(",") > 1 or text.rfind(".") > text.rfind(",") else ","
    return None
