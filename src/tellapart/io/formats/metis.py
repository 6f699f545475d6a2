"""METIS: ``nodes edges [flags [weights a node]]``, then each node's neighbors, counted from 1.

The three flags say whether a line starts with the node's size, then its weights, and whether a
weight follows each neighbor. A blank line is a node without neighbors.
"""

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.building import from_edges, node_offsets
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field
from tellapart.io.options import Options
from tellapart.io.sources import File
from tellapart.io.text.cells import ANY, ranges_of
from tellapart.io.text.numbers import integers_at, nodes_at, numbers_at
from tellapart.io.text.scanning import scan
from tellapart.runtime.arrays import offsets_of

_FLAGS = (0, 1, 10, 11, 100, 101, 110, 111)


def read(file: File, options: Options) -> GraphSet:
    """Read a graph in the format of METIS and Chaco."""
    cells = scan(file, ANY, shared=False)
    lines = np.flatnonzero(cells.widths >= 0)
    lines = lines[lines >= cells.lines[0] - 1] if len(cells.lines) else lines[:0]
    widths = cells.widths[lines].astype(np.int32)
    header = integers_at(cells, np.arange(min(widths[0], 5) if len(widths) else 0)).tolist()
    size, promised, flags, node_weights = [*header, 0, 0, 0, 0][:4]
    if not 2 <= len(header) <= 4 or min(header) < 0 or flags not in _FLAGS:
        raise cells.error("expected the numbers of nodes and edges, and perhaps flags", 0)
    node_offsets([size], 2 * promised, file.name)
    if len(widths) - 1 < size or widths[size + 1 :].any():
        last = min(len(lines) - 1, size + 1)
        cause = f"it promises {size:,} nodes, but has {len(widths) - 1:,} lines for them"
        raise file.error(cause, int(lines[last]) + 1)
    starts, widths = offsets_of(widths)[1 : size + 1], widths[1 : size + 1]
    leading = min(flags // 100 + flags // 10 % 10 * max(node_weights, 1), 2**30)
    step = 1 + flags % 10
    if (wrong := (widths < leading) | ((widths - leading) % step != 0)).any():
        cause = f"the count of numbers does not fit the flags {flags:03}"
        raise file.error(cause, int(lines[1 + wrong.argmax()]) + 1)
    places = ranges_of(starts + leading, widths - leading)[::step]
    if len(places) != 2 * promised:
        raise cells.error(f"it promises {promised:,} edges, but lists {len(places) / 2:,g}", 0)
    heads = nodes_at(cells, places, 1, size)
    node_fields, edge_fields = [], []
    if leading and size:
        node_fields.append(
            Field("node weights", numbers_at(cells, starts[:, None] + np.arange(leading)), True)
        )
    if step == 2:
        edge_fields.append(Field("weights", numbers_at(cells, places + 1), real=True, weight=True))
    graphs = from_edges(
        [size],
        np.arange(size, dtype=np.int32).repeat((widths - leading) // step),
        heads - 1,
        node_fields=node_fields,
        edge_fields=edge_fields,
        features=options.features,
        merge=not options.multigraph,
        source=Source(file.basename, "metis"),
        node_ids=np.arange(1, size + 1, dtype=np.int32),
    )
    if graphs.directed:
        raise file.error("some edge is not listed alike at both its ends: the file may be damaged")
    return graphs
