"""rustworkx graphs. A payload that is no dictionary is the attribute ``payload``."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.building import from_edges
from tellapart.graphs.graphset import GraphSet
from tellapart.io.combining import from_runs
from tellapart.io.memory.attributes import attribute_fields, unused_names
from tellapart.io.options import Options
from tellapart.runtime.arrays import offsets_of


def convert(graphs: Sequence[Any], options: Options) -> GraphSet:
    """Convert several graphs at once."""
    return from_runs(graphs, _is_directed, lambda run: _convert(run, options))


def _is_directed(graph: Any) -> bool:
    return hasattr(graph, "in_degree")


def _convert(graphs: Sequence[Any], options: Options) -> GraphSet:
    ids = [np.asarray(graph.node_indices()).astype(np.int64) for graph in graphs]
    sizes = list(map(len, ids))
    # Removed nodes leave gaps among the indices.
    gapped = [len(own) > 0 and own[-1] >= len(own) for own in ids]
    ends = []
    for graph, own, has_gaps, start in zip(graphs, ids, gapped, offsets_of(sizes), strict=False):
        pairs = np.asarray(graph.edge_list()).astype(np.int64).reshape(-1, 2)
        ends.append((own.searchsorted(pairs) if has_gaps else pairs) + start)
    nodes = [
        _record(p)
        for graph in graphs[: None if options.node_attr else 1]
        for p in graph.nodes()[: None if options.node_attr else 64]
    ]
    edges = [
        _record(p)
        for graph in graphs[: None if options.edge_names else 1]
        for p in graph.edges()[: None if options.edge_names else 64]
    ]
    return from_edges(
        sizes,
        *np.concatenate(ends).T,
        undirected=not _is_directed(graphs[0]),
        features=options.features,
        source=Source("graphs", "rustworkx", ignored=unused_names(nodes, edges, options)),
        node_ids=np.concatenate(ids) if any(gapped) else None,
        **attribute_fields(nodes, edges, options),  # type: ignore[arg-type]
    )


def _record(payload: Any) -> Mapping[Any, Any]:
    if isinstance(payload, Mapping):
        return payload
    return {} if payload is None else {"payload": payload}
