"""The records that a worker makes of its graphs for a survey, and what it finds in a bucket."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import number_rows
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
        split: Integers = places[distinct[np.bincount(groups)[groups] > 1]]
        return split[: self.witnesses + 1]

    def _record(self, chunk: Chunk) -> tuple[Totals, Indices, dict[int, _Records], Source]:
        graphs, records = chunk.graphs, dict[int, _Records]()
        positions = np.arange(chunk.first, chunk.first + len(graphs), dtype=np.int32)
        start = 0, node_fingerprints(graphs, 0, self.direction)
        if self.stable or self.depths:
            stable = graph_fingerprints(graphs, None, self.direction)
            records |= {STABLE: (stable, positions)} if self.stable else {}
            unsettled, hashes = np.ones(len(graphs), np.bool_), start[1]
            for depth in range(self.depths.stop):
                hashes = self._advance(graphs, hashes, min(depth, 1))
                start = (depth, hashes) if self.window and depth <= self.window[0] else start
                words = pooled(hashes, graphs.node_offsets)
                unsettled &= (words[:, 0] != stable[:, 0]) | (words[:, 1] != stable[:, 1])
                if not len(chosen := np.flatnonzero(unsettled)):
                    break
                if depth in self.depths:
                    records[depth] = words.take(chosen, axis=0), positions[chosen]
        records |= self._node_records(graphs, positions, *start)
        return Totals.of(graphs), graphs.sizes, records, graphs.source

    def _node_records(
        self, graphs: GraphSet, positions: Indices, depth: int, hashes: Words
    ) -> dict[int, _Records]:
        """Record one lane of each node's hash at each end of the window, going on from a depth."""
        if self.window is None:
            return {}
        near, far = self.window
        # Whatever agrees with a node for twice its graph's size agrees with it forever.
        large = graphs.sizes >= near // 2
        if not large.all():
            hashes = hashes[large.repeat(graphs.sizes)]
            graphs, positions = graphs[large], positions[large]
        words = self._advance(graphs, hashes, near - depth)
        words[:, 1] = self._advance(graphs, words.copy(), far - near)[:, 1]
        firsts = number_rows(words)[1]
        return {NODES: (words.take(firsts, axis=0), positions[graphs.graph_of_node[firsts]])}

    def _advance(self, graphs: GraphSet, hashes: Words, rounds: int) -> Words:
        """Run more rounds. Two or more overwrite the given hashes."""
        relations = relations_of(graphs, self.direction)
        return hash_rounds(relations, seeds_and_keys(graphs, relations)[1], hashes, rounds)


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
