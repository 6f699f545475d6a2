"""`Joined`: one graph, a batch or a whole data set, as fields that lie end to end."""

from typing import Any, Literal, TypeAlias

import numpy as np
import torch
from torch import Tensor

from tellapart.graphs.arcs import Arcs
from tellapart.graphs.building import from_edges
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field
from tellapart.io.columns import as_array
from tellapart.runtime.arrays import Array, Indices, offsets_of, owners_of
from tellapart.runtime.errors import InputError
from tellapart.transforms.edge_kernels import sort_small_graph
from tellapart.transforms.values import as_rows

Level: TypeAlias = Literal["node", "edge"]

FEATURES = {
    "node": ("x", "z", "pos", "node_type"),
    "edge": ("edge_attr", "edge_weight", "edge_type"),
}
"""The fields that `tellapart.as_graphs` counts as features. Appended values go to the first."""

_NO_EDGES = np.empty((2, 0), np.int64)
_SMALL = 2**10


class Joined:
    """A shallow copy of PyG data, to be changed in place, with what divides it into graphs.

    Attributes
    ----------
    data, fields
        The ``Data``, and its mapping of names to values.
    sizes
        The number of nodes in each graph.
    slices
        For each field, where each graph's part starts; None if that is not kept.
    ends
        ``edge_index``, with nodes counted through all graphs.
    """

    def __init__(
        self, data: Any, sizes: Array, slices: dict[str, Any] | None = None, local: bool = False
    ) -> None:
        """``local`` says that the fields count each graph's nodes from 0, as data sets do."""
        self.data, self.sizes, self.slices, self._local = data, sizes, slices, local
        self.fields: dict[str, Any] = data._store._mapping
        self.ends = self._read_ends()

    @staticmethod
    def of(data: Any) -> "Joined":
        """Take a shallow copy of a ``Data`` or a ``Batch``."""
        store = require_homogeneous(data)
        fields = store._mapping
        if "batch" not in fields:
            return Joined(data, np.array([count_nodes(data, fields)]))
        if "ptr" in fields:
            sizes = np.diff(as_array(fields["ptr"]))
        else:
            owners = as_array(fields["batch"])
            if (owners[1:] < owners[:-1]).any():
                raise InputError("the nodes of this batch are not in the order of their graphs")
            sizes = np.bincount(owners)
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
        if len(self.sizes) == 1 and not labelled and "edge_weight" not in self.fields:
            small = _small_graph(self.sizes.item(), self.ends)
            if small is not None:
                return small
        nodes, edges = [], []
        if "edge_weight" in self.fields:
            edges.append(Field("edge_weight", as_array(self.fields["edge_weight"]), weight=True))
        if labelled:
            nodes = [Field(name, as_array(self.fields[name])) for name in self._features("node")]
            others = [name for name in self._features("edge") if name != "edge_weight"]
            edges += [Field(name, as_array(self.fields[name])) for name in others]
        return from_edges(self.sizes, *self.ends, node_fields=nodes, edge_fields=edges)

    def feature_rows(self, level: Level) -> Tensor:
        """Return all features of the nodes or edges side by side, as floats on the CPU."""
        dtype = torch.get_default_dtype()
        columns = [as_rows(name, self.fields[name], dtype).cpu() for name in self._features(level)]
        return torch.cat([torch.empty(self.count(level), 0), *columns], dim=1)

    def count(self, level: Level) -> int:
        """Return the number of nodes, or of columns of ``edge_index``."""
        return int(self.sizes.sum()) if level == "node" else self.ends.shape[1]

    def add(self, level: Level, name: str | None, values: Tensor) -> None:
        """Store rows for the nodes or edges under a name; under None, append them as PyG does."""
        appending, name = name is None, name or FEATURES[level][0]
        if appending and name in self.fields:
            old = as_rows(name, self.fields[name], values.dtype)
            if len(old) != len(values):
                raise InputError(f"{name} has {len(old):,} rows for {len(values):,} {level}s")
            values = torch.cat([old, values.to(old)], dim=1)
        self.put(name, values, None if self.slices is None else self._offsets_of(level))

    def put(self, name: str, values: Tensor, offsets: Array | None) -> None:
        """Store a field that holds no node numbers, given where each graph's part starts."""
        anchor = self.fields.get("edge_index", self.fields.get("x"))
        self.fields[name] = values if anchor is None else values.to(anchor.device)
        if self.slices is not None:
            self.slices[name] = torch.tensor(offsets, dtype=torch.long)
            if not self._local:
                self.data._inc_dict[name] = None

    def put_pairs(self, name: str, ends: Array, offsets: Array) -> None:
        """Store pairs of nodes, counted through all graphs, in the shape of ``edge_index``."""
        if self._local:
            ends = ends - self.offsets[:-1].repeat(np.diff(offsets))
        self.put(name, torch.from_numpy(ends.astype(np.int64, order="C")), offsets)
        if self.slices is not None and not self._local:
            self.data._inc_dict[name] = torch.tensor(self.offsets[:-1], dtype=torch.long)

    def rebuild(self, sizes: Array, ends: Array, edge_sources: Array | None) -> Array:
        """Give each graph more nodes after its own, and new edges. Return the order of the edges.

        Each edge copies the fields of its source, an old edge. Added nodes, and edges whose source
        is -1, get zeros and a weight of 1. Without sources, the old edges keep their fields, and
        move to ``input_edge_index``.
        """
        offsets, moved = offsets_of(sizes), self.moved(sizes)
        owners = owners_of(offsets)
        node_sources = np.full(len(owners), -1)
        node_sources[moved] = np.arange(len(moved))
        order: Array = owners[ends[0]].argsort(kind="stable")
        edge_offsets = offsets_of(np.bincount(owners[ends[0]], minlength=len(sizes)))
        plans: dict[Level | None, tuple[Array, Array]] = {"node": (node_sources, offsets)}
        if edge_sources is None:
            self.put_pairs("input_edge_index", self.ends, self._offsets_of("edge"))
        else:
            plans["edge"] = edge_sources[order], edge_offsets
        levels = {name: self.level(name) for name in self.fields}
        for name, level in levels.items():
            if level in plans:
                sources, starts = plans[level]
                self.put(name, _gather(self.fields[name], sources, name == "edge_weight"), starts)
            elif not self._local and len(sizes) > 1 and _holds_nodes(name, self.fields[name]):
                self._renumber(name, moved, offsets)
        self._resize(sizes, owners)
        self.ends = ends[:, order]
        self.put_pairs("edge_index", self.ends, edge_offsets)
        return order

    def moved(self, sizes: Array) -> Array:
        """Return the new number of each node, once the graphs have grown to these sizes."""
        shifts = (offsets_of(sizes) - self.offsets)[:-1].repeat(self.sizes)
        moved: Array = np.arange(len(shifts)) + shifts
        return moved

    def drop_features(self, level: Level) -> None:
        """Remove the fields that `feature_rows` returns."""
        for name in self._features(level):
            del self.fields[name]
            if self.slices is not None:
                self.slices.pop(name, None)

    def _features(self, level: Level) -> list[str]:
        return [name for name in FEATURES[level] if name in self.fields]

    def _read_ends(self) -> Array:
        if "edge_index" not in self.fields:
            if "adj_t" in self.fields or "adj" in self.fields:
                raise InputError("this transform needs edge_index: put it before ToSparseTensor")
            return _NO_EDGES
        ends: Array = as_array(self.fields["edge_index"])
        if not ends.size:
            return _NO_EDGES
        if ends.shape[:-1] != (2,) or ends.dtype.kind not in "iu":
            raise InputError(
                "edge_index must hold integers in the shape (2, edges), "
                f"not {ends.dtype} in {ends.shape}"
            )
        if self._local:
            counts = np.diff(self._offsets_of("edge"))
            if (outside := (ends < 0) | (ends >= self.sizes.repeat(counts))).any():
                graph = owners_of(offsets_of(counts))[outside.any(axis=0).argmax()]
                raise InputError(
                    f"edge_index of graph {graph} names a node outside its {self.sizes[graph]}"
                )
            ends = ends + self.offsets[:-1].repeat(counts)
        return ends

    def _offsets_of(self, level: Level) -> Array:
        if level == "node":
            return self.offsets
        if self._local and self.slices is not None:
            return as_array(self.slices.get("edge_index", np.zeros(len(self.sizes) + 1, np.int64)))
        # A batch's slices are stale if edges were dropped after batching.
        owners = self.offsets.searchsorted(self.ends[0], side="right") - 1
        return offsets_of(np.bincount(owners, minlength=len(self.sizes)))

    def level(self, name: str) -> Level | None:
        """Tell a field's items by its length. As in PyG, "edge" in its name settles a tie."""
        value = self.fields[name]
        if not isinstance(value, Tensor) or not value.dim() or _holds_nodes(name, value):
            return None
        if name in ("batch", "ptr") or (name == "y" and len(value) == len(self.sizes)):
            return None
        levels: tuple[Level, Level] = ("edge", "node") if "edge" in name else ("node", "edge")
        parts = None if self.slices is None or not self._local else self.slices.get(name)
        for level in levels:
            if len(value) == self.count(level) and (
                parts is None or np.array_equal(parts, self._offsets_of(level))
            ):
                return level
        return None

    def _renumber(self, name: str, moved: Array, offsets: Array) -> None:
        old = self.fields[name]
        self.fields[name] = torch.from_numpy(moved).to(old)[old]
        if self.slices is not None:
            self.data._inc_dict[name] = torch.tensor(offsets[:-1], dtype=torch.long)

    def _resize(self, sizes: Array, owners: Array) -> None:
        self.sizes = sizes
        if "num_nodes" in self.fields or "x" not in self.fields:
            self.fields["num_nodes"] = len(owners)
            if self.slices is not None:
                self.data._store._num_nodes = sizes.tolist()
        for name, values in (("batch", owners), ("ptr", self.offsets)):
            if name in self.fields:
                self.fields[name] = torch.tensor(values).to(self.fields[name])


def require_homogeneous(data: Any) -> Any:
    """Return the store of a ``Data``, or refuse something else."""
    store = getattr(data, "__dict__", {}).get("_store")
    if store is None:
        raise InputError(
            f"a transform takes a PyG Data or Batch, not a {type(data).__name__}: use apply_to for "
            "a data set, to_homogeneous() for HeteroData, and as_dataset for other graphs"
        )
    return store


def count_nodes(data: Any, fields: dict[str, Any]) -> int:
    """Return ``data.num_nodes``, sooner in the usual cases."""
    if "num_nodes" in fields:
        return int(fields["num_nodes"])
    count: int = fields["x"].shape[0] if "x" in fields else data.num_nodes or 0
    return count


def _small_graph(size: int, ends: Array) -> GraphSet | None:
    """Build an unlabelled graph as `from_edges` would, but sooner; None unless small and valid."""
    count = ends.shape[1]
    if not (0 < count < _SMALL and 0 < size < _SMALL):
        return None
    ends, indptr = np.ascontiguousarray(ends, np.int64), np.empty(size + 1, np.int32)
    indices, places = np.empty(count, np.int32), np.empty(count, np.int32)
    keys, work = np.empty(count, np.int64), np.zeros(2 * size + 3, np.int32)
    if not sort_small_graph(ends, indptr, indices, places, keys, work):
        return None
    return GraphSet(np.array((0, size), np.int32), Arcs(indptr, indices), input_arcs=places)


def _holds_nodes(name: str, value: Any) -> bool:
    """Whether batching adds node counts to a field, by PyG's rule of names."""
    return ("index" in name or name == "face") and isinstance(value, Tensor)


def _gather(rows: Tensor, sources: Array, fill: int) -> Tensor:
    rows = rows.to_dense()
    padded = torch.cat([rows, rows.new_full((1, *rows.shape[1:]), fill)])
    return padded[torch.from_numpy(sources).to(rows.device, torch.long)]
