"""Closed walks that meet a hub: a way to the first hub met, and any way back from it.

Those take two sparse products a step for each hub. All other walks stay in small balls.
"""

from functools import partial

import numpy as np

from tellapart.features import scalar_walk_kernels
from tellapart.features.arithmetic_kernels import ONE
from tellapart.runtime.arrays import Array
from tellapart.runtime.progress import Progress
from tellapart.runtime.threads import Workers, even_chunks, weighted_chunks


class Hubs:
    """Adds the closed walks that meet a hub to the rows of one graph."""

    def __init__(
        self,
        matrices: tuple[scalar_walk_kernels.Rows, scalar_walk_kernels.Rows],
        ring: Array,
        gridded: bool,
        is_hub: Array,
        rows: Array,
    ) -> None:
        self._ring, self._gridded, self._rows = ring, gridded, rows
        self._walks = walks = np.zeros((2, *rows.shape[::-1]), ring.dtype)
        self._advance = partial(scalar_walk_kernels.advance, matrices, ring, gridded, is_hub, walks)
        self._chunks = weighted_chunks(
            matrices[0][0], 1 / 4
        )  # A step must outlast a thread's start.

    def add(self, hubs: Array, workers: Workers, progress: Progress) -> None:
        """Add hubs of one degree. Those have no order of their own, so they share a grid."""
        rows, grids = self._rows, self._rows[:0]
        if self._gridded and len(hubs) > 1:
            grids = rows.copy()
            for hub in hubs.tolist():
                self._visit(hub, grids, True, workers)
            grids *= len(hubs) + 2
            rows += grids
            rows -= grids
        for hub in hubs.tolist():
            self._visit(hub, grids, False, workers)
            progress.advance()
        if self._gridded:
            np.minimum(rows, 1, out=rows)

    def _visit(self, hub: int, grids: Array, measuring: bool, workers: Workers) -> None:
        (nodes, columns), walks = self._rows.shape, self._walks
        walks[:, 0, hub] = self._ring[ONE]
        for step in range(1, columns):
            workers.map(partial(self._advance, step), self._chunks)
        join = partial(scalar_walk_kernels.join, walks, self._ring, grids, measuring, self._rows)
        workers.map(join, even_chunks(nodes, columns**2 / 8))
        walks[:, 0, hub] = 0
