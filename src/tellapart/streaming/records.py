"""The records that a worker makes of its graphs for a survey, and what it finds in a bucket.

A graph has a record of its fingerprint at each depth until it *settles*: from there on its class is
that of its stable fingerprint, which is its last record. Only records of one `Kind` can be equal.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import number_rows
from tellapart.refinement.fingerprints import graph_fingerprints, node_fingerprints, seeds_and_keys
from tellapart.refinement.relations import Direction, relations_of
from tellapart.runtime.arrays import Array, Indices, Integers, Words
from tellapart.runtime.threads import weighted_chunks
from tellapart.streaming.buckets import by_bucket, places_of
from tellapart.streaming.running import Pieces
from tellapart.streaming.settling_kernels import hash_until_settled
from tellapart.streaming.shards import Chunk, LineShard, Tally
from tellapart.streaming.sizes import Size
from tellapart.streaming.windows import Window, splitting

Kind: TypeAlias = tuple[int, bool]
"""A depth, and whether the graph settles there."""
NODES: Kind = -1, False
RECORD_BYTES = 20

_Records: TypeAlias = tuple[Words, Indices]
"""Two words a record, and the position of each record's graph in its shard."""


class Merges(NamedTuple):
    """How many graphs repeat a record; if wanted, a row of them and a row of those they follow."""

    number: int
    pairs: Array | None


class Summary(NamedTuple):
    """What the caller learns of a shard."""

    tally: Tally
    size: Size
    sizes: Array
    merges: dict[Kind, Merges]
    source: Source | None


@dataclass(frozen=True)
class Recorder:
    """One pass of a survey.

    Attributes
    ----------
    in_full
        Whether the caller gets each graph's size, and the merges at every depth. Otherwise it gets
        those of settled graphs, and only counts of the rest.
    buckets
        How many there are for each kind of graph record, and for the nodes' records.
    witnesses
        The most that one bucket reports.
    depths
        The depths at which graphs are grouped. Any that settle later count as settling next.
    window
        Where witnesses are looked for, if at all.
    """

    direction: Direction
    in_full: bool
    buckets: tuple[int, int]
    witnesses: int
    depths: range = range(0)
    window: Window | None = None

    def scatter(self, shard: LineShard) -> tuple[Summary, dict[tuple[Kind, int], _Records]]:
        """Record a shard. Of equal records only the first is sent, so no bucket is flooded."""
        tally, totals, sizes, source = Tally(), [], [np.empty(0, np.uint8)], None
        records: dict[Kind, list[_Records]] = {}
        for chunk in shard.chunks(tally):
            totals.append(Size.of(chunk.graphs))
            source = source or chunk.graphs.source
            if self.in_full:
                sizes.append(chunk.graphs.sizes.astype(np.min_scalar_type(totals[-1].largest)))
            for kind, words, chosen in self._records(chunk):
                records.setdefault(kind, []).append((words, chosen.astype(np.int32) + chunk.first))
        merges, pieces = {}, {}
        for kind, parts in records.items():
            words, graphs = map(np.concatenate, zip(*parts, strict=True))
            if kind != NODES:
                codes, firsts = number_rows(words)
                merges[kind] = self._merges(kind, graphs, codes, firsts)
                words, graphs = words.take(firsts, axis=0), graphs[firsts]
            for bucket, members in by_bucket(words[:, 0], self.buckets[kind == NODES]):
                pieces[kind, bucket] = words.take(members, axis=0), graphs.take(members)
        return Summary(tally, Size.added(totals), np.concatenate(sizes), merges, source), pieces

    def gather(self, bucket: tuple[Kind, int], pieces: Pieces) -> Merges | Integers:
        """Return a bucket's merges, by place; or the places of one more than `witnesses`."""
        words = np.concatenate([words for _, (words, _) in pieces])
        places = places_of([(shard, graphs) for shard, (_, graphs) in pieces])
        if bucket[0] != NODES:
            return self._merges(bucket[0], places, *number_rows(words))
        witnesses: Integers = places[splitting(words)[: self.witnesses + 1]]
        return witnesses

    def _records(self, chunk: Chunk) -> Iterator[tuple[Kind, Words, Array]]:
        """Yield records of one kind at a time, with the positions of their graphs in the chunk."""
        graphs = chunk.graphs
        if self.window is not None:
            yield NODES, *self.window.records(graphs, self.direction)
        if not self.depths:
            return
        stable = graph_fingerprints(graphs, None, self.direction)
        words, settled = _until_settled(graphs, self.direction, stable, self.depths)
        for depth in np.flatnonzero(np.bincount(settled)).tolist():
            chosen = np.flatnonzero(settled == depth)
            yield (depth, True), stable.take(chosen, axis=0), chosen
        for depth in range(self.depths.start, settled.max()):
            chosen = np.flatnonzero(settled > depth)
            yield (depth, False), words[:, depth - self.depths.start].take(chosen, axis=0), chosen

    def _merges(self, kind: Kind, names: Array, codes: Indices, firsts: Indices) -> Merges:
        pairs = None
        if kind[1] or self.in_full:
            leaders = firsts[codes]
            followers = np.flatnonzero(leaders != np.arange(len(codes), dtype=np.int32))
            pairs = np.stack([names[followers], names[leaders[followers]]])
        return Merges(len(codes) - len(firsts), pairs)


def _until_settled(
    graphs: GraphSet, direction: Direction, stable: Words, depths: range
) -> tuple[Words, Indices]:
    """Return each graph's fingerprints at the depths before it settles, and where it does."""
    relations, offsets = relations_of(graphs, direction), graphs.node_offsets
    structure = relations.indptr, relations.indices, relations.codes
    keys, starts = seeds_and_keys(graphs, relations)[1], node_fingerprints(graphs, 0, direction)
    words = np.empty((len(graphs), len(depths), 2), np.uint64)
    settled = np.empty(len(graphs), np.int32)
    for start, stop in weighted_chunks(relations.indptr[offsets], depths.stop / 16):
        scratch = np.empty((2, graphs.sizes[start:stop].max(), 2), np.uint64)
        given = offsets[start : stop + 1], *structure, keys, starts, stable[start:stop]
        hash_until_settled(*given, depths.stop, scratch, words[start:stop], settled[start:stop])
    return words, settled
