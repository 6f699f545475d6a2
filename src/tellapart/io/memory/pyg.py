"""PyTorch Geometric's ``Data``, ``Batch`` and ``Dataset``."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from tellapart.graphs.annotations import Level, Source, Split, Targets
from tellapart.graphs.building import from_edges, input_rows
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field
from tellapart.io.combining import combine
from tellapart.io.memory.attributes import unknown_attribute
from tellapart.io.memory.pyg_fields import (
    FEATURES,
    Fields,
    concatenate,
    count_nodes,
    counted_through,
    edge_ends,
    graph_sizes,
    storage_of,
)
from tellapart.io.options import Options
from tellapart.io.tables.parts import splits_of_masks
from tellapart.io.tensors import as_array
from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import InputError

_STRUCTURE = ("edge_index", "num_nodes", "batch", "ptr", "y")
_LINK_FIELDS = {"edge_label": 1, "pos_edge_label": 1, "neg_edge_label": 0}
"""PyG's fields for the labels of links, with the label of links that come without one."""


class _UnequalRowsError(Exception):
    """A field's rows are wider in some graphs than in others."""


def convert(objects: Sequence[Any], options: Options) -> GraphSet:
    """Convert data objects, batches and data sets. Like graphs are joined in one step."""
    parts: list[GraphSet] = []
    for names, run in groupby(objects, _field_names):
        if names is None:
            parts += [_from_collection(each, options) for each in run]
            continue
        graphs = list(run)
        try:
            parts.append(_from_graphs(graphs, options))
        except _UnequalRowsError:
            runs = groupby(graphs, lambda graph: _widths(graph, options))
            parts += [_from_graphs(list(alike), options) for _, alike in runs]
    return combine(parts)


def _field_names(data: Any) -> Any:
    """Return the names of the fields of a single graph; None for anything else."""
    store = data.__dict__.get("_store")
    return None if store is None or "batch" in store._mapping else store._mapping.keys()


def _widths(data: Any, options: Options) -> dict[str, Any]:
    fields = data._store._mapping
    return {name: np.shape(fields[name])[1:] for name in _row_names(fields, options)}


def _row_names(store: Fields, options: Options) -> list[str]:
    read = ("y", *_node_names(options), *_edge_names(options))
    return [name for name in store if name in read or name.endswith("_mask")]


def _from_collection(data: Any, options: Options) -> GraphSet:
    if hasattr(type(data), "indices"):
        return _from_dataset(data, options)
    if "_store" not in data.__dict__:
        raise InputError(f"cannot take a {type(data).__name__}: call to_homogeneous() on it first")
    return _from_graphs([data], options)


def _from_dataset(dataset: Any, options: Options) -> GraphSet:
    storage = storage_of(dataset)
    if storage is None or "edge_index" not in storage.slices:
        graphs = convert([dataset[index] for index in range(len(dataset))], options)
    else:
        data, sizes, slices = storage
        store = data._store._mapping
        ends = counted_through(edge_ends(store), sizes, np.diff(as_array(slices["edge_index"])))
        target_counts = np.diff(as_array(slices["y"])) if "y" in slices else None
        graphs = _build(store, sizes, ends, target_counts, options)
    name = getattr(dataset, "name", None)
    name = name if isinstance(name, str) else type(dataset).__name__
    return replace(graphs, source=replace(graphs.source, name=name))


def _from_graphs(graphs: list[Any], options: Options) -> GraphSet:
    """Convert one ``Data`` or ``Batch``, or several ``Data`` with the same fields."""
    stores = [graph._store._mapping for graph in graphs]
    if len(stores) == 1:
        sizes = graph_sizes(graphs[0], stores[0])
        return _build(stores[0], sizes, edge_ends(stores[0]), None, options)
    sizes, joined = np.array(list(map(count_nodes, graphs, stores))), dict(stores[0])
    ends, arc_counts = _join_ends(stores)
    expected = dict.fromkeys(_node_names(options), sizes)
    expected |= dict.fromkeys(_edge_names(options), arc_counts)
    counts = {}
    for name in _row_names(stores[0], options):
        joined[name], counts[name] = _join([store[name] for store in stores])
        if name in expected and (wrong := counts[name] != expected[name]).any():
            at = int(wrong.argmax())
            raise InputError(
                f"{name} of graph {at} has {counts[name][at]} rows, not {expected[name][at]}"
            )
    return _build(joined, sizes, counted_through(ends, sizes, arc_counts), counts.get("y"), options)


def _join_ends(stores: list[Fields]) -> tuple[Array, Array]:
    """Return all graphs' ``edge_index`` end to end, and the number of columns in each."""
    if tensors := _join_tensors([store.get("edge_index") for store in stores], -1):
        return edge_ends({"edge_index": tensors[0]}), tensors[1]
    arrays = list(map(edge_ends, stores))
    return np.concatenate(arrays, 1, dtype=np.int64), np.array([each.shape[1] for each in arrays])


def _join(values: list[Any]) -> tuple[Array, Array]:
    """Return rows end to end, and how many each value has."""
    if tensors := _join_tensors(values, 0):
        return tensors
    arrays = [np.atleast_1d(as_array(value)) for value in values]
    if len({array.shape[1:] for array in arrays}) > 1:
        raise _UnequalRowsError
    return np.concatenate(arrays), np.array(list(map(len, arrays)))


def _join_tensors(values: list[Any], axis: int) -> tuple[Array, Array] | None:
    """Join tensors that fit together and are of one type: PyTorch would round mixed ones."""
    if {getattr(value, "dtype", None) for value in values} != {getattr(values[0], "dtype", 0)}:
        return None
    try:
        joined, lengths = concatenate(values, axis)
    except (IndexError, RuntimeError, TypeError):
        return None
    return as_array(joined), lengths


def _build(
    store: Fields, sizes: Array, ends: Array, target_counts: Array | None, options: Options
) -> GraphSet:
    """Build from fields that lie end to end. ``ends`` counts nodes through all graphs."""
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
    return options.node_attr or FEATURES["node"]


def _edge_names(options: Options) -> tuple[str, ...]:
    if options.edge_attr:
        return options.edge_names
    usual = FEATURES["edge"]
    return usual if options.weight in (None, *usual) else (*usual, options.weight)


def _field(store: Fields, name: str, options: Options) -> Field:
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
