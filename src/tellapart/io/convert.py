"""`as_graphs`: in-memory objects as a `GraphSet`."""

import importlib
import os
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache, lru_cache
from itertools import groupby
from typing import Any, Protocol, cast

import numpy as np

from tellapart.graphs.building import FEATURES, Features
from tellapart.graphs.graphset import GraphSet
from tellapart.io.combining import combine, symmetrize, without_features
from tellapart.io.options import Names, Options, as_names
from tellapart.runtime.errors import InputError, require_choice

_DEFAULTS = Options()
# Objects are known by the names of their classes, so that no library is imported to ask.
_CONVERTERS = {
    ("networkx", "Graph"): "networkx",
    ("torch_geometric", "BaseData"): "pyg",
    ("torch_geometric", "Dataset"): "pyg",
    ("scipy", "_spbase"): "matrices",
    ("numpy", "ndarray"): "arrays",
    ("torch", "Tensor"): "arrays",
    ("igraph", "Graph"): "igraph",
    ("rustworkx", "PyGraph"): "rustworkx",
    ("rustworkx", "PyDiGraph"): "rustworkx",
    ("rdkit", "Mol"): "rdkit",
    ("pandas", "DataFrame"): "frames",
    ("polars", "DataFrame"): "frames",
}
_ATTRIBUTES = ("node_attr", "edge_attr", "weight")
_OWN_OPTIONS = {
    **dict.fromkeys(("networkx", "pyg", "igraph", "rustworkx"), _ATTRIBUTES),
    "arrays": ("format", "num_nodes"),
    "rows": ("format", "num_nodes", "edge_attr", "weight"),
    "frames": ("format", "columns", "edge_attr", "weight"),
}


class _Converter(Protocol):
    """What each module under ``memory`` offers."""

    __name__: str

    def convert(self, objects: Sequence[Any], options: Options) -> GraphSet: ...


def as_graphs(
    data: Any,
    *,
    node_attr: Names = None,
    edge_attr: Names = None,
    weight: str | int | None = None,
    features: Features = "all",
    directed: bool | None = None,
    format: str | None = None,
    num_nodes: int | None = None,
    columns: Names = None,
) -> GraphSet:
    """Return graphs of any supported kind as a `GraphSet`.

    Input is taken as it is: a repeated row is a parallel edge, and arcs that are all reciprocated
    with equal labels make an undirected graph. Nodes and graphs keep their order. Time and memory
    are linear in the size of the input.

    Parameters
    ----------
    data
        A networkx, igraph or rustworkx graph; a PyG ``Data``, ``Batch`` or ``Dataset``; an RDKit
        molecule; a sparse or dense adjacency matrix; an array, list or data frame of edges; a path,
        which goes to `read`; or any iterable of these. A `GraphSet` is returned as it is.
    node_attr, edge_attr
        The attributes or columns that are features. networkx, igraph and rustworkx graphs have no
        others. For PyG they take the place of the usual fields.
    weight
        The edge attribute that holds weights. One named ``"weight"`` in ``edge_attr`` does too.
    features
        ``"all"``; ``"labels"``, which leaves out real-valued attributes; or ``"none"``.
    directed
        ``False`` adds each missing reverse arc.
    format
        For an array whose shape leaves it open: ``"matrix"``, ``"edges"`` (one edge a row) or
        ``"edge-index"`` (one edge a column). For a path, as in `read`.
    num_nodes
        For an array or list of edges: the number of nodes, if the last ones have no edge.
    columns
        For a data frame: the two columns that hold the ends of the edges.

    Examples
    --------
    >>> import tellapart as ta
    >>> ta.as_graphs([(0, 1), (1, 2)], directed=False)
    GraphSet(1 graphs, 3 nodes, 2 edges)
    >>> import networkx as nx
    >>> ta.as_graphs([nx.karate_club_graph(), nx.karate_club_graph()], node_attr="club")
    GraphSet(2 graphs, 68 nodes, 156 edges)
    """
    named = (node_attr, edge_attr, weight, directed, format, num_nodes, columns)
    if features == "all" and named.count(None) == len(named):
        if isinstance(data, GraphSet):
            return data
        options = _DEFAULTS
    else:
        options = Options(
            format,
            features,
            as_names(node_attr),
            as_names(edge_attr),
            weight,
            directed,
            num_nodes=num_nodes,
            columns=as_names(columns),
        )
    graphs = _convert(data, options)
    return symmetrize(graphs) if directed is False else graphs


def _convert(data: Any, options: Options) -> GraphSet:
    if isinstance(data, np.ndarray) and data.dtype == object and data.ndim == 1:
        data = data.tolist()  # As scikit-learn holds a list of graphs.
    if (converter := _converter(data)) is not None:
        return _apply(converter, [data], options)
    if isinstance(data, GraphSet):
        _refuse_unused("GraphSet", data, options)
        return _with_features(data, options)
    if isinstance(data, str | os.PathLike):
        from tellapart.io.reading import read_with

        return read_with(data, options)
    is_edge_view = isinstance(data, Set)  # networkx's is a mapping as well.
    if (isinstance(data, Mapping | bytes) and not is_edge_view) or not (
        isinstance(data, Iterable) or hasattr(data, "__getitem__")
    ):
        raise InputError(
            f"cannot take {'None' if data is None else f'a {type(data).__name__}'} as graphs: give "
            "graph objects, an adjacency matrix, an array of edges, a path, or a list of these"
        )
    # Called, an edge view leaves out the keys of a multigraph, which would pass for weights.
    items = list(data() if is_edge_view and callable(data) else data)
    if items and (_is_row(items[0]) or all(map(_joins_tuples, items))):
        from tellapart.io.memory.arrays import convert_rows

        _refuse_unused("rows", data, options)
        return convert_rows(items, options)
    parts = []
    for converter, run in groupby(items, _converter):
        if converter is None:
            parts += [_convert(item, options) for item in run]
        else:
            parts.append(_apply(converter, list(run), options))
    return combine(parts)


def _apply(converter: _Converter, objects: list[Any], options: Options) -> GraphSet:
    if options is not _DEFAULTS:
        _refuse_unused(converter.__name__.rpartition(".")[2], objects[0], options)
    return converter.convert(objects, options)


def _refuse_unused(kind: str, data: Any, options: Options) -> None:
    """Refuse an option that would have no effect on this kind of object."""
    for name in _unused_options(kind):
        if getattr(options, name) not in (None, ()):
            raise InputError(f"{name} does not apply to this {type(data).__name__}: leave it out")


@cache
def _unused_options(kind: str) -> list[str]:
    every = (*_ATTRIBUTES, "format", "num_nodes", "columns")
    return [name for name in every if name not in _OWN_OPTIONS.get(kind, ())]


def _is_row(item: Any) -> bool:
    """Whether an item of a list is an edge or a row of a matrix, rather than a graph."""
    if isinstance(item, list | tuple):
        return len(item) > 0 and not any(map(_holds_more, item[:2]))
    return getattr(item, "ndim", None) == 1


def _joins_tuples(item: Any) -> bool:
    """Whether an item is an edge between nodes that are tuples, as those of a grid are."""
    return type(item) is tuple and len(item) == 2 and tuple in map(type, item)


def _holds_more(item: Any) -> bool:
    if isinstance(item, list | tuple | GraphSet):
        return True
    return _converter(item) is not None and getattr(item, "ndim", None) != 0


def _with_features(graphs: GraphSet, options: Options) -> GraphSet:
    require_choice("features", options.features, FEATURES)
    if options.features == "all" or (graphs.node_labels is None and graphs.arcs.labels is None):
        return graphs
    if options.features == "labels":
        raise InputError('a GraphSet has joined its features: read it again with features="labels"')
    return without_features(graphs)


def _converter(item: object) -> _Converter | None:
    kind: Any = type(item)
    return _converter_of_type(kind)


@lru_cache(maxsize=256)
def _converter_of_type(kind: type) -> _Converter | None:
    for base in kind.__mro__:
        if name := _CONVERTERS.get((base.__module__.partition(".")[0], base.__name__)):
            return cast(_Converter, importlib.import_module(f"tellapart.io.memory.{name}"))
    return None
