"""`Classes`: the partitions of the items from which the rest of an audit follows."""

from abc import ABC, abstractmethod

import numpy as np

from tellapart.auditing.tasks import Task
from tellapart.refinement.engine import refine_graphs
from tellapart.refinement.relations import Direction
from tellapart.runtime.arrays import Array, Indices, positions_of


class Classes(ABC):
    """The items under plain message passing, and their orbits. No numbering has gaps.

    Attributes
    ----------
    depth, plain
        The depth at which the node colors are stable, and the classes there.
    exactness
        A sentence on which of the partitions are exact, or None if all are.
    """

    depth: int
    plain: Indices
    exactness: str | None = None

    @abstractmethod
    def at(self, depth: int) -> Indices:
        """Return the classes at a depth."""

    @abstractmethod
    def orbits(self) -> Indices:
        """Return the classes that no equivariant model can split. It is asked for after `at`."""

    @abstractmethod
    def node_colors(self, items: Array, part: Task) -> Indices:
        """Return the stable colors of the nodes of ``part``, which is the task around the items."""


class ExactClasses(Classes):
    """The classes of a task whose graphs are in memory."""

    def __init__(self, task: Task, direction: Direction) -> None:
        self._task, self._direction = task, direction
        self._history = refine_graphs(task.graphs, None, direction)
        self.depth, self.plain = self._history.depth, task.classes(self._history.colors)

    def at(self, depth: int) -> Indices:
        return self._task.classes(self._history.at(depth))

    def orbits(self) -> Indices:
        task = self._task
        history = self._history if self._direction == "both" else refine_graphs(task.graphs)
        return task.orbits(history.colors)

    def node_colors(self, items: Array, part: Task) -> Indices:
        whole, colors = self._task.graphs, self._history.colors
        if part.graphs is whole:
            return colors
        return colors[positions_of(whole.node_offsets, np.unique(self._task.graphs_of(items)))]
