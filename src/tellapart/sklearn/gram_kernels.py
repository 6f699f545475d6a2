"""The loop behind `WLKernel`. Sums of whole numbers are exact in any order, up to 2^53."""

import numpy as np

from tellapart.runtime.arrays import Array, Floats, Indices
from tellapart.runtime.jit import helper, kernel


@helper
def _term(ours: float, theirs: float, least: bool) -> float:
    if least:
        return ours if ours < theirs else theirs
    return ours * theirs


@helper
def _add_dense(row: Floats, dense: Array, slots: Indices, counts: Floats, least: bool) -> None:
    """Add four common colors at once, so that the row is loaded and stored a quarter as often."""
    a, b, c, d = dense[slots[0]], dense[slots[1]], dense[slots[2]], dense[slots[3]]
    p, q, r, s = counts[0], counts[1], counts[2], counts[3]
    if least:
        for k in range(len(row)):
            first = _term(p, np.float64(a[k]), least) + _term(q, np.float64(b[k]), least)
            second = _term(r, np.float64(c[k]), least) + _term(s, np.float64(d[k]), least)
            row[k] += first + second
    else:
        for k in range(len(row)):
            row[k] += (p * a[k] + q * b[k]) + (r * c[k] + s * d[k])


@kernel
def gram_rows(
    rows: tuple[Indices, Indices, Floats],
    columns: tuple[Indices, Indices, Indices],
    slot_of: Indices,
    dense: Array,
    least: bool,
    own: Floats,
    fitted: Floats,
    slots: Indices,
    counts: Floats,
    out: Floats,
) -> None:
    """Sum, for each row and fitted graph, the products or the least of their counts of a color.

    ``rows`` is a CSR and ``columns`` a CSC. Colors with a slot are read from that row of ``dense``
    instead. Unless ``own`` is empty, the sums are divided by the root of ``own`` times ``fitted``.
    ``slots`` and ``counts`` are scratch for four entries.
    """
    indptr, colors, amounts = rows
    starts, holders, held = columns
    for graph in range(len(out)):
        row, waiting = out[graph], 0
        for k in range(len(row)):
            row[k] = 0
        stop = indptr[graph + 1]
        for entry in range(indptr[graph], stop):
            color, amount = colors[entry], amounts[entry]
            if slot_of[color] >= 0:
                slots[waiting], counts[waiting] = slot_of[color], amount
                waiting += 1
            else:
                for k in range(np.uint32(starts[color]), np.uint32(starts[color + 1])):
                    row[np.uint32(holders[k])] += _term(amount, np.float64(held[k]), least)
            if waiting == 4 or (waiting and entry + 1 == stop):
                for k in range(waiting, 4):
                    slots[k], counts[k] = slots[0], 0
                _add_dense(row, dense, slots, counts, least)
                waiting = 0
        if len(own):
            size = own[graph]
            for k in range(len(row)):
                row[k] /= np.sqrt(size * fitted[k])
