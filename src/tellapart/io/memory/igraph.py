"""igraph graphs. The vertex attribute ``name`` gives the nodes' ids."""

from collections.abc import Hashable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.building import from_edges
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field
from tellapart.io.combining import from_runs
from tellapart.io.memory.attributes import unknown_attribute
from tellapart.io.options import Options
from tellapart.runtime.arrays import Array, offsets_of


def convert(graphs: Sequence[Any], options: Options) -> GraphSet:
    """Convert several graphs at once."""
    return from_runs(graphs, lambda graph: graph.is_directed(), lambda run: _convert(run, options))


def _convert(graphs: Sequence[Any], options: Options) -> GraphSet:
    present = dict.fromkeys(
        chain.from_iterable(g.vs.attributes() + g.es.attributes() for g in graphs)
    )
    chosen = ("name", *options.node_attr, *options.edge_names)
    ids = None
    if all("name" in graph.vs.attributes() for graph in graphs):
        ids = attribute([graph.vs for graph in graphs], "name", "node")
    return from_edges(
        *structure(graphs),
        undirected=not graphs[0].is_directed(),
        features=options.features,
        source=Source(
            "graphs", "igraph", ignored=tuple(name for name in present if name not in chosen)
        ),
        node_ids=ids,
        **chosen_fields(graphs, options),  # type: ignore[arg-type]
    )


def structure(graphs: Sequence[Any]) -> tuple[list[int], Array, Array]:
    """Return the sizes, tails and heads of the graphs together."""
    sizes, counts = [g.vcount() for g in graphs], [g.ecount() for g in graphs]
    pairs = chain.from_iterable(graph.get_edgelist() for graph in graphs)
    ends = np.fromiter(chain.from_iterable(pairs), np.int64, 2 * sum(counts))
    shifts = offsets_of(sizes)[:-1].repeat(counts)
    return sizes, ends[::2] + shifts, ends[1::2] + shifts


def chosen_fields(graphs: Sequence[Any], options: Options) -> dict[str, list[Field]]:
    """Return the chosen attributes, as the field arguments of `from_edges`."""
    nodes, edges = [graph.vs for graph in graphs], [graph.es for graph in graphs]
    edge_fields = []
    for name in options.edge_names:
        values = attribute(edges, name, "edge")
        if weight := options.is_weight(name):
            values = [1 if value is None or value != value else value for value in values]
        edge_fields.append(options.field(name, values, weight))
    node_fields = [options.field(n, attribute(nodes, n, "node")) for n in options.node_attr]
    return {"node_fields": node_fields, "edge_fields": edge_fields}


def attribute(sequences: Sequence[Any], name: Hashable, item: str) -> list[Any]:
    """Return one attribute of vertex or edge sequences, with None where a graph lacks it."""
    has = [name in sequence.attributes() for sequence in sequences]
    if not any(has) and any(map(len, sequences)):
        raise unknown_attribute(name, item, chain.from_iterable(s.attributes() for s in sequences))
    columns = (
        s[name] if found else [None] * len(s) for s, found in zip(sequences, has, strict=True)
    )
    return list(chain.from_iterable(columns))
