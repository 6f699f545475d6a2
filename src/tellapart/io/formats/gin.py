"""The text format of the GIN and DGCNN code.

The number of graphs; then for each a line ``nodes class``, and for each node a line
``tag degree neighbor... attribute...``, with nodes counted from 0.
"""

import numpy as np

from tellapart.graphs.annotations import Source, Targets
from tellapart.graphs.building import from_edges
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field
from tellapart.io.options import Options
from tellapart.io.sources import File
from tellapart.io.text.cells import ANY, Cells, ranges_of
from tellapart.io.text.numbers import integers_at, nodes_at, numbers_at
from tellapart.io.text.scanning import scan
from tellapart.runtime.arrays import Array, offsets_of


def read(file: File, options: Options) -> GraphSet:
    """Read a file in the GIN text format."""
    cells = scan(file, ANY, shared=False)
    starts = cells.starts
    graph_rows, sizes = _find_graphs(cells, starts)
    rows = ranges_of(graph_rows + 1, sizes)
    firsts, widths = starts[rows], starts[1:][rows] - starts[rows]
    degrees = integers_at(cells, firsts + (widths > 1))
    extra = int(widths[0] - 2 - degrees[0]) if len(rows) else 0
    if (wrong := (degrees < 0) | (widths != degrees + 2 + max(extra, 0))).any():
        cause = "expected a tag, a degree, and that many neighbors"
        raise cells.error(cause, int(firsts[wrong.argmax()]))
    heads = nodes_at(
        cells, ranges_of(firsts + 2, degrees), 0, (sizes - 1).repeat(sizes).repeat(degrees)
    )
    fields = [Field("tag", numbers_at(cells, firsts))]
    if extra:
        attributes = numbers_at(cells, (firsts + widths - extra)[:, None] + np.arange(extra))
        fields.append(Field("attributes", attributes, real=True))
    return from_edges(
        sizes,
        np.arange(len(rows), dtype=np.int32).repeat(degrees),
        heads + offsets_of(sizes)[:-1].repeat(sizes).repeat(degrees),
        node_fields=fields,
        features=options.features,
        merge=not options.multigraph,
        source=Source(file.basename, "gin"),
        targets=Targets.numeric("graph", numbers_at(cells, starts[graph_rows] + 1), "class"),
    )


def _find_graphs(cells: Cells, starts: Array) -> tuple[Array, Array]:
    """Return the row that opens each graph, and its number of nodes."""
    rows, values = len(starts) - 1, cells.values
    if not rows or starts[1] != 1 or values[0] < 0:
        raise cells.error("expected the number of graphs", 0)
    sizes, row = [], 1
    # Memory views give Python integers several times as fast as arrays do.
    places, numbers = starts.data, values.data
    while row < rows:
        first = places[row]
        if places[row + 1] != first + 2 or (size := numbers[first]) < 0:
            raise cells.error("expected the number of nodes of a graph, and its class", first)
        if row + size >= rows:
            raise cells.error(f"the file ends before this graph's {size:,} nodes do", first)
        sizes.append(size)
        row += size + 1
    if len(sizes) != values[0]:
        raise cells.error(f"it promises {values[0]:,} graphs, but holds {len(sizes):,}", 0)
    counts = np.array(sizes, np.int32)
    return offsets_of(counts + 1)[:-1] + 1, counts
