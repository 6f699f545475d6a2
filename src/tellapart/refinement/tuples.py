"""k-WL and k-FWL: the rounds that color every tuple of k nodes."""

import math
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from tellapart.refinement import batch_kernels as kernels
from tellapart.refinement import blas
from tellapart.refinement.error_bounds import sum_chance
from tellapart.refinement.rules import Batch, Rounds, Rule
from tellapart.runtime.arrays import Array, Floats, Words

_PRODUCT_STEPS = 2**31
"""The most multiplications in one call of BLAS, which Ctrl-C has to wait for."""


@dataclass(frozen=True)
class Oblivious(Rule):
    """k-WL: a tuple sees, for each of its places apart, the tuples that differ from it there."""

    order: int

    def start(self, batch: Batch) -> Rounds:
        return _LineSums(batch, self.order)

    def chance(self, size: int) -> float:
        return (self.order + 1) * 2.0**-64  # Lines are fewer than tuples by the n that sums lose.

    def round_work(self, sizes: Any) -> Any:
        return (4 + 2 * self.order) * sizes**self.order

    def memory(self, size: float) -> float:
        return 56 * size**self.order


@dataclass(frozen=True)
class Folklore(Rule):
    """k-FWL for k >= 3: a tuple sees, for each node, the k tuples that put it in some place."""

    order: int
    words = range(2, 5)

    def start(self, batch: Batch) -> Rounds:
        return _TupleProducts(batch, self.order)

    def chance(self, size: int) -> float:
        return sum_chance(size, self.order)

    def round_work(self, sizes: Any) -> Any:
        return (self.order - 2) * (20 + 0.4 * sizes) * sizes**self.order

    def memory(self, size: float) -> float:
        return (56 + 8 * self.order) * size**self.order


@dataclass(frozen=True)
class FolklorePairs(Rule):
    """2-FWL, whose sums are exact products of float matrices."""

    order = 2
    words = range(3, 9)
    pinned_words = 4

    def start(self, batch: Batch) -> Rounds:
        return _MatrixProducts(batch, 2)

    def running(self) -> AbstractContextManager[None]:
        return blas.on_one_thread()

    def chance(self, size: int) -> float:
        # A nonzero form of degree 2 vanishes with at most twice the chance of any one value.
        return 2 * math.ceil(2**31 / _largest_entry(size)) / 2**32

    def round_work(self, sizes: Any) -> Any:
        return (14 + 0.12 * sizes) * sizes**2

    def memory(self, size: float) -> float:
        return 168 * size**2


class _Tuples(Rounds):
    def __init__(self, batch: Batch, order: int) -> None:
        self.batch, self.order = batch, order
        types, count, size = batch.pair_types(), len(batch.members), batch.size
        parts = []
        for place, (i, j) in enumerate(combinations_with_replacement(range(order), 2)):
            part = self._tagged(types if i < j else types.diagonal(axis1=2, axis2=3).copy(), place)
            parts.append(
                part.reshape(2, count, *(size if k in (i, j) else 1 for k in range(order)))
            )
        self.colors = self._added(parts).reshape(2, count, -1)
        batch.absorb(self.colors, self.colors[:0])

    def _tagged(self, hashes: Words, place: int) -> Words:
        """Return the hashes with a place absorbed into both lanes."""
        tagged = np.empty_like(hashes)
        words = tagged.reshape(-1)
        self.batch.spread(lambda start, stop: words[start:stop].fill(place), len(words), 1)
        self.batch.absorb(tagged, hashes)  # Absorbing adds, so the two may swap roles.
        return tagged

    def _added(self, parts: list[Words]) -> Words:
        """Add up arrays that each lack some of the tuples' axes."""
        size = self.batch.size
        total = np.empty((*parts[0].shape[:2], *[size] * self.order), np.uint64)
        terms = [np.broadcast_to(part, total.shape) for part in parts]

        def add(start: int, stop: int) -> None:
            block = total[:, :, start:stop]
            np.add(terms[0][:, :, start:stop], terms[1][:, :, start:stop], out=block)
            for term in terms[2:]:
                block += term[:, :, start:stop]

        self.batch.spread(add, size, total.size / size * len(parts) / 2)
        return total

    def of_pairs(self, graphs: Array, firsts: Array, seconds: Array) -> Words:
        powers = [self.batch.size**k for k in range(self.order)]
        return self.colors[:, graphs, firsts * powers[-1] + seconds * sum(powers[:-1])].T


class _LineSums(_Tuples):
    def step(self) -> None:
        colors = self.colors.reshape(2, -1, *[self.batch.size] * self.order)
        lines = [self._lines(colors, place) for place in range(self.order)]
        self.batch.absorb(self.colors, self._added(lines))

    def _lines(self, colors: Words, place: int) -> Words:
        axis, size = 2 + place, self.batch.size
        lines = np.empty((*colors.shape[:axis], 1, *colors.shape[axis + 1 :]), np.uint64)

        def add(start: int, stop: int) -> None:
            block = (slice(None),) * (2 if place else 3) + (slice(start, stop),)
            colors[block].sum(axis=axis, keepdims=True, out=lines[block])

        self.batch.spread(add, size, colors.size / size / 2)
        return self._tagged(lines, place)


class _TupleProducts(_Tuples):
    def step(self) -> None:
        batch, size, colors = self.batch, self.batch.size, self.colors.reshape(2, -1)
        tables = np.empty((self.order, colors.shape[1]), np.uint64)
        lines = tables.reshape(self.order, -1, size)
        sums = np.empty((batch.words, *lines.shape[1:]), np.uint64)

        def fill(start: int, stop: int) -> None:
            kernels.word_tables(colors, draw, tables, start, stop)

        def multiply(start: int, stop: int) -> None:
            kernels.tuple_products(lines, np.empty(size, np.uint64), sums[draw], start, stop)

        for draw in range(batch.words):  # noqa: B007 (the two functions read it)
            batch.spread(fill, colors.shape[1], self.order)
            batch.spread(multiply, lines.shape[1], size * (4 + size / 8))
        batch.absorb(self.colors, sums)


class _MatrixProducts(_Tuples):
    def __init__(self, batch: Batch, order: int) -> None:
        super().__init__(batch, order)
        self._space: Floats = np.empty(3 * batch.words * self.colors[0].size)

    def step(self) -> None:
        batch, size, colors = self.batch, self.batch.size, self.colors.reshape(2, -1)
        space = self._space[: 3 * batch.words * colors.shape[1]].reshape(3, batch.words, -1)
        left, right, products = space.reshape(3, -1, size, size)
        largest, strips = _largest_entry(size), -(-size // max(32, _PRODUCT_STEPS // size**2))

        def fill(start: int, stop: int) -> None:
            kernels.float_tables(colors, largest, space[0], space[1], start, stop)

        def multiply(start: int, stop: int) -> None:
            if strips == 1:
                np.matmul(left[start:stop], right[start:stop], out=products[start:stop])
                return
            for matrix, strip in (divmod(index, strips) for index in range(start, stop)):
                rows = slice(strip * size // strips, (strip + 1) * size // strips)
                np.matmul(left[matrix, rows], right[matrix], out=products[matrix, rows])

        batch.spread(fill, colors.shape[1], batch.words / 2)
        batch.spread(multiply, len(left) * strips, size**3 / strips / 32)
        batch.absorb(self.colors, space[2])


def _largest_entry(size: int) -> int:
    """Return the bound on entries that keeps every partial sum of a product exact."""
    return math.isqrt(2**53 // size)
