"""DIMACS: ``p KIND nodes edges``, then ``e u v`` for edges, ``a u v`` for arcs, ``n u value``.

Nodes count from 1. A number after the two nodes is a weight.
"""

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.building import from_edges, node_offsets
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field
from tellapart.io.options import Options
from tellapart.io.sources import File
from tellapart.io.text.cells import BLANKS, Cells, require_text, scan
from tellapart.io.text.numbers import integers_at, numbers_at, require_within
from tellapart.runtime.arrays import Array, offsets_of


def read(file: File, options: Options) -> GraphSet:
    """Read a coloring, clique, shortest-path or flow problem."""
    require_text(file)
    cells = scan(file, BLANKS, comments="c")
    widths = cells.widths[cells.widths > 0]
    starts = offsets_of(widths)[:-1]
    kinds = cells.letters(cells.values[starts])
    if not len(widths) or kinds[0] != b"p" or widths[0] != 4:
        raise cells.error("expected the problem line, as in 'p edge 11 20'", 0)
    size, promised = integers_at(cells, np.array([2, 3])).tolist()
    if size < 0:
        raise cells.error(f"a graph cannot have {size} nodes", 0)
    node_offsets([size], 0, file.name)
    directed = bool((kinds == b"a").any())
    is_edge, is_node = kinds == (b"a" if directed else b"e"), kinds == b"n"
    width = max(int(widths[is_edge][0]), 3) if is_edge.any() else 3
    wrong = ~((is_edge & (widths == np.int32(width))) | (is_node & (widths == 3)))
    if wrong[1:].any():
        cause = f"expected '{'a' if directed else 'e'} u v' with {width} cells, or 'n u value'"
        raise cells.error(cause, int(starts[1:][wrong[1:].argmax()]))
    rows = starts[is_edge]
    # Coloring files that list both directions count either rows or edges.
    if len(rows) != promised and (directed or len(rows) not in (2 * promised, promised / 2)):
        raise cells.error(f"it promises {promised:,} edges, but holds {len(rows):,}", 0)
    node_fields, edge_fields = [], []
    if width > 3:
        values = numbers_at(cells, rows[:, None] + np.arange(3, width))
        edge_fields.append(
            Field("weights" if width == 4 else "arc values", values, True, width == 4)
        )
    if is_node.any():
        nodes, texts = (
            _nodes(cells, starts[is_node] + 1, size),
            cells.texts(cells.values[starts[is_node] + 2]),
        )
        labels = dict(zip(nodes.tolist(), texts, strict=True))
        node_fields.append(Field("node values", [labels.get(node) for node in range(size)]))
    return from_edges(
        [size],
        _nodes(cells, rows + 1, size),
        _nodes(cells, rows + 2, size),
        undirected=not directed,
        node_fields=node_fields,
        edge_fields=edge_fields,
        features=options.features,
        merge=not options.multigraph,
        source=Source(file.basename, "dimacs"),
        node_ids=np.arange(1, size + 1, dtype=np.int32),
    )


def _nodes(cells: Cells, places: Array, size: int) -> Array:
    nodes = integers_at(cells, places)
    require_within(nodes, 1, size, "node", lambda cause, row: cells.error(cause, places[row]))
    return nodes - 1
