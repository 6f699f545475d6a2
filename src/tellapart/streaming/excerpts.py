"""`Excerpt`: some graphs of the input, held as their lines."""

from dataclasses import dataclass

import numpy as np

from tellapart.graphs.building import concatenate
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Array, Integers
from tellapart.streaming.layouts import Layout
from tellapart.streaming.lines import Lines


@dataclass(frozen=True, eq=False)
class Excerpt:
    """One line a graph, in input order, with a part for each file."""

    parts: list[tuple[Layout, Lines]]

    @property
    def lengths(self) -> Integers:
        """The bytes of each line."""
        lengths = [np.diff(lines.offsets) for _, lines in self.parts]
        return np.concatenate([np.empty(0, np.int64), *lengths])

    def take(self, chosen: Array) -> "Excerpt":
        """Return some of the lines, given in rising order."""
        parts, first = [], 0
        for layout, lines in self.parts:
            start, stop = chosen.searchsorted([first, first + len(lines)])
            if start < stop:
                parts.append((layout, lines.take(chosen[start:stop] - first)))
            first += len(lines)
        return Excerpt(parts)

    def graphs(self) -> GraphSet:
        """Parse the lines."""
        sets = [layout.graphs(lines) for layout, lines in self.parts]
        return sets[0] if len(sets) == 1 else concatenate(sets)
