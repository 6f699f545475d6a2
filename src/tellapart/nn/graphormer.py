"""Graphormer-GD, and the CONGEST paper's one-hop variant of it."""

import math
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import GELU, Dropout, Embedding, LayerNorm, Linear, Module, ModuleList, Sequential

from tellapart.features.paths import distances
from tellapart.features.resistances import resistance
from tellapart.features.simple import simplified
from tellapart.graphs.graphset import GraphSet
from tellapart.io.convert import as_graphs
from tellapart.nn.inputs import node_features, reset_children
from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import InputError, require_count
from tellapart.runtime.limits import require_memory

_KERNELS = 32
_MAX_HOPS = 32
_SIZE_RATIO, _SMALL_SCOPE = 1.3, 8
"""Scopes are padded to one length if their sizes are within this factor, or are all this small."""


class Scopes(NamedTuple):
    """Sets of nodes that attend to each other, padded to one length.

    ``nodes`` has shape (scopes, length), with -1 as padding. ``hops`` and ``closeness`` have one
    entry for each pair of places; closeness is ``1 / (1 + R)``, so 0 between components.
    """

    nodes: Tensor
    hops: Tensor
    closeness: Tensor


class _PairEncoding(Module):
    """The functions phi_1 and phi_2 of each head: a table of hops plus an MLP of resistance."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.table = Embedding(_MAX_HOPS + 2, 2 * heads)
        self.centers = torch.nn.Parameter(torch.empty(_KERNELS))
        self.sharpness = torch.nn.Parameter(torch.empty(_KERNELS))
        self.mlp = Sequential(Linear(_KERNELS, _KERNELS), GELU(), Linear(_KERNELS, 2 * heads))
        self.reset_parameters()

    @torch.no_grad()
    def reset_parameters(self) -> None:
        reset_children(self)
        self.centers.copy_(torch.linspace(0, 1, _KERNELS))
        self.sharpness.fill_(_KERNELS)

    def forward(self, scopes: Scopes) -> tuple[Tensor, ...]:
        gaps = (scopes.closeness.to(self.centers.dtype)[..., None] - self.centers) * self.sharpness
        # Past this, the exponential would be subnormal, which is slow on most processors.
        basis = (-gaps.square().clamp(max=30)).exp()
        encoded: Tensor = self.table(scopes.hops) + self.mlp(basis)
        return encoded.permute(0, 3, 1, 2).chunk(2, dim=1)


class _Layer(Module):
    """A pre-norm Transformer layer with attention ``phi_1 * softmax(Q K^T / sqrt(d) + phi_2)``."""

    def __init__(self, width: int, heads: int, ffn_channels: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.project = Sequential(LayerNorm(width), Linear(width, 3 * width))
        self.merge = Sequential(Linear(width, width), Dropout(dropout))
        self.feed_forward = Sequential(
            LayerNorm(width),
            Linear(width, ffn_channels),
            GELU(),
            Linear(ffn_channels, width),
            Dropout(dropout),
        )

    def forward(self, x: Tensor, factor: Tensor, bias: Tensor) -> Tensor:
        query, key, value = self.project(x).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attention = factor * (query @ key.mT / math.sqrt(key.size(-1)) + bias).softmax(dim=-1)
        x = x + self.merge((attention @ value).transpose(1, 2).flatten(2))
        out: Tensor = x + self.feed_forward(x)
        return out


class GraphormerGD(Module):
    """A Transformer whose attention sees shortest-path and resistance distances.

    Head ``h`` computes ``(phi_1(D) * softmax(Q K^T / sqrt(d) + phi_2(D))) V`` within each graph
    (Zhang et al.'s model, as the CONGEST paper uses it). The output has one row a node, and is
    equivariant. Time and memory follow the squared sizes of the graphs, which must be undirected.
    Distances are computed on the CPU, and hop counts above 32 share one entry.

    Parameters
    ----------
    out_channels, hidden_channels, num_layers, heads, ffn_channels, dropout
        The sizes of the Transformer. ``ffn_channels`` is twice the hidden width by default.
    in_channels
        The width of ``data.x``. With 0, ``x`` is not read.

    Examples
    --------
    >>> import tellapart as ta
    >>> GraphormerGD(2)(ta.transforms.as_dataset("csl")[0]).shape
    torch.Size([41, 2])
    """

    def __init__(
        self,
        out_channels: int,
        hidden_channels: int = 64,
        num_layers: int = 2,
        *,
        in_channels: int = 0,
        heads: int = 4,
        ffn_channels: int | None = None,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        width = require_count("hidden_channels", hidden_channels, 1)
        if width % require_count("heads", heads, 1):
            raise InputError(f"hidden_channels ({width}) must be a multiple of heads ({heads})")
        self.in_channels, self.heads = require_count("in_channels", in_channels), heads
        self.embed = Linear(in_channels + 1, width)
        self.pairs = _PairEncoding(heads)
        self.layers = ModuleList(
            _Layer(width, heads, ffn_channels or 2 * width, dropout)
            for _ in range(require_count("num_layers", num_layers, 1))
        )
        self.head = Sequential(LayerNorm(width), Linear(width, out_channels))

    def reset_parameters(self) -> None:
        """Draw all parameters anew."""
        reset_children(self)

    def forward(self, data: Any, scopes: list[Scopes] | None = None) -> Tensor:
        """Return one row a node. Passing what `preprocess` gave spares computing it again."""
        features = node_features(data, self.in_channels, self.embed.weight)
        nodes, rows = [features.new_empty(0, dtype=torch.long)], [self.embed.weight.T[:0]]
        for group in self.preprocess(data) if scopes is None else scopes:
            present, read = group.nodes >= 0, self._read_places(group.nodes)
            x = self.embed(torch.cat([features[group.nodes], read[..., None]], dim=-1))
            factor, bias = self.pairs(group)
            bias = bias.masked_fill(~present[:, None, None], -torch.inf)
            for layer in self.layers:
                x = layer(x, factor, bias)
            nodes.append(group.nodes[read])
            rows.append(x[read])
        out: Tensor = self.head(torch.cat(rows)[torch.cat(nodes).argsort()])
        return out

    def preprocess(self, data: Any) -> list[Scopes]:
        """Compute the distances of a ``Data`` or ``Batch``: the costly part, free of parameters."""
        weighted = data.edge_weight is not None
        graphs = as_graphs(
            data,
            edge_attr="edge_weight" if weighted else None,
            features="all" if weighted else "none",
        )
        offsets, members = self._scopes(graphs)
        sizes = np.diff(offsets)
        floats = 6 * _KERNELS + 4 * self.heads * len(self.layers)
        require_memory(
            (100 + 4 * floats) * float(np.square(sizes, dtype=float).sum()),
            f"attention among up to {sizes.max(initial=0):,} nodes",
            "use smaller graphs or batches",
        )
        buckets = np.ceil(np.log(np.maximum(sizes / _SMALL_SCOPE, 1)) / math.log(_SIZE_RATIO))
        tables = []
        for bucket in np.unique(buckets[sizes > 0]):
            chosen = np.flatnonzero((buckets == bucket) & (sizes > 0))
            places = np.arange(sizes[chosen].max())
            nodes = members.take(offsets[chosen, None] + places, mode="clip")
            tables.append(np.where(places < sizes[chosen, None], nodes, -1).astype(np.int64))
        return _measure(graphs, tables, self.embed.weight)

    def _scopes(self, graphs: GraphSet) -> tuple[Array, Array]:
        """Return where each scope starts, and the nodes of one scope after another."""
        return graphs.node_offsets, np.arange(graphs.num_nodes)

    def _read_places(self, nodes: Tensor) -> Tensor:
        """Return which places of the scopes give their node's output."""
        return nodes >= 0


class TransformerGDEgo(GraphormerGD):
    """`GraphormerGD` on each node's one-hop neighborhood, read out at the center.

    Resistances are still those of the whole graph. That is the shortcut of Theorem 8: with them,
    one hop decides whether a node is a cut vertex. Time and memory follow the squared degrees.

    Examples
    --------
    >>> import tellapart as ta
    >>> TransformerGDEgo(2)(ta.transforms.as_dataset("csl")[0]).shape
    torch.Size([41, 2])
    """

    def _scopes(self, graphs: GraphSet) -> tuple[Array, Array]:
        arcs, nodes = simplified(graphs), np.arange(graphs.num_nodes + 1)
        return arcs.indptr + nodes, np.insert(arcs.indices, arcs.indptr[:-1], nodes[:-1])

    def _read_places(self, nodes: Tensor) -> Tensor:
        return (torch.arange(nodes.size(1), device=nodes.device) == 0).expand_as(nodes)


def _measure(graphs: GraphSet, tables: list[Array], like: Tensor) -> list[Scopes]:
    """Look up all pairs of all scopes in one call for each distance."""
    if not tables:
        return []
    filled = [np.where(table < 0, table[:, :1], table) for table in tables]
    grids = [np.stack(np.broadcast_arrays(t[:, :, None], t[:, None]), axis=-1) for t in filled]
    pairs = np.concatenate([grid.reshape(-1, 2) for grid in grids])
    closeness = torch.from_numpy(1 / (1 + resistance(graphs, pairs))).to(like)
    lengths = distances(graphs, pairs, weighted=False)
    entries = np.where(np.isinf(lengths), _MAX_HOPS + 1, np.minimum(lengths, _MAX_HOPS))
    hops = torch.from_numpy(entries).to(like.device, torch.long)
    scopes, start = [], 0
    for table, grid in zip(tables, grids, strict=True):
        span, shape = slice(start, start := start + grid.size // 2), grid.shape[:-1]
        nodes = torch.from_numpy(table).to(like.device)
        scopes.append(Scopes(nodes, hops[span].view(shape), closeness[span].view(shape)))
    return scopes
