"""DIMACS: ``p KIND nodes edges``, then ``e u v`` for edges, ``a u v`` for arcs, ``n u value``.

Nodes count from 1. A number after the two nodes is a weight.
"""

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.building import from_edges, node_offsets
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field, Labels
from tellapart.io.options import Options
from tellapart.io.sources import File
from tellapart.io.text.cells import BLANKS
from tellapart.io.text.numbers import integers_at, nodes_at, numbers_at
from tellapart.io.text.scanning import scan


def read(file: File, options: Options) -> GraphSet:
    """Read a coloring, clique, shortest-path or flow problem."""
    cells = scan(file, BLANKS, comments="c")
    starts, widths = cells.starts[:-1], np.diff(cells.starts)
    firsts = cells.values[starts]
    is_problem, is_arc, is_edge, is_node = (firsts == cells.cell_of(kind) for kind in "paen")
    if not len(widths) or not is_problem[0] or widths[0] != 4:
        raise cells.error("expected the problem line, as in 'p edge 11 20'", 0)
    size, promised = integers_at(cells, np.array([2, 3])).tolist()
    if size < 0:
        raise cells.error(f"a graph cannot have {size} nodes", 0)
    node_offsets([size], 0, file.name)
    directed = bool(is_arc.any())
    is_edge = is_arc if directed else is_edge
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
        given, codes = cells.labels(cells.values[starts[is_node] + 2]), np.zeros(size, np.int32)
        codes[nodes_at(cells, starts[is_node] + 1, 1, size) - 1] = given.codes + 1
        node_fields.append(Field("node values", Labels(codes, ([None, *given.values()],))))
    return from_edges(
        [size],
        nodes_at(cells, rows + 1, 1, size) - 1,
        nodes_at(cells, rows + 2, 1, size) - 1,
        undirected=not directed,
        node_fields=node_fields,
        edge_fields=edge_fields,
        features=options.features,
        merge=not options.multigraph,
        source=Source(file.basename, "dimacs"),
        node_ids=np.arange(1, size + 1, dtype=np.int32),
    )
