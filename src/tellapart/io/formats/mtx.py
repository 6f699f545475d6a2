"""Matrix Market, through SciPy's reader. Nodes count from 1, and entries are weights."""

import io
import re

import numpy as np
import scipy.io
import scipy.sparse

from tellapart.graphs.annotations import Source
from tellapart.graphs.building import from_edges, node_offsets
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field
from tellapart.io.options import Options
from tellapart.io.sources import File, with_plain_line_ends

_LINE = re.compile(r"Line (\d+): (.*)", re.DOTALL)


def read(file: File, options: Options) -> GraphSet:
    """Read a square matrix. An entry other than 0 is an arc from its row to its column."""
    content = with_plain_line_ends(file.read().lstrip())
    if b"\0" in content:
        raise file.error("this is not text", content.count(b"\n", 0, content.index(b"\0")) + 1)
    try:
        rows, columns, entries, _, kind, _ = scipy.io.mminfo(io.BytesIO(content))
        if rows != columns or kind == "complex":
            raise ValueError(f"it must be square and real, not {rows} by {columns} and {kind}")
        node_offsets([rows], entries, file.name)
        if max(entries, 0) > 4 * len(content) or min(rows, entries) < 0:
            raise ValueError(f"its header promises {entries:,} entries, more than it can hold")
        matrix = scipy.sparse.coo_array(scipy.io.mmread(io.BytesIO(content), spmatrix=False))
    except (ValueError, OverflowError, RuntimeError) as error:
        place = _LINE.match(str(error))
        cause = f"cannot read this matrix: {place[2] if place else error}"
        raise file.error(cause, int(place[1]) if place else None) from None
    if not matrix.data.all():
        matrix.eliminate_zeros()
    weighted = not (matrix.data == 1).all()
    return from_edges(
        [rows],
        matrix.row,
        matrix.col,
        edge_fields=[Field("weights", matrix.data, real=True, weight=True)] * weighted,
        features=options.features,
        merge=not options.multigraph,
        source=Source(file.basename, "mtx"),
        node_ids=np.arange(1, rows + 1, dtype=np.int32),
    )
