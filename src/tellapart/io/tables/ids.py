"""The user's ids: reading them, numbering them, and finding them again."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain
from typing import Any

import numpy as np

from tellapart.graphs.graphset import Ids
from tellapart.graphs.labels import Labels, number_rows
from tellapart.runtime.arrays import Array, Indices, Integers

_NUMERAL = re.compile(r"[-+]?\d{1,40}(\.\d{0,40})?([eE][-+]?\d{1,2})?", re.ASCII)


@dataclass(frozen=True)
class Keys:
    """Ids in an array of shape (rows, columns): integers, or indices of ``names``."""

    values: Array
    names: Sequence[Hashable] | None = None

    def __len__(self) -> int:
        return len(self.values)

    def at(self, place: int) -> Hashable:
        """Return one id, counting row by row."""
        value = int(self.values.flat[place])
        return value if self.names is None else self.names[value]

    def among(self, known: Ids | int) -> Integers:
        """Return the position of each id among the known ones, or -1. A count means a range."""
        if self.names is not None:
            return _find_names(range(known) if isinstance(known, int) else known, self.names)[
                self.values
            ]
        if isinstance(known, int):
            return np.where((self.values >= 0) & (self.values < known), self.values, np.int64(-1))
        if isinstance(known, np.ndarray) and known.dtype.kind == "i" and len(known):
            order = known.argsort(kind="stable")
            found = order[known[order].searchsorted(self.values).clip(max=len(known) - 1)]
            return np.where(known[found] == self.values, found, -1)
        distinct, inverse = np.unique(self.values, return_inverse=True)
        return _find_names(known, distinct.tolist())[inverse.reshape(self.values.shape)]


def keys_of(*columns: Any) -> Keys:
    """Return ids from in-memory columns of equal length."""
    if all(isinstance(c, np.ndarray) and c.dtype.kind == "i" for c in columns):
        return Keys(np.stack(columns, axis=1))
    lists = (c.tolist() if isinstance(c, np.ndarray) else c for c in columns)
    labels = Labels.of(list(chain.from_iterable(zip(*lists, strict=True))))
    codes, names = labels.codes.reshape(-1, len(columns)), labels.values()
    if all(isinstance(n, int | float) and abs(n) < 2**63 and n == int(n) for n in names):
        return Keys(np.array(names, np.int64)[codes])
    return Keys(codes, names)


def written_keys(codes: Array, spellings: Any) -> Keys:
    """Return ids from a file. ``7``, ``7.0`` and ``007`` are one id, unless a column has two."""
    numbers = []
    for text in spellings:
        if not isinstance(number := _loose(text), int):
            return Keys(codes, spellings)
        numbers.append(number)
    padded = {
        n: t for n, t in zip(numbers, spellings, strict=True) if t[0] == "0" and t[1:2].isdigit()
    }
    if not padded and max(map(abs, numbers)) < 2**63:
        return Keys(np.array(numbers, np.int64)[codes])
    distinct = sorted(set(numbers))
    ranks = dict(zip(distinct, range(len(distinct)), strict=True))
    merged = np.array([ranks[number] for number in numbers], np.int32)[codes]
    if len(distinct) < len(numbers) and any(
        len(np.unique(after)) < len(np.unique(before))
        for after, before in zip(merged.T, codes.T, strict=True)
    ):
        return Keys(codes, spellings)
    return Keys(merged, [padded.get(number, number) for number in distinct])


def number_nodes(ends: Keys) -> tuple[Ids, Indices, Indices]:
    """Return the ids that occur in some edge, and the tails and heads as positions among them.

    Integers come in ascending order and other ids in order of appearance. Memory follows the
    number of edges, not the size of the ids.
    """
    tails, heads = ends.values.T
    if ends.names is not None:
        return ends.names, tails.astype(np.int32), heads.astype(np.int32)
    low, size = int(ends.values.min(initial=0)), int(ends.values.max(initial=-1)) + 1
    if low >= 0 and size <= 2 * len(tails) + 1024:
        used = np.zeros(size, np.bool_)
        used[tails] = used[heads] = True
        if used.all():
            return np.arange(size), tails.astype(np.int32), heads.astype(np.int32)
        places = used.cumsum(dtype=np.int32) - np.int32(1)
        return np.flatnonzero(used), places[tails], places[heads]
    every = ends.values.reshape(-1)
    codes, firsts = number_rows(every[:, None])
    order = every[firsts].argsort()
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order), dtype=np.int32)
    return every[firsts[order]].astype(np.int64), places[codes[::2]], places[codes[1::2]]


def _find_names(known: Ids, wanted: Sequence[Hashable]) -> Integers:
    """Match ids exactly or, failing that, in the form that survives being saved as text."""
    known = known.tolist() if isinstance(known, np.ndarray) else known
    exact = dict(zip(known, range(len(known)), strict=True))
    found = np.array([exact.get(name, -1) for name in wanted], np.int64)
    if found.min(initial=0) < 0:
        loose: dict[Hashable, int] = {}
        for position, key in enumerate(map(_loose, known)):
            loose[key] = -1 if key in loose else position
        for index in np.flatnonzero(found < 0).tolist():
            found[index] = loose.get(_loose(wanted[index]), -1)
    return found


def _loose(name: Hashable) -> int | str:
    text = str(name)
    if _NUMERAL.fullmatch(text):
        if text.isdecimal():
            return int(text)
        number = Decimal(text)
        # A spreadsheet's 1.23E+11 has lost digits, and 1e5 may be a name.
        if int(number.as_tuple().exponent) <= 0 and number == int(number):
            return int(number)
    return unicodedata.normalize("NFC", text)
