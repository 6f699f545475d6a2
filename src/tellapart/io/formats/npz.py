"""One graph in NumPy's ``.npz``, under the names that the common collections use."""

from collections.abc import Hashable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, cast

import numpy as np
import scipy.sparse

from tellapart.graphs.annotations import Source
from tellapart.graphs.building import from_edges, node_offsets
from tellapart.graphs.digests import canonical
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field, Labels
from tellapart.io.annotating import annotate_with
from tellapart.io.formats.edgelist import BARE
from tellapart.io.formats.npy import read_array
from tellapart.io.memory import matrices
from tellapart.io.options import Options
from tellapart.io.sources import Folder
from tellapart.io.tables.vocabulary import part_name, words
from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import InputError

_NODE_FEATURES = ("node_features", "node_feat", "x", "features", "attr_matrix")
_EDGE_FEATURES = ("edge_attr", "edge_feat", "edge_features", "edge_weight", "edge_type")
_TARGETS = ("node_labels", "node_label", "labels", "label", "y", "target")
_CSR = ("data", "indices", "indptr")


class _Arrays:
    """The arrays of an archive, which remembers those that were read."""

    def __init__(self, folder: Folder) -> None:
        self.unread = {path.removesuffix(".npy"): file for path, file in folder.files.items()}

    def take(self, name: str) -> Array:
        if name not in self.unread:
            raise ValueError(f"the array {name} is missing")
        return read_array(self.unread.pop(name))

    def first(self, names: tuple[str, ...]) -> str | None:
        return next((name for name in names if name in self.unread), None)


def read(folder: Folder, options: Options) -> GraphSet:
    """Read edges or a sparse matrix, with any features, classes and masks."""
    arrays, name = _Arrays(folder), Path(folder.name).name
    try:
        node_fields = _node_fields(arrays, options)
        target = arrays.first(_TARGETS)
        targets = None if target is None else np.atleast_1d(arrays.take(target))
        sized = [len(field.values) for field in node_fields] + (
            [] if targets is None else [len(targets)]
        )
        size = next((count for count in sized if count > 1), None)
        if arrays.first(("edges", "edge_index")):
            graphs = _from_edges(arrays, size, node_fields, name, options)
        else:
            graphs = _from_matrix(arrays, node_fields, options)
        parts = {key: arrays.take(key) for key in list(arrays.unread) if part_name(key)}
        graphs = annotate_with(graphs, targets, parts or None, Options())
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(
            str(error) if str(error).startswith(folder.name) else f"{folder.name}: {error}"
        ) from None
    ignored = (*graphs.source.ignored, *arrays.unread)
    return replace(graphs, source=replace(graphs.source, name=name, format="npz", ignored=ignored))


def _node_fields(arrays: _Arrays, options: Options) -> list[Field]:
    if name := arrays.first(_NODE_FEATURES):
        return [options.field(name, np.atleast_1d(arrays.take(name)))]
    if prefix := _sparse_prefix(arrays, ("attr_", "attr_matrix.")):
        matrix = _sparse(arrays, prefix).tocsr()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        return [replace(options.field("attr", matrix.data), values=_sparse_rows(matrix))]
    return []


def _sparse_rows(matrix: Any) -> Labels:
    """Label each row with its columns and its values, which are made canonical all at once."""
    columns, values = tuple(matrix.indices.tolist()), cast(Any, canonical(matrix.data.tolist()))
    rows = [(columns[a:b], values[a:b]) for a, b in pairwise(matrix.indptr.tolist())]
    seen: dict[Hashable, int] = {}
    codes = [seen.setdefault(row, len(seen)) for row in rows]
    return Labels(np.array(codes, np.int32), (list(seen),))


def _from_edges(
    arrays: _Arrays, size: int | None, node_fields: list[Field], name: str, options: Options
) -> GraphSet:
    by_rows = "edge_index" not in arrays.unread
    ends = arrays.take("edges" if by_rows else "edge_index")
    if ends.ndim != 2 or 2 not in ends.shape or ends.dtype.kind not in "iu":
        raise ValueError(
            f"edges must be pairs of integers, not {ends.dtype} in the shape {ends.shape}"
        )
    tails, heads = ends.T if ends.shape[1] == 2 and (by_rows or len(ends) != 2) else ends
    directed = options.directed
    if directed is None and (not by_rows or "directed" in words(name)):
        directed = True
    if "num_nodes" in arrays.unread:
        size = int(arrays.take("num_nodes").item())
    edge_fields = [
        options.field(key, np.atleast_1d(arrays.take(key)), weight=key == "edge_weight")
        for key in _EDGE_FEATURES
        if key in arrays.unread
    ]
    return from_edges(
        [int(ends.max(initial=0)) + 1 if size is None else max(size, 0)],
        tails,
        heads,
        undirected=not directed,
        node_fields=node_fields,
        edge_fields=edge_fields,
        features=options.features,
        merge=not options.multigraph,
        source=Source(name, assumptions=(BARE,) * (directed is None)),
    )


def _from_matrix(arrays: _Arrays, node_fields: list[Field], options: Options) -> GraphSet:
    if dense := arrays.first(("adj", "adjacency", "A")):
        graphs = matrices.from_dense(np.atleast_2d(arrays.take(dense))[None], options)
    elif (prefix := _sparse_prefix(arrays, ("adj_", "adj_matrix.", ""))) is not None:
        graphs = matrices.convert([_sparse(arrays, prefix)], options)
    else:
        known = ", ".join(list(arrays.unread)[:10]) or "no other array"
        raise ValueError(
            f"expected edges, edge_index, adj or a SciPy sparse matrix, but found {known}"
        )
    nodes = from_edges(
        graphs.sizes,
        *np.empty((2, 0), np.int32),
        node_fields=node_fields,
        features=options.features,
        source=graphs.source,
    )
    return replace(graphs, node_labels=nodes.node_labels, source=nodes.source)


def _sparse_prefix(arrays: _Arrays, prefixes: tuple[str, ...]) -> str | None:
    return next((p for p in prefixes if {f"{p}data", f"{p}shape"} <= arrays.unread.keys()), None)


def _sparse(arrays: _Arrays, prefix: str) -> Any:
    layout = (
        arrays.take("format").astype("U").item()
        if not prefix and arrays.first(("format",))
        else "csr"
    )
    arrays.unread.pop("_is_array", None)
    shape = tuple(arrays.take(f"{prefix}shape").reshape(2).astype(np.int64).tolist())
    node_offsets([shape[0]], 0)
    if layout == "coo":
        entries = arrays.take("data"), (arrays.take("row"), arrays.take("col"))
        return scipy.sparse.coo_array(entries, shape=shape)
    if layout not in ("csr", "csc"):
        raise ValueError(f"save the matrix as CSR, CSC or COO, not {layout}")
    kind: Any = scipy.sparse.csr_array if layout == "csr" else scipy.sparse.csc_array
    matrix = kind(tuple(arrays.take(prefix + key) for key in _CSR), shape=shape, copy=True)
    matrix.check_format()
    if (np.diff(matrix.indptr) < 0).any():
        raise ValueError("its sparse matrix is damaged")
    return matrix
