"""`Shift`: the graph operator S of an ``edge_index``, applied to tensors."""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag
from torch_geometric.utils import is_sparse, to_edge_index

from tellapart.features.operators import OPERATORS, STOCHASTIC, Operator
from tellapart.features.walks import closed_walks
from tellapart.graphs.building import from_edges
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field
from tellapart.io.columns import as_array
from tellapart.runtime.errors import InputError, require_choice
from tellapart.runtime.limits import require_memory


def edge_list(edge_index: Any) -> tuple[Tensor, Tensor | None]:
    """Return an ``edge_index``, or a sparse ``adj_t`` as one, with the latter's values."""
    if is_sparse(edge_index):
        ends, values = to_edge_index(edge_index)
        return ends.flip(0), values
    if (
        not isinstance(edge_index, Tensor)
        or edge_index.shape[:-1] != (2,)
        or edge_index.dtype not in (torch.int64, torch.int32)
    ):
        found = type(edge_index).__name__
        if isinstance(edge_index, Tensor):
            found = f"{edge_index.dtype} in {tuple(edge_index.shape)}"
        raise InputError(f"edge_index must hold integers in the shape (2, edges), not {found}")
    return edge_index, None


class Shift:
    """The operator ``S``, where ``A[i, j]`` is the weight from ``j`` to ``i`` and ``D = A 1``.

    Arcs are sorted once, and a product then makes no tensor of one row an arc.
    """

    def __init__(
        self,
        edge_index: Any,
        num_nodes: int,
        edge_weight: Tensor | None = None,
        operator: Operator = "adjacency",
    ) -> None:
        require_choice("operator", operator, OPERATORS)
        ends, values = edge_list(edge_index)
        self.sources, self.targets = ends[0].long(), ends[1].long()
        self.weights = values if edge_weight is None else edge_weight
        self.num_nodes, self.operator = num_nodes, operator
        if self.weights is not None and self.weights.shape != self.sources.shape:
            raise InputError(
                f"edge_weight must hold one number for each of the {len(self.sources):,} edges, "
                f"not the shape {tuple(self.weights.shape)}"
            )
        self._entries: dict[torch.dtype, tuple[Tensor | None, Tensor | None]] = {}
        self._bags: dict[bool, tuple[Tensor, Tensor, Tensor]] = {}

    def __call__(self, x: Tensor) -> Tensor:
        """Return ``S x`` for ``x`` of shape (..., nodes, channels)."""
        if x.dim() > 2:
            rows = x.movedim(-2, 0)
            return self(rows.flatten(1)).reshape(rows.shape).movedim(0, -2)
        if x.dtype not in self._entries:
            self._entries[x.dtype] = self._entries_as(x.dtype)
        entries, diagonal = self._entries[x.dtype]
        product = _Product.of(x, entries, self, False)
        return product if diagonal is None else diagonal[:, None] * x - product

    def bags(self, transposed: bool) -> tuple[Tensor, Tensor, Tensor]:
        """Return the arcs in row order, the column of each, and where each row starts."""
        if transposed not in self._bags:
            rows, columns = (self.targets, self.sources)[:: -1 if transposed else 1]
            order = rows.argsort(stable=True)
            counts = rows.new_zeros(self.num_nodes).scatter_add_(0, rows, torch.ones_like(rows))
            self._bags[transposed] = (
                order,
                columns.index_select(0, order),
                counts.cumsum(0) - counts,
            )
        return self._bags[transposed]

    @cached_property
    def graph(self) -> GraphSet:
        """The graph whose operator in `tellapart.features` is ``S``: every arc is reversed."""
        fields = []
        if self.weights is not None:
            fields.append(Field("edge_weight", as_array(self.weights), weight=True))
        ends = as_array(self.targets), as_array(self.sources)
        return from_edges([self.num_nodes], *ends, edge_fields=fields)

    def diagonals(self, length: int, like: Tensor, scaled: bool = False) -> Tensor:
        """Return `tellapart.closed_walks` with the type and device of a tensor."""
        if self.weights is not None and self.weights.requires_grad and torch.is_grad_enabled():
            return self._differentiable_diagonals(length, like, scaled)
        counts = closed_walks(self.graph, length, self.operator, scaled=scaled)
        if counts.size and (largest := abs(counts).max()) > torch.finfo(like.dtype).max:
            raise InputError(
                f"closed walks of length up to {length} reach {len(str(int(largest)))} digits, "
                f"more than {like.dtype} holds: scale them, or use fewer hops"
            )
        return torch.from_numpy(counts.astype(float, copy=False)).to(like)

    def _differentiable_diagonals(self, length: int, like: Tensor, scaled: bool) -> Tensor:
        require_memory(
            like.element_size() * (length + 1) * self.num_nodes**2,
            f"closed walks at {self.num_nodes:,} nodes with gradients for edge_weight",
            "detach edge_weight, or use smaller batches",
        )
        power = torch.eye(self.num_nodes, dtype=like.dtype, device=like.device)
        columns = [power.diagonal()]
        for _ in range(length):
            columns.append((power := self(power)).diagonal())
        counts = torch.stack(columns, dim=1)
        if not scaled or self.operator in STOCHASTIC:
            return counts
        signs = torch.ones_like(counts).copysign(counts.detach())
        steps = torch.arange(length + 1, device=like.device).clamp(min=1)
        return signs * (signs * counts).log1p() / steps

    def _entries_as(self, dtype: torch.dtype) -> tuple[Tensor | None, Tensor | None]:
        """Return the entry of each arc (None for ones), and the Laplacian's diagonal."""
        given = None if self.weights is None else self.weights.to(dtype)
        if self.operator == "adjacency":
            return given, None
        wide = torch.promote_types(dtype, torch.float32)  # Half floats cannot count to a degree.
        weights = torch.ones_like(self.targets, dtype=wide) if given is None else given.to(wide)
        degrees = weights.new_zeros(self.num_nodes).scatter_add(0, self.targets, weights)
        if self.operator == "laplacian":
            return given, degrees.to(dtype)
        exponent = -0.5 if self.operator == "normalized" else -1
        inverses = degrees.masked_fill(degrees == 0, torch.inf) ** exponent
        if self.operator == "normalized":
            weights = weights * inverses.index_select(0, self.sources)
        return (weights * inverses.index_select(0, self.targets)).to(dtype), None


class _Product(torch.autograd.Function):
    """A sparse product whose gradient is the transposed product, to any order."""

    @classmethod
    def of(cls, x: Tensor, entries: Tensor | None, shift: Shift, transposed: bool) -> Tensor:
        product: Tensor = cls.apply(x, entries, shift, transposed)  # type: ignore[no-untyped-call]
        return product

    @staticmethod
    def forward(
        context: Any, x: Tensor, entries: Tensor | None, shift: Shift, transposed: bool
    ) -> Tensor:
        context.shift, context.transposed = shift, transposed
        context.save_for_backward(x if context.needs_input_grad[1] else None, entries)
        order, columns, starts = shift.bags(transposed)
        if not x.numel():
            return x.clone()
        weights = None if entries is None else entries.detach().index_select(0, order)
        rows = x.detach().contiguous()
        return embedding_bag(columns, rows, starts, mode="sum", per_sample_weights=weights)

    @staticmethod
    def backward(context: Any, *gradients: Any) -> tuple[Tensor | None, ...]:
        (gradient,), (x, entries) = gradients, context.saved_tensors
        shift, transposed = context.shift, context.transposed
        of_x = of_entries = None
        if context.needs_input_grad[0]:
            of_x = _Product.of(gradient, entries, shift, not transposed)
        if context.needs_input_grad[1]:
            rows, columns = (shift.targets, shift.sources)[:: -1 if transposed else 1]
            of_entries = (gradient[rows] * x[columns]).sum(dim=1)
        return of_x, of_entries, None, None
