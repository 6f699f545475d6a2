"""`Joined`: one graph, a batch or a whole data set, as fields that lie end to end."""

from typing import Any, Literal, TypeAlias

import numpy as np
import torch
from torch import Tensor

from tellapart.graphs.building import checked_ends, from_edges
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field
from tellapart.io.memory.pyg_fields import FEATURES, counted_through, edge_ends, graph_sizes
from tellapart.io.tensors import as_array
from tellapart.runtime.arrays import Array, Indices, offsets_of
from tellapart.runtime.errors import InputError
from tellapart.transforms.values import as_rows

Level: TypeAlias = Literal["node", "edge"]


class Joined:
    """A shallow copy of PyG data, to be changed in place, with what divides it into graphs.

    Attributes
    ----------
    data, fields
        The ``Data``, and its mapping of names to values.
    sizes, num_nodes
        The number of nodes in each graph, and in all.
    slices
        For each field, where each graph's part starts; None if that is not kept.
    local
        Whether the fields count each graph's nodes from 0, as data sets do and batches do not.
    ends
        ``edge_index``, with nodes counted through all graphs.
    """

    def __init__(
        self, data: Any, sizes: Array, slices: dict[str, Any] | None = None, local: bool = False
    ) -> None:
        self.data, self.sizes, self.slices, self.local = data, sizes, slices, local
        self.fields: dict[str, Any] = data._store._mapping
        self.num_nodes: int = sizes.item() if len(sizes) == 1 else int(sizes.sum())
        self.ends = edge_ends(self.fields)
        if local:
            self.ends = counted_through(self.ends, sizes, np.diff(self.offsets_of("edge")))

    @staticmethod
    def of(data: Any) -> "Joined":
        """Take a shallow copy of a ``Data`` or a ``Batch``."""
        store = require_homogeneous(data)
        sizes = graph_sizes(data, store._mapping)
        if "_slice_dict" not in vars(store):
            return Joined(data, sizes)
        store._slice_dict, store._inc_dict = dict(store._slice_dict), dict(store._inc_dict)
        return Joined(data, sizes, store._slice_dict)

    @property
    def offsets(self) -> Indices:
        """Where the nodes of each graph start."""
        return offsets_of(self.sizes)

    def graphs(self, labelled: bool = False) -> GraphSet:
        """Return the structure and the weights; if ``labelled``, all features too."""
        nodes, edges = [], []
        if "edge_weight" in self.fields:
            edges.append(Field("edge_weight", as_array(self.fields["edge_weight"]), weight=True))
        if labelled:
            nodes = [Field(name, as_array(self.fields[name])) for name in self._features("node")]
            others = [name for name in self._features("edge") if name != "edge_weight"]
            edges += [Field(name, as_array(self.fields[name])) for name in others]
        return from_edges(
            self.sizes, self.ends[0], self.ends[1], node_fields=nodes, edge_fields=edges
        )

    def require_valid_edges(self) -> None:
        """Refuse edges that name no node or join two graphs, as `graphs` does."""
        if self.local:
            return  # `counted_through` has looked.
        if len(self.sizes) > 1 or self.ends.astype(np.uint64).max(initial=0) >= self.num_nodes:
            checked_ends(self.offsets, self.ends[0], self.ends[1])

    def feature_rows(self, level: Level) -> Tensor:
        """Return all features of the nodes or edges side by side, as floats on the CPU."""
        dtype = torch.get_default_dtype()
        columns = [as_rows(name, self.fields[name], dtype).cpu() for name in self._features(level)]
        return torch.cat([torch.empty(self.count(level), 0), *columns], dim=1)

    def count(self, level: Level) -> int:
        """Return the number of nodes, or of columns of ``edge_index``."""
        return self.num_nodes if level == "node" else self.ends.shape[1]

    def add(self, level: Level, name: str | None, values: Tensor) -> None:
        """Store rows for the nodes or edges under a name; under None, append them as PyG does."""
        appending, name = name is None, name or FEATURES[level][0]
        if appending and name in self.fields:
            old = as_rows(name, self.fields[name], values.dtype)
            if old.shape[0] != values.shape[0]:
                raise InputError(f"{name} has {len(old):,} rows for {len(values):,} {level}s")
            values = torch.cat([old, values.to(old)], dim=1)
        self.put(name, values, None if self.slices is None else self.offsets_of(level))

    def put(self, name: str, values: Tensor, offsets: Array | None) -> None:
        """Store a field that holds no node numbers, given where each graph's part starts."""
        anchor: Any = self.fields.get("edge_index", self.fields.get("x"))
        self.fields[name] = values if getattr(anchor, "is_cpu", True) else values.to(anchor.device)
        if self.slices is not None:
            self.slices[name] = torch.from_numpy(np.array(offsets, np.int64))
            if not self.local:
                self.data._inc_dict[name] = None

    def put_pairs(self, name: str, ends: Array, offsets: Array) -> None:
        """Store pairs of nodes, counted through all graphs, in the shape of ``edge_index``."""
        if self.local:
            ends = ends - self.offsets[:-1].repeat(np.diff(offsets))
        self.put(name, torch.from_numpy(np.ascontiguousarray(ends, np.int64)), offsets)
        if self.slices is not None and not self.local:
            self.note_increments(name, self.offsets)

    def note_increments(self, name: str, offsets: Array) -> None:
        """Tell a batch what it added to the node numbers in a field, so that it can come apart."""
        if self.slices is not None:
            self.data._inc_dict[name] = torch.from_numpy(offsets[:-1].astype(np.int64))

    def drop_features(self, level: Level) -> None:
        """Remove the fields that `feature_rows` returns."""
        for name in self._features(level):
            del self.fields[name]
            if self.slices is not None:
                self.slices.pop(name, None)

    def offsets_of(self, level: Level) -> Array:
        """Return where the nodes or the edges of each graph start."""
        if level == "node":
            return self.offsets
        if self.local and self.slices is not None:
            return as_array(self.slices.get("edge_index", np.zeros(len(self.sizes) + 1, np.int64)))
        # A batch's slices are stale if edges were dropped after batching.
        owners = self.offsets.searchsorted(self.ends[0], side="right") - 1
        return offsets_of(np.bincount(owners, minlength=len(self.sizes)))

    def level(self, name: str) -> Level | None:
        """Tell a field's items by its length. As in PyG, "edge" in its name settles a tie."""
        value = self.fields[name]
        if holds_nodes(name, value) or not isinstance(value, Tensor) or not value.dim():
            return None
        length = value.shape[0]
        if name.rpartition("_")[2] == "ptr" or (name == "y" and length == len(self.sizes)):
            return None
        levels: tuple[Level, Level] = ("edge", "node") if "edge" in name else ("node", "edge")
        parts = None if self.slices is None or not self.local else self.slices.get(name)
        for level in levels:
            if length == self.count(level) and (
                parts is None or np.array_equal(parts, self.offsets_of(level))
            ):
                return level
        return None

    def _features(self, level: Level) -> list[str]:
        return [name for name in FEATURES[level] if name in self.fields]


def require_homogeneous(data: Any) -> Any:
    """Return the store of a ``Data``, or refuse something else."""
    store = getattr(data, "__dict__", {}).get("_store")
    if store is None:
        raise InputError(
            f"a transform takes a PyG Data or Batch, not a {type(data).__name__}: use apply_to for "
            "a data set, to_homogeneous() for HeteroData, and as_dataset for other graphs"
        )
    return store


def holds_nodes(name: str, value: Any) -> bool:
    """Whether batching adds node counts to a field, by PyG's rule of names."""
    return ("index" in name or name == "face") and isinstance(value, Tensor)
