"""The task and the classes of graphs that stay in their files."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from tellapart.auditing.classes import Classes
from tellapart.auditing.scoring import Scorer
from tellapart.auditing.tasks import Task
from tellapart.refinement.engine import refine_graphs
from tellapart.refinement.isomorphism import isomorphism_classes
from tellapart.refinement.multisets import combine
from tellapart.reporting.report import Bound
from tellapart.runtime.arrays import Array, Indices
from tellapart.runtime.errors import LimitError
from tellapart.runtime.limits import limits
from tellapart.runtime.progress import Progress
from tellapart.streaming.excerpts import Excerpt
from tellapart.streaming.outlines import without_nodes
from tellapart.streaming.sizes import Size
from tellapart.streaming.survey import Survey

_BATCH_BYTES = 2**18


@dataclass(frozen=True, eq=False)
class StreamedTask(Task):
    """A graph task whose ``graphs`` are only an outline: ids, targets and splits, but no nodes."""

    survey: Survey = field(kw_only=True)

    @property
    def sizes(self) -> Array:
        return self.survey.sizes

    @cached_property
    def size(self) -> Size:
        return self.survey.size

    def around(self, items: Array) -> Task:
        return _parsed(self, items, self.survey.excerpt(items))

    def in_memory(self) -> Task:
        return self.around(np.arange(len(self)))


@dataclass(frozen=True, eq=False)
class _HeldTask(Task):
    """The graphs of a streamed task whose lines and sizes are held, as an outline too."""

    excerpt: Excerpt = field(kw_only=True)
    held_sizes: Array = field(kw_only=True)

    @property
    def sizes(self) -> Array:
        return self.held_sizes

    def around(self, items: Array) -> Task:
        return _parsed(self, items, self.excerpt.take(items))


class HashedClasses(Classes):
    """Classes by fingerprint, within which isomorphism is decided exactly."""

    exactness = (
        "The input was streamed: the classes of wl rest on 128-bit fingerprints, and the stable "
        "depth on 64-bit hashes of nodes. A hash collision could only merge classes or lower that "
        "depth. The classes of isomorphism are exact."
    )

    def __init__(self, whole: StreamedTask, scorer: Scorer, work: float) -> None:
        self._survey, self._whole_scorer = whole.survey, scorer
        self.depth = self._survey.depth
        self.positions, self.plain = self._survey.grouping().shared(_in_train_and_test(whole))
        held, excerpt = self.positions, self._survey.excerpt(self.positions)
        sizes, self.orbits = self._examine(excerpt, work)
        self.scorer = scorer.among(held, len(whole))
        self.task = _HeldTask(
            "graph",
            without_nodes(whole.graphs.source, len(held), whole.graphs.ids_of_graphs(held)),
            None,
            whole.targets and whole.targets.take(held),
            tuple(split.take(held) for split in whole.splits),
            excerpt=excerpt,
            held_sizes=sizes,
        )

    def bound(self, depth: int) -> Bound:
        grouping = self._survey.grouping(depth)
        if self.scorer.metric is None:
            return replace(self.scorer.bound(self.plain), classes=grouping.count(depth))
        return self._whole_scorer.bound(grouping.classes(depth))

    def node_colors(self, items: Array, part: Task) -> Indices:
        return refine_graphs(part.graphs, None, self._survey.direction).colors

    def _examine(self, excerpt: Excerpt, work: float) -> tuple[Array, Indices | None]:
        """Return the graphs' sizes and orbits, from batches of whole classes, on the workers."""
        order = self.plain.argsort(kind="stable")
        starts = np.flatnonzero(np.diff(self.plain[order], prepend=-1))
        numbers = excerpt.lengths[order].cumsum()[starts] // _BATCH_BYTES
        cuts = [*starts[np.flatnonzero(np.diff(numbers, prepend=-1))].tolist(), len(order)]
        batches = [np.sort(order[start:stop]) for start, stop in pairwise(cuts)]
        results = self._survey.stream.runner.map(partial(_test, work), map(excerpt.take, batches))
        sizes, apart = np.empty((2, len(order)), np.int32)
        with Progress("Testing isomorphism", len(order)) as progress:
            for members, result in zip(batches, results, strict=True):
                sizes[members], apart[members] = result
                progress.advance(len(members))
        return sizes, None if (apart < 0).any() else combine(self.plain, apart)


def _parsed(task: Task, items: Array, excerpt: Excerpt) -> Task:
    ids, source = task.graphs.ids_of_graphs(items), task.graphs.source
    return Task("graph", replace(excerpt.graphs(), graph_ids=ids, source=source), None)


def _in_train_and_test(task: Task) -> Array:
    """Return the graphs that leak even if they are alone in their class."""
    parts = [split.parts for split in task.splits if {"train", "test"} <= split.parts.keys()]
    both = [each["test"][np.isin(each["test"], each["train"], kind="table")] for each in parts]
    return np.concatenate([np.empty(0, np.int64), *both])


def _test(work: float, batch: Excerpt) -> tuple[Indices, Indices | int]:
    """Return the sizes of graphs, and their isomorphism classes or -1 if that is too much work."""
    graphs = batch.graphs()
    try:
        with limits(work=work):
            return graphs.sizes, isomorphism_classes(graphs)
    except LimitError:
        return graphs.sizes, -1
