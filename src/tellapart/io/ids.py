"""The user's ids: turning them into positions."""

from itertools import chain
from typing import Any

import numpy as np

from tellapart.graphs.graphset import Ids
from tellapart.graphs.labels import Labels, number_rows
from tellapart.runtime.arrays import Indices


def number_nodes(tails: Any, heads: Any) -> tuple[Ids, Indices, Indices]:
    """Return the ids that occur in some edge, and the ends as positions among them.

    Integers come in ascending order and other ids in order of appearance. Memory follows the
    number of edges, not the size of the ids.
    """
    if not all(isinstance(e, np.ndarray) and e.dtype.kind == "i" for e in (tails, heads)):
        lists = (e.tolist() if isinstance(e, np.ndarray) else e for e in (tails, heads))
        labels = Labels.of(list(chain.from_iterable(zip(*lists, strict=True))))
        return labels.values(), labels.codes[::2].copy(), labels.codes[1::2].copy()
    low = int(min(tails.min(initial=0), heads.min(initial=0)))
    size = int(max(tails.max(initial=-1), heads.max(initial=-1))) + 1
    if low >= 0 and size <= 2 * len(tails) + 1024:
        used = np.zeros(size, np.bool_)
        used[tails] = used[heads] = True
        places = used.cumsum(dtype=np.int32) - np.int32(1)
        return np.flatnonzero(used), places[tails], places[heads]
    ends = np.concatenate([tails, heads])
    codes, firsts = number_rows(ends[:, None])
    order = ends[firsts].argsort()
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order), dtype=np.int32)
    return ends[firsts[order]], places[codes[: len(tails)]], places[codes[len(tails) :]]
