"""Exact classes of items that are too large to be held all at once."""

from collections.abc import Callable

import numpy as np

from tellapart.runtime.arrays import Array, Integers
from tellapart.runtime.limits import require_memory
from tellapart.runtime.progress import Progress

_BATCH_SIZE = 2**18
_BYTES_A_UNIT = 100


def representatives(
    groups: Array, sizes: Array, classify: Callable[[Integers], Array], description: str
) -> Integers:
    """Return one item of each item's class. ``classify`` numbers some items by their classes.

    ``sizes`` count nodes and entries. Items of different groups are known to differ. A group may
    span many batches, each of which begins with one item of every class so far: memory follows
    those, and time at most doubles.
    """
    order, found = groups.argsort(kind="stable"), np.arange(len(groups))
    spent = np.append(0, sizes[order].cumsum(dtype=np.int64))
    start, known = 0, order[:0]
    with Progress(description, len(order)) as progress:
        while start < len(order):
            known = known[groups[known] == groups[order[start]]]
            room = max(_BATCH_SIZE, sizes[known].sum())
            stop = min(int(spent.searchsorted(spent[start] + room)), len(order))
            items = np.append(known, order[start:stop])
            what = f"comparing {len(items):,} copies of a graph"
            require_memory(_BYTES_A_UNIT * float(sizes[items].sum()), what, "use a cheaper model")
            _, firsts, classes = np.unique(classify(items), return_index=True, return_inverse=True)
            known = items[firsts]
            found[items] = known[classes]
            progress.advance(stop - start)
            start = stop
    return found
