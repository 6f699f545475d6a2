"""PyG data sets: made from any graphs, and taken apart for one pass over all their graphs."""

import copy
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data, InMemoryDataset
from torch_geometric.data.data import BaseData

from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Block, Labels
from tellapart.io.convert import as_graphs
from tellapart.io.memory.pyg_fields import concatenate, count_nodes, storage_of
from tellapart.runtime.arrays import Array, offsets_of
from tellapart.runtime.errors import InputError
from tellapart.runtime.limits import require_memory
from tellapart.transforms.joined import Joined, require_homogeneous


class Graphs(InMemoryDataset):  # type: ignore[misc]
    """An ``InMemoryDataset`` without files."""

    def get(self, idx: int) -> Any:
        """Cut one graph out of the storage, as PyG does, in a fraction of its time."""
        if self.slices is None:
            return super().get(idx)
        graph = copy.copy(self._data)
        store = graph._store
        fields = store._mapping
        for name, offsets in self.slices.items():
            value = fields.get(name)
            if type(value) is list and type(offsets) is Tensor:
                fields[name] = value[idx]
            elif type(value) is Tensor and (axis := _axis(graph, name, value)) is not None:
                starts = offsets.numpy()
                start = starts.item(idx)
                fields[name] = value.narrow(axis, start, starts.item(idx + 1) - start)
            else:
                return super().get(idx)
        if (sizes := vars(store).pop("_num_nodes", None)) is not None:
            fields.pop("num_nodes", None)  # PyG lists it last.
            fields["num_nodes"] = sizes[idx]
        return graph


def as_dataset(graphs: Any) -> Any:
    """Return anything that `tellapart.as_graphs` takes as a PyG ``InMemoryDataset``.

    Labels become ``x`` and ``edge_attr``: numbers as they are, and other values one-hot. Weights
    also become ``edge_weight``, and targets of graphs or nodes ``y``, as floats with one column a
    task. Arcs are sorted by their ends, and an undirected edge is listed both ways.

    Examples
    --------
    >>> dataset = as_dataset("csl")
    >>> len(dataset), dataset[0]
    (150, Data(edge_index=[2, 164], y=[1, 1], num_nodes=41))
    """
    graphs = as_graphs(graphs)
    data = Data(num_nodes=graphs.num_nodes)
    data._store._num_nodes = graphs.sizes.tolist()
    joined, arcs = Joined(data, graphs.sizes, {}, local=True), graphs.arcs
    joined.put_pairs("edge_index", np.stack([arcs.tails(), arcs.indices]), graphs.arc_offsets)
    if graphs.node_labels is not None:
        joined.put("x", _rows(graphs.node_labels), graphs.node_offsets)
    if arcs.labels is not None:
        joined.put("edge_attr", _rows(arcs.labels), graphs.arc_offsets)
    if arcs.weights is not None:
        joined.put("edge_weight", _floats(arcs.weights), graphs.arc_offsets)
    _put_targets(joined, graphs)
    return stored_in(Graphs(), joined)


def join(dataset: Any) -> tuple[Any, Joined]:
    """Return an ``InMemoryDataset`` to hold a result, and a copy of all graphs end to end."""
    if (storage := storage_of(dataset)) is not None:
        return copy.copy(dataset), Joined(*storage, local=True)
    listable = isinstance(dataset, Iterable | torch.utils.data.Dataset)
    if not listable or isinstance(dataset, BaseData | GraphSet | str):
        raise InputError(
            f"apply_to takes a PyG data set or a list of Data, not a {type(dataset).__name__}: "
            "call the transform itself on a Data or Batch, and as_dataset on other graphs"
        )
    return Graphs(), _collate(list(dataset))


def stored_in(dataset: Any, joined: Joined) -> Any:
    """Make joined graphs the content of an ``InMemoryDataset``, and return that."""
    dataset._data, dataset._data_list, dataset._indices = joined.data, None, None
    dataset.slices = joined.slices if len(joined.sizes) != 1 else None
    if not len(joined.sizes):
        dataset.slices = {}
    return dataset


def _collate(graphs: list[Any]) -> Joined:
    """Join graphs as ``InMemoryDataset.collate`` does, in a fraction of its time."""
    if not graphs:
        return Joined(Data(), np.zeros(0, np.int64), {}, local=True)
    stores = [require_homogeneous(graph)._mapping for graph in graphs]
    names = stores[0].keys()
    if "batch" in names:
        raise InputError("apply_to takes single graphs: call the transform itself on a Batch")
    for index, store in enumerate(stores):
        if store.keys() != names:
            raise InputError(
                f"graph {index} and graph 0 differ in {', '.join(sorted(store.keys() ^ names))}: "
                "the graphs of a data set need the same fields"
            )
    sizes = np.array(list(map(count_nodes, graphs, stores)))
    data, slices = copy.copy(graphs[0]), {}
    for name in names:
        if name != "num_nodes":
            values = [store[name] for store in stores]
            data._store._mapping[name], slices[name] = _concatenate(name, values, graphs[0])
    if "num_nodes" in names or "x" not in names:
        data._store._mapping["num_nodes"] = int(sizes.sum())
        data._store._num_nodes = sizes.tolist()
    return Joined(data, sizes, slices, local=True)


def _concatenate(name: str, values: list[Any], first: Any) -> tuple[Any, Tensor]:
    axis = _axis(first, name, values[0]) if isinstance(values[0], Tensor) else None
    if axis is None:
        return values[0] if len(values) == 1 else values, torch.arange(len(values) + 1)
    try:
        joined, lengths = concatenate(values, axis)
    except (AttributeError, IndexError, RuntimeError, TypeError) as error:
        raise InputError(f"the graphs' {name} cannot be joined: {error}") from None
    return joined, torch.from_numpy(offsets_of(lengths)).long()


def _axis(graph: Any, name: str, value: Tensor) -> int | None:
    """Return the axis along which graphs' values lie end to end, if there is one."""
    dense = value.layout == torch.strided and value.dim()
    axis: int | None = graph.__cat_dim__(name, value, graph._store) if dense else None
    return axis


def _put_targets(joined: Joined, graphs: GraphSet) -> None:
    offsets: dict[str, Array] = {"graph": np.arange(len(graphs) + 1), "node": graphs.node_offsets}
    if graphs.targets is not None and graphs.targets.level in offsets:
        joined.put("y", _floats(graphs.targets.values), offsets[graphs.targets.level])


def _rows(labels: Labels) -> Tensor:
    blocks = [_numbers(block, len(labels)) for block in labels.blocks]
    table = np.concatenate(blocks, axis=1)
    rows = _floats(table) if table.dtype.kind == "f" else torch.tensor(table, dtype=torch.long)
    return rows[torch.tensor(labels.codes)]


def _numbers(block: Block, items: int) -> Array:
    if not isinstance(block, list):
        return block
    if all(type(value) is int and abs(value) < 2**63 for value in block):
        return np.array(block, np.int64)[:, None]
    if all(type(value) in (int, float) for value in block):
        return np.array(block, np.float64)[:, None]
    codes = Labels.of(block)
    what = f"one-hot rows for {codes.count:,} different labels"
    require_memory(8.0 * codes.count * (items + len(block)), what, "use numbers as labels")
    one_hot: Array = codes.codes[:, None] == np.arange(codes.count)
    return one_hot.astype(np.float32)


def _floats(values: Array) -> Tensor:
    return torch.tensor(values, dtype=torch.get_default_dtype())
