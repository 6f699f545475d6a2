"""The algebraic paper's three layers. As in PyG, the activation is left to the caller."""

import math
from typing import Any

import torch
from torch import Tensor
from torch.nn import Module, Parameter
from torch.nn.functional import linear

from tellapart.features.operators import OPERATORS, Operator
from tellapart.nn.shift import Shift
from tellapart.runtime.errors import InputError, require_choice, require_count
from tellapart.runtime.threads import even_chunks


class _Polynomial(Module):
    """A layer with one learned tap for each power of ``S`` from 0 to ``K``."""

    def __init__(self, K: int, shape: tuple[int, ...], operator: Operator, bias: bool) -> None:
        super().__init__()
        require_choice("operator", operator, OPERATORS)
        self.K, self.operator = require_count("K", K), operator
        self.out_channels = require_count("out_channels", shape[-1], 1)
        self.weight = Parameter(torch.empty(K + 1, *shape))
        self.bias = Parameter(torch.empty(self.out_channels)) if bias else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draw new taps, as a linear layer on all powers side by side would, and zero the bias."""
        bound = math.sqrt(self.out_channels / self.weight.numel())
        torch.nn.init.uniform_(self.weight, -bound, bound)
        if self.bias is not None:
            torch.nn.init.zeros_(self.bias)

    def extra_repr(self) -> str:
        channels = ", ".join(map(str, self.weight.shape[1:]))
        return f"{channels}, K={self.K}, operator={self.operator!r}"

    def _affine(self, x: Tensor, weight: Tensor) -> Tensor:
        return x @ weight if self.bias is None else torch.addmm(self.bias, x, weight)


class FilterConv(_Polynomial):
    """The graph-filter layer (type 2): ``sum_k S^k X H_k`` for ``k`` from 0 to ``K``.

    It is equivariant, and costs ``K`` sparse products and one dense one. With
    ``operator="normalized"`` it computes what PyG's ``TAGConv`` does.

    Parameters
    ----------
    in_channels, out_channels
        The widths of the input and the output.
    K
        The highest power, as in PyG. The paper's ``K`` counts taps, so is one more.
    operator
        As in `tellapart.closed_walks`, for the arcs that enter a node.
    bias
        Whether to add a learned vector.

    Attributes
    ----------
    weight
        The matrices ``H_k``, of shape (K + 1, in_channels, out_channels).

    Examples
    --------
    >>> edge_index = torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]])
    >>> FilterConv(4, 8, K=2)(torch.ones(3, 4), edge_index).shape
    torch.Size([3, 8])
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        K: int = 3,
        *,
        operator: Operator = "adjacency",
        bias: bool = True,
    ) -> None:
        require_count("in_channels", in_channels, 1)
        super().__init__(K, (in_channels, out_channels), operator, bias)
        self.in_channels = in_channels

    def forward(self, x: Tensor, edge_index: Any, edge_weight: Tensor | None = None) -> Tensor:
        """Map ``x`` of shape (..., nodes, in_channels), given ``edge_index`` or ``adj_t``."""
        if x.dim() < 2 or x.size(-1) != self.in_channels:
            raise InputError(
                f"x must have the shape (nodes, {self.in_channels}), not {tuple(x.shape)}"
            )
        shift = Shift(edge_index, x.size(-2), edge_weight, self.operator)
        if x.dim() == 2:
            return self.filter(x, shift)
        rows = x.movedim(-2, 0)  # The other axes go through the sparse products as more channels.
        powers = shift.matrix(x.dtype).powers(rows.flatten(1), self.K)
        joined = (
            torch.unflatten(powers, 2, rows.shape[1:]).movedim(1, -2).flatten(-2).movedim(0, -2)
        )
        return linear(joined, self.weight.flatten(0, 1).T, self.bias)

    def filter(self, x: Tensor, shift: Shift) -> Tensor:
        """Apply the layer with an operator that several layers share, to a matrix ``x``."""
        if self.out_channels < self.in_channels:  # Horner's rule shifts the narrow side.
            terms = torch.unflatten(x @ self.weight.transpose(0, 1).flatten(1), 1, (self.K + 1, -1))
            out = shift.matrix(terms.dtype).series(terms)
            return out if self.bias is None else out + self.bias
        powers = shift.matrix(x.dtype).powers(x, self.K)
        return self._affine(powers.flatten(1), self.weight.flatten(0, 1))


class DiagonalConv(_Polynomial):
    """The diagonal layer (type 1): ``sum_k diag(S^k) h_k`` for ``k`` from 0 to ``K``. No input.

    It equals a `FilterConv` with ``K=0`` on `tellapart.closed_walks` (Proposition 6.1), which it
    calls on the CPU. If ``edge_weight`` needs a gradient, dense powers are formed in its place.

    Parameters
    ----------
    out_channels, K, operator, bias
        As in `FilterConv`.
    scaled
        Whether to use the logarithmic scaling of `tellapart.closed_walks`, which training needs
        for all but short walks. The paper's layer is the unscaled one.

    Examples
    --------
    >>> layer = DiagonalConv(1, K=3, bias=False)
    >>> _ = torch.nn.init.ones_(layer.weight)
    >>> triangle = torch.tensor([[0, 1, 1, 2, 2, 0], [1, 0, 2, 1, 0, 2]])
    >>> layer(triangle, 3).flatten().tolist()
    [5.0, 5.0, 5.0]
    """

    def __init__(
        self,
        out_channels: int,
        K: int = 3,
        *,
        operator: Operator = "adjacency",
        scaled: bool = False,
        bias: bool = True,
    ) -> None:
        super().__init__(K, (out_channels,), operator, bias)
        self.scaled = scaled

    def forward(self, edge_index: Any, num_nodes: int, edge_weight: Tensor | None = None) -> Tensor:
        """Return a tensor of shape (num_nodes, out_channels)."""
        shift = Shift(edge_index, num_nodes, edge_weight, self.operator)
        return self.combine(shift.diagonals(self.K, self.weight, self.scaled))

    def combine(self, diagonals: Tensor) -> Tensor:
        """Apply the layer to closed walks that several layers share."""
        return self._affine(diagonals, self.weight)

    def extra_repr(self) -> str:
        return f"{super().extra_repr()}, scaled={self.scaled}"


class VarianceConv(_Polynomial):
    """The white-noise layer: the variance of ``z = sum_k h_k S^k x`` for white random ``x``.

    Parameters
    ----------
    out_channels, K, operator
        As in `FilterConv`. Each channel has its own taps ``h``.
    samples
        None gives the exact variance, a diagonal layer whose taps are ``h`` convolved with itself
        (Proposition 4.2), and needs a symmetric ``S``. A number averages ``z^2`` over that many
        draws from PyTorch's generator: the relative error is at most about ``sqrt(2 / samples)``,
        and the layer is then equivariant in distribution only.
    noise
        ``"rademacher"`` (random signs, never the worse of the two) or ``"gaussian"``.

    Examples
    --------
    >>> layer = VarianceConv(1, K=1)
    >>> _ = torch.nn.init.ones_(layer.weight)
    >>> layer(torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]]), 3).flatten().tolist()
    [2.0, 3.0, 2.0]
    """

    def __init__(
        self,
        out_channels: int,
        K: int = 3,
        *,
        operator: Operator = "adjacency",
        samples: int | None = None,
        noise: str = "rademacher",
    ) -> None:
        super().__init__(K, (out_channels,), operator, bias=False)
        require_choice("noise", noise, ("rademacher", "gaussian"))
        self.samples = None if samples is None else require_count("samples", samples, 1)
        self.noise = noise

    def forward(self, edge_index: Any, num_nodes: int, edge_weight: Tensor | None = None) -> Tensor:
        """Return a tensor of shape (num_nodes, out_channels)."""
        shift = Shift(edge_index, num_nodes, edge_weight, self.operator)
        if self.samples is None:
            moments = self._exact_moments(shift)
        else:
            moments = self._sampled_moments(shift, self.samples)
        return moments.flatten(1) @ (self.weight[:, None] * self.weight).flatten(0, 1)

    def _exact_moments(self, shift: Shift) -> Tensor:
        """Return ``E[(S^k x)_i (S^l x)_i]``, in the shape (nodes, K + 1, K + 1)."""
        if self.operator == "random-walk" or shift.graph.directed:
            raise InputError(
                "the exact variance needs a symmetric operator: use an undirected graph and "
                'operator="normalized" in place of "random-walk", or give samples'
            )
        return shift.diagonals(2 * self.K, self.weight).unfold(1, self.K + 1, 1)

    def _sampled_moments(self, shift: Shift, samples: int) -> Tensor:
        wide = self.weight.new_zeros((), dtype=torch.promote_types(self.weight.dtype, torch.float))
        moments = wide
        for start, stop in even_chunks(samples, shift.num_nodes * (self.K + 1)):
            noise = wide.new_empty(shift.num_nodes, stop - start)
            noise = noise.normal_() if self.noise == "gaussian" else noise.random_(2) * 2 - 1
            powers = shift.matrix(wide.dtype).powers(noise, self.K)
            moments = moments + powers @ powers.mT
        return (moments / samples).to(self.weight.dtype)

    def extra_repr(self) -> str:
        sampling = f", samples={self.samples}, noise={self.noise!r}" if self.samples else ""
        return super().extra_repr() + sampling
