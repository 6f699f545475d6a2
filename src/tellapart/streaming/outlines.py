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
    line_input: LineInput, options: Options, tallies: Sequence[Tally], source: Source
) -> GraphSet:
    with line_input.opened() as file:
        named = replace(source, name=file.basename)
        graphs = without_nodes(named, sum(tally.graphs for tally in tallies))
        if line_input.layout.reader != "smiles":
            return graphs
        from tellapart.io.formats import smiles

        starts = np.cumsum([0, *(tally.rows for tally in tallies)]).tolist()
        rejected = [
            at + row for at, t in zip(starts, tallies, strict=False) for row in t.rejected_rows
        ]
        kept = np.delete(np.arange(starts[-1]), np.array(rejected, np.int64))
        return smiles.read(file, options, lambda: (graphs, kept))
