"""What a tuple or distance test provides, and the batch of graphs that it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tellapart.graphs.graphset import GraphSet
from tellapart.refinement import batch_kernels as kernels
from tellapart.refinement.relations import Relations
from tellapart.runtime.arrays import Array, Bools, Integers, Words
from tellapart.runtime.progress import Progress
from tellapart.runtime.threads import Workers, even_chunks

_WAKING_WORK = 2**19
"""Below this many operations, waking other threads takes longer than they save."""


@dataclass
class Batch:
    """Graphs of one size. ``words`` is how many random sums each color absorbs in a round."""

    graphs: GraphSet
    relations: Relations
    seeds: Words
    keys: Words
    members: Integers
    size: int
    words: int
    workers: Workers | None
    progress: Progress

    def pair_types(self) -> Words:
        """Return a hash of each pair's relation or node's label, of shape (2, graphs, n, n)."""
        types = np.zeros((2, len(self.members), self.size, self.size), np.uint64)
        structure = self.relations.indptr, self.relations.indices, self.relations.codes
        firsts = self.graphs.node_offsets[self.members]
        fill = partial(kernels.pair_types, *structure, self.keys, self.seeds, firsts, types)
        self.spread(fill, self.size, types.size / self.size)
        return types

    def spread(self, function: Callable[[int, int], Any], count: int, cost: float) -> None:
        """Call ``function(start, stop)`` over ``range(count)``, on all threads if they are ours."""

        def run(start: int, stop: int) -> None:
            function(start, stop)
            self.progress.advance(0)  # The bar appears even during one long round.

        if self.workers is None or count * cost < _WAKING_WORK:
            function(0, count)
        else:
            self.workers.map(run, even_chunks(count, cost))

    def absorb(self, colors: Words, words: Array) -> None:
        """Hash 64-bit words into colors, in place. Both are contiguous, with the items last."""
        lanes, rows = colors.reshape(2, -1), words.view(np.uint64).reshape(-1, colors[0].size)
        self.spread(
            lambda *chunk: kernels.absorb(lanes, rows, *chunk), rows.shape[1], 1 + len(rows) / 2
        )


class Rounds(ABC):
    """The colors of a batch, of shape (2, graphs, items)."""

    colors: Words

    @abstractmethod
    def step(self) -> None:
        """Run one round."""

    def keep(self, kept: Bools) -> None:
        """Go on with only some of the graphs."""
        self.colors = self.colors.compress(kept, axis=1)

    @abstractmethod
    def of_pairs(self, graphs: Array, firsts: Array, seconds: Array) -> Words:
        """Return the colors of ordered pairs, of shape (pairs, 2)."""


class Rule(ABC):
    """A test that colors the tuples of ``order`` nodes."""

    order: int
    words = range(2, 3)
    """The random sums that a round may use."""
    pinned_words = 2

    @abstractmethod
    def start(self, batch: Batch) -> Rounds:
        """Return the colors at depth 0."""

    def running(self) -> AbstractContextManager[None]:
        """Return the context that the rounds need."""
        return nullcontext()

    @abstractmethod
    def chance(self, size: int) -> float:
        """Bound the chance that one random sum misses a difference."""

    @abstractmethod
    def round_work(self, sizes: Any) -> Any:
        """Estimate the operations of one round, for graphs of these sizes (floats)."""

    @abstractmethod
    def memory(self, size: float) -> float:
        """Estimate the bytes that one graph needs."""
