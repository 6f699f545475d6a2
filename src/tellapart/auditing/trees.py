"""A decision tree of a few leaves: the probe of the shortcut check.

scikit-learn's takes a second to import, which is as long as a whole audit, and rounds its input to
float32.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tellapart.runtime.arrays import Array, Bools, Floats

_NOISE = 1e-9
"""Features closer than this, relatively, are equal: rounding must not become a rule."""


@dataclass(frozen=True)
class Leaf:
    """The label for rows that pass every test ``(feature, threshold, is above)``."""

    tests: tuple[tuple[int, float, bool], ...]
    label: int

    def holds(self, features: Floats) -> Bools:
        """Return which rows reach this leaf."""
        inside = np.ones(len(features), np.bool_)
        for feature, threshold, above in self.tests:
            inside &= (features[:, feature] > threshold) == above
        return inside

    def text(self, names: Sequence[str]) -> str:
        """Write the tests."""
        tests = [f"{names[f]} {'>' if above else '<='} {t:.6g}" for f, t, above in self.tests]
        return " and ".join(tests) or "always"


def grow(features: Floats, labels: Array, leaves: int) -> list[Leaf]:
    """Split the leaf that gains most in Gini purity, with all labels weighing the same."""
    counts = np.bincount(labels)
    weights = np.eye(len(counts))[labels] / counts[labels, None]
    orders = np.argsort(features.T, axis=1, kind="stable")

    def plan(tests: tuple[tuple[int, float, bool], ...]) -> tuple[float, int, float, Leaf]:
        inside = Leaf(tests, 0).holds(features)
        total = weights[inside].sum(axis=0)
        leaf = Leaf(tests, int(total.argmax()))
        if np.count_nonzero(total) < 2 or not len(orders):
            return 0.0, 0, 0.0, leaf
        rows = orders[inside[orders]].reshape(len(orders), -1)
        values = np.take_along_axis(features.T, rows, axis=1)
        below = weights[rows[:, :-1]].cumsum(axis=1)
        gains = _purity(below) + _purity(total - below) - _purity(total)
        gains[np.diff(values) <= _NOISE * (1 + np.abs(values[:, 1:]))] = 0
        feature, cut = divmod(int((gains > gains.max() - _NOISE).argmax()), gains.shape[1])
        return gains[feature, cut], feature, values[feature, cut : cut + 2].mean(), leaf

    plans = [plan(())]
    while len(plans) < leaves:
        gain, feature, threshold, leaf = plans[at := int(np.argmax([each[0] for each in plans]))]
        if gain <= _NOISE:
            break
        plans[at : at + 1] = [plan((*leaf.tests, (feature, threshold, s))) for s in (False, True)]
    return _pruned([each[-1] for each in plans])


def _pruned(tree: list[Leaf]) -> list[Leaf]:
    """Join sibling leaves that give the same label."""
    for at, (left, right) in enumerate(pairwise(tree)):
        if left.label == right.label and left.tests[:-1] == right.tests[:-1]:
            return _pruned([*tree[:at], Leaf(left.tests[:-1], left.label), *tree[at + 2 :]])
    return tree


def predict(tree: Sequence[Leaf], features: Floats) -> Array:
    """Return the label of each row."""
    labels = np.empty(len(features), np.int64)
    for leaf in tree:
        labels[leaf.holds(features)] = leaf.label
    return labels


def _purity(weights: Floats) -> Floats:
    squares = np.einsum("...k,...k->...", weights, weights)
    purity: Floats = squares / np.maximum(np.einsum("...k->...", weights), _NOISE)
    return purity
