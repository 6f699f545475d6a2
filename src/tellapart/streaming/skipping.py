"""`Skipping`: the lines or rows that gave a graph, held as those that did not."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tellapart.runtime.arrays import Array


class Skipping(Sequence[int]):
    """The first ``count`` numbers from 0 that are not among the ``skipped``, which must rise.

    >>> numbers = Skipping([1, 2], 3)
    >>> numbers[:].tolist(), numbers[-1]
    ([0, 3, 4], 4)
    """

    def __init__(self, skipped: Sequence[int], count: int) -> None:
        self._kept_before = np.array(skipped, np.int64) - np.arange(len(skipped))
        self._positions = range(count)

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, which: Any) -> Any:
        chosen = self._positions[which]
        if isinstance(chosen, range):
            return self.at(np.arange(chosen.start, chosen.stop, chosen.step))
        return int(self.at(np.array(chosen)))

    def at(self, positions: Array) -> Array:
        """Return the numbers at many positions."""
        numbers: Array = positions + self._kept_before.searchsorted(positions, side="right")
        return numbers
