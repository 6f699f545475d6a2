"""`SparseMatrix`: products with tensors, which make no tensor of one row an entry."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from tellapart.nn.matrix_kernels import add_products
from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import InputError

_KERNEL_TYPES = (torch.float32, torch.float64)
_KERNEL_WORK = 2**23
"""Past this many terms in a product, sorting the entries for PyTorch's threads pays."""


class SparseMatrix:
    """A square matrix ``S`` of unsorted entries (None for ones), differentiable to any order.

    Small products on the CPU run in a kernel, all powers in one call and one step of autograd.
    The rest run in PyTorch, on any device.
    """

    def __init__(self, rows: Tensor, columns: Tensor, entries: Tensor | None, size: int) -> None:
        self.rows, self.columns, self.entries, self.size = rows, columns, entries, size

    @cached_property
    def transposed(self) -> "SparseMatrix":
        """The transposed matrix."""
        return SparseMatrix(self.columns, self.rows, self.entries, self.size)

    def times(self, x: Tensor) -> Tensor:
        """Return ``S x``, for ``x`` of shape (nodes, channels)."""
        return _applied(_Product, x, self.entries, self)

    def powers(self, x: Tensor, hops: int) -> Tensor:
        """Return ``S^k x`` for ``k`` from 0 to ``hops``, as (nodes, hops + 1, channels)."""
        if self._suits_kernel(x):
            return _applied(_Powers, x, self, hops)
        powers = [x]
        for _ in range(hops):
            powers.append(self.times(powers[-1]))
        return torch.stack(powers, dim=1)

    def series(self, terms: Tensor) -> Tensor:
        """Return the sum of ``S^k terms[:, k]``, by Horner's rule."""
        if self._suits_kernel(terms):
            return _applied(_Series, terms, self)
        *earlier, total = terms.unbind(dim=1)
        for term in reversed(earlier):
            total = self.times(total) + term
        return total

    def _suits_kernel(self, x: Tensor) -> bool:
        return (
            x.is_cpu
            and x.dtype in _KERNEL_TYPES
            and self.rows.shape[0] * x.shape[-1] <= _KERNEL_WORK
            and (self.entries is None or not self.entries.requires_grad)
        )

    def _add_products(self, stack: Array, upward: bool) -> Array:
        rows, columns = (np.ascontiguousarray(ends.numpy()) for ends in (self.rows, self.columns))
        entries = np.empty(0, stack.dtype)
        if self.entries is not None:
            entries = np.ascontiguousarray(self.entries.numpy())
        if not add_products(rows, columns, entries, stack, upward):
            raise InputError(f"edge_index names a node outside the {self.size:,} that there are")
        return stack

    def _spread(self, x: Tensor, hops: int) -> Array:
        values = x.numpy(force=True)
        stack = np.zeros((self.size, hops + 1, values.shape[1]), values.dtype)
        stack[:, 0] = values
        return self._add_products(stack, upward=True)

    @cached_property
    def _bags(self) -> tuple[Tensor, Tensor, Tensor]:
        """The entries in row order, the column of each, and where each row starts."""
        order = self.rows.argsort(stable=True)
        counts = order.new_zeros(self.size).scatter_add_(0, self.rows, torch.ones_like(order))
        return order, self.columns.index_select(0, order), counts.cumsum(0) - counts


def _applied(function: Any, *arguments: Any) -> Tensor:
    result: Tensor = function.apply(*arguments)
    return result


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, entries: Tensor | None, matrix: SparseMatrix) -> Tensor:
        context.matrix = matrix
        context.save_for_backward(x if context.needs_input_grad[1] else None, entries)
        if matrix._suits_kernel(x):
            return torch.from_numpy(matrix._spread(x, 1)[:, 1])
        if not x.numel():
            return x.clone()
        order, columns, starts = matrix._bags
        weights = None if entries is None else entries.detach().index_select(0, order)
        rows = x.detach().contiguous()
        return embedding_bag(columns, rows, starts, mode="sum", per_sample_weights=weights)

    @staticmethod
    def backward(context: Any, *gradients: Any) -> tuple[Tensor | None, ...]:
        (gradient,), (x, _), matrix = gradients, context.saved_tensors, context.matrix
        of_x = of_entries = None
        if context.needs_input_grad[0]:
            of_x = matrix.transposed.times(gradient)
        if context.needs_input_grad[1]:
            of_entries = (gradient[matrix.rows] * x[matrix.columns]).sum(dim=1)
        return of_x, of_entries, None


class _Powers(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, matrix: SparseMatrix, hops: int) -> Tensor:
        context.matrix = matrix
        return torch.from_numpy(matrix._spread(x, hops))

    @staticmethod
    def backward(context: Any, *gradients: Any) -> tuple[Tensor | None, ...]:
        return context.matrix.transposed.series(gradients[0]), None, None


class _Series(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, terms: Tensor, matrix: SparseMatrix) -> Tensor:
        context.matrix, context.hops = matrix, terms.shape[1] - 1
        stack = matrix._add_products(terms.numpy(force=True).copy(), upward=False)
        return torch.from_numpy(stack[:, 0].copy())

    @staticmethod
    def backward(context: Any, *gradients: Any) -> tuple[Tensor | None, ...]:
        return context.matrix.transposed.powers(gradients[0], context.hops), None
