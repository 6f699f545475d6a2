"""graph6, sparse6 and digraph6: nauty's formats, with one graph a line."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.arcs import Arcs
from tellapart.graphs.building import concatenate, from_edges, node_offsets
from tellapart.graphs.graphset import GraphSet
from tellapart.io.formats import graph6_kernels as kernels
from tellapart.io.formats.graph6_kernels import ARCS, KIND, LINE, NODES, START, STOP
from tellapart.io.options import Options
from tellapart.io.sources import File, with_plain_line_ends
from tellapart.runtime.arrays import Array, Integers, offsets_of
from tellapart.runtime.errors import InputError
from tellapart.runtime.threads import map_chunks, weighted_chunks

_FAULTS = {
    kernels.BAD_LETTER: "this is not graph6, sparse6 or digraph6, whose letters run from ? to ~",
    kernels.BAD_LENGTH: "the line's length does not fit its number of nodes: it may be cut short",
}
_FORMATS = ("graph6", "digraph6", "digraph6", "sparse6")


def read(file: File, options: Options) -> GraphSet:
    """Read a file of any of the three formats, or a mix of them."""
    blocks, tables, line, size = [], [], 1, 0
    for block in file.blocks(2**22):
        blocks.append(with_plain_line_ends(block))
        table, line = _measure(blocks[-1], line, file.name)
        table[START : STOP + 1] += size
        tables.append(table)
        size += len(blocks[-1])
    if not any(table.size for table in tables):
        raise file.error("the file holds no graph")
    table = tables[0] if len(tables) == 1 else np.concatenate(tables, axis=1)
    text = b"".join(blocks)
    del tables, blocks
    return _decode(text, table, file.name, file.basename)


def parse_lines(
    block: bytes, first_line: int = 1, name: str = "input"
) -> tuple[GraphSet, Integers]:
    """Parse whole lines. Also return the line that each graph is on.

    Lines end as in ``bytes.splitlines``. Headers, blank lines and ``#`` comments give no graph.

    >>> graphs, lines = parse_lines(b">>graph6<<Bw\\n\\n:An\\n", first_line=10)
    >>> graphs, lines.tolist()
    (GraphSet(2 graphs, 5 nodes, 4 edges), [10, 12])
    """
    text = with_plain_line_ends(block)
    table = _measure(text, first_line, name)[0]
    return _decode(text, table, name, name), table[LINE].copy()


def _measure(text: bytes, first_line: int, name: str) -> tuple[Integers, int]:
    letters = np.frombuffer(text, np.uint8)
    table = np.empty((ARCS + 1, np.count_nonzero(letters == 10)), np.int64)
    count, fault, lines = kernels.measure(letters, table)
    if fault:
        raise InputError(f"{name}, line {first_line + lines}: {_FAULTS[fault]}")
    table = np.ascontiguousarray(table[:, :count])
    table[LINE] += first_line
    return table, first_line + lines


def _decode(text: bytes, table: Integers, origin: str, name: str) -> GraphSet:
    letters, sparse = np.frombuffer(text, np.uint8), table[KIND] == kernels.SPARSE6
    source = Source(name, _FORMATS[table[KIND, 0] if table.size else 0])
    if not sparse.any():
        return _from_matrices(letters, table, origin, source)
    if sparse.all():
        return _from_edges(letters, table, origin, source)
    parts: Sequence[GraphSet] = (
        _from_matrices(letters, table.compress(~sparse, axis=1), origin, source),
        _from_edges(letters, table.compress(sparse, axis=1), origin, source),
    )
    return replace(concatenate(parts)[sparse.argsort(kind="stable").argsort()], graph_ids=None)


def _from_matrices(letters: Array, table: Integers, origin: str, source: Source) -> GraphSet:
    offsets = node_offsets(table[NODES], int(table[ARCS].sum()), origin)
    arc_offsets, lengths = offsets_of(table[ARCS]), table[STOP] - table[START]
    indptr, indices = np.empty(offsets[-1] + 1, np.int32), np.empty(arc_offsets[-1], np.int32)
    indptr[0] = 0

    def write(start: int, stop: int) -> None:
        bits = np.empty(6 * int(lengths[start:stop].max()), np.uint8)
        kernels.write_matrices(
            letters, table, offsets, arc_offsets, start, stop, bits, indptr, indices
        )

    map_chunks(write, weighted_chunks(np.concatenate([[0], lengths.cumsum()]), 3), "Decoding")
    simple = not table[KIND].any()
    return GraphSet(offsets, Arcs(indptr, indices, flags=0 if simple else None), source=source)


def _from_edges(letters: Array, table: Integers, origin: str, source: Source) -> GraphSet:
    widths = np.floor(np.log2(np.maximum(table[NODES], 1))).astype(np.int64)
    room = int((6 * (table[STOP] - table[START]) // (widths + 1)).sum())
    offsets = node_offsets(table[NODES], 2 * room, origin)
    tails, heads = np.empty((2, room), np.int32)
    count = kernels.write_edges(letters, table, offsets, tails, heads)
    return from_edges(table[NODES], tails[:count], heads[:count], undirected=True, source=source)
