"""`Scorer`: the bound that a partition of the items puts on a score, over tasks and splits."""

import math
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field

import numpy as np

from tellapart.auditing.metrics import Alone, Metric, metric_named
from tellapart.graphs.annotations import Split, Targets
from tellapart.reporting.report import Bound
from tellapart.runtime.arrays import Array, Bools, Integers
from tellapart.runtime.errors import InputError


@dataclass(frozen=True)
class _Part:
    """Items that are scored together: those that a partition covers, and sums of the others."""

    items: Array | slice
    others: Integers
    rising: dict[int, Array] = field(default_factory=dict)
    """For a task with numbers: the places, among the items, of the known ones by rising value."""


class Scorer:
    """Scores partitions of one task's items. Several tasks count equally, as in OGB.

    Each part of a split is bounded by itself, as if its own targets were known.
    """

    def __init__(
        self, targets: Targets | None, splits: Sequence[Split], metric: Metric | None
    ) -> None:
        self.metric: Metric | None = None
        self._columns: list[tuple[Bools, Array]] = []
        if targets is not None:
            self.metric = metric or metric_named(_default_metric(targets))
            self._columns = [_prepared(targets, t, self.metric) for t in range(len(targets.names))]
        elif metric is not None:
            raise InputError(f"the metric {metric.name} needs targets: give them with --targets")
        nothing = np.zeros((len(self._columns), 2), np.int64)
        self._all, self._others = _Part(slice(None), nothing), 0
        self._splits = [
            (split.name, {name: _Part(items, nothing) for name, items in split.parts.items()})
            for split in splits
        ]
        no_items = np.empty(0, np.int32)
        if self.metric and self._best(no_items, _Part(no_items, self._sums(slice(None)))) is None:
            raise InputError(
                f"{self.metric.title} is undefined, since the targets are all of one class: "
                "check the targets, or choose another --metric"
            )

    def among(self, items: Array, count: int) -> "Scorer":
        """Return the scorer for some of ``count`` items, if each other is alone in its class."""
        narrow = copy(self)
        narrow._columns = [(known[items], column[items]) for known, column in self._columns]

        def narrowed(part: _Part) -> _Part:
            inside = np.zeros(count, np.bool_)
            inside[part.items] = True
            left = np.flatnonzero(inside[items])
            return _Part(left, self._sums(part.items) - narrow._sums(left))

        narrow._all = _Part(slice(None), self._sums(slice(None)) - narrow._sums(slice(None)))
        narrow._others = count - len(items)
        narrow._splits = [
            (split, {name: narrowed(part) for name, part in parts.items()})
            for split, parts in self._splits
        ]
        return narrow

    def bound(self, classes: Array) -> Bound:
        """Return the number of classes and the best scores. Classes must have no gaps."""
        count, best = (
            int(classes.max(initial=-1)) + 1 + self._others,
            self._best(classes, self._all),
        )
        if not self._splits:
            return Bound(count, best)
        scores = [
            (split, {name: self._best(classes, part) for name, part in parts.items()})
            for split, parts in self._splits
        ]
        names = dict.fromkeys(name for _, parts in scores for name in parts)
        by_split = {name: _mean(parts.get(name) for _, parts in scores) for name in names}
        for split, parts in scores if len(scores) > 1 else ():
            by_split |= {f"{split}/{name}": score for name, score in parts.items()}
        return Bound(count, best, by_split)

    def beats(self, first: Bound, second: Bound) -> bool:
        """Whether the first bound is better on all items; without a score, has more classes."""
        if self.metric is None or first.best is None or second.best is None:
            return first.classes > second.classes
        same = same_score(first.best, second.best)
        return not same and (first.best < second.best) == self.metric.is_error

    def ties(self, first: Bound, second: Bound) -> bool:
        """Whether two bounds agree on all items and on every part."""
        parts = zip(*((each.best_by_split or {}).values() for each in (first, second)), strict=True)
        overall = not self.beats(first, second) and not self.beats(second, first)
        return overall and all(same_score(a or 0, b or 0) for a, b in parts)

    def _best(self, classes: Array, part: _Part) -> float | None:
        """Return the best score on a part, or None if it is undefined."""
        if self.metric is None:
            return None
        classes, scores = classes[part.items], []
        for task, (present, column) in enumerate(self._columns):
            values, alone = column[part.items], Alone(*part.others[task].tolist())
            rows: Array | slice
            if self.metric.targets == "numbers":
                if task not in part.rising:
                    count = np.count_nonzero(present[part.items])  # NaN sorts last.
                    part.rising[task] = values.argsort()[:count].astype(np.int32)
                rows = part.rising[task].astype(np.intp)
            else:
                known = present[part.items]
                rows = slice(None) if known.all() else known
            if len(values := values[rows]) or alone.items:
                scores.append(self.metric.best(classes[rows], values, alone))
        return _mean(scores)

    def _sums(self, items: Array | slice) -> Integers:
        """Return a row for each task, with the fields of `Alone` for these items."""
        rows = [
            (np.count_nonzero(known[items]), np.count_nonzero(known[items] & (column[items] == 1)))
            for known, column in self._columns
        ]
        return np.array(rows, np.int64).reshape(-1, 2)


def is_categorical(targets: Targets, task: int) -> bool:
    """Whether a task's targets are text or whole numbers."""
    column = targets.values[:, task]
    return not (np.floor(column) < column).any()


def _default_metric(targets: Targets) -> str:
    whole = all(is_categorical(targets, task) for task in range(len(targets.names)))
    return "accuracy" if whole else "mae"


def _prepared(targets: Targets, task: int, metric: Metric) -> tuple[Bools, Array]:
    """Return which targets are known; and numbers as they are, or labels as codes that rise."""
    column, name, classes = targets.values[:, task], targets.names[task], targets.classes[task]
    known = ~np.isnan(column)
    if np.isinf(column).any():
        raise InputError(
            f"target {name!r} is infinite at item {np.isinf(column).argmax()}: "
            "give a finite number, or leave it missing"
        )
    if metric.targets == "numbers":
        if classes is not None:
            raise InputError(
                f"{metric.title} needs numbers, but target {name!r} holds text such as "
                f"{classes[0]!r}: choose the targets with --target-column, or another --metric"
            )
        return known, column
    values = np.unique(column[known])
    if metric.targets == "binary" and len(values) > 2:
        raise InputError(
            f"{metric.title} needs two classes, but target {name!r} has {len(values):,}: "
            "use accuracy, or give one 0/1 column for each class"
        )
    if (
        metric.targets == "binary"
        and metric.name != "roc-auc"
        and not targets.has_positive_class(task)
    ):
        raise InputError(
            f"{metric.title} depends on which class of target {name!r} is positive: "
            "write that class as 1 and the other as 0"
        )
    if metric.targets == "binary" and len(values) == 1:
        return known, (column > 0).astype(np.int32)
    return known, values.searchsorted(column).astype(np.int32)


def same_score(first: float, second: float) -> bool:
    """Whether two scores differ by rounding at most."""
    return math.isclose(first, second, rel_tol=1e-12)


def _mean(scores: Iterable[float | None]) -> float | None:
    defined = [score for score in scores if score is not None]
    return math.fsum(defined) / len(defined) if defined else None
