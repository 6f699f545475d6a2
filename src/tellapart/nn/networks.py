"""Whole networks of the algebraic paper: both sides of its Fig. 5, and GIN."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import BatchNorm1d, Identity, Linear, Module, ModuleList, ReLU, Sequential
from torch.nn.functional import dropout as drop

from tellapart.features.operators import Operator
from tellapart.nn.filters import DiagonalConv, FilterConv
from tellapart.nn.inputs import node_features, reset_children, sum_pool
from tellapart.nn.shift import Shift
from tellapart.runtime.errors import InputError, require_count


class _Network(Module):
    """Layers of node states, each summed over its graph and given a linear head."""

    def __init__(
        self,
        widths: list[int],
        out_channels: int,
        in_channels: int,
        walk_length: int,
        dropout: float,
        operator: Operator = "adjacency",
    ) -> None:
        super().__init__()
        if not 0 <= dropout < 1:
            raise InputError(f"dropout must be at least 0 and below 1, not {dropout!r}")
        self.in_channels = require_count("in_channels", in_channels)
        self.walk_length = require_count("walk_length", walk_length)
        self.dropout, self.operator = dropout, operator
        require_count("out_channels", out_channels, 1)
        self.heads = ModuleList(Linear(width, out_channels) for width in widths)

    def reset_parameters(self) -> None:
        """Draw all parameters anew."""
        reset_children(self)

    def forward(self, data: Any) -> Tensor:
        """Return one row for each graph of a PyG ``Data`` or ``Batch``."""
        return self.read_out(self.node_states(data), data)

    def node_states(self, data: Any) -> list[Tensor]:
        """Return each layer's rows, one a node. They are equivariant, and serve for node tasks."""
        raise NotImplementedError

    def read_out(self, states: list[Tensor], data: Any) -> Tensor:
        """Return the outputs that these node states give."""
        scores = [
            drop(head(sum_pool(state, data)), self.dropout, self.training)
            for head, state in zip(self.heads, states, strict=True)
        ]
        return torch.stack(scores).sum(dim=0)

    def _inputs(self, data: Any) -> tuple[Shift, Tensor, Tensor]:
        """Return the operator, the scaled closed walks of lengths from 0, and the features."""
        like = next(self.parameters())
        shift = Shift(data.edge_index, data.num_nodes, data.edge_weight, self.operator)
        walks = like.new_ones(shift.num_nodes, 1)
        if self.walk_length:
            longer = shift.diagonals(self.walk_length, like, scaled=True)[:, 1:]
            walks = torch.cat([walks, longer], dim=1)
        return shift, walks, node_features(data, self.in_channels, like)


def _hidden(hidden_channels: int, num_layers: int) -> list[int]:
    width = require_count("hidden_channels", hidden_channels, 1)
    return [width] * require_count("num_layers", num_layers, 1)


def _activation(width: int, norm: bool) -> list[Module]:
    return [BatchNorm1d(width) if norm else Identity(), ReLU()]


class GIN(_Network):
    """The graph isomorphism network: layers ``h <- MLP((A + I) h)``, on ones or on closed walks.

    With ``walk_length=0`` the input is all ones, and 1-WL bounds the network. With
    ``mlp_layers=1`` and closed walks, it is the "proposed" model of the paper's experiments.

    Parameters
    ----------
    out_channels, hidden_channels, num_layers
        The width of the output and of each layer, and the number of layers.
    walk_length
        The longest closed walk of the input, which is scaled as in `tellapart.closed_walks`.
    in_channels
        The width of ``data.x``, which follows the walks in the input. With 0, ``x`` is not read.
    mlp_layers
        The linear maps in each layer.
    norm
        Whether batch normalization comes before each ReLU.
    dropout
        The dropout on each layer's head.

    Examples
    --------
    >>> import tellapart as ta
    >>> from torch_geometric.data import Batch
    >>> batch = Batch.from_data_list(list(ta.transforms.as_dataset("csl")[:5]))
    >>> GIN(10, walk_length=8)(batch).shape
    torch.Size([5, 10])
    """

    def __init__(
        self,
        out_channels: int,
        hidden_channels: int = 64,
        num_layers: int = 4,
        *,
        walk_length: int = 0,
        in_channels: int = 0,
        mlp_layers: int = 2,
        norm: bool = True,
        dropout: float = 0.5,
    ) -> None:
        widths = [1 + walk_length + in_channels, *_hidden(hidden_channels, num_layers)]
        super().__init__(widths, out_channels, in_channels, walk_length, dropout)
        self.layers = ModuleList()
        for width in widths[:-1]:
            maps: list[Module] = []
            for _ in range(require_count("mlp_layers", mlp_layers, 1)):
                maps.append(Linear(hidden_channels if maps else width, hidden_channels))
                maps += _activation(hidden_channels, norm)
            self.layers.append(Sequential(*maps))

    def node_states(self, data: Any) -> list[Tensor]:
        """Return the input and each layer's rows, one a node."""
        shift, walks, features = self._inputs(data)
        states = [torch.cat([walks, features], dim=1)]
        for layer in self.layers:
            x = states[-1]
            states.append(layer(x + shift.matrix(x.dtype).times(x)))
        return states


class FilterNet(_Network):
    """Fig. 5(a): `FilterConv` layers on the closed-walk input (14).

    With enough hops in ``walk_length`` it separates all graphs with different eigenvalues, and
    with enough layers all that 1-WL separates (Theorem 6.2, Corollary 6.3).

    Parameters
    ----------
    out_channels, hidden_channels, num_layers, walk_length, in_channels, norm, dropout
        As in `GIN`.
    K, operator
        As in `FilterConv`.

    Examples
    --------
    >>> import tellapart as ta
    >>> FilterNet(3).eval()(ta.transforms.as_dataset("csl")[0]).shape
    torch.Size([1, 3])
    """

    def __init__(
        self,
        out_channels: int,
        hidden_channels: int = 64,
        num_layers: int = 4,
        *,
        walk_length: int = 10,
        in_channels: int = 0,
        K: int = 1,
        operator: Operator = "adjacency",
        norm: bool = True,
        dropout: float = 0.5,
    ) -> None:
        widths = [1 + walk_length + in_channels, *_hidden(hidden_channels, num_layers)]
        super().__init__(widths, out_channels, in_channels, walk_length, dropout, operator)
        self.layers = ModuleList(
            FilterConv(width, hidden_channels, K, operator=operator) for width in widths[:-1]
        )
        self.activations = ModuleList(Sequential(*_activation(w, norm)) for w in widths[1:])

    def node_states(self, data: Any) -> list[Tensor]:
        """Return the input and each layer's rows, one a node."""
        shift, walks, features = self._inputs(data)
        states = [torch.cat([walks, features], dim=1)]
        for layer, activation in zip(self.layers, self.activations, strict=True):
            assert isinstance(layer, FilterConv)
            states.append(activation(layer.filter(states[-1], shift)))
        return states


class DiagonalNet(_Network):
    """Fig. 5(b): no input. A `DiagonalConv` layer, then `FilterConv` and `DiagonalConv` abreast.

    Each later layer filters the one before, and joins a diagonal block of the same width to the
    result. Any features ``x`` stand beside the first layer. Parameters and guarantees are those of
    `FilterNet`.

    Examples
    --------
    >>> import tellapart as ta
    >>> graph = ta.transforms.as_dataset("csl")[0]
    >>> [state.size(1) for state in DiagonalNet(3, 8, 3).node_states(graph)]
    [8, 16, 16]
    """

    def __init__(
        self,
        out_channels: int,
        hidden_channels: int = 64,
        num_layers: int = 4,
        *,
        walk_length: int = 10,
        in_channels: int = 0,
        K: int = 1,
        operator: Operator = "adjacency",
        norm: bool = True,
        dropout: float = 0.5,
    ) -> None:
        first, *later = _hidden(hidden_channels, num_layers)
        widths = [first + in_channels, *(2 * width for width in later)]
        super().__init__(widths, out_channels, in_channels, walk_length, dropout, operator)
        self.layers = ModuleList(FilterConv(w, first, K, operator=operator) for w in widths[:-1])
        self.diagonals = ModuleList(
            DiagonalConv(first, walk_length, operator=operator, scaled=True) for _ in widths
        )
        self.activations = ModuleList(
            Sequential(*_activation(width, norm)) for width in (first, *widths[1:])
        )

    def node_states(self, data: Any) -> list[Tensor]:
        """Return each layer's rows, one a node."""
        shift, walks, features = self._inputs(data)
        blocks = [each.combine(walks) for each in self.diagonals if isinstance(each, DiagonalConv)]
        states = [torch.cat([self.activations[0](blocks[0]), features], dim=1)]
        for index, layer in enumerate(self.layers, start=1):
            assert isinstance(layer, FilterConv)
            joined = torch.cat([layer.filter(states[-1], shift), blocks[index]], dim=1)
            states.append(self.activations[index](joined))
        return states
