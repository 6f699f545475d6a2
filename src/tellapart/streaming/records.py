"""The records that a worker makes of its graphs for a survey, and what it finds in a bucket."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import number_rows
from tellapart.refinement.engine import initial_colors
from tellapart.refinement.fingerprints import (
    graph_fingerprints,
    hash_rounds,
    node_fingerprints,
    pooled,
    seeds_and_keys,
)
from tellapart.refinement.relations import Direction, relations_of
from tellapart.runtime.arrays import Array, Indices, Integers, Words
from tellapart.streaming.buckets import by_bucket, places_of
from tellapart.streaming.running import Bucket, Pieces
from tellapart.streaming.shards import Chunk, LineShard, Tally

STABLE, NODES = -1, -2
"""Kinds of record. The others are depths."""
RECORD_BYTES = 20

_Records: TypeAlias = tuple[Words, Indices]
"""Two words a record, and the position of each record's graph in its shard."""


class Totals(NamedTuple):
    """Sums over graphs. ``directed`` and ``irregular`` count chunks, and matter only as flags."""

    nodes: int
    arcs: int
    edges: int
    directed: int
    irregular: int

    @staticmethod
    def of(graphs: GraphSet) -> "Totals":
        """Measure a set. It is irregular if it has direction, loops or parallel edges."""
        counts = graphs.num_nodes, len(graphs.arcs), graphs.num_edges
        return Totals(*counts, graphs.directed, not graphs.arcs.simple)

    @staticmethod
    def added(parts: list["Totals"]) -> "Totals":
        """Add up the totals of any number of sets."""
        return Totals(*map(sum, zip(Totals(0, 0, 0, 0, 0), *parts, strict=True)))


class Summary(NamedTuple):
    """What the caller learns of a shard.

    ``merges`` has, for each kind of fingerprint, two rows: the graphs whose fingerprint came
    earlier in the shard, and the first graphs that had it.
    """

    tally: Tally
    totals: Totals
    sizes: Array
    merges: dict[int, Indices]
    source: Source | None


@dataclass(frozen=True)
class Recorder:
    """One pass of a survey.

    Attributes
    ----------
    depths
        The depths at which graphs are hashed. A graph that is stable by then needs no record.
    window
        Two depths. Nodes that agree at the first and differ at the second are looked for.
    buckets
        How many there are for each kind of graph record, and for the nodes' records.
    witnesses
        The most graphs with such nodes that one bucket reports.
    """

    direction: Direction
    stable: bool
    depths: range
    window: tuple[int, int] | None
    buckets: tuple[int, int]
    witnesses: int

    def scatter(self, shard: LineShard) -> tuple[Summary, dict[Bucket, _Records]]:
        """Record a shard. Of equal records only the first is sent, so no bucket is flooded."""
        tally, chunks = shard.scan(self._record)
        totals, sizes, records, sources = zip(*chunks, strict=True) if chunks else ((),) * 4
        merges, pieces = {}, {}
        for kind in {kind for each in records for kind in each}:
            parts = [each[kind] for each in records if kind in each]
            words, graphs = (np.concatenate(column) for column in zip(*parts, strict=True))
            if kind != NODES:
                codes, firsts = number_rows(words)
                merges[kind] = _merges(graphs, codes, firsts)
                words, graphs = words[firsts], graphs[firsts]
            for bucket, members in by_bucket(words[:, 0], self.buckets[kind == NODES]):
                pieces[kind, bucket] = words.take(members, axis=0), graphs.take(members)
        joined = np.concatenate([np.empty(0, np.int32), *sizes])
        narrow = joined.astype(np.min_scalar_type(joined.max(initial=0)))
        source = sources[0] if sources else None
        return Summary(tally, Totals.added(list(totals)), narrow, merges, source), pieces

    def gather(self, bucket: Bucket, pieces: Pieces) -> Integers:
        """Return the places of a bucket's merges; or, for nodes, of one more than `witnesses`."""
        words = np.concatenate([words for _, (words, _) in pieces])
        places = places_of([(shard, graphs) for shard, (_, graphs) in pieces])
        if bucket[0] != NODES:
            return _merges(places, *number_rows(words))
        keys = np.sort(words[:, 0])
        repeated = np.unique(keys[1:][keys[1:] == keys[:-1]])
        shared = np.flatnonzero(_among(words[:, 0], repeated))
        distinct = shared[number_rows(words[shared])[1]]
        distinct = distinct[words[distinct, 0].argsort()]
        groups = number_rows(words[distinct, :1])[0]
        return places[distinct[np.bincount(groups)[groups] > 1][: self.witnesses + 1]]

    def _record(self, chunk: Chunk) -> tuple[Totals, Indices, dict[int, _Records], Source]:
        graphs, records = chunk.graphs, dict[int, _Records]()
        positions = np.arange(chunk.first, chunk.first + len(graphs), dtype=np.int32)
        if self.stable or self.depths:
            stable = graph_fingerprints(graphs, None, self.direction)
            records |= {STABLE: (stable, positions)} if self.stable else {}
            for depth, words, unsettled in self._unsettled(graphs, stable):
                records[depth] = words[unsettled], positions[unsettled]
        if self.window is not None:
            # Whatever agrees with a node for twice its graph's size agrees with it forever.
            large = graphs.sizes >= self.window[0] // 2
            if large.any():
                part = graphs if large.all() else graphs[large]
                words = self._node_words(part, *self.window)
                firsts = number_rows(words)[1]
                owners = positions[large][part.graph_of_node[firsts]]
                records[NODES] = words.take(firsts, axis=0), owners
        return Totals.of(graphs), graphs.sizes, records, graphs.source

    def _unsettled(self, graphs: GraphSet, stable: Words) -> Iterator[tuple[int, Words, Array]]:
        """Yield each depth's fingerprints, and the graphs that have not reached the stable one."""
        unsettled = np.ones(len(graphs), np.bool_)
        for depth, hashes in enumerate(islice(self._rounds(graphs), self.depths.stop)):
            words = pooled(hashes, graphs.node_offsets)
            unsettled &= (words[:, 0] != stable[:, 0]) | (words[:, 1] != stable[:, 1])
            if not unsettled.any():
                return
            if depth in self.depths:
                yield depth, words, np.flatnonzero(unsettled)

    def _node_words(self, graphs: GraphSet, near: int, far: int) -> Words:
        relations = relations_of(graphs, self.direction)
        words = node_fingerprints(graphs, near, self.direction)
        keys = seeds_and_keys(graphs, relations)[1]
        words[:, 1] = hash_rounds(relations, keys, words.copy(), far - near)[:, 1]
        return words

    def _rounds(self, graphs: GraphSet) -> Iterator[Words]:
        relations = relations_of(graphs, self.direction)
        seeds, keys = seeds_and_keys(graphs, relations)
        hashes = seeds.take(initial_colors(graphs), axis=0)
        while True:
            yield hashes
            hashes = hash_rounds(relations, keys, hashes, 1)


def _merges(names: Array, codes: Indices, firsts: Indices) -> Array:
    leaders = firsts[codes]
    followers = np.flatnonzero(leaders != np.arange(len(codes), dtype=np.int32))
    return np.stack([names[followers], names[leaders[followers]]])


def _among(keys: Words, few: Words) -> Array:
    """Return a mask of the keys that are among a few, and of some others: their low bits decide."""
    table = np.zeros(16 << len(few).bit_length(), np.bool_)
    mask = np.uint64(len(table) - 1)
    table[few & mask] = True
    return table.take((keys & mask).view(np.int64))
