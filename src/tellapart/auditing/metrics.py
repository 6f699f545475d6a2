"""The best score that any function of an item's class can reach, for one task.

Each function takes the items' classes (numbered from 0, gaps allowed) and their targets, none
missing, and the sums of any further items that are each alone in their class. Targets that are
numbers come in rising order. It returns None where the metric is undefined.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from tellapart.graphs.labels import number_rows
from tellapart.runtime.arrays import Array, Integers
from tellapart.runtime.errors import require_choice


class Alone(NamedTuple):
    """Items that are alone in their class, where the best function is always right."""

    items: int = 0
    positives: int = 0


def accuracy(classes: Array, labels: Array, alone: Alone) -> float:
    """Predict each class's most frequent label."""
    size, kinds = int(classes.max(initial=-1)) + 1, int(labels.max(initial=0)) + 1
    if size * kinds <= 8 * len(classes):
        cells = np.bincount(labels.astype(np.int64) * size + classes, minlength=size * kinds)
        most = cells.reshape(kinds, size).max(axis=0)
    else:
        cell_of_item, firsts = number_rows(np.stack([classes, labels], axis=1))
        most = np.zeros(size, np.int64)
        np.maximum.at(most, classes[firsts], np.bincount(cell_of_item))
    return (int(most.sum()) + alone.items) / (len(classes) + alone.items)


def mean_absolute_error(classes: Array, values: Array, alone: Alone) -> float:
    """Predict each class's median."""
    total = len(values) + alone.items
    classes, values = _shared_sorted(classes, values)
    sizes = np.bincount(classes)
    medians = values[sizes.cumsum() - ((sizes + 1) >> 1)]
    return _exact_sum(np.abs(values - medians[classes])) / total


def root_mean_squared_error(classes: Array, values: Array, alone: Alone) -> float:
    """Predict each class's mean."""
    total = len(values) + alone.items
    classes, values = _shared_sorted(classes, values)
    sizes = np.bincount(classes)
    values = values - values[(sizes.cumsum() - sizes)[classes]]  # Equal targets give exactly 0.
    errors = values - np.bincount(classes, values)[classes] / sizes[classes]
    power = math.frexp(np.abs(errors).max(initial=0))[1]  # Squares could overflow, or vanish.
    squares = np.square(np.ldexp(errors, -power))
    return math.ldexp(math.sqrt(_exact_sum(squares) / total), power)


def roc_auc(classes: Array, labels: Array, alone: Alone) -> float | None:
    """Rank classes by their share of positives; a tie counts half."""
    positives, negatives = _ranked(classes, labels, alone)
    if not (pairs := int(positives.sum()) * int(negatives.sum())):
        return None
    return int((negatives * (2 * positives.cumsum() - positives)).sum()) / (2 * pairs)


def f1(classes: Array, labels: Array, alone: Alone) -> float | None:
    """Call positive the best prefix of the classes, ranked by their share of positives."""
    positives, negatives = _ranked(classes, labels, alone)
    if not positives.any():
        return None
    hits = positives.cumsum()
    return float((2 * hits / (hits + negatives.cumsum() + hits[-1])).max())


def average_precision(classes: Array, labels: Array, alone: Alone) -> float | None:
    """Bound the precision at each positive by that of the best ranking that may cut a class.

    Ranking by the share of positives is not always best for this metric, so this is a bound that
    may be out of reach. A ranking credits its j-th positive with the precision at the end of that
    positive's tie, after t >= j positives. No t positives come with fewer negatives than when
    classes are taken by share and the last one in part, and that precision only falls with t.
    """
    positives, negatives = _ranked(classes, labels, alone)
    if not positives.any():
        return None
    block = np.arange(len(positives)).repeat(positives)
    ranks = np.arange(1, len(block) + 1)
    to_come = (positives.cumsum()[block] - ranks) / positives[block]
    misses = negatives.cumsum()[block] - to_come * negatives[block]
    return float((ranks / (ranks + misses)).mean())


def hits(classes: Array, labels: Array, alone: Alone, k: int) -> float | None:
    """Put as many positives as possible strictly above the k-th negative: a knapsack problem."""
    positives, negatives = _counts(classes, labels, alone)
    if not (total := int(positives.sum())):
        return None
    if negatives.sum() < k:
        return 1.0
    most = np.zeros(k, np.int64)  # By the number of negatives allowed above the threshold.
    useful = (positives > 0) & (negatives > 0) & (negatives < k)
    for weight in np.unique(negatives[useful]).tolist():
        for gain in np.sort(positives[useful & (negatives == weight)])[-((k - 1) // weight) :]:
            most[weight:] = np.maximum(most[weight:], most[:-weight] + gain)
    return int(most[-1] + positives[negatives == 0].sum()) / total


def _exact_sum(terms: Array) -> float:
    """Return `math.fsum` of terms that are not negative, leaving it few to add.

    Rounded to a grid that is coarse enough, terms add up without error in any order (Rump, Ogita
    and Oishi, 2008). What the rounding left goes to a finer grid.
    """
    sums, room = [], 2.0 ** (len(terms) + 2).bit_length()
    if len(terms) > 512 and (largest := terms.max()) < 1e290:
        shift = math.ldexp(room, math.frexp(largest)[1])
        for each in (shift, shift * (room / 2**53)):
            rounded = terms + each - each
            sums.append(rounded.sum())
            terms = terms - rounded
        terms = terms[terms != 0]
    return math.fsum(sums + terms.tolist())


def _shared_sorted(classes: Array, values: Array) -> tuple[Array, Array]:
    """Keep the items that share their class, sorted, so that sums ignore the input's order."""
    classes = classes.astype(np.int64)
    places = (np.bincount(classes)[classes] > 1).nonzero()[0]
    keys = classes[places] << 32 | places
    keys.sort()
    return keys >> 32, values[keys & (2**32 - 1)]


def _counts(classes: Array, labels: Array, alone: Alone) -> tuple[Integers, Integers]:
    """Count positives and negatives by class. Those that are alone rank like two pure classes."""
    sizes = np.bincount(classes)
    positives = np.bincount(classes[labels == 1], minlength=len(sizes))
    negatives = np.append(sizes - positives, [0, alone.items - alone.positives])
    return np.append(positives, [alone.positives, 0]), negatives


def _ranked(classes: Array, labels: Array, alone: Alone) -> tuple[Integers, Integers]:
    """Count positives and negatives by falling share of positives, pooling equal shares."""
    positives, negatives = _counts(classes, labels, alone)
    mixed = (positives > 0) & (negatives > 0)
    ranks = np.unique(negatives[mixed] / positives[mixed], return_inverse=True)[1]
    pooled = [np.bincount(ranks, each[mixed]).astype(np.int64) for each in (positives, negatives)]
    return (
        np.concatenate([[positives[~mixed].sum()], pooled[0], [0]]),
        np.concatenate([[0], pooled[1], [negatives[~mixed].sum()]]),
    )


@dataclass(frozen=True)
class Metric:
    """A metric, and the targets that it takes: ``labels``, ``binary`` labels or ``numbers``."""

    name: str
    title: str
    targets: str
    best: Callable[[Array, Array, Alone], float | None]

    @property
    def is_error(self) -> bool:
        """Whether lower is better."""
        return self.targets == "numbers"


_METRICS = {
    metric.name: metric
    for metric in (
        Metric("accuracy", "accuracy", "labels", accuracy),
        Metric("roc-auc", "ROC-AUC", "binary", roc_auc),
        Metric("f1", "F1", "binary", f1),
        Metric("average-precision", "average precision", "binary", average_precision),
        Metric("mae", "MAE", "numbers", mean_absolute_error),
        Metric("rmse", "RMSE", "numbers", root_mean_squared_error),
    )
}
_SPELLINGS = {"acc": "accuracy", "auc": "roc-auc", "rocauc": "roc-auc", "ap": "average-precision"}


def metric_named(name: str) -> Metric:
    """Look a metric up, under its usual spellings."""
    name = str(name).lower().replace("_", "-")
    if match := re.fullmatch(r"hits@([1-9]\d{0,3})", name):
        return Metric(name, f"Hits@{match[1]}", "binary", partial(hits, k=int(match[1])))
    name = _SPELLINGS.get(name, name)
    require_choice("metric", name, (*_METRICS, "hits@K with K below 10000"))
    return _METRICS[name]
