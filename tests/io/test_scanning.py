"""The scanner and its loops, beside Python's own parsers."""

import csv
import io
import random
from decimal import Decimal, localcontext

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import tellapart as ta
from tellapart.io.sources import bytes_file
from tellapart.io.text.cells import BLANKS
from tellapart.io.text.numbers import as_reals
from tellapart.io.text.scanning import scan
from tests.io import naive


@given(st.lists(st.lists(st.text('ab01-"., \né', max_size=5), min_size=2, max_size=4), min_size=1))
def test_the_scanner_agrees_with_the_csv_module(rows):
    stream = io.StringIO()
    csv.writer(stream, quoting=csv.QUOTE_ALL).writerows(rows)
    assert scan(bytes_file("x", stream.getvalue().encode()), ",").rows(len(rows)) == rows


@given(st.text("a0123456789-. \t\n\r", max_size=60))
def test_the_scanner_agrees_with_split(text):
    cells = scan(bytes_file("x", text.encode()), BLANKS)
    lines = [line.split() for line in text.splitlines()]
    assert cells.rows(60) == [line for line in lines if line]
    assert cells.widths.tolist() == [len(line) for line in lines]


def test_quotes_and_line_numbers_survive_the_ends_of_blocks(write):
    rows = [f'{k},{k + 1},"two\r\nlines"\r\n' for k in range(40_000)]
    assert ta.read(write("".join(rows))).num_edges == 40_000
    with pytest.raises(ta.InputError, match="line 80001: expected 3 columns"):
        ta.read(write("".join(rows) + "7\r\n"))


def cells_of(texts):
    return scan(bytes_file("x", "".join(f'"{text}"\n' for text in texts).encode()), ";")


_DIGITS = st.text("000123456789", max_size=25)
_DECIMALS = st.builds("{}.{}e{}".format, _DIGITS, _DIGITS, st.integers(-30, 30))


@given(st.lists(st.text("0019.-+eEx", max_size=8) | _DECIMALS | st.floats().map(repr), min_size=1))
@example(["1.5", "-0.0", "1e", "1e+", ".", "-", "1.2.3", "9007199254740993.0", "1" + "0" * 30])
def test_decimals_are_exact_or_left_to_python(texts):
    cells = cells_of(texts)
    for text, value in zip(texts, cells.decimals(cells.values, ".").tolist(), strict=True):
        if value != np.inf:
            assert repr(value) == repr(float(text or "nan"))


def test_usual_decimals_are_not_left_to_python():
    cells = cells_of(["-0,25", "1,000000000000000000e+02", ",5", "7"])
    assert cells.decimals(cells.values, ",").tolist() == [-0.25, 100, 0.5, 7]


@given(st.lists(st.text("ab01-é", max_size=3) | st.text("ab", min_size=7, max_size=17)))
def test_spellings_are_numbered_in_order(texts):
    cells = cells_of(texts := ["x", *texts, *texts])
    labels = cells.labels(cells.values)
    assert labels.values() == list(dict.fromkeys(texts))
    assert naive.values_of(labels, len(texts)) == texts


def test_texts_are_shared_across_blocks():
    rng = random.Random(0)
    texts = [f"{'long ' * (k % 4)}name {k}" for k in rng.choices(range(30_000), k=60_000)]
    cells = cells_of(texts)
    assert cells.labels(cells.values).values() == list(dict.fromkeys(texts))
    assert cells.texts(cells.values) == texts


def test_long_decimals_are_rounded_as_python_does():
    rng = np.random.default_rng(0)
    numbers = rng.standard_normal(3000) * 10.0 ** rng.integers(-70, 70, 3000)
    texts = [format(x, spec) for x in numbers.tolist() for spec in ("", ".18e", "+.25g")]
    cells = cells_of(texts)
    assert np.isinf(cells.decimals(cells.values, ".")).mean() < 0.02
    with localcontext(prec=200):  # Just beside the middle of two floats, rounding is hardest.
        middles = [(Decimal(x) + Decimal(np.nextafter(x, 0))) / 2 for x in numbers.tolist()]
    texts += [f"{middle:.{digits}e}" for middle in middles for digits in (16, 17, 18, 19, 30)]
    cells = cells_of(texts)
    assert as_reals(cells, cells.values, cells.error).tolist() == list(map(float, texts))


@pytest.mark.parametrize(
    ("last", "expected"),
    [(["0,5"], [0.5]), (["1,5", "1.234,5"], [1.5, 1234.5]), (["0.5", "1,234"], [0.5, 1234])],
)
def test_a_decimal_mark_that_shows_late(last, expected):
    cells = cells_of(["7"] * 200 + last)
    assert as_reals(cells, cells.values, cells.error)[200:].tolist() == expected
