"""rustworkx graphs. A payload that is no dictionary is the attribute ``payload``."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.building import from_edges
from tellapart.graphs.graphset import GraphSet
from tellapart.io.combining import from_runs
from tellapart.io.memory.attributes import SAMPLED_RECORDS, attribute_fields, unused_names
from tellapart.io.options import Options
from tellapart.runtime.arrays import offsets_of


def convert(graphs: Sequence[Any], options: Options) -> GraphSet:
    """Convert several graphs at once."""
    return from_runs(graphs, _is_directed, lambda run: _convert(run, options))


def _is_directed(graph: Any) -> bool:
    return hasattr(graph, "in_degree")


def _convert(graphs: Sequence[Any], options: Options) -> GraphSet:
    sizes, counts = [graph.num_nodes() for graph in graphs], [graph.num_edges() for graph in graphs]
    ids = [graph.node_indices() for graph in graphs]
    ends = np.concatenate(
        [np.asarray(graph.edge_list()).reshape(-1, 2) for graph in graphs],
        dtype=np.int64,
        casting="unsafe",
    )
    shifts, node_ids = offsets_of(sizes)[:-1].repeat(counts)[:, None], None
    if any(len(own) and own[len(own) - 1] >= len(own) for own in ids):  # Nodes were removed.
        node_ids = np.concatenate(ids, dtype=np.int64, casting="unsafe")
        for own, rows in zip(ids, np.split(ends, np.cumsum(counts)), strict=False):
            rows[:] = np.asarray(own, np.int64).searchsorted(rows)
    nodes = _records((graph.nodes() for graph in graphs), bool(options.node_attr))
    edges = _records((graph.edges() for graph in graphs), bool(options.edge_names))
    return from_edges(
        sizes,
        *(ends + shifts).T,
        undirected=not _is_directed(graphs[0]),
        features=options.features,
        source=Source("graphs", "rustworkx", ignored=unused_names(nodes, edges, options)),
        node_ids=node_ids,
        **attribute_fields(nodes, edges, options),  # type: ignore[arg-type]
    )


def _records(payloads: Iterator[Sequence[Any]], every: bool) -> list[Mapping[Any, Any]]:
    """Return the graphs' payloads as dictionaries: all, or a sample from the first graph."""
    chosen = chain.from_iterable(payloads) if every else next(payloads)[:SAMPLED_RECORDS]
    return [
        {} if each is None else each if isinstance(each, dict | Mapping) else {"payload": each}
        for each in chosen
    ]
