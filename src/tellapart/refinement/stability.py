"""When the colors of a test above 1-WL are stable."""

import numpy as np

from tellapart.refinement import batch_kernels as kernels
from tellapart.refinement.multisets import combine
from tellapart.runtime.arrays import Bools, Integers, Words
from tellapart.runtime.threads import serial_chunks

_SAMPLE = 2**11
_SAMPLED_ITEMS = range(4 * _SAMPLE, 2**22)
"""With fewer items a graph a sample saves nothing, and with more their copy takes too much room."""


class Stability:
    """Follows the number of classes in each graph of a batch, from round to round.

    Rounds only split, so more classes among a few items prove more classes among all. While they
    do, the colors are only copied, which is ten times cheaper than counting them.
    """

    def __init__(self, graphs: int) -> None:
        self._counts, self._sample_counts = np.zeros((2, graphs), np.int64)
        self._uncounted: Words | None = None

    def reached(self, colors: Words) -> Bools:
        """Return which graphs have no more classes than in the last call."""
        if colors.shape[2] in _SAMPLED_ITEMS:
            if _gained_classes(colors[:, :, :_SAMPLE].copy(), self._sample_counts).all():
                self._uncounted = colors.copy()
                return np.zeros(len(self._counts), np.bool_)
            if self._uncounted is not None:
                _gained_classes(self._uncounted, self._counts)
                self._uncounted = None
        return ~_gained_classes(colors, self._counts)

    def keep(self, kept: Bools) -> None:
        """Go on with only some of the graphs."""
        self._counts, self._sample_counts = self._counts[kept], self._sample_counts[kept]
        if self._uncounted is not None:
            self._uncounted = self._uncounted.compress(kept, axis=1)


def settled_depth(rounds: Integers, before: Words, after: Words) -> int:
    """Return the depth at which every graph is stable and their classes are final.

    A graph's last round splits none of its own classes, but may set it apart from another graph.
    ``before`` and ``after`` are the hashes around that round.
    """
    most = int(rounds.max(initial=0))
    last = rounds == most
    return most and most - int(combine(before[last]).max() == combine(after[last]).max())


def _gained_classes(colors: Words, counts: Integers) -> Bools:
    """Update each graph's number of classes, and return where it rose."""
    items, before = colors.shape[2], counts.copy()
    if len(chunks := serial_chunks(items)) == 1:
        kernels.count_classes(colors, np.empty(4 * items + 16, np.int32), counts)
        return counts > before
    for graph in np.flatnonzero(counts < items):  # In steps that Ctrl-C can come between.
        table = np.zeros(1 << (2 * items).bit_length(), np.int32)
        counts[graph] = sum(kernels.count_new(*colors[:, graph], table, *c) for c in chunks)
    return counts > before
