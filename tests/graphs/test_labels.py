import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tellapart.graphs.digests import canonical
from tellapart.graphs.labels import Labels
from tests.plain import partition

NAN = float("nan")


def digests(values):
    labels = Labels.of(values)
    return labels.digests()[labels.codes].tolist()


def test_labels_are_equal_by_value():
    values = [0.0, -0.0, 1, 1.0, "1", NAN, float("nan"), (1, 2), [1.0, 2], Fraction(1, 2), 0.5]
    expected = [0, 0, 1, 1, 2, 3, 3, 4, 4, 5, 5]
    assert partition(Labels.of(values).codes) == expected
    assert partition(map(tuple, digests(values))) == expected


@given(
    st.integers(1, 3).flatmap(
        lambda width: st.lists(st.tuples(*[st.sampled_from([-3, 0, 1, 100])] * width), min_size=1)
    ),
    st.sampled_from([np.int8, np.int32, np.int64, np.float16, np.float32, np.float64]),
)
def test_arrays_are_coded_and_digested_like_their_rows(rows, dtype):
    array = np.array(rows, dtype)
    assert partition(Labels.of(array).codes) == partition(rows)
    assert digests(array) == digests([row[0] if len(row) == 1 else row for row in rows])


@given(st.lists(st.lists(st.sampled_from([0, -0.0, True, 1.0, 10**400, 2**53 + 1, np.inf, NAN]))))
def test_rows_of_numbers_are_coded_at_once_as_they_are_one_by_one(rows):
    rows = [[cell if cell == cell else float("nan") for cell in row] for row in rows * 2]
    assert partition(Labels.of(rows).codes) == partition(list(map(canonical, rows)))
    assert digests(rows) == [digests([row])[0] for row in rows]


def test_signed_zeros_and_nans_in_arrays():
    assert partition(Labels.of(np.array([0.0, -0.0, NAN, -NAN])).codes) == [0, 0, 1, 1]


def test_wide_rows_are_compared_in_full():
    rows = np.zeros((3, 1500))
    rows[1, 700] = 1
    assert partition(Labels.of(rows).codes) == [0, 1, 0]


@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from("ab")), min_size=1))
def test_joined_columns_are_rows(rows):
    numbers, letters = zip(*rows, strict=True)
    joined = Labels.join(Labels.of(np.array(numbers)), Labels.of(letters))
    assert [joined.values()[code] for code in joined.codes] == rows
    assert digests(joined) == digests(rows)


def test_concatenated_labels_share_codes():
    parts = [Labels.of(np.array([1, 2])), Labels.of(["x", 2.0]), Labels.of(np.array([1.0]))]
    assert partition(Labels.concatenate(parts).codes) == [0, 1, 2, 1, 0]


def test_taking_few_of_many_and_pickling_keep_values():
    taken = pickle.loads(pickle.dumps(Labels.of(np.arange(500) * 3).take(np.array([7, 2, 7]))))
    assert [taken.values()[code] for code in taken.codes] == [21, 6, 21]


def test_an_unhashable_label_is_refused():
    with pytest.raises(ta.InputError, match="hashable"):
        Labels.of([bytearray(b"a")])
