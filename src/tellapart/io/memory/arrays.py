"""NumPy arrays, PyTorch tensors and plain lists: rows of edges, or dense adjacency matrices."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.building import from_edges
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field
from tellapart.io.combining import combine, with_one_way_noted
from tellapart.io.memory import matrices
from tellapart.io.memory.attributes import attribute_fields
from tellapart.io.options import Options
from tellapart.io.tables.ids import keys_of, number_nodes
from tellapart.io.tensors import as_array
from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import InputError, require_choice, require_count

_LAYOUTS = ("matrix", "edges", "edge-index")


def convert(arrays: Sequence[Any], options: Options) -> GraphSet:
    """Convert arrays or tensors, each one graph or a stack of matrices."""
    return combine([_from_array(array, options) for array in arrays])


def convert_rows(rows: list[Any], options: Options) -> GraphSet:
    """Convert a list of rows. Tuples are edges; lists are read like the array that they spell."""
    widths = {len(row) if hasattr(row, "__len__") else 0 for row in rows}
    if len(widths) > 1:
        raise InputError("the rows differ in length: give every edge as (u, v) or (u, v, weight)")
    if (
        options.format is None
        and widths <= {2, 3}
        and (isinstance(rows[0], tuple) or widths == {2})
    ):
        options = replace(options, format="edges")
    if options.format == "edges" and widths <= {2, 3}:
        return _from_columns([list(column) for column in zip(*rows, strict=True)], options)
    array = np.array(rows)
    return _from_array(array if array.dtype.kind in "biuf" else np.array(rows, object), options)


def _from_array(array: Any, options: Options) -> GraphSet:
    is_tensor = hasattr(array, "detach")
    if is_tensor and "sparse" in str(array.layout):
        from scipy.sparse import coo_array

        entries = array.to_sparse_coo().coalesce()
        parts = as_array(entries.values()), tuple(as_array(entries.indices()))
        return matrices.convert([coo_array(parts, shape=tuple(array.shape))], options)
    array = as_array(array)
    if array.ndim == 3 and array.shape[1] == array.shape[2] and options.format in (None, "matrix"):
        return matrices.from_dense(array, options)
    if array.ndim != 2:
        raise _wrong_shape(array)
    layout = options.format or _layout(array, is_tensor)
    require_choice("format for an array", layout, _LAYOUTS)
    if layout == "matrix":
        return matrices.from_dense(array[None], options)
    columns = array.T if layout == "edges" else array
    if len(columns) not in (2, 3):
        raise _wrong_shape(array)
    return _from_columns(list(columns), options)


def _layout(array: Array, is_tensor: bool) -> str:
    rows, columns = array.shape
    if array.dtype.kind not in "biuf":
        return "edge-index" if rows == 2 and columns != 2 else "edges"
    if rows != columns:
        return "edge-index" if rows == 2 and (columns != 3 or array.dtype.kind != "f") else "edges"
    if rows != 2 or array.dtype.kind in "bf" or array.tolist() == [[0, 1], [1, 0]]:
        return "matrix"
    if is_tensor:
        return "edge-index"
    raise InputError(
        "a 2 by 2 array of integers can be read in three ways: pass it to as_graphs with "
        'format="matrix", "edges" (one a row) or "edge-index" (one a column)'
    )


def _wrong_shape(array: Array) -> InputError:
    return InputError(
        f"an array of shape {array.shape} is no graph: give a square adjacency matrix, or edges in "
        "the shape (edges, 2), (2, edges) or, with weights, (edges, 3)"
    )


def _from_columns(columns: list[Any], options: Options) -> GraphSet:
    fields: list[Field] = []
    if len(columns) == 3 and len(columns[2]) and isinstance(columns[2][0], dict):
        fields = attribute_fields([], columns[2], options)["edge_fields"]
    elif options.edge_names:
        raise InputError("these edges have no attributes: leave out edge_attr and weight")
    elif len(columns) == 3:
        third = columns[2]
        is_number = isinstance(third, np.ndarray) and third.dtype.kind in "biuf"
        is_number = is_number or all(isinstance(value, Real) for value in third)
        fields = [options.field("weights" if is_number else "labels", third, is_number)]
    tails, heads = _whole(columns[0]), _whole(columns[1])
    size, ids, notes = _positions(tails, heads, options), None, []
    if size is None:
        if isinstance(tails, np.ndarray):
            notes.append("The ids are far apart, so only those that occur in an edge are nodes.")
        ids, tails, heads = number_nodes(keys_of(tails, heads))
        size = len(ids)
    graphs = from_edges(
        [size],
        tails,
        heads,
        undirected=options.directed is False,
        both_ways=options.directed is False,
        edge_fields=fields,
        features=options.features,
        source=Source("edges", "edge array", notes=tuple(notes)),
        node_ids=ids,
    )
    return graphs if options.directed is not None else with_one_way_noted(graphs)


def _whole(ends: Any) -> Any:
    """Return ends as int64 if they are numbers that fit, and otherwise as a list of names."""
    if isinstance(ends, list) or ends.dtype.kind not in "biuf":
        names = [end.item() if getattr(end, "ndim", None) == 0 else end for end in ends]
        if not set(map(type, names)) <= {int, float} or max(map(abs, names), default=0) >= 2**63:
            return names
        ends = np.array(names)
    if (
        ends.dtype.kind == "f"
        and not (whole := (np.floor(ends) == ends) & (abs(ends) <= 2**53)).all()
    ):
        row = int(whole.argmin())
        raise InputError(f"edge {row} names node {ends[row]}: nodes must be whole numbers or names")
    if ends.dtype == np.uint64 and ends.max(initial=0) >= 2**63:
        return ends.tolist()
    return ends if ends.dtype.kind == "i" else ends.astype(np.int64)


def _positions(tails: Any, heads: Any, options: Options) -> int | None:
    """Return the number of nodes if the ends are positions, and None if they are names."""
    numeric = isinstance(tails, np.ndarray) and isinstance(heads, np.ndarray)
    if options.num_nodes is not None:
        if not numeric:
            raise InputError("num_nodes needs edges that name nodes by position, from 0")
        return require_count("num_nodes", options.num_nodes)
    if not numeric or min(tails.min(initial=0), heads.min(initial=0)) < 0:
        return None
    size = int(max(tails.max(initial=-1), heads.max(initial=-1))) + 1
    return size if size <= 2**16 + 16 * len(tails) else None
