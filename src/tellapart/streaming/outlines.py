"""Outlines: sets of graphs without nodes, which carry all that comes with the real graphs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.arcs import Arcs
from tellapart.graphs.graphset import GraphSet, Ids
from tellapart.io.combining import combine
from tellapart.io.options import Options
from tellapart.streaming.inputs import LineInput
from tellapart.streaming.shards import LineShard, Tally
from tellapart.streaming.skipping import Skipping
from tellapart.streaming.stream import Stream

_NO_ARCS = Arcs(np.zeros(1, np.int32), np.empty(0, np.int32))


def without_nodes(source: Source, count: int, ids: Ids | None = None) -> GraphSet:
    """Return that many graphs without nodes, which take no memory."""
    offsets = np.broadcast_to(np.int32(0), count + 1)
    return GraphSet(offsets, _NO_ARCS, graph_ids=ids, source=source)


def outline_of(
    stream: Stream,
    shards: Sequence[LineShard],
    tallies: Sequence[Tally],
    sources: Sequence[Source | None],
) -> GraphSet:
    """Return what reading the input would give, less the nodes, from what its shards held."""
    inputs, outlines = {each.layout: each for each in stream.line_inputs}, []
    for layout, run in groupby(zip(shards, tallies, sources, strict=True), lambda e: e[0].layout):
        _, own_tallies, own_sources = zip(*run, strict=True)
        if source := next(filter(None, own_sources), None):
            outlines.append(_of_file(inputs[layout], stream.options, own_tallies, source))
    if len(outlines) > 1 and stream.is_bare:
        joint = combine([without_nodes(each.source, 0) for each in outlines])
        return without_nodes(joint.source, sum(map(len, outlines)))
    return combine(outlines)


def _of_file(
    line_input: LineInput, options: Options, tallies: Sequence[Tally], parsed: Source
) -> GraphSet:
    layout, count = line_input.layout, sum(tally.graphs for tally in tallies)
    if layout.reader != "smiles":
        with line_input.opened() as file:
            return without_nodes(replace(parsed, name=file.basename), count)
    from tellapart.io.formats import smiles

    rows, lines, row, line = list[int](), list[int](), 0, layout.header_lines + 1
    for tally in tallies:
        rows += (row + each for each in tally.rejected_rows)
        lines += (line + each for each in tally.rejected_lines)
        row, line = row + tally.rows, line + tally.lines
    kept = Skipping(rows, count)
    if layout.is_bare:
        assert isinstance(layout.parser, smiles.LineParser)
        source = layout.parser.source(parsed, rows, lines)
        return without_nodes(source, count, kept if rows else None)
    with line_input.opened() as file:
        return smiles.read(file, options, lambda: (without_nodes(parsed, count), kept[:]))
