"""The loop that cuts delimited text into cells."""

from typing import Any

import numpy as np

from tellapart.runtime.arrays import Array, Indices, Integers
from tellapart.runtime.jit import kernel

OTHER, COMMENT, QUOTE, BRACE, BLANK, DELIMITER, LINE_END = range(7)
"""The roles of bytes. A brace opens a cell that takes the rest of its line."""

WORD = 8
"""Each text is followed by NULs up to a multiple of this many bytes, so it compares as integers."""

TEXT = -(2**62)
"""The cell ``TEXT + k`` is the text that starts at word k, and word 0 is the empty text. Any cell
above ``TEXT // 2`` is an integer, which has at most 18 digits."""

COMMENT_LINE, TIGHT_COMMENT_LINE = -1, -2
"""The widths of comment lines, with and without a blank after the marker."""


@kernel
def scan(
    text: Array,
    roles: Array,
    by_blanks: bool,
    words: int,
    cells: Integers,
    widths: Indices,
    pool: Array,
) -> tuple[Any, ...]:
    """Cut lines into cells. Return the counts of cells, lines and pooled bytes, and whether a quote
    is still open.

    ``text`` ends in LF and holds no CR, which stops every inner loop. Plainly written integers are
    stored as they are. Other cells go to ``pool``, which will follow ``words`` earlier words, and
    needs room for ``WORD / 2`` times the text and a word more. The other outputs need room for
    ``len(text)`` entries.
    """
    zero, one, word = np.uint64(0), np.uint64(1), np.uint64(WORD)
    at = count = lines = pooled = first = inner_lines = zero
    while at < len(text):
        # Nearly all cells are digits followed at once by a separator.
        start, value = at, zero
        digit = np.uint64(text[at]) - np.uint64(48)
        while digit < 10:
            value = value * np.uint64(10) + digit
            at += one
            digit = np.uint64(text[at]) - np.uint64(48)
        number = np.int64(value)
        role = roles[text[at]]
        plain = (at - start - one < 18) & ((text[start] != 48) | (at - start == one))
        if plain and role >= DELIMITER:
            cells[count] = number
            count += one
        elif at == start and role == BLANK:
            at += one
            continue
        elif at == start and role == COMMENT and count == first:
            after = roles[text[at + one]]
            widths[lines] = TIGHT_COMMENT_LINE if after == OTHER else COMMENT_LINE
            lines += one
            while text[at] != 10:
                at += one
            at += one
            continue
        elif at == start and role == LINE_END and (by_blanks or count == first):
            pass
        elif plain and by_blanks and role == BLANK:
            cells[count] = number
            count += one
            at += one
            continue
        else:
            at, begin, end = start, pooled, pooled
            opening = roles[text[at]]
            if opening == QUOTE:
                at += one
                while at < len(text) and (text[at] != 34 or text[at + one] == 34):
                    inner_lines += np.uint64(text[at] == 10)
                    pool[pooled] = text[at]
                    pooled += one
                    at += one + np.uint64(text[at] == 34)
                if at >= len(text):
                    return np.int64(count), np.int64(lines), np.int64(pooled), True
                at, end = at + one, pooled
            stop = LINE_END if opening == BRACE else BLANK if by_blanks else DELIMITER
            remark = by_blanks and opening == COMMENT and roles[text[at + one]] >= BLANK
            while roles[text[at]] < stop and not remark:
                while roles[text[at]] < BLANK:
                    pool[pooled] = text[at]
                    at, pooled = at + one, pooled + one
                    end = pooled
                if roles[text[at]] < stop:  # A blank, or a delimiter after a brace.
                    pool[pooled] = text[at]
                    pooled += one
                    if roles[text[at]] != BLANK:
                        end = pooled
                    elif plain and text[at + one] == 35:  # "1,2 # remark", but not "lot # 2".
                        remark = roles[text[at + one + one]] >= BLANK
                    at += one
            while remark and text[at] != 10:
                at += one
            negative = end > begin and pool[begin] == 45
            digits = begin + np.uint64(negative)
            plain = end - digits - one < 18 and (pool[digits] != 48 or end - begin == one)
            number = np.int64(0)
            while plain and digits < end:
                plain = 48 <= pool[digits] <= 57
                number = number * 10 + np.int64(pool[digits]) - 48
                digits += one
            pooled = begin
            if plain or end == begin:
                cells[count] = (-number if negative else number) if plain else TEXT
            else:
                cells[count] = TEXT + words + np.int64(begin // word)
                for padding in range(WORD):
                    pool[end + np.uint64(padding)] = 0
                pooled = (end // word + one) * word
            count += np.uint64(not (remark and by_blanks))
        if text[at] == 10:
            widths[lines] = count - first
            lines, first = lines + one, count
            while inner_lines:
                widths[lines] = COMMENT_LINE
                lines, inner_lines = lines + one, inner_lines - one
        at += one
    return np.int64(count), np.int64(lines), np.int64(pooled), False
