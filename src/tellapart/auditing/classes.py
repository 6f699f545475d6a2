"""`Classes`: the partitions of the items from which the rest of an audit follows."""

from abc import ABC, abstractmethod
from contextlib import suppress

import numpy as np

from tellapart.auditing.scoring import Scorer
from tellapart.auditing.tasks import Task
from tellapart.refinement.engine import refine_graphs
from tellapart.refinement.relations import Direction
from tellapart.reporting.report import Bound
from tellapart.runtime.arrays import Array, Indices, positions_of
from tellapart.runtime.errors import LimitError
from tellapart.runtime.limits import limits


class Classes(ABC):
    """The items under plain message passing, and their orbits. No numbering has gaps.

    Items that are alone in their stable class are in no finding, so they need not be *held*.

    Attributes
    ----------
    task, scorer
        The items that are held, and what scores their partitions, counting the others in.
    positions
        Where those items stand among all. None if all are held.
    depth, plain
        The depth at which the node colors are stable, and the held items' classes there.
    orbits
        Their classes that no equivariant model can split. None if those take too much work.
    exactness
        A sentence on which of the partitions are exact, or None if all are.
    """

    task: Task
    scorer: Scorer
    positions: Array | None = None
    depth: int
    plain: Indices
    orbits: Indices | None = None
    exactness: str | None = None

    @abstractmethod
    def bound(self, depth: int) -> Bound:
        """Return the bound at a depth."""

    @abstractmethod
    def node_colors(self, items: Array, part: Task) -> Indices:
        """Return the stable colors of the nodes of ``part``, which is the task around the items."""


class ExactClasses(Classes):
    """The classes of a task whose graphs are in memory. The orbits may take ``work`` operations."""

    def __init__(self, task: Task, scorer: Scorer, direction: Direction, work: float) -> None:
        self.task, self.scorer = task, scorer
        self._history = history = refine_graphs(task.graphs, None, direction)
        self.depth, self.plain = history.depth, task.classes(history.colors)
        with suppress(LimitError), limits(work=work):
            both_ways = history if direction == "both" else refine_graphs(task.graphs)
            self.orbits = task.orbits(both_ways.colors)

    def bound(self, depth: int) -> Bound:
        return self.scorer.bound(self.task.classes(self._history.at(depth)))

    def node_colors(self, items: Array, part: Task) -> Indices:
        whole, colors = self.task.graphs, self._history.colors
        if part.graphs is whole:
            return colors
        return colors[positions_of(whole.node_offsets, np.unique(self.task.graphs_of(items)))]
