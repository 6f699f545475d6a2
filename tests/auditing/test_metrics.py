"""Each bound against every ranking or prediction that a function of the class can give."""

import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

import tellapart as ta
from tellapart.auditing.metrics import Alone, metric_named


def items(targets, classes=3):
    rows = st.lists(st.tuples(st.integers(0, classes), targets), min_size=1, max_size=12)
    return rows.map(lambda drawn: tuple(map(np.array, zip(*drawn, strict=True))))


def best(name, classes, targets):
    """The bound, which must be the same when the items that are alone are given as sums."""
    classes, targets = classes[targets.argsort()], np.sort(targets)
    score, kept = metric_named(name).best, np.bincount(classes)[classes] > 1
    alone = Alone(int((~kept).sum()), int((targets[~kept] == 1).sum()))
    assert score(classes[kept], targets[kept], alone) == score(classes, targets, Alone())
    return score(classes, targets, Alone())


def best_of(score, classes, outputs):
    return max(score(np.array(table)[classes]) for table in product(outputs, repeat=4))


def hits(labels, scores, k):
    negatives = np.sort(scores[labels == 0])
    return 1.0 if len(negatives) < k else (scores[labels == 1] > negatives[-k]).mean()


def roc_auc(labels, scores):
    return (np.sign(scores[labels == 1, None] - scores[labels == 0]).mean() + 1) / 2


def average_precision(labels, scores):
    return np.mean([labels[scores >= score].mean() for score in scores[labels == 1]])


@given(items(st.integers(0, 2) | st.just(40)))
def test_accuracy(drawn):
    classes, labels = drawn
    expected = best_of(lambda guess: (guess == labels).mean(), classes, (0, 1, 2, 40))
    assert best("accuracy", classes, labels) == expected


@given(items(st.integers(0, 1)).filter(lambda drawn: len(set(drawn[1])) == 2))
def test_binary_metrics(drawn):
    classes, labels = drawn
    for name, score in {
        "roc-auc": lambda scores: roc_auc(labels, scores),
        "f1": lambda scores: 2 * (labels & (scores > 1)).sum() / (labels + (scores > 1)).sum(),
        **{f"hits@{k}": lambda scores, k=k: hits(labels, scores, k) for k in (1, 2, 4)},
    }.items():
        expected = best_of(score, classes, range(4))
        assert best(name, classes, labels) == pytest.approx(expected), name
    attained = best_of(lambda scores: average_precision(labels, scores), classes, range(4))
    assert attained - 1e-12 <= best("ap", classes, labels) <= 1
    assert best("ap", 0 * classes, labels) == pytest.approx(labels.mean())
    assert best("ap", np.arange(len(labels)), labels) == 1


def test_the_references_are_the_usual_metrics():
    random = np.random.default_rng(0)
    labels, scores = random.integers(2, size=50), random.integers(4, size=50)
    assert roc_auc(labels, scores) == pytest.approx(reference.roc_auc_score(labels, scores))
    expected = reference.average_precision_score(labels, scores)
    assert average_precision(labels, scores) == pytest.approx(expected)


def test_average_precision_is_bounded_where_ranking_by_share_is_not_best():
    classes = np.repeat([0, 1, 2], [10, 100, 5])
    labels = np.repeat([1, 1, 0, 1, 0], [10, 41, 59, 2, 3])
    by_share, better = (
        average_precision(labels, np.array(t)[classes]) for t in ([2, 1, 0], [2, 0, 1])
    )
    assert by_share < better <= best("ap", classes, labels)


@given(items(st.integers(-2, 2).map(lambda value: value / 10)))
def test_errors(drawn):
    classes, values = drawn
    mae = -best_of(lambda guess: -np.abs(guess - values).mean(), classes, np.arange(-2, 3) / 10)
    means = np.array([values[classes == each].mean() for each in classes])
    assert best("mae", classes, values) == pytest.approx(mae)
    rmse = np.sqrt(np.square(values - means).mean())
    assert best("rmse", classes, values) == pytest.approx(rmse, abs=1e-12)


@pytest.mark.parametrize("reach", [0, 8, 280, 300])
def test_many_errors_are_summed_exactly_in_any_order(reach):
    random = np.random.default_rng(reach)
    values = random.normal(size=2001) * 10.0 ** random.integers(-reach, reach + 1, 2001)
    expected = math.fsum(abs(values - np.median(values))) / len(values)
    ring = np.stack([np.arange(2001), np.roll(np.arange(2001), 1)], axis=1)
    for targets in (values, random.permutation(values)):
        assert ta.audit(ring, targets, "node", metric="mae", models=[]).stable.best == expected


def test_undefined_scores_are_none():
    classes = np.array([0, 1])
    assert best("roc-auc", classes, np.array([1, 1])) is None
    assert best("f1", classes, np.array([0, 0])) is None


def test_a_mistyped_metric_gets_the_nearest():
    with pytest.raises(ta.InputError, match="did you mean 'rmse'"):
        metric_named("rsme")
