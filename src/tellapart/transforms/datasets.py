"""PyG data sets and lists, joined for one pass over all their graphs, and stored again."""

import copy
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data, InMemoryDataset
from torch_geometric.data.data import BaseData

from tellapart.graphs.graphset import GraphSet
from tellapart.io.memory.pyg_fields import concatenate, count_nodes, storage_of
from tellapart.runtime.arrays import offsets_of
from tellapart.runtime.errors import InputError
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


def join(dataset: Any) -> tuple[Any, Joined]:
    """Return an ``InMemoryDataset`` to hold a result, and a copy of all graphs end to end."""
    if (storage := storage_of(dataset)) is not None:
        joined = Joined(*storage, local=True)
        for name in storage.slices if len(storage.sizes) == 1 else ():
            if isinstance(joined.fields[name], list):  # PyG stores a lone graph as it is.
                joined.fields[name] = joined.fields[name][0]
        return copy.copy(dataset), joined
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
