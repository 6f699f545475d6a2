"""`Columns`: what a text table and an in-memory table have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from tellapart.graphs.digests import NAN
from tellapart.graphs.labels import Labels
from tellapart.io.tables.ids import Keys, keys_of
from tellapart.io.tables.vocabulary import (
    END_WORDS,
    INDEX_WORDS,
    MEASURE_WORDS,
    MISSING,
    shown,
    words,
)
from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import InputError

Values: TypeAlias = Array | Labels
"""A column: numbers, with NaN for missing ones, or anything else."""

_INDEX_NAMES = {(), ("unnamed", "0"), ("edge", "id"), *((word,) for word in INDEX_WORDS)}


class Columns(ABC):
    """Columns of equal length, perhaps with names."""

    names: tuple[str, ...] | None

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of columns."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def error(self, cause: str, row: int | None = None) -> InputError:
        """Return the error for a row, or for the table."""

    @abstractmethod
    def values(self, column: int) -> Values:
        """Return a column, as numbers if it holds nothing else."""

    @abstractmethod
    def ids(self, *columns: int) -> Keys:
        """Return columns of ids."""

    @abstractmethod
    def first(self, column: int) -> Any:
        """Return the first cell of a column."""

    def identities(self, column: int) -> Values:
        """Return a column only to compare its rows, whatever it holds."""
        return self.values(column)

    def numbers(self, column: int) -> Array:
        """Return a column that must hold numbers, with NaN for missing ones."""
        values = self.values(column)
        if isinstance(values, Labels):
            raise self.error(f"{self.name(column)} must hold numbers")
        return values

    def name(self, column: int) -> str:
        """Return what reports call a column."""
        return (self.names and self.names[column]) or f"column {column + 1}"

    def find(self, choice: Any, option: str) -> int:
        """Return the column that the user chose, by its name or by its number from 1."""
        names, text = self.names or (), str(choice).strip()
        for fold in (str, str.lower) if isinstance(choice, str) else ():
            found = [column for column, name in enumerate(names) if fold(name) == fold(text)]
            if len(found) == 1:
                return found[0]
        if text.isdecimal() and len(text) < 9 and 1 <= int(text) <= self.width:
            return int(text) - 1
        listed = ", ".join(map(shown, names[:20])) + (", ..." if len(names) > 20 else "")
        raise self.error(
            f"{option} {shown(choice)} does not name one column: give "
            f"{f'one of {listed}, or ' if names else ''}a number from 1 to {self.width}"
        )

    def find_all(self, choices: Sequence[Any], option: str) -> list[int]:
        """Return the columns that the user chose. Commas may join several choices."""
        found = []
        for choice in choices:
            joined = isinstance(choice, str) and choice not in (self.names or ())
            found += [
                self.find(each, option) for each in (choice.split(",") if joined else [choice])
            ]
        return found

    def named(self, wanted: Set[str]) -> list[int]:
        """Return the columns whose names have one of these words."""
        names = enumerate(self.names or ())
        return [column for column, name in names if not wanted.isdisjoint(words(name))]

    def named_ends(self) -> list[int] | None:
        """Return the two columns that are named like the ends of an edge."""
        if self.names is None:
            return None
        others = self.named(MEASURE_WORDS | {"type"})  # As in "start_time".
        for both in END_WORDS:
            tails, heads = (without(self.named(end), others) for end in both)
            if tails and (heads := [column for column in heads if column != tails[0]]):
                return [tails[0], heads[0]]
        return None

    def index_columns(self) -> list[int]:
        """Return the columns that only number the rows, as one that pandas adds does."""
        names = enumerate(map(words, self.names or ()))
        return [column for column, name in names if name in _INDEX_NAMES]


@dataclass(frozen=True, eq=False)
class Frame(Columns):
    """Arrays or lists in memory. ``origin`` is what messages call them."""

    origin: str
    names: tuple[str, ...] | None
    arrays: Sequence[Any]

    @staticmethod
    def of(frame: Any, origin: str) -> "Frame":
        """Wrap a pandas or polars data frame."""
        series = [column for _, column in frame.items()] if hasattr(frame, "items") else list(frame)
        return Frame(origin, tuple(map(str, frame.columns)), [plain_column(s) for s in series])

    @property
    def width(self) -> int:
        return len(self.arrays)

    def __len__(self) -> int:
        return len(self.arrays[0]) if self.arrays else 0

    def error(self, cause: str, row: int | None = None) -> InputError:
        return InputError(f"{self.origin}{'' if row is None else f', row {row}'}: {cause}")

    def values(self, column: int) -> Values:
        cells = self.arrays[column]
        if isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf":
            return cells
        cells = cells.tolist() if isinstance(cells, np.ndarray) else cells
        if set(map(type, cells)) <= {int, float}:
            with suppress(OverflowError):
                if not (abs(plain := np.array(cells, np.float64)) >= 2**53).any():
                    return plain
        labels = Labels.of(cells)
        distinct = [np.nan if value is None or value is NAN else value for value in labels.values()]
        if all(
            isinstance(value, Real) and (isinstance(value, float) or abs(value) <= 2**53)
            for value in distinct
        ):
            numbers: Array = np.array(distinct, np.float64)[labels.codes]
            return numbers
        return labels

    def ids(self, *columns: int) -> Keys:
        keys = keys_of(*(self.arrays[column] for column in columns))
        are_texts = set(map(type, keys.names or ())) <= {str}
        for code, name in enumerate(() if are_texts else keys.names or ()):
            if name is None or name is NAN or name != name:
                raise self.error(
                    "an id is missing", int((keys.values == code).any(axis=1).argmax())
                )
        return keys

    def first(self, column: int) -> Any:
        return self.arrays[column][0]


def plain_column(series: Any) -> Array:
    """Return a pandas or polars column as an array, with None or NaN for missing values."""
    if hasattr(series, "isna") and not (
        isinstance(series.dtype, np.dtype) and series.dtype.kind in "biuf"
    ):
        return np.asarray(series.to_numpy(dtype=object, na_value=None))
    return np.asarray(series)


def without(columns: Iterable[int], *taken: Iterable[int]) -> list[int]:
    """Return the columns that are in none of the other lists."""
    skipped = set[int]().union(*taken)
    return [column for column in columns if column not in skipped]


def is_missing(value: object) -> bool:
    """Return whether a value of a `Labels` column says that there is none."""
    if isinstance(value, str):
        return value.strip().lower() in MISSING
    return value is None or value is NAN or value != value
