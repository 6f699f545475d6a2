"""pandas and polars data frames with a row for each arc."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.building import from_edges
from tellapart.graphs.graphset import GraphSet
from tellapart.io.combining import combine, with_one_way_noted
from tellapart.io.memory import matrices
from tellapart.io.options import Options
from tellapart.io.tables.columns import Frame
from tellapart.io.tables.edges import edge_columns, end_columns
from tellapart.io.tables.ids import number_nodes


def convert(frames: Sequence[Any], options: Options) -> GraphSet:
    """Convert frames of edges. One whose index is its columns is an adjacency matrix."""
    return combine([_convert(frame, options) for frame in frames])


def _convert(frame: Any, options: Options) -> GraphSet:
    names = list(frame.columns)
    is_square = len(frame) == len(names) and list(getattr(frame, "index", ())) == names
    if options.format == "matrix" or (is_square and options.format is None and not options.columns):
        return replace(matrices.from_dense(np.asarray(frame)[None], options), node_ids=names)
    table = Frame.of(frame, "the data frame")
    ends = end_columns(table, options)
    ids, tails, heads = number_nodes(table.ids(*ends))
    columns = edge_columns(table, ends, options, Source("edges", "data frame"))
    graphs = from_edges(
        [len(ids)],
        tails,
        heads,
        undirected=options.directed is False,
        both_ways=options.directed is False,
        edge_fields=columns.fields,
        features=options.features,
        source=columns.source,
        node_ids=ids,
        **columns.annotations,
    )
    return graphs if options.directed is not None else with_one_way_noted(graphs)
