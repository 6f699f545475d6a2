"""`Scorer`: the bound that a partition of the items puts on a score, over tasks and splits."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from tellapart.auditing.metrics import Metric, metric_named
from tellapart.graphs.annotations import Split, Targets
from tellapart.reporting.report import Bound
from tellapart.runtime.arrays import Array, Floats
from tellapart.runtime.errors import InputError


class Scorer:
    """Scores partitions of one task's items. Several tasks count equally, as in OGB.

    Each part of a split is bounded by itself, as if its own targets were known.
    """

    def __init__(
        self, targets: Targets | None, splits: Sequence[Split], metric: str | None
    ) -> None:
        self.metric: Metric | None = None
        self._splits = splits
        self._tasks: list[tuple[Array, Array]] = []
        if targets is None:
            if metric is not None:
                raise InputError(f"the metric {metric} needs targets: give them with --targets")
            return
        self.metric = metric_named(metric or _default_metric(targets))
        for task, name in enumerate(targets.names):
            column = _prepared(targets.values[:, task], name, targets.classes[task], self.metric)
            ranked = self.metric.targets == "binary" and self.metric.name != "roc-auc"
            if ranked and not targets.has_positive_class(task):
                raise InputError(
                    f"{self.metric.title} depends on which class of target {name!r} is positive: "
                    "write that class as 1 and the other as 0"
                )
            self._tasks.append((~np.isnan(targets.values[:, task]), column))

    def best(self, classes: Array, items: Array | slice = slice(None)) -> float | None:
        """Return the best score on some items, or None if it is undefined."""
        if self.metric is None:
            return None
        classes, scores = classes[items], []
        for present, column in self._tasks:
            known = present[items]
            if known.all() and len(known):
                scores.append(self.metric.best(classes, column[items]))
            elif known.any():
                scores.append(self.metric.best(classes[known], column[items][known]))
        return _mean(scores)

    def bound(self, classes: Array) -> Bound:
        """Return the number of classes and the best scores. Classes must have no gaps."""
        count = int(classes.max(initial=-1)) + 1
        if not self._splits:
            return Bound(count, self.best(classes))
        scores = [
            {name: self.best(classes, items) for name, items in split.parts.items()}
            for split in self._splits
        ]
        names = dict.fromkeys(name for parts in scores for name in parts)
        by_split = {name: _mean(parts.get(name) for parts in scores) for name in names}
        if len(scores) > 1:
            for split, parts in zip(self._splits, scores, strict=True):
                by_split |= {f"{split.name}/{name}": score for name, score in parts.items()}
        return Bound(count, self.best(classes), by_split)

    def beats(self, first: Bound, second: Bound) -> bool:
        """Whether the first bound is better on all items; without a score, has more classes."""
        if self.metric is None or first.best is None or second.best is None:
            return first.classes > second.classes
        same = _close(first.best, second.best)
        return not same and (first.best < second.best) == self.metric.is_error

    def ties(self, first: Bound, second: Bound) -> bool:
        """Whether two bounds agree on all items and on every part."""
        parts = zip(*((each.best_by_split or {}).values() for each in (first, second)), strict=True)
        overall = not self.beats(first, second) and not self.beats(second, first)
        return overall and all(_close(a or 0, b or 0) for a, b in parts)


def is_categorical(targets: Targets, task: int) -> bool:
    """Whether a task's targets are text or whole numbers."""
    column = targets.values[:, task]
    return not (np.floor(column) < column).any()


def _default_metric(targets: Targets) -> str:
    whole = all(is_categorical(targets, task) for task in range(len(targets.names)))
    return "accuracy" if whole else "mae"


def _prepared(column: Floats, name: str, classes: Sequence[str] | None, metric: Metric) -> Array:
    """Return numbers as they are, and labels as codes in rising order."""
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
        return column
    values = np.unique(column[~np.isnan(column)])
    if metric.targets == "binary" and len(values) > 2:
        raise InputError(
            f"{metric.title} needs two classes, but target {name!r} has {len(values):,}: "
            "use accuracy, or give one 0/1 column for each class"
        )
    if metric.targets == "binary" and len(values) == 1:
        return (column > 0).astype(np.int32)
    return values.searchsorted(column).astype(np.int32)


def _close(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=1e-12)


def _mean(scores: Iterable[float | None]) -> float | None:
    defined = [score for score in scores if score is not None]
    return math.fsum(defined) / len(defined) if defined else None
