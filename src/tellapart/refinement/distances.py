"""GD-WL: every node sees every node of its graph, with their distance and their relation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tellapart.graphs.graphset import GraphSet
from tellapart.refinement.error_bounds import sum_chance
from tellapart.refinement.hashing import hashed
from tellapart.refinement.rules import Batch, Rounds, Rule
from tellapart.runtime.arrays import Array, Bools, Words


@dataclass(frozen=True)
class Distances(Rule):
    """GD-WL with some distance.

    Attributes
    ----------
    keys
        Returns, for graphs of one size, a row of 64-bit integers for each ordered pair, graph
        after graph and row by row. Equal distances must have equal rows in every call.
    """

    keys: Callable[[GraphSet], Array]
    order = 1

    def start(self, batch: Batch) -> Rounds:
        whole = len(batch.members) == len(batch.graphs)
        return _WeightedSums(
            batch, self.keys(batch.graphs if whole else batch.graphs[batch.members])
        )

    def chance(self, size: int) -> float:
        return sum_chance(size, 2)

    def round_work(self, sizes: Any) -> Any:
        return 4 * sizes**2

    def memory(self, size: float) -> float:
        return 80 * size**2


class _WeightedSums(Rounds):
    def __init__(self, batch: Batch, keys: Array) -> None:
        self.batch, self.types = batch, batch.pair_types()
        self.colors = self.types.diagonal(axis1=2, axis2=3).copy()
        batch.absorb(self.colors, self.colors[:0])
        columns = keys.T.reshape(-1, *self.types.shape[1:])
        words = np.empty((2, *columns.shape), columns.dtype)

        def copy(start: int, stop: int) -> None:
            words[0, :, :, start:stop] = columns[:, :, start:stop]
            words[1, :, :, start:stop] = columns.swapaxes(2, 3)[:, :, start:stop]

        batch.spread(copy, batch.size, 2 * words.size / batch.size)
        batch.absorb(self.types, words)

    def step(self) -> None:
        sums = np.empty_like(self.colors)

        def add(start: int, stop: int) -> None:
            keys = self.types[:, :, start:stop]
            np.einsum("lguv,lgv->lgu", keys, self.colors, out=sums[:, :, start:stop])

        self.batch.spread(add, self.batch.size, sums.size)
        self.batch.absorb(self.colors, sums)

    def keep(self, kept: Bools) -> None:
        super().keep(kept)
        self.types = self.types.compress(kept, axis=1)

    def of_pairs(self, graphs: Array, firsts: Array, seconds: Array) -> Words:
        ends = *self.colors[:, graphs, firsts], *self.colors[:, graphs, seconds]
        return hashed(self.types[:, graphs, firsts, seconds].T, *ends)
