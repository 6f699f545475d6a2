"""The user's ids: reading them, numbering them, and finding them again."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import chain, repeat
from typing import Any

import numpy as np

from tellapart.graphs.graphset import Ids
from tellapart.graphs.labels import Labels, number_rows
from tellapart.runtime.arrays import Array, Indices, Integers

_ROWS_AT_ONCE = 2**14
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


@dataclass(frozen=True, eq=False)
class Index:
    """Known ids, to be found again. A `range` stands where the ids are positions."""

    ids: Ids

    def __len__(self) -> int:
        return len(self.ids)

    def __contains__(self, name: Hashable) -> bool:
        return bool(self._find_names([name])[0] >= 0)

    @property
    def are_positions(self) -> bool:
        """Whether the items have no ids of their own."""
        return isinstance(self.ids, range)

    @cached_property
    def integers(self) -> Array | None:
        """The ids, if they are an array of integers or positions."""
        ids = np.arange(len(self)) if self.are_positions else self.ids
        return ids if isinstance(ids, np.ndarray) and ids.dtype.kind == "i" else None

    def find(self, keys: Keys) -> Integers:
        """Return the position of each id, or -1."""
        if keys.names is not None:
            return self._find_names(keys.names)[keys.values]
        if self.integers is not None:
            return self._find_integers(keys.values.astype(np.int64, copy=False))
        codes, firsts = number_rows(keys.values.reshape(-1, 1))
        found = self._find_names(keys.values.flat[firsts].tolist())
        return found[codes].reshape(keys.values.shape)

    def has_all(self, keys: Keys) -> bool:
        """Return whether every id is known."""
        return bool(self.find(keys).min(initial=0) >= 0)

    @cached_property
    def first_of_run(self) -> int | None:
        """The first id, if the others count on from it."""
        if self.are_positions or not len(self):
            return 0
        ids = self.integers
        return int(ids[0]) if ids is not None and (np.diff(ids) == 1).all() else None

    def _find_integers(self, wanted: Integers) -> Integers:
        if (first := self.first_of_run) is not None:
            return np.where(
                (wanted >= first) & (wanted <= first + len(self) - 1), wanted - first, -1
            )
        assert self.integers is not None
        codes = number_rows(np.append(self.integers, wanted)[:, None])[0]
        positions = np.full(len(codes), -1)
        positions[codes[: len(self)][::-1]] = np.arange(len(self))[::-1]
        return positions[codes[len(self) :]].reshape(wanted.shape)

    def _find_names(self, wanted: Sequence[Hashable]) -> Integers:
        """Match ids exactly or, failing that, in the form that survives being saved as text."""
        found = np.full(len(wanted), -1)
        if self.integers is not None:
            numbers = {k: n for k, n in enumerate(map(_loose, wanted)) if _is_int64(n)}
            found[list(numbers)] = self._find_integers(np.array([*numbers.values()], np.int64))
            return found
        found = np.fromiter(map(self._exact.get, wanted, repeat(-1)), np.int64, len(wanted))
        for index in (found < 0).nonzero()[0].tolist():
            key = _loose(wanted[index])
            is_plain = isinstance(key, str) and key.isascii() and self._are_texts
            found[index] = (self._exact if is_plain else self._loose).get(key, -1)
        return found

    @cached_property
    def _exact(self) -> dict[Hashable, int]:
        ids = self.ids.tolist() if isinstance(self.ids, np.ndarray) else self.ids
        return dict(zip(ids, range(len(ids)), strict=True))

    @cached_property
    def _loose(self) -> dict[Hashable, int]:
        positions: dict[Hashable, int] = {}
        for name, position in self._exact.items():
            key = _loose(name)
            positions[key] = -1 if key in positions else position
        return positions

    @cached_property
    def _are_texts(self) -> bool:
        return set(map(type, self._exact)) == {str}


def keys_of(*columns: Any) -> Keys:
    """Return ids from in-memory columns of equal length."""
    if all(isinstance(c, np.ndarray) and c.dtype.kind == "i" for c in columns):
        return Keys(np.stack(columns).T)
    lists = [c.tolist() if isinstance(c, np.ndarray) else c for c in columns]
    cells = lists[0] if len(lists) == 1 else list(chain.from_iterable(zip(*lists, strict=True)))
    if set(map(type, cells)) == {str} and len(set(cells)) == len(cells):  # As a mapping's keys are.
        return Keys(np.arange(len(cells), dtype=np.int32).reshape(-1, len(columns)), list(cells))
    labels = Labels.of(cells)
    codes, names = labels.codes.reshape(-1, len(columns)), labels.values()
    if all(issubclass(kind, int | float) for kind in set(map(type, names))):
        with suppress(OverflowError, ValueError):  # Too large, or NaN.
            if (integers := np.array(names, np.int64)).tolist() == names:
                return Keys(integers[codes])
    return Keys(codes, names)


def written_keys(codes: Array, spellings: list[str]) -> Keys:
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
        return ends.names, tails, heads
    low, size = int(ends.values.min(initial=0)), int(ends.values.max(initial=-1)) + 1
    if low >= 0 and size <= 2 * len(tails) + 1024:
        used = np.zeros(size, np.bool_)
        for start in range(0, len(tails), _ROWS_AT_ONCE):  # Indexing makes a 64-bit copy.
            used[ends.values[start : start + _ROWS_AT_ONCE].astype(np.intp)] = True
        if used.all():
            return (
                np.arange(size),
                tails.astype(np.int32, copy=False),
                heads.astype(np.int32, copy=False),
            )
        places = used.cumsum(dtype=np.int32) - np.int32(1)
        return np.flatnonzero(used), places[tails], places[heads]
    every = ends.values.reshape(-1)
    codes, firsts = number_rows(every[:, None])
    order = every[firsts].argsort()
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order), dtype=np.int32)
    return every[firsts[order]].astype(np.int64), places[codes[::2]], places[codes[1::2]]


def _is_int64(value: object) -> bool:
    return isinstance(value, int) and abs(value) < 2**63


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
