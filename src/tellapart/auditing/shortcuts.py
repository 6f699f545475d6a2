"""Shortcuts: preprocessing that solves the task, leaving message passing nothing to do."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tellapart import features
from tellapart.auditing import trees, views
from tellapart.auditing.budgets import OVER_BUDGET
from tellapart.auditing.pair_features import PAIR_FEATURES, PairFeature
from tellapart.auditing.scoring import is_categorical
from tellapart.auditing.tasks import Task
from tellapart.auditing.views import Columns, Signals
from tellapart.models.parsing import parse_step
from tellapart.models.parts import Step
from tellapart.reporting.report import Finding
from tellapart.reporting.wording import counted, score_text
from tellapart.runtime.arrays import Array, Floats
from tellapart.runtime.errors import InputError, LimitError

_SOLVED, _PROMISING, _ERROR_RATIO = 0.99, 0.95, 0.1
_LEAST_EVIDENCE = 10
"""Held-out items outside the largest class, and mistakes without the step, that a flag needs."""
_MOST_CLASSES, _MOST_TASKS = 20, 4
_MOST_NODES, _TRAINING_ROWS, _SCREENING_ROWS, _HELD_OUT_ROWS = 2**15, 4096, 256, 2**16
_LONGEST_RULE = 400
_TRIANGLE_WORK = 1e10
_STEPS = [*map(parse_step, ("walks:4", "cycles:5", "cliques:4", "resistance", "pair-resistance"))]


def default_steps(task: Task) -> list[Step | PairFeature]:
    """Return the built-in steps that are probed on node, edge and link tasks."""
    extras = PAIR_FEATURES.values() if task.level == "link" else ()
    return [] if task.level == "graph" else [*extras, *_STEPS]


@dataclass(frozen=True)
class _Problem:
    """One task's labelled items, in a half to learn from and a half that is held out."""

    name: str
    classes: list[str]
    labels: Array
    screening: Array
    training: Array
    held_out: Array

    def attempt(self, see: Callable[[Array], Columns], screening: bool) -> tuple[float, int, str]:
        """Return a probe's balanced accuracy, its number of mistakes, and its rule.

        ``see`` gives its view of some items. A screening is judged on the few that it learns from.
        """
        fit, judge = (self.screening,) * 2 if screening else (self.training, self.held_out)
        columns = see(rows := fit if screening else np.concatenate([fit, judge]))
        table = np.array([*columns.values()]).reshape(len(columns), len(rows)).T
        tree = trees.grow(table[: len(fit)], self.labels[fit], max(4, 2 * len(self.classes)))
        truth = self.labels[judge]
        right = trees.predict(tree, table[-len(judge) :]) == truth
        rule = "; ".join(f"{self.classes[leaf.label]} if {leaf.text([*columns])}" for leaf in tree)
        return float((np.bincount(truth, right) / np.bincount(truth)).mean()), (~right).sum(), rule


class ShortcutCheck:
    """Probes steps on a task, or on a seeded sample of its graphs if it has many.

    Attributes
    ----------
    skipped
        What was not probed, and why.
    """

    def __init__(self, task: Task, seed: int, task_cost: str | None) -> None:
        self._whole, self._task_cost = task, task_cost
        self._random = np.random.default_rng(seed)
        self.skipped: dict[str, str] = {}

    def run(self, steps: Sequence[Step | PairFeature], budget: float) -> list[Finding]:
        """Return a finding for each step that is a shortcut, the most local first."""
        steps = [
            s for s in steps if (s.values if isinstance(s, PairFeature) else s.items != "graphs")
        ]
        if not steps:
            self.skipped["shortcuts"] = "no preprocessing step is recommended or named (--models)"
            return []
        if not self._problems:
            self.skipped["shortcuts"] = (
                f"a probe needs targets of 2 to {_MOST_CLASSES} classes, and "
                f"{_LEAST_EVIDENCE} held-out items outside the largest"
            )
            return []
        findings, unprobed, task = list[Finding](), dict[str, list[str]](), self._sample[0]
        for step in {step.name: step for step in steps}.values():
            try:
                if isinstance(step, PairFeature):
                    assert task.nodes is not None
                    operations = step.estimate(task.graphs, task.nodes).operations
                else:
                    operations = step.estimate(task.graphs).operations
                if operations > budget:
                    raise LimitError(OVER_BUDGET)
            except (InputError, LimitError) as error:
                unprobed.setdefault(str(error), []).append(step.name)
                continue
            budget -= operations
            findings += self._probe(step, views.step_signals(step, task))
        self.skipped |= {f"shortcuts in {', '.join(names)}": why for why, names in unprobed.items()}
        return sorted(findings, key=lambda f: (f.details["radius"], -f.details["accuracy"]))

    def _probe(self, step: Step | PairFeature, signals: Signals) -> Iterator[Finding]:
        task = self._sample[0]

        def seeing(radius: int, more: Signals) -> Callable[[Array], Columns]:
            return lambda items: (
                views.view(task, items, self._inputs, radius)
                | views.view(task, items, more, radius)
            )

        for problem in self._problems:
            for radius in (0,) if task.level == "graph" else (0, 1):
                if not views.view(task, problem.screening[:1], signals, radius):
                    continue
                if problem.attempt(seeing(radius, signals), screening=True)[0] < _PROMISING:
                    continue
                accuracy, _, rule = problem.attempt(seeing(radius, signals), screening=False)
                if accuracy < _SOLVED:
                    continue
                plain = seeing(radius, self._triangles if radius else Signals())
                without, mistakes, _ = problem.attempt(plain, screening=False)
                if mistakes >= _LEAST_EVIDENCE and 1 - accuracy <= _ERROR_RATIO * (1 - without):
                    yield self._finding(step, radius, problem, (accuracy, without), rule)
                    break

    def _finding(
        self,
        step: Step | PairFeature,
        radius: int,
        problem: _Problem,
        scores: tuple[float, float],
        rule: str,
    ) -> Finding:
        told = rule if len(rule) <= _LONGEST_RULE else f"a tree of {rule.count(';') + 1} leaves"
        known = f", where the task's is {self._task_cost}" if self._task_cost else ""
        message = (
            f"{step.name} solves {problem.name!r} by itself, as a {radius}-hop shortcut. A small "
            f"probe reaches {score_text(scores[0])} balanced accuracy on "
            f"{counted(len(problem.held_out), f'held-out {self._whole.level}')}, against "
            f"{score_text(scores[1])} without the step. Its rule: {told}. "
            f"The step's cost is {step.cost_class}{known}."
        )
        details = {
            "step": step.name,
            "radius": radius,
            "target": problem.name,
            "accuracy": scores[0],
            "accuracy_without": scores[1],
            "rule": rule,
            "step_cost": str(step.cost_class),
            "task_cost": self._task_cost,
        }
        return Finding("shortcut", message, 0, [], details=details)

    @cached_property
    def _sample(self) -> tuple[Task, Array]:
        task, items = self._whole, np.arange(len(self._whole))
        order = self._random.permutation(len(task.graphs))
        count = max(int(task.sizes[order].cumsum(dtype=np.int64).searchsorted(_MOST_NODES)), 200)
        if count >= len(order):
            return task.in_memory(), items
        items = items[np.isin(task.graphs_of(items), order[:count])]
        return task.around(items), items

    @cached_property
    def _inputs(self) -> Signals:
        return views.input_signals(self._sample[0].graphs)

    @cached_property
    def _triangles(self) -> Signals:
        """The costly part of an induced neighborhood, which only a flag needs to rule out."""
        graphs = self._sample[0].graphs
        affordable = features.clique_cost(graphs, 3).operations <= _TRIANGLE_WORK
        return views.triangle_signals(graphs) if affordable else Signals()

    @cached_property
    def _problems(self) -> list[_Problem]:
        targets = self._whole.targets
        if targets is None:
            return []
        tasks = [task for task in range(len(targets.names)) if is_categorical(targets, task)]
        if len(tasks) > _MOST_TASKS:
            self.skipped["shortcuts to the other targets"] = f"the first {_MOST_TASKS} are probed"
        values = targets.values[self._sample[1]]
        problems = (
            self._problem(targets.names[t], targets.classes[t], values[:, t])
            for t in tasks[:_MOST_TASKS]
        )
        return [problem for problem in problems if problem is not None]

    def _problem(self, name: str, names: Sequence[str] | None, column: Floats) -> _Problem | None:
        task, known = self._sample[0], self._random.permutation(np.flatnonzero(~np.isnan(column)))
        kinds = np.unique(column[known])
        if not 2 <= len(kinds) <= _MOST_CLASSES:
            return None
        labels = kinds.searchsorted(column)
        members = [known[labels[known] == label] for label in range(len(kinds))]
        if task.level != "graph" and len(task.graphs) >= 10:  # Hold whole graphs out.
            held = self._random.permutation(len(task.graphs)) % 2 == 1
            halves = [(m[~held[task.graphs_of(m)]], m[held[task.graphs_of(m)]]) for m in members]
        else:
            halves = [(each[::2], each[1::2]) for each in members]
        sizes = [len(held_out) for _, held_out in halves]
        if sum(sizes) - max(sizes) < _LEAST_EVIDENCE or not all(len(h) for p in halves for h in p):
            return None

        def rows(half: int, most: int) -> Array:
            return np.concatenate([pair[half][: most // len(kinds)] for pair in halves])

        classes = [f"{kind:.10g}" if names is None else names[int(kind)] for kind in kinds]
        parts = rows(0, _SCREENING_ROWS), rows(0, _TRAINING_ROWS), rows(1, _HELD_OUT_ROWS)
        return _Problem(name, classes, labels, *parts)
