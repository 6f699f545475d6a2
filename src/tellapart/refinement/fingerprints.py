"""1-WL fingerprints: 128 bits that are a function of one graph alone. See docs/fingerprints.md."""

import numpy as np

from tellapart.graphs.arcs import NO_CODES
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Labels
from tellapart.refinement import fingerprint_kernels as kernels
from tellapart.refinement.engine import initial_colors, refine_colors
from tellapart.refinement.fingerprint_kernels import SMALL_GRAPH, UNTIL_STABLE
from tellapart.refinement.multisets import combine
from tellapart.refinement.relations import Direction, Relations, relations_of
from tellapart.runtime.arrays import Array, Words
from tellapart.runtime.limits import require_work
from tellapart.runtime.progress import Progress
from tellapart.runtime.threads import Workers, map_chunks, weighted_chunks

FINGERPRINT_SCHEME = 1
"""The version of the fingerprint scheme. It changes whenever any fingerprint would."""

_UNLABELLED = Labels.default(0)
_CACHED_NODES = 2**12
"""At a given depth, graphs up to this size go through all their rounds one graph at a time."""
_CACHED_ENTRIES = 2**10
_TINY_WORK = 2**16
_TYPICAL_ROUNDS = 4


def graph_fingerprints(
    graphs: GraphSet, depth: int | None = None, direction: Direction = "both"
) -> Words:
    """Return the fingerprint of each graph, in an array of shape (graphs, 2)."""
    relations = relations_of(graphs, direction)
    seeds, keys = seeds_and_keys(graphs, relations)
    offsets, count = graphs.node_offsets, len(graphs)
    labels = NO_CODES if graphs.node_labels is None else graphs.node_labels.codes
    small = SMALL_GRAPH if depth is None else _CACHED_NODES // max(1, depth // 16)
    out = np.empty((count, 2), np.uint64)

    def hash_small(start: int, stop: int) -> None:
        kernels.hash_graphs(
            offsets[start : stop + 1],
            relations.indptr,
            relations.indices,
            relations.codes,
            labels,
            seeds,
            keys,
            UNTIL_STABLE if depth is None else depth,
            np.empty((2, min(small, graphs.num_nodes), 2), np.uint64),
            np.empty(4 * SMALL_GRAPH, np.uint64),
            np.empty((_CACHED_ENTRIES, 2), np.uint64),
            out[start:stop],
        )

    rounds = _TYPICAL_ROUNDS if depth is None else depth + 1
    if graphs.num_nodes <= small and rounds * len(relations.indices) < _TINY_WORK:
        hash_small(0, count)
        return out
    _require_rounds(relations, rounds)
    work = relations.indptr[offsets].astype(np.int64) + offsets
    map_chunks(hash_small, weighted_chunks(work, rounds), "Hashing graphs")
    if len(large := np.flatnonzero(graphs.sizes > small)):
        part = graphs if len(large) == count else graphs[large]
        hashes = (
            stable_hashes(part, direction)
            if depth is None
            else node_fingerprints(part, depth, direction)
        )
        out[large] = pooled(hashes, part.node_offsets)
    return out


def node_fingerprints(graphs: GraphSet, depth: int, direction: Direction = "both") -> Words:
    """Return the fingerprint of each node at a depth, in an array of shape (nodes, 2)."""
    relations = relations_of(graphs, direction)
    _require_rounds(relations, depth)
    seeds, keys = seeds_and_keys(graphs, relations)
    return hash_rounds(relations, keys, seeds.take(initial_colors(graphs), axis=0), depth)


def pooled(hashes: Words, offsets: Array) -> Words:
    """Return one hash for each segment of hashes, which depends only on its multiset."""
    out = np.empty((len(offsets) - 1, 2), np.uint64)
    kernels.pool_segments(hashes, offsets.astype(np.int64), out)
    return out


def as_hex(fingerprints: Words) -> Array:
    """Write each row of two words as 32 hexadecimal digits."""
    digits = fingerprints.astype(">u8").tobytes().hex().encode("utf-32-le")
    return np.frombuffer(digits, "<U32").copy()


def stable_hashes(graphs: GraphSet, direction: Direction) -> Words:
    """Return node hashes whose multiset in a graph spells out its stable quotient.

    Each graph is refined apart from the others, so its class names depend on it alone. One more
    round then records each class's label and its neighbors' names.
    """
    relations = relations_of(graphs, direction)
    seeds, keys = seeds_and_keys(graphs, relations)
    colors = initial_colors(graphs)
    hashes = seeds.take(colors, axis=0)
    if len(graphs) > 1:
        colors = combine(graphs.graph_of_node, colors)
    names = refine_colors(relations, colors, names=hashes[:, 0], keys=keys[:, 0]).names
    hashes *= (names | np.uint64(1))[:, None]
    return hash_rounds(relations, keys, hashes, 1)


def hash_rounds(relations: Relations, keys: Words, hashes: Words, depth: int) -> Words:
    """Run rounds on any node hashes, of shape (nodes, 2), which are overwritten."""
    spare = np.empty_like(hashes)
    structure = relations.indptr, relations.indices, relations.codes

    def hash_nodes(start: int, stop: int) -> None:
        kernels.hash_round(*structure, keys, hashes, spare, 0, start, stop)

    if depth * (len(hashes) + len(relations.indices)) < _TINY_WORK:
        for _ in range(depth):
            hash_nodes(0, len(hashes))
            hashes, spare = spare, hashes
        return hashes
    chunks = weighted_chunks(relations.indptr, 2)
    with Progress("Hashing nodes", depth * len(hashes)) as progress, Workers() as workers:
        for _ in range(depth):
            workers.map(hash_nodes, chunks, progress)
            hashes, spare = spare, hashes
    return hashes


def seeds_and_keys(graphs: GraphSet, relations: Relations) -> tuple[Words, Words]:
    """Return the hash of each node label code, and the key of each relation code."""
    nodes = (_UNLABELLED if graphs.node_labels is None else graphs.node_labels).digests()
    edges = (_UNLABELLED if relations.labels is None else relations.labels).digests()
    seeds = np.empty((len(nodes), 2), np.uint64)
    keys = np.zeros((max(relations.count, 1), 2), np.uint64)
    kernels.seed_hashes(nodes, edges, *relations.meaning, seeds, keys[: relations.count])
    return seeds, keys


def _require_rounds(relations: Relations, rounds: int) -> None:
    require_work(
        rounds * (len(relations.indptr) + len(relations.indices) + 4096),
        f"hashing for {rounds:,} rounds",
        "leave the depth out, to refine until stable",
    )
