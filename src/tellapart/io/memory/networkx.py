"""networkx graphs of all four kinds.

The loops over nodes and arcs run inside the interpreter's own iterators, on the dictionaries
behind the graph: its public views cost several times as much.
"""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, islice, repeat
from operator import methodcaller
from typing import Any

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.building import from_edges
from tellapart.graphs.graphset import GraphSet
from tellapart.io.memory.attributes import SAMPLED_RECORDS, attribute_fields, unused_names
from tellapart.io.options import Options
from tellapart.runtime.arrays import offsets_of

_flatten = chain.from_iterable


def convert(graphs: Sequence[Any], options: Options) -> GraphSet:
    """Convert several graphs at once."""
    names: list[Hashable] = []
    heads: list[int] = []
    degrees: list[int] = []
    nodes: list[Any] = []
    edges: list[Any] = []
    sizes, arc_counts, named, edge_names = [], [], False, options.edge_names
    for graph in graphs:
        own, rows = list(graph._adj), list(graph._adj.values())
        values = dict.values if rows and type(rows[0]) is dict else methodcaller("values")
        neighbors: Iterable[Any] = _flatten(rows)
        before = len(heads)
        if own != list(range(len(own))):
            neighbors, named = (
                map(dict(zip(own, range(len(own)), strict=True)).get, neighbors),
                True,
            )
        if graph.is_multigraph():
            bundles = list(_flatten(map(values, rows)))
            heads += _flatten(map(repeat, neighbors, map(len, bundles)))
            degrees += [sum(map(len, row.values())) for row in rows]
            edges += _flatten(bundle.values() for bundle in bundles)
        else:
            heads += neighbors
            degrees += map(len, rows)
            if edge_names or not before:
                edges += islice(
                    _flatten(map(values, rows)), None if edge_names else SAMPLED_RECORDS
                )
        if options.node_attr or not nodes:
            nodes += islice(graph._node.values(), None if options.node_attr else SAMPLED_RECORDS)
        names += own
        sizes.append(len(own))
        arc_counts.append(len(heads) - before)
    ends = np.fromiter(heads, np.int32, len(heads))
    if len(graphs) > 1:
        ends += offsets_of(sizes)[:-1].repeat(arc_counts)
    return from_edges(
        sizes,
        np.arange(len(names), dtype=np.int32).repeat(np.fromiter(degrees, np.intp, len(names))),
        ends,
        features=options.features,
        source=Source("graphs", "networkx", ignored=unused_names(nodes, edges, options)),
        node_ids=names if named else None,
        **attribute_fields(nodes, edges, options),  # type: ignore[arg-type]
    )
