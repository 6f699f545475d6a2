"""Canonical-form hashes: equal for isomorphic graphs, and a function of one graph alone."""

from dataclasses import replace

import numpy as np

from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import number_rows
from tellapart.refinement.bliss import dense_ranks
from tellapart.refinement.fingerprints import hash_rounds, pooled, seeds_and_keys, stable_hashes
from tellapart.refinement.forms import Forms
from tellapart.refinement.hashing import hashed
from tellapart.refinement.multisets import combine
from tellapart.refinement.pieces import cut
from tellapart.refinement.relations import relations_of
from tellapart.runtime.arrays import Indices, Words, owners_of


def canonical_fingerprints(graphs: GraphSet) -> Words:
    """Return a hash of each graph's isomorphism class, in an array of shape (graphs, 2).

    Stable 1-WL colors settle most pieces of a graph. In the others each node also gets its place
    in bliss's canonical order, and one more round records the edges between places.
    """
    relations = relations_of(graphs)
    keys = seeds_and_keys(graphs, relations)[1]
    hashes = stable_hashes(graphs, "both")
    colors, firsts = number_rows(hashes)
    pieces, places = cut(graphs, colors)[0], np.zeros_like(colors)
    if len(hard := pieces.unsettled(cycles=0)):
        # bliss goes by the order of colors and codes, so that must not depend on other graphs.
        part = pieces.take(hard)
        ranks = dense_ranks(owners_of(part.offsets), _ranks(hashes, firsts[part.colors]))
        part = replace(part, colors=ranks.astype(np.int32), codes=_ranks(keys, part.codes))
        places[part.nodes] = Forms(part, combine(part.sizes)).canonical_places()
    hashes = hash_rounds(relations, keys, hashed(hashes, places, places), 1)
    of_pieces = pooled(hashes.take(pieces.nodes, axis=0), pieces.offsets)
    return pooled(of_pieces.repeat(pieces.sizes, axis=0), graphs.node_offsets)


def _ranks(hashes: Words, rows: Indices) -> Indices:
    """Rank the hashes in some rows, by their second lane and then their first."""
    codes, firsts = number_rows(rows[:, None])
    ranks = np.empty_like(firsts)
    ranks[np.lexsort(hashes[rows[firsts]].T)] = np.arange(len(firsts))
    return ranks.take(codes)
