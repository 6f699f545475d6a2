"""Canonical-form hashes: equal for isomorphic graphs, and a function of one graph alone."""

import numpy as np

from tellapart.graphs.arcs import count_keys, sort_order
from tellapart.graphs.graphset import GraphSet
from tellapart.refinement.fingerprints import hash_rounds, pooled, seeds_and_keys, stable_hashes
from tellapart.refinement.hashing import hashed
from tellapart.refinement.pieces import Pieces
from tellapart.refinement.relations import relations_of
from tellapart.runtime.arrays import Indices, Words, offsets_of


def canonical_fingerprints(graphs: GraphSet) -> Words:
    """Return a hash of each graph's isomorphism class, in an array of shape (graphs, 2).

    Stable 1-WL colors settle most pieces of a graph. In the others each node also gets its place
    in bliss's canonical order, and one more round records the edges between places.
    """
    relations = relations_of(graphs)
    keys = seeds_and_keys(graphs, relations)[1]
    hashes = stable_hashes(graphs, "both")
    # bliss goes by the order of colors and codes, so that order must not depend on other graphs.
    pieces = Pieces(graphs, _ranks(hashes))
    pieces.codes = _ranks(keys)[pieces.codes]
    places = pieces.classify(~pieces.settled)[1]
    hashes = hash_rounds(relations, keys, hashed(hashes, places, places), 1)
    order = sort_order((pieces.of_node, pieces.count))
    of_pieces = pooled(hashes[order], offsets_of(count_keys(pieces.of_node, pieces.count)))
    return pooled(of_pieces[pieces.of_node], graphs.node_offsets)


def _ranks(hashes: Words) -> Indices:
    order = np.lexsort(hashes.T)
    ordered, ranks = hashes[order], np.zeros(len(order), np.int32)
    ranks[order[1:]] = (ordered[1:] != ordered[:-1]).any(axis=1).cumsum()
    return ranks
