"""The task and the classes of graphs that stay in their files."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from tellapart.auditing.classes import Classes
from tellapart.auditing.partitions import refined, shared
from tellapart.auditing.tasks import Size, Task
from tellapart.refinement.engine import refine_graphs
from tellapart.refinement.isomorphism import isomorphism_classes
from tellapart.refinement.multisets import combine
from tellapart.refinement.relations import Direction
from tellapart.runtime.arrays import Array, Indices
from tellapart.runtime.progress import Progress
from tellapart.streaming.survey import Excerpt, Survey

_BATCH_NODES = 2**19


@dataclass(frozen=True, eq=False)
class StreamedTask(Task):
    """A graph task whose ``graphs`` are only an outline: ids, targets and splits, but no nodes."""

    survey: Survey = field(kw_only=True)

    @property
    def sizes(self) -> Array:
        return self.survey.sizes

    @property
    def size(self) -> Size:
        nodes, arcs, edges, directed, irregular = self.survey.totals
        return Size(len(self), nodes, arcs if directed else edges, bool(directed), not irregular)

    @cached_property
    def colliding(self) -> Excerpt:
        """The lines of the graphs that share their fingerprint."""
        return self.survey.excerpt(np.flatnonzero(shared(self.survey.classes())))

    def around(self, items: Array) -> Task:
        holder = self.colliding if self.colliding.holds(items) else self.survey
        ids, source = self.graphs.ids_of_graphs(items), self.graphs.source
        return Task("graph", replace(holder.graphs(items), graph_ids=ids, source=source), None)

    def in_memory(self) -> Task:
        return self.around(np.arange(len(self)))


class HashedClasses(Classes):
    """Classes by fingerprint, within which isomorphism is decided exactly."""

    exactness = (
        "The input was streamed: the classes of wl rest on 128-bit fingerprints, and the stable "
        "depth on 64-bit hashes of nodes. A hash collision could only merge classes or lower that "
        "depth. The classes of isomorphism are exact."
    )

    def __init__(self, task: StreamedTask, direction: Direction) -> None:
        self._task, self._direction = task, direction
        self.depth, self.plain = task.survey.depth, task.survey.classes()

    def at(self, depth: int) -> Indices:
        return self._task.survey.classes(depth)

    def orbits(self) -> Indices:
        """Test the graphs that collide, in batches of whole classes."""
        task = self._task
        task.survey.forget_depths()
        items = task.colliding.positions
        classes, apart = self.plain[items], np.empty(len(items), np.int32)
        order = classes.argsort(kind="stable")
        starts = np.flatnonzero(np.diff(classes[order], prepend=-1))
        batches = task.sizes[items[order]].cumsum(dtype=np.int64)[starts] // _BATCH_NODES
        cuts = [*starts[np.flatnonzero(np.diff(batches, prepend=-1))].tolist(), len(items)]
        with Progress("Testing isomorphism", len(items)) as progress:
            for start, stop in pairwise(cuts):
                members = np.sort(order[start:stop])
                apart[members] = isomorphism_classes(task.colliding.graphs(items[members]))
                progress.advance(stop - start)
        return refined(self.plain, items, combine(classes, apart))

    def node_colors(self, items: Array, part: Task) -> Indices:
        return refine_graphs(part.graphs, None, self._direction).colors
