"""How PyG lays out the fields of a graph, a batch and a data set. Transforms read them too."""

import copy
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tellapart.io.tensors import as_array
from tellapart.runtime.arrays import Array, offsets_of, positions_of
from tellapart.runtime.errors import InputError

Fields: TypeAlias = Mapping[str, Any]

FEATURES = {
    "node": ("x", "z", "pos", "node_type"),
    "edge": ("edge_attr", "edge_weight", "edge_type"),
}
"""The fields that count as features."""

_SIZED = ("x", "pos", "z")
_NO_EDGES = np.empty((2, 0), np.int64)
_PLAIN_GETTERS = ("torch_geometric.data.in_memory_dataset", "tellapart.transforms.datasets")
"""The modules whose ``get`` only cuts a graph out of the storage."""


class Storage(NamedTuple):
    """Graphs as an ``InMemoryDataset`` holds them: each counts its own nodes from 0."""

    data: Any
    sizes: Array
    slices: dict[str, Any]


def count_nodes(data: Any, fields: Fields) -> int:
    """Return ``data.num_nodes``, sooner in the usual cases."""
    if "num_nodes" in fields:
        return int(fields["num_nodes"])
    for name in _SIZED:
        if name in fields:
            count: int = fields[name].shape[0]
            return count
    return data.num_nodes or 0


def graph_sizes(data: Any, fields: Fields) -> Array:
    """Return the number of nodes in each graph of a ``Data`` or a ``Batch``."""
    if "batch" not in fields:
        return np.array([count_nodes(data, fields)])
    if "ptr" in fields:
        return np.diff(as_array(fields["ptr"]))
    owners = as_array(fields["batch"])
    if (owners[1:] < owners[:-1]).any():
        raise InputError("the nodes of this batch are not in the order of their graphs")
    return np.bincount(owners)


def edge_ends(fields: Fields) -> Array:
    """Return ``edge_index``. An empty one may have any shape and type, as ``tensor([])`` has."""
    if "edge_index" not in fields:
        if "adj_t" in fields or "adj" in fields:
            raise InputError(
                "this Data has a sparse matrix in place of edge_index: use it before "
                "ToSparseTensor, or pass remove_edge_index=False to that transform"
            )
        return _NO_EDGES
    ends = as_array(fields["edge_index"])
    if not ends.size:
        return _NO_EDGES
    if ends.shape[:-1] != (2,) or ends.dtype.kind not in "iu":
        raise InputError(
            "edge_index must hold integers in the shape (2, edges), "
            f"not {ends.dtype} in {ends.shape}"
        )
    return ends


def counted_through(ends: Array, sizes: Array, arc_counts: Array) -> Array:
    """Turn ends that count each graph's nodes from 0 into ends that count through all graphs."""
    ends = ends.astype(np.int64, copy=False)
    outside = ends.view(np.uint64) >= sizes.astype(np.uint64).repeat(arc_counts)
    if outside.any():
        graph = offsets_of(arc_counts).searchsorted(outside.any(axis=0).argmax(), "right") - 1
        raise InputError(f"edge_index of graph {graph} names a node outside its {sizes[graph]}")
    shifted: Array = ends + (sizes.cumsum() - sizes).repeat(arc_counts)
    return shifted


def concatenate(tensors: Sequence[Any], axis: int) -> tuple[Any, Array]:
    """Return tensors end to end, and the length of each. Empty ones may have any type."""
    import torch

    lengths = [tensor.shape[axis] for tensor in tensors]
    filled = list(compress(tensors, lengths)) or [tensors[0]]
    return torch.cat(filled, axis), np.fromiter(lengths, np.int64, len(lengths))


def storage_of(dataset: Any) -> Storage | None:
    """Return a shallow copy of the graphs that a data set selects, if it holds them end to end."""
    kind, held = type(dataset), getattr(dataset, "__dict__", {})
    data: Any = held.get("_data")
    slices = held.get("slices")
    if (
        not slices
        or "_store" not in getattr(data, "__dict__", ())
        or kind.get.__module__ not in _PLAIN_GETTERS
        or kind.__getitem__.__qualname__ != "Dataset.__getitem__"
        or dataset.transform is not None
        or "batch" in data._store._mapping
    ):
        return None
    slices = {name: offsets for name, offsets in slices.items() if name in data._store._mapping}
    if (counts := vars(data._store).get("_num_nodes")) is not None:
        sizes = np.array(counts)
    elif sized := [name for name in _SIZED if name in slices]:
        sizes = np.diff(as_array(slices[sized[0]]))
    else:
        return None
    whole = Storage(copy.copy(data), sizes, slices)
    if dataset._indices is None:
        return whole
    return _selected(whole, np.asarray(dataset.indices(), np.int64) % len(sizes))


def _selected(whole: Storage, chosen: Array) -> Storage | None:
    """Keep only some graphs. Give up on nested and sparse fields, which only PyG can cut."""
    import torch

    data, sizes, slices = whole.data, whole.sizes[chosen], {}
    fields = data._store._mapping
    for name, offsets in whole.slices.items():
        value = fields[name]
        if isinstance(value, list) and isinstance(offsets, torch.Tensor):
            fields[name] = [value[graph] for graph in chosen.tolist()]
        elif type(value) is torch.Tensor and value.layout == torch.strided:
            rows = torch.from_numpy(positions_of(as_array(offsets), chosen)).to(value.device)
            fields[name] = value.index_select(data.__cat_dim__(name, value, data._store) or 0, rows)
        else:
            return None
        slices[name] = offsets.new_tensor(offsets_of(np.diff(as_array(offsets))[chosen]))
    if "_num_nodes" in vars(data._store):
        fields["num_nodes"], data._store._num_nodes = int(sizes.sum()), sizes.tolist()
    return Storage(data, sizes, slices)
