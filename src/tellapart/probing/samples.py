"""The graphs that a model is shown: made with its kind of features, and relabelled."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data

from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import InputError
from tellapart.transforms.converting import as_dataset
from tellapart.transforms.joined import Joined, holds_nodes

_SIZES = 8


@dataclass(frozen=True, eq=False)
class Sample:
    """One graph, with its fields sorted by what their rows belong to.

    ``places`` is where each node went, if this is a relabelled copy.
    """

    size: int
    ends: Array
    nodes: dict[str, Tensor]
    edges: dict[str, Tensor]
    others: dict[str, Any]
    places: Array | None = None

    @staticmethod
    def of(data: Any) -> "Sample":
        """Take a ``Data`` apart. Its target is left out."""
        joined = Joined.of(copy.copy(data))
        if len(joined.sizes) != 1:
            raise InputError("the probe takes single graphs, not a Batch: index it")
        joined.require_valid_edges()
        parts: dict[str | None, dict[str, Any]] = {"node": {}, "edge": {}, None: {}}
        for name, value in joined.fields.items():
            if name in ("edge_index", "num_nodes", "y", "batch", "ptr"):
                continue
            if holds_nodes(name, value):
                raise InputError(
                    f"the probe cannot relabel {name}: leave it out, and let transform compute it"
                )
            parts[joined.level(name)][name] = value.cpu() if isinstance(value, Tensor) else value
        ends = joined.ends.astype(np.int64)
        return Sample(joined.num_nodes, ends, parts["node"], parts["edge"], parts[None])

    def data(self, convert: Callable[[Any], Any] = copy.copy) -> Any:
        """Return the graph as a new ``Data``."""
        fields = {name: convert(v) for name, v in (self.nodes | self.edges | self.others).items()}
        return Data(edge_index=torch.tensor(self.ends), num_nodes=self.size, **fields)

    def relabelled(self, generator: np.random.Generator) -> "Sample":
        """Return the same graph with its nodes and its edges in a random order."""
        nodes, edges = generator.permutation(self.size), generator.permutation(self.ends.shape[1])
        places = nodes.argsort()
        return Sample(
            self.size,
            places[self.ends[:, edges]],
            _rows(self.nodes, nodes),
            _rows(self.edges, edges),
            self.others,
            places,
        )

    def rewired(self, generator: np.random.Generator) -> "Sample":
        """Return the graph with one edge moved, if one can be, which makes it less symmetric."""
        tails, heads = self.ends
        degrees = np.bincount(tails, minlength=self.size)
        movable = np.flatnonzero((degrees[tails] < self.size - 1) & (degrees[heads] > 1))
        if not len(movable):
            return self
        kept, left = self.ends[:, generator.choice(movable)]
        strangers = np.setdiff1d(np.arange(self.size), [kept, *heads[tails == kept]])
        moving = (self.ends == left) & (self.ends[::-1] == kept)
        return replace(self, ends=np.where(moving, generator.choice(strangers), self.ends))

    def shaped(self, size: int, ends: Array, generator: np.random.Generator | None) -> "Sample":
        """Return another graph with rows of this one: its first, or else drawn at random."""
        nodes, edges = np.zeros(size, np.int64), np.zeros(ends.shape[1], np.int64)
        if generator is not None:
            nodes = generator.integers(self.size, size=size)
            drawn = generator.integers(self.ends.shape[1], size=len(edges))
            edges = drawn[np.unique(np.sort(ends, axis=0), axis=1, return_inverse=True)[1].ravel()]
        return Sample(size, ends, _rows(self.nodes, nodes), _rows(self.edges, edges), self.others)

    def filled(self, sample: "Sample") -> "Sample":
        """Return another graph, with constant rows for the fields that only this one has."""
        plain = self.shaped(sample.size, sample.ends, None)
        return replace(plain, nodes=plain.nodes | sample.nodes, edges=plain.edges | sample.edges)


def plain_example(width: int) -> Sample:
    """Return a template whose first row of ``x`` is all ones, and whose others vary."""
    x = torch.cat([torch.ones(1, width), torch.rand(7, width)])
    return Sample(len(x), np.array([[0, 1], [1, 0]]), {"x": x}, {}, {})


def user_pairs(pairs: Any) -> list[Sample]:
    """Return the graphs of a user's pairs, two after two."""
    if isinstance(pairs, list | tuple) and all(_is_pair(pair) for pair in pairs):
        pairs = [graph for pair in pairs for graph in pair]
    is_data = hasattr(pairs, "__len__") and len(pairs) and isinstance(next(iter(pairs)), Data)
    graphs = list(pairs) if is_data else list(as_dataset(pairs))
    if not graphs or len(graphs) % 2:
        raise InputError(f"pairs need an even number of graphs, from 2, not {len(graphs):,}")
    return list(map(Sample.of, graphs))


def assorted(template: Sample, max_nodes: int, generator: np.random.Generator) -> list[Sample]:
    """Return connected random graphs of rising sizes, each with constant and with varied rows."""
    samples = []
    for size in np.unique(np.geomspace(4, max_nodes, _SIZES).round().astype(int)).tolist():
        later = np.arange(1, size)
        tree = np.stack([generator.integers(later), later])
        extra = np.sort(generator.integers(size, size=(2, size // 2)), axis=0)
        edges = np.unique(np.hstack([tree, extra[:, extra[0] != extra[1]]]), axis=1)
        ends = np.hstack([edges, edges[::-1]])
        samples += [template.shaped(size, ends, None), template.shaped(size, ends, generator)]
    return samples


def _is_pair(item: Any) -> bool:
    return isinstance(item, list | tuple) and len(item) == 2 and not isinstance(item[0], int)


def _rows(fields: dict[str, Tensor], order: Array) -> dict[str, Tensor]:
    index = torch.from_numpy(order)
    return {name: value.index_select(0, index) for name, value in fields.items()}
