"""`Shift`: the graph operator S of an ``edge_index``, as a matrix and as closed walks."""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch_geometric.utils import is_sparse, to_edge_index

from tellapart.features.operators import OPERATORS, STOCHASTIC, Operator
from tellapart.features.walks import closed_walks
from tellapart.graphs.building import from_edges
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field
from tellapart.io.tensors import as_array
from tellapart.nn.matrices import SparseMatrix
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
    """The operator ``S``, where ``A[i, j]`` is the weight from ``j`` to ``i`` and ``D = A 1``."""

    def __init__(
        self,
        edge_index: Any,
        num_nodes: int,
        edge_weight: Tensor | None = None,
        operator: Operator = "adjacency",
    ) -> None:
        require_choice("operator", operator, OPERATORS)
        ends, values = edge_list(edge_index)
        self.sources, self.targets = ends.long().unbind()
        self.weights = values if edge_weight is None else edge_weight
        self.num_nodes, self.operator = num_nodes, operator
        if self.weights is not None and self.weights.shape != self.sources.shape:
            raise InputError(
                f"edge_weight must hold one number for each of the {len(self.sources):,} edges, "
                f"not the shape {tuple(self.weights.shape)}"
            )
        self._matrices: dict[torch.dtype, SparseMatrix] = {}

    def matrix(self, dtype: torch.dtype) -> SparseMatrix:
        """Return ``S`` with entries of a type."""
        if dtype not in self._matrices:
            self._matrices[dtype] = SparseMatrix(*self._entries(dtype), self.num_nodes)
        return self._matrices[dtype]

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
        bounded = scaled or self.operator in STOCHASTIC
        if not bounded and (largest := abs(counts).max(initial=0)) > torch.finfo(like.dtype).max:
            raise InputError(
                f"closed walks of length up to {length} reach {len(str(int(largest)))} digits, "
                f"more than {like.dtype} holds: scale them, or use fewer hops"
            )
        return torch.from_numpy(counts.astype(float, copy=False)).to(like)

    def _differentiable_diagonals(self, length: int, like: Tensor, scaled: bool) -> Tensor:
        require_memory(
            2 * like.element_size() * (length + 1) * self.num_nodes**2,
            f"closed walks at {self.num_nodes:,} nodes with gradients for edge_weight",
            "detach edge_weight, or use smaller batches",
        )
        identity = torch.eye(self.num_nodes, dtype=like.dtype, device=like.device)
        counts = self.matrix(like.dtype).powers(identity, length).diagonal(dim1=0, dim2=2).T
        if not scaled or self.operator in STOCHASTIC:
            return counts
        signs = torch.ones_like(counts).copysign(counts.detach())
        steps = torch.arange(length + 1, device=like.device).clamp(min=1)
        return signs * (signs * counts).log1p() / steps

    def _entries(self, dtype: torch.dtype) -> tuple[Tensor, Tensor, Tensor | None]:
        """Return the row, the column and the value of each entry of ``S``; None for ones."""
        rows, columns = self.targets, self.sources
        if self.operator == "adjacency":
            return rows, columns, None if self.weights is None else self.weights.to(dtype)
        wide = torch.promote_types(dtype, torch.float32)  # Half floats cannot count to a degree.
        weights = (
            torch.ones_like(rows, dtype=wide) if self.weights is None else self.weights.to(wide)
        )
        degrees = weights.new_zeros(self.num_nodes).scatter_add_(0, rows, weights)
        if self.operator == "laplacian":
            nodes = torch.arange(self.num_nodes, device=rows.device)
            entries = torch.cat([-weights, degrees]).to(dtype)
            return torch.cat([rows, nodes]), torch.cat([columns, nodes]), entries
        inverses = degrees.masked_fill(degrees.logical_not(), torch.inf)
        if self.operator == "normalized":
            inverses = inverses.rsqrt()
            weights = weights * inverses.index_select(0, columns)
        else:
            inverses = inverses.reciprocal()
        return rows, columns, (weights * inverses.index_select(0, rows)).to(dtype)
