"""`WLConv`: one round of 1-WL as a PyTorch module."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from tellapart.graphs.digests import digest_numbers
from tellapart.graphs.labels import Labels
from tellapart.io.tensors import as_array
from tellapart.nn import color_kernels as kernels
from tellapart.nn.shift import edge_list
from tellapart.runtime.arrays import Integers, Words
from tellapart.runtime.errors import InputError
from tellapart.runtime.limits import require_indexable, require_memory
from tellapart.runtime.threads import serial_chunks

_UNLABELLED = np.empty((0, 2), np.uint64)


class WLConv(torch.nn.Module):
    """A replacement for PyG's ``WLConv`` that also takes feature rows and edge labels.

    A node's new color stands for its label and the multiset of the labels that reach it. As in
    PyG, colors count from 0 in order of appearance and keep their meaning from call to call, so the
    two give the same numbers. The dictionary is keyed by a 128-bit hash of the labels' values,
    where PyG's uses Python's ``hash``; `tellapart.refine` is the exact, hash-free way. Time is
    linear, on the CPU.

    Examples
    --------
    >>> conv = WLConv()
    >>> path = torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]])
    >>> colors = conv(torch.zeros(3, dtype=torch.long), path)
    >>> colors.tolist(), conv.histogram(colors).tolist()
    ([0, 1, 0], [[2, 1]])
    """

    def __init__(self) -> None:
        super().__init__()
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Forget all colors."""
        self._dictionary = _Dictionary()

    @property
    def num_colors(self) -> int:
        """The number of colors so far."""
        return self._dictionary.count

    @property
    def hashmap(self) -> dict[bytes, int]:
        """A copy of the dictionary, from each hash to its color."""
        known = self._dictionary.known[: self.num_colors]
        return {words.tobytes(): color for color, words in enumerate(known)}

    def forward(self, x: Tensor, edge_index: Any, edge_attr: Tensor | None = None) -> Tensor:
        """Return the new colors. ``x`` and ``edge_attr`` hold a number or a row for each item."""
        sources, targets = np.require(as_array(edge_list(edge_index)[0]), np.int64, ["C", "W"])
        labels = _UNLABELLED if edge_attr is None else _digests(edge_attr)
        if edge_attr is not None and len(labels) != len(sources):
            raise InputError(f"edge_attr has {len(labels):,} rows for {len(sources):,} edges")
        sums = _digests(x)
        messages = np.empty_like(sums)
        kernels.start_sums(sums, sums, messages)
        for start, stop in serial_chunks(len(sources)):
            span = slice(start, stop)
            arc = kernels.add_messages(sources[span], targets[span], labels[span], messages, sums)
            if arc >= 0:
                raise InputError(
                    f"edge {start + arc} joins {sources[start + arc]} and {targets[start + arc]}, "
                    f"but x has {len(sums):,} rows"
                )
        return torch.from_numpy(self._dictionary.colors(sums)).to(x.device)

    def histogram(
        self, x: Tensor, batch: Tensor | None = None, norm: bool = False, *, sparse: bool = False
    ) -> Tensor:
        """Count each graph's colors, in a matrix of shape (graphs, `num_colors`).

        ``norm`` scales rows to length 1. ``sparse`` gives a COO tensor, whose size follows the
        number of nodes however many colors there are.
        """
        if x.dim() != 1 or (len(x) and not 0 <= int(x.min()) <= int(x.max()) < self.num_colors):
            raise InputError("x must hold colors that this module has returned")
        count = 1 if batch is None else int(batch.max()) + 1 if len(batch) else 0
        shape = count, self.num_colors
        cells = x if batch is None else batch * shape[1] + x
        if not sparse:
            require_memory(12.0 * shape[0] * shape[1], "a dense histogram", "give sparse=True")
            dense = torch.bincount(cells, minlength=shape[0] * shape[1]).view(shape)
            return torch.nn.functional.normalize(dense.float()) if norm else dense
        cells, values = torch.unique(cells, return_counts=True)
        rows = cells // max(shape[1], 1)
        if norm:
            squares = values.new_zeros(count).index_add_(0, rows, values.square())
            values = values / squares.sqrt()[rows]
        places = torch.stack([rows, cells - rows * shape[1]])
        return torch.sparse_coo_tensor(
            places, values, shape, is_coalesced=True, check_invariants=False
        )


class _Dictionary:
    """Hashes, numbered in order of appearance."""

    def __init__(self) -> None:
        self.count = 0
        self.known = np.empty((0, 2), np.uint64)
        self._table = np.zeros(1, np.int32)

    def colors(self, sums: Words) -> Integers:
        colors, start = np.empty(len(sums), np.int64), 0
        while start < len(sums):
            if 2 * self.count >= len(self.known):
                self._grow()
            span = slice(start, start := start + len(self.known) - self.count)
            self.count = kernels.number_sums(
                sums[span], self._table, self.known, self.count, colors[span]
            )
        return colors

    def _grow(self) -> None:
        room = max(4096, 2 * len(self.known))
        require_indexable(room, "colors")
        known, table = np.empty((room, 2), np.uint64), np.zeros(2 * room, np.int32)
        spare = np.empty(self.count, np.int64)
        kernels.number_sums(self.known[: self.count], table, known, 0, spare)
        self.known, self._table = known, table


def _digests(values: Tensor) -> Words:
    """Return a new array with the digest of each entry or row."""
    array = as_array(values)
    if array.ndim == 1 and array.dtype == np.int64:
        return digest_numbers(array)
    if not array.ndim:
        raise InputError("labels need one entry or row for each item, not a single number")
    labels = Labels.of(array)
    return labels.digests().take(labels.codes, axis=0)
