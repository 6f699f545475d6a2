"""`Labels`: one value for each node or edge, held as small integer codes."""

import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from tellapart.graphs import digests, label_kernels
from tellapart.runtime.arrays import Array, Indices, Words, frozen
from tellapart.runtime.errors import InputError
from tellapart.runtime.threads import even_chunks, serial_chunks

Block: TypeAlias = Array | list[Hashable]
"""Some columns of the distinct values: a numeric array of one row a code, or one object a code."""

DEFAULT_LABEL = 1
"""What an unlabelled node or edge carries: the all-ones input, and an entry of 1 in the matrix."""

_PLAIN_TYPES = frozenset({str, int, bool, bytes, type(None)})


class Labels:
    """A value for each item, where ``codes[i] == codes[j]`` exactly when the values are equal.

    Values are equal as Python values are (``0.0 == -0.0``, ``1 == 1.0``, ``1 != "1"``), and NaN
    equals NaN. Codes lie in ``range(count)``; not every code need occur.

    >>> Labels.of([0.0, "0", -0.0, 0]).codes.tolist()
    [0, 1, 0, 0]
    """

    __slots__ = ("_digests", "blocks", "codes")

    def __init__(self, codes: Indices, blocks: tuple[Block, ...]) -> None:
        self.codes = frozen(codes)
        self.blocks = blocks
        self._digests: Words | None = None

    @staticmethod
    def of(values: "Array | Sequence[Any] | Labels") -> "Labels":
        """Code a sequence of any values, or an array with one entry or feature row an item."""
        if isinstance(values, Labels):
            return values
        if not isinstance(values, np.ndarray):
            return _of_objects(values)
        rows = values.reshape(len(values), math.prod(values.shape[1:]))
        too_large = rows.dtype == np.uint64 and rows.size > 0 and rows.max() >= 2**63
        if rows.dtype.kind in "biuf" and rows.dtype.itemsize <= 8 and not too_large:
            codes, firsts = number_rows(rows)
            return Labels(codes, (rows[firsts],))
        return _of_objects(rows[:, 0].tolist() if rows.shape[1] == 1 else rows.tolist())

    @staticmethod
    def default(length: int) -> "Labels":
        """Return the labels that unlabelled items are taken to have."""
        return Labels(np.zeros(length, np.int32), ([DEFAULT_LABEL],))

    @staticmethod
    def join(*parts: "Labels | None") -> "Labels | None":
        """Put labels of the same items side by side, as the columns of one row."""
        present = [part for part in parts if part is not None]
        if len(present) <= 1:
            return present[0] if present else None
        codes, firsts = number_rows(np.stack([part.codes for part in present], axis=1))
        blocks = (_rows(b, part.codes[firsts]) for part in present for b in part.blocks)
        return Labels(codes, tuple(blocks))

    @staticmethod
    def concatenate(parts: Sequence["Labels"]) -> "Labels":
        """Put the labels of different items one after another, in one code space."""
        if len({_layout(part) for part in parts}) == 1:
            columns = zip(*(part.blocks for part in parts), strict=True)
            merged = Labels.join(*(Labels.of(_stack(blocks)) for blocks in columns))
        else:
            merged = Labels.of([value for part in parts for value in part.values()])
        assert merged is not None
        starts = np.cumsum([0, *(part.count for part in parts[:-1])])
        shifts = starts.repeat([len(part) for part in parts])
        return merged.take(np.concatenate([part.codes for part in parts]) + shifts)

    def __len__(self) -> int:
        return len(self.codes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Labels, (self.codes, self.blocks)

    @property
    def count(self) -> int:
        """The number of codes."""
        return len(self.blocks[0])

    def take(self, items: Array | slice) -> "Labels":
        """Return the labels of some items, keeping the codes unless most would go unused."""
        codes = np.ascontiguousarray(self.codes[items])
        if self.count > 2 * len(codes) + 64:
            used, dense = np.unique(codes, return_inverse=True)
            return Labels(dense.astype(np.int32), tuple(_rows(b, used) for b in self.blocks))
        taken = Labels(codes, self.blocks)
        taken._digests = self._digests
        return taken

    def values(self) -> list[Hashable]:
        """Return the value of each code: a scalar, or a tuple where there are several columns."""
        block, *others = self.blocks
        if not others and (isinstance(block, list) or block.shape[1] == 1):
            return block.copy() if isinstance(block, list) else block.ravel().tolist()
        columns = [[(v,) for v in b] if isinstance(b, list) else b.tolist() for b in self.blocks]
        rows = (tuple(itertools.chain.from_iterable(cells)) for cells in zip(*columns, strict=True))
        return [row[0] if len(row) == 1 else row for row in rows]

    def digests(self) -> Words:
        """Return 128 bits for each code, of shape (count, 2), that depend on its value alone."""
        if self._digests is None:
            if len(self.blocks) == 1 and isinstance(self.blocks[0], list):
                self._digests = frozen(digests.digest_values(self.blocks[0]))
            else:
                width = sum(1 if isinstance(b, list) else b.shape[1] for b in self.blocks)
                chunks = even_chunks(self.count, 16 * width) or [(0, 0)]
                self._digests = frozen(np.concatenate([self._digest(*c) for c in chunks]))
        return self._digests

    def _digest(self, start: int, stop: int) -> Words:
        cells = np.concatenate([_digest_cells(b[start:stop]) for b in self.blocks], axis=1)
        return cells[:, 0] if cells.shape[1] == 1 else digests.digest_rows(cells)


@dataclass(frozen=True)
class Field:
    """One named input feature, with an entry or a row for each node or edge.

    Attributes
    ----------
    real
        Whether it is a real-valued attribute, which ``features="labels"`` leaves out.
    weight
        Whether it also holds the edges' weights.
    ignored
        Whether it is no feature at all, and only keeps rows that differ in it from being merged.
    """

    name: str
    values: Array | Sequence[Any] | Labels
    real: bool = False
    weight: bool = False
    ignored: bool = False


def number_rows(rows: Array) -> tuple[Indices, Indices]:
    """Number the distinct rows of a 2-D numeric array from 0, exactly and in linear time.

    Returns the code of each row, and for each code a row that has it. Codes follow the order of
    appearance, except for one column of small natural numbers, where they follow the values.
    """
    length, width = rows.shape
    if width == 1 and rows.dtype.kind in "biu" and length:
        column = rows[:, 0].view(np.uint8) if rows.dtype.kind == "b" else rows[:, 0]
        if column.min() >= 0 and (size := int(column.max()) + 1) <= 4 * length + 1024:
            holders = np.full(size, -1, np.int32)
            holders[column] = np.arange(length, dtype=np.int32)
            used = holders >= 0
            return (used.cumsum(dtype=np.int32) - np.int32(1))[column], holders[used]
    words = _as_words(rows)
    table = np.zeros(1 << (length + length // 2).bit_length(), np.int32)
    codes, firsts = np.empty(length, np.int32), np.empty(length, np.int32)
    count = 0
    for start, stop in serial_chunks(length):
        count = label_kernels.number_rows(words, start, stop, table, codes, firsts, count)
    return codes, firsts[:count]


def _as_words(rows: Array) -> Array:
    """Return 32-bit words that are equal exactly when the rows' values are."""
    kind = rows.dtype.kind
    dtype = np.dtype(f"{'i' if kind == 'b' else kind}{max(4, rows.dtype.itemsize)}")
    if kind == "f":
        rows = np.add(rows, 0, dtype=dtype, order="C")  # Turns -0.0 into 0.0.
        rows[np.isnan(rows)] = np.nan
    return np.require(rows, dtype, ["C", "W"]).view(np.uint32)


def _of_objects(values: Sequence[Any]) -> Labels:
    kinds = set(map(type, values))
    if kinds == {float}:
        return Labels.of(np.array(values))
    if not kinds <= _PLAIN_TYPES:
        values = digests.canonical_values(values)
    code_of: dict[Hashable, int] = defaultdict(itertools.count().__next__)
    try:
        codes = np.fromiter(map(code_of.__getitem__, values), np.int32, len(values))
    except TypeError as error:
        raise InputError(
            f"a label is not hashable ({error}): use numbers, text or tuples"
        ) from None
    return Labels(codes, (list(code_of),))


def _rows(block: Block, codes: Array) -> Block:
    return [block[code] for code in codes.tolist()] if isinstance(block, list) else block[codes]


def _layout(labels: Labels) -> Hashable:
    return tuple(None if isinstance(b, list) else (b.dtype, b.shape[1]) for b in labels.blocks)


def _stack(blocks: Sequence[Any]) -> Block:
    return list(itertools.chain(*blocks)) if isinstance(blocks[0], list) else np.concatenate(blocks)


def _digest_cells(block: Block) -> Words:
    if isinstance(block, list):
        return digests.digest_values(block)[:, None]
    return digests.digest_numbers(block.astype(np.float64 if block.dtype.kind == "f" else np.int64))
