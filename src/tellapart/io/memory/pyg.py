"""PyTorch Geometric's ``Data``, ``Batch`` and ``Dataset``."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from tellapart.graphs.annotations import Level, Source, Split, Targets
from tellapart.graphs.building import from_edges, input_rows
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field
from tellapart.io.columns import as_array
from tellapart.io.combining import combine
from tellapart.io.labelling import splits_of_masks
from tellapart.io.memory.attributes import unknown_attribute
from tellapart.io.options import Options
from tellapart.runtime.arrays import Array, offsets_of
from tellapart.runtime.errors import InputError

_NODE_FIELDS = ("x", "z", "pos", "node_type")
_EDGE_FIELDS = ("edge_attr", "edge_weight", "edge_type")
_STRUCTURE = ("edge_index", "num_nodes", "_num_nodes", "batch", "ptr", "y")
_LINK_FIELDS = {"edge_label": 1, "pos_edge_label": 1, "neg_edge_label": 0}
"""PyG's fields for the labels of links, with the label of links that come without one."""
_NO_EDGES = np.empty((2, 0), np.int32)

Store = Mapping[str, Any]


def convert(objects: Sequence[Any], options: Options) -> GraphSet:
    """Convert data objects, batches and data sets. Like graphs are joined in one step."""
    parts: list[GraphSet] = []
    for is_graph, run in groupby(objects, _is_one_graph):
        if is_graph:
            stores = groupby(map(_store, run), lambda store: _layout(store, options))
            parts += [_from_stores(list(alike), options) for _, alike in stores]
        else:
            parts += [_from_collection(each, options) for each in run]
    return combine(parts)


def _is_one_graph(data: Any) -> bool:
    store = data.__dict__.get("_store")
    return store is not None and "batch" not in store._mapping


def _store(data: Any) -> dict[str, Any]:
    """Return the fields of a ``Data``, with ``num_nodes`` always among them."""
    store = dict(data._store._mapping)
    if "edge_index" not in store and (
        name := next((n for n in ("adj_t", "adj") if n in store), None)
    ):
        raise InputError(
            f"this Data holds its edges in {name}: convert it before ToSparseTensor, or pass "
            "remove_edge_index=False to that transform"
        )
    if "num_nodes" not in store:
        sized = store.get("x", store.get("pos", store.get("z")))
        store["num_nodes"] = (data.num_nodes or 0) if sized is None else sized.shape[0]
    return store


def _layout(store: Store, options: Options) -> list[Any]:
    names = ("edge_index", "y", *_node_names(options), *_edge_names(options))
    shapes = [getattr(store[name], "shape", ())[1:] for name in names[1:] if name in store]
    return [*shapes, *(name for name in store if name in names or name.endswith("_mask"))]


def _from_collection(data: Any, options: Options) -> GraphSet:
    if hasattr(type(data), "indices"):
        return _from_dataset(data, options)
    if "_store" not in data.__dict__:
        raise InputError(f"cannot take a {type(data).__name__}: call to_homogeneous() on it first")
    store = _store(data)
    if "ptr" in store:
        sizes = np.diff(as_array(store["ptr"]))
    else:
        owners = as_array(store["batch"])
        if (owners[1:] < owners[:-1]).any():
            raise InputError("the nodes of this batch are not in the order of their graphs")
        sizes = np.bincount(owners)
    return _build(store, sizes, None, None, options)


def _from_dataset(dataset: Any, options: Options) -> GraphSet:
    graphs = _from_storage(dataset, options)
    if graphs is None:
        graphs = convert([dataset[index] for index in range(len(dataset))], options)
    name = getattr(dataset, "name", None)
    name = name if isinstance(name, str) else type(dataset).__name__
    return replace(graphs, graph_ids=None, source=replace(graphs.source, name=name))


def _from_storage(dataset: Any, options: Options) -> GraphSet | None:
    """Convert an ``InMemoryDataset`` from its joined tensors, if they are what indexing gives."""
    kind, slices = type(dataset), dataset.__dict__.get("slices")
    owners = {getattr(kind, name).__qualname__ for name in ("get", "__getitem__")}
    if (
        owners != {"InMemoryDataset.get", "Dataset.__getitem__"}
        or dataset.transform is not None
        or not slices
        or not _is_one_graph(dataset._data)
        or 16 * len(dataset) < dataset.len()
    ):
        return None
    store = {**dataset._data._store._mapping}
    sized = next((name for name in ("x", "pos", "z") if name in slices and name in store), None)
    counts = dataset._data._store.__dict__.get("_num_nodes")
    if "edge_index" not in slices or (counts is None and sized is None):
        return None
    sizes = np.diff(as_array(slices[sized])) if counts is None else np.array(counts)
    arc_counts = np.diff(as_array(slices["edge_index"]))
    target_counts = np.diff(as_array(slices["y"])) if "y" in store else None
    graphs = _build(store, sizes, arc_counts, target_counts, options)
    return graphs if dataset._indices is None else graphs[np.asarray(dataset.indices(), np.int64)]


def _from_stores(stores: list[dict[str, Any]], options: Options) -> GraphSet:
    sizes = np.array([int(store["num_nodes"]) for store in stores])
    if len(stores) == 1:
        return _build(stores[0], sizes, None, None, options)
    joined = dict(stores[0])
    arc_counts = np.zeros(len(stores), np.int64)
    if "edge_index" in joined:
        ends = [_ends(store) for store in stores]
        joined["edge_index"], arc_counts = _join(ends, axis=1)
    target_counts = None
    if "y" in joined:
        joined["y"], target_counts = _join([store["y"] for store in stores])
    for names, expected in ((_node_names(options), sizes), (_edge_names(options), arc_counts)):
        for name in joined.keys() & names:
            joined[name], counts = _join([store[name] for store in stores])
            if (counts != expected).any():
                graph = int((counts != expected).argmax())
                raise InputError(
                    f"{name} of graph {graph} has {counts[graph]} rows, not {expected[graph]}"
                )
    for name in stores[0]:
        if name.endswith("_mask"):
            joined[name] = _join([store[name] for store in stores])[0]
    return _build(joined, sizes, arc_counts, target_counts, options)


def _ends(store: Store) -> Any:
    """Return ``edge_index``. An empty one may have any shape and type, as ``tensor([])`` has."""
    ends = store.get("edge_index", _NO_EDGES)
    shape = ends.shape if hasattr(ends, "shape") else np.shape(ends)
    if 0 in shape:
        return _NO_EDGES
    if len(shape) != 2 or shape[0] != 2:
        raise InputError(f"edge_index must be integers of shape (2, edges), not {tuple(shape)}")
    return ends


def _join(values: list[Any], axis: int = 0) -> tuple[Array, Array]:
    """Return values end to end, and the length of each."""
    if len({getattr(value, "dtype", None) for value in values}) == 1 and all(
        hasattr(value, "detach") and value.ndim and not value.is_sparse for value in values
    ):
        joined = as_array(sys.modules["torch"].cat(values, axis))
    else:
        values = [np.atleast_1d(as_array(value)) for value in values]
        joined = np.concatenate(values, axis)
    return joined, np.array([value.shape[axis] for value in values])


def _build(
    store: Store,
    sizes: Array,
    arc_counts: Array | None,
    target_counts: Array | None,
    options: Options,
) -> GraphSet:
    """Build from joined fields. Given ``arc_counts``, each graph counts its nodes from 0."""
    ends = as_array(_ends(store))
    if ends.dtype.kind not in "iu":
        raise InputError(f"edge_index must be integers, not {ends.dtype}")
    if arc_counts is not None:
        if (outside := (ends < 0) | (ends >= sizes.repeat(arc_counts))).any():
            graph = offsets_of(arc_counts).searchsorted(outside.any(axis=0).argmax(), "right") - 1
            raise InputError(f"edge_index of graph {graph} names a node outside its {sizes[graph]}")
        ends = ends + offsets_of(sizes)[:-1].repeat(arc_counts)
    for item, names in (("node", options.node_attr), ("edge", options.edge_names)):
        for name in names:
            if name not in store:
                raise unknown_attribute(name, item, store)
    node_fields = [_field(store, n, options) for n in _node_names(options) if n in store]
    edge_fields = [_field(store, n, options) for n in _edge_names(options) if n in store]
    known = {*_STRUCTURE, *(field.name for field in (*node_fields, *edge_fields))}
    masks = {name: as_array(store[name]) for name in store if name.endswith("_mask")}
    ignored = tuple(name for name in store if name not in known and name not in masks)
    graphs = from_edges(
        sizes,
        ends[0],
        ends[1],
        node_fields=node_fields,
        edge_fields=edge_fields,
        features=options.features,
        source=Source("graphs", "PyG", ignored=ignored),
    )
    if "y" not in store and not masks:
        return graphs
    targets = _targets(graphs, as_array(store["y"]), target_counts) if "y" in store else None
    return replace(graphs, targets=targets, splits=_splits(graphs, masks))


def _node_names(options: Options) -> tuple[str, ...]:
    return options.node_attr or _NODE_FIELDS


def _edge_names(options: Options) -> tuple[str, ...]:
    if options.edge_attr:
        return options.edge_names
    return (
        _EDGE_FIELDS if options.weight in (None, *_EDGE_FIELDS) else (*_EDGE_FIELDS, options.weight)
    )


def _field(store: Store, name: str, options: Options) -> Field:
    values = np.atleast_1d(as_array(store[name]))
    if name == "pos":
        return Field(name, values, real=True)
    weight = options.is_weight(name) or (name == "edge_weight" and options.weight is None)
    return options.field(name, values, weight)


def _targets(graphs: GraphSet, y: Array, counts: Array | None) -> Targets | None:
    """Return ``y`` at the level that its length shows. ``counts`` is its length in each graph."""
    y = np.atleast_1d(y)
    if y.dtype.kind not in "biuf" or not y.size:
        return None
    if len(y) == len(graphs) and (counts is None or (counts == 1).all()):
        return Targets.numeric("graph", y, "y")
    if len(y) == graphs.num_nodes and (counts is None or (counts == graphs.sizes).all()):
        return Targets.numeric("node", y, "y")
    if len(y) == len(graphs.arcs):
        return Targets.numeric("edge", y[input_rows(graphs)], "y")
    if len(y) % len(graphs) == 0 and (counts is None or (counts == counts[0]).all()):
        return Targets.numeric("graph", y.reshape(len(graphs), -1), "y")
    return None


def _splits(graphs: GraphSet, masks: Mapping[str, Array]) -> tuple[Split, ...]:
    levels: tuple[tuple[Level, int], ...] = (("node", graphs.num_nodes), ("graph", len(graphs)))
    for level, count in levels:
        if fitting := {name: mask for name, mask in masks.items() if mask.shape[:1] == (count,)}:
            return splits_of_masks(fitting, level)
    fitting = {
        n: m[input_rows(graphs)] for n, m in masks.items() if m.shape[:1] == (len(graphs.arcs),)
    }
    return splits_of_masks(fitting, "edge")


def target_links(data: Any, graphs: GraphSet) -> tuple[GraphSet, tuple[Array, Array]] | None:
    """Return the target links that PyG's ``RandomLinkSplit`` stored, in either of its forms."""
    ignored = graphs.source.ignored
    names = [name for name in _LINK_FIELDS if f"{name}_index" in ignored]
    if not names:
        return None
    if not hasattr(data, f"{names[0]}_index"):
        raise InputError(
            f"these graphs hold target links in {names[0]}_index: "
            "join them with Batch.from_data_list, or name another task"
        )
    pairs = [as_array(getattr(data, f"{name}_index")).T for name in names]
    labels = [
        as_array(getattr(data, name)) if name in ignored else np.full(len(part), _LINK_FIELDS[name])
        for name, part in zip(names, pairs, strict=True)
    ]
    unused = tuple(name for name in ignored if name.removesuffix("_index") not in names)
    graphs = replace(graphs, source=replace(graphs.source, ignored=unused))
    return graphs, (np.concatenate(pairs), np.concatenate(labels))
