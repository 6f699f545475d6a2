"""Sieves: they see graphs in order, and let the first of each class through."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tellapart.graphs import label_kernels
from tellapart.graphs.labels import number_rows
from tellapart.refinement.canonical import canonical_fingerprints
from tellapart.refinement.isomorphism import isomorphism_classes
from tellapart.runtime.arrays import Array, Bools, Indices, Words
from tellapart.runtime.limits import require_indexable, require_memory
from tellapart.runtime.threads import serial_chunks
from tellapart.streaming.layouts import Layout
from tellapart.streaming.lines import Lines

_BYTES_A_CLASS = 36
_BATCH_BYTES = 2**17


class Sieve:
    """Goes by fingerprints. It holds about 30 bytes for each class."""

    def __init__(self) -> None:
        self.count = 0
        self._keys = np.empty((0, 4), np.uint32)
        self._table, self._codes, self._firsts = (np.empty(0, np.int32) for _ in range(3))

    def add(self, words: Words) -> tuple[Indices, Bools]:
        """Return the class of each fingerprint, by order of appearance, and which are firsts."""
        start, stop = self.count, self.count + len(words)
        if stop > len(self._keys):
            self._grow(stop)
        self._keys[start:stop] = np.ascontiguousarray(words).view(np.uint32)
        self.count = self._number(start, stop)
        new = self._firsts[start : self.count]
        is_first = np.zeros(len(words), np.bool_)
        is_first[new - start] = True
        if len(new) < len(words):  # Close the gaps, so that row i is again the key of class i.
            self._keys[start : self.count] = self._keys[new]
            new[:] = np.arange(start, self.count)
        return self._codes[start:stop].copy(), is_first

    def firsts(self, words: Words, lines: Lines | None) -> Bools:
        """Return which of the next graphs begin a class."""
        return self.add(words)[1]

    def _number(self, start: int, stop: int) -> int:
        tables = self._table, self._codes, self._firsts
        count: int = label_kernels.number_rows(self._keys, start, stop, *tables, start)
        return count

    def _grow(self, rows: int) -> None:
        slots = 4 << (rows // 3).bit_length()
        require_indexable(rows, "classes")
        advice = "spread them over a cluster with --scheduler"
        require_memory(_BYTES_A_CLASS * rows, f"{rows:,} classes", advice)
        self._table, self._codes, self._firsts = (np.zeros(slots, np.int32) for _ in range(3))
        self._keys = _enlarged(self._keys, self.count, 3 * slots // 4)
        for start, stop in serial_chunks(self.count):
            self._number(start, stop)


class ExactSieve(Sieve):
    """Goes by isomorphism, given 1-WL fingerprints. It also holds one line for each class.

    A graph with a new fingerprint passes at once, and any other is tested against the first that
    had it. Once a fingerprint is known to cover several classes, the hash of a canonical form says
    which earlier graph to test against, so that no class is ever read again as a whole.
    """

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self._layout, self._leaders, self._is_formed = layout, _Store(), np.zeros(0, np.bool_)
        self._forms, self._form_leaders = Sieve(), _Store()
        self._lookalikes = Lines.of(b"")

    def firsts(self, words: Words, lines: Lines | None) -> Bools:
        assert lines is not None
        classes, is_first = self.add(words)
        self._leaders.extend(lines.where(is_first))
        self._is_formed = _enlarged(self._is_formed, len(self._is_formed), self.count)
        repeats = _without_copies(lines, np.flatnonzero(~is_first))
        repeats = repeats[~lines.take(repeats).equals(self._leaders.take(classes[repeats]))]
        repeats = repeats[classes[repeats].argsort(kind="stable")]  # Fewer leaders a batch.
        for batch in _batches(repeats, np.diff(lines.offsets)[repeats]):
            is_simple = ~self._is_formed[classes[batch]]
            simple = batch[is_simple]
            leaders = self._leaders.take(np.unique(classes[simple]))
            is_first[simple] = self._are_new(leaders, lines.take(simple))
            if len(batch := batch[~is_simple | is_first[batch]]):
                unformed = np.unique(classes[simple[is_first[simple]]])
                self._is_formed[unformed] = True
                both = Lines.concatenate([self._leaders.take(unformed), lines.take(batch)])
                is_first[batch] = self._firsts_by_form(both)[len(unformed) :]
        return is_first

    def _firsts_by_form(self, lines: Lines) -> Bools:
        forms, is_first = self._forms.add(canonical_fingerprints(self._layout.graphs(lines)))
        self._form_leaders.extend(lines.where(is_first))
        repeats = np.flatnonzero(~is_first)
        earlier = [self._form_leaders.take(np.unique(forms[repeats])), self._lookalikes]
        collided = repeats[self._are_new(Lines.concatenate(earlier), lines.take(repeats))]
        is_first[collided] = True  # There are none, unless the hash has failed.
        self._lookalikes = Lines.concatenate([self._lookalikes, lines.take(collided)])
        return is_first

    def _are_new(self, earlier: Lines, lines: Lines) -> Bools:
        """Return which lines hold a graph that is isomorphic to none before it."""
        if not len(lines):
            return np.zeros(0, np.bool_)
        classes = isomorphism_classes(self._layout.graphs(Lines.concatenate([earlier, lines])))
        return are_firsts(classes)[len(earlier) :]


def are_firsts(classes: Indices) -> Bools:
    """Return which items come first in their class."""
    places, firsts = np.arange(len(classes)), np.full(len(classes), len(classes))
    np.minimum.at(firsts, classes, places)
    are: Bools = firsts[classes] == places
    return are


def _without_copies(lines: Lines, chosen: Array) -> Array:
    """Keep the first of the chosen lines that have the same text."""
    lengths, kept = np.diff(lines.offsets)[chosen], np.ones(len(chosen), np.bool_)
    order = lengths.argsort(kind="stable")
    for group in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
        if len(group) > 1:
            texts = sliding_window_view(lines.letters, lengths[group[0]])
            kept[group] = are_firsts(number_rows(texts[lines.offsets[chosen[group]]])[0])
    distinct: Array = chosen[kept]
    return distinct


def _batches(items: Array, lengths: Array) -> list[Array]:
    """Cut lines into batches whose graphs fit in memory."""
    return np.split(items, np.flatnonzero(np.diff(lengths.cumsum() // _BATCH_BYTES)) + 1)


class _Store:
    """Lines that are appended in amortized linear time."""

    def __init__(self) -> None:
        self._lines, self._count = Lines.of(b""), 0

    def extend(self, more: Lines) -> None:
        old, count = self._lines, self._count
        size = int(old.offsets[count])
        letters = _enlarged(old.letters, size, size + len(more.letters))
        offsets = _enlarged(old.offsets, count + 1, count + 1 + len(more))
        if len(more):
            letters[size : size + len(more.letters)] = more.letters
            offsets[count : count + len(more) + 1] = more.offsets + size
        self._lines, self._count = Lines(letters, offsets), count + len(more)

    def take(self, chosen: Array) -> Lines:
        return self._lines.take(chosen)


def _enlarged(array: Array, used: int, needed: int) -> Array:
    """Return an array with room for that many rows. Pages that are never written cost nothing."""
    if needed <= len(array):
        return array
    larger = np.zeros((max(needed, 2 * len(array)), *array.shape[1:]), array.dtype)
    larger[:used] = array[:used]
    return larger
