"""`Candidate`: a fix that the audit can try on a task, and the list that it tries by default."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from tellapart.auditing.pair_features import PAIR_FEATURES, PairFeature
from tellapart.auditing.tasks import Task
from tellapart.features.costs import Cost
from tellapart.models.model import Model
from tellapart.models.parts import Change, Step
from tellapart.models.refining import Coloring, refine
from tellapart.refinement.multisets import combine
from tellapart.refinement.relations import Direction
from tellapart.runtime.arrays import Indices
from tellapart.runtime.errors import InputError

_LONGER_WALKS = (20, 24, 32)
_EDGE_FEATURES = ["common-neighbors", "marked-ends"]
_TESTS = ("spd-wl", "rd-wl", "marked-wl", "deleted-wl", "ego-wl:1", "ego-wl:2", "2-fwl", "3-fwl")


@dataclass(frozen=True)
class Outcome:
    """The classes of some items under a candidate, and the coloring behind them."""

    classes: Indices
    coloring: Coloring
    error: float


@dataclass(frozen=True)
class Candidate:
    """A model and, for edges and links, features of the pair itself: ``wl+walks:4+distance``."""

    model: Model = field(default_factory=Model)
    extras: tuple[PairFeature, ...] = ()

    @staticmethod
    def parse(given: str | Model) -> "Candidate":
        """Return the candidate that a text or a model names."""
        if not isinstance(given, str):
            return Candidate(Model.parse(given))
        parts = [part.strip().lower() for part in given.split("+")]
        extras = tuple(PAIR_FEATURES[part] for part in parts if part in PAIR_FEATURES)
        rest = "+".join(part for part in parts if part not in PAIR_FEATURES)
        return Candidate(Model.parse(rest if rest or not extras else "wl"), extras)

    def __str__(self) -> str:
        return "+".join([str(self.model), *(extra.name for extra in self.extras)])

    @property
    def change(self) -> Change:
        """The most that a user must change."""
        return max([self.model.change, *(extra.change for extra in self.extras)])

    @property
    def parts(self) -> list[Step | PairFeature]:
        """The steps and the features of the pair."""
        return [*self.model.steps, *self.extras]

    def joined(self, other: "Candidate") -> "Candidate | None":
        """Return both fixes together, or None if they overlap or both replace the test."""
        tests = [each.model.test for each in (self, other) if each.model.test.change]
        steps = (*self.model.steps, *other.model.steps)
        extras = (*self.extras, *other.extras)
        families = [part.name.partition(":")[0] for part in self.parts + other.parts]
        if len(tests) > 1 or len(set(families)) < len(families):
            return None
        ordered = sorted(steps, key=lambda step: (step.items == "graphs", step.change, step.name))
        return Candidate(
            Model(tests[0] if tests else "wl", ordered), tuple(sorted(extras, key=str))
        )

    def estimate(self, task: Task) -> Cost:
        """Estimate the operations and bytes of `run`. Raises InputError if it cannot run."""
        kinds = [step.items for step in self.model.steps]
        if task.level == "edge" and "graphs" in kinds and "arcs" in kinds[kinds.index("graphs") :]:
            raise InputError(
                "an edge is read out with features of the given graph, so name the steps on edges "
                "before those that change the graph"
            )
        costs = [self.model.estimate(task.graphs)]
        if task.nodes is not None:
            costs += [extra.estimate(task.graphs, task.nodes) for extra in self.extras]
        return Cost(sum(cost.operations for cost in costs), sum(cost.memory for cost in costs))

    def run(self, task: Task, direction: Direction) -> Outcome:
        """Return the classes of the task's items."""
        graphs = task.graphs
        coloring = refine(graphs, self.model, direction=direction)
        error = coloring.error_bound + sum(extra.error for extra in self.extras)
        if task.nodes is None:
            return Outcome(coloring.graph_colors, coloring, error)
        if not task.of_pairs:
            return Outcome(coloring.node_colors[task.nodes[:, 0]], coloring, error)
        keys = [extra.keys(graphs, task.nodes, direction) for extra in self.extras]
        if task.level == "edge":  # An edge is read out with the features that steps gave it.
            keys += [s.keys(graphs)[task.arcs] for s in self.model.steps if s.items == "arcs"]
        columns = [combine(*np.c_[each].T) for each in keys]
        return Outcome(task.with_own(coloring.pair_colors(task.nodes), *columns), coloring, error)


def named_candidates(models: str | Model | Iterable[str | Model]) -> list[Candidate]:
    """Return the user's own candidates. A text may list several, with commas."""
    listed = [models] if isinstance(models, str | Model) else models
    split = (m for each in listed for m in (each.split(",") if isinstance(each, str) else [each]))
    return [Candidate.parse(model) for model in split]


def default_candidates(task: Task) -> list[list[Candidate]]:
    """Return the single fixes worth trying, in the order that breaks ties in cost.

    They come in families, such as walks of every length, within which the cost rises.
    """
    largest = task.size.largest  # Longer walks and larger substructures add nothing.
    shortest = 3 if task.size.simple and task.graphs.arcs.weights is None else 2
    lengths = [k for k in (*range(shortest, 17), *_LONGER_WALKS) if k <= largest]
    others = ["resistance", "pair-resistance"]
    others += ["virtual-node"] if task.level != "graph" and len(task.graphs) > 1 else []
    others += {"link": [*PAIR_FEATURES], "edge": _EDGE_FEATURES}.get(task.level, [])
    families = [
        *([test] for test in _TESTS),
        [f"wl+walks:{k}" for k in lengths],
        [f"wl+rwse:{k}" for k in lengths if k % 4 == 0],
        [f"wl+cycles:{k}" for k in range(4, min(largest, 8) + 1)],
        [f"wl+cliques:{k}" for k in range(3, min(largest, 6) + 1)],
        *([f"wl+{part}"] for part in others),
    ]
    return [[*map(_built_in, family)] for family in families if family]


@cache
def _built_in(name: str) -> Candidate:
    return Candidate.parse(name)
