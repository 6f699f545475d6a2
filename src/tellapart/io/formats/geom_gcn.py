"""Geom-GCN folders: ``out1_graph_edges.txt`` and ``out1_node_feature_label.txt``."""

from dataclasses import replace

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.building import from_edges
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Labels
from tellapart.io.combining import with_notes
from tellapart.io.formats import edgelist
from tellapart.io.options import Options
from tellapart.io.sources import Folder, bytes_file
from tellapart.io.tables.ids import Index
from tellapart.io.tables.tasks import targets_of_columns
from tellapart.io.text.numbers import read_matrix
from tellapart.io.text.table import Table
from tellapart.io.text.table_reading import read_table
from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import InputError

_EDGES, _NODES = "out1_graph_edges.txt", "out1_node_feature_label.txt"


def read(folder: Folder, options: Options) -> GraphSet:
    """Read the arcs of one graph, with a feature row and a class for each node."""
    prefix = folder.find(_EDGES) or ""
    edge_file = folder.require(prefix + _EDGES)
    if prefix + _NODES not in folder.files:
        graphs = edgelist.read(edge_file, replace(options, directed=options.directed is not False))
        return with_notes(
            graphs, f"There is no {_NODES}, so the nodes have no features or classes."
        )
    nodes = read_table(folder.files[prefix + _NODES], Options(delimiter="\t"))
    edges = read_table(edge_file, Options())
    for table, width in ((nodes, 3), (edges, 2)):
        if table.width != width:
            raise table.error(f"expected {width} columns, not {table.width}", 0)
    keys = nodes.ids(0)
    if keys.names is not None:
        raise nodes.error("node ids must be whole numbers")
    ids, order = np.unique(keys.values[:, 0], return_index=True)
    if len(ids) < len(nodes):
        raise nodes.error(
            "this node has an earlier row", int(np.delete(np.arange(len(nodes)), order)[0])
        )
    wanted = edges.ids(0, 1)
    ends = Index(ids).find(wanted)
    if ends.min() < 0:
        place = int(ends.argmin())
        raise edges.error(f"node {wanted.at(place)!r} has no row in {_NODES}", place // 2)
    features = _features(nodes)
    return from_edges(
        [len(ids)],
        *ends.T,
        node_fields=[
            options.field(
                "features",
                features.take(order) if isinstance(features, Labels) else features[order],
            )
        ],
        features=options.features,
        merge=not options.multigraph,
        source=Source(folder.title(prefix), "geom-gcn"),
        node_ids=ids,
        targets=targets_of_columns(nodes, [2], "node").take(order),
    )


def _features(nodes: Table) -> Array | Labels:
    """Return rows of numbers; or, as the Actor data has them, sets of the positions that hold 1."""
    texts = nodes.texts(1)
    if "feature_amount" in nodes.name(1):
        return Labels.of([frozenset(text.split(",")) for text in texts])
    lines = "\n" * (nodes.line(0) - 1) + "\n".join(texts)
    rows = read_matrix(bytes_file(nodes.cells.file.name, lines.encode()))[0]
    if len(rows) != len(nodes):
        raise InputError(f"{nodes.cells.file.name}: some node has no features")
    return rows
