"""The hashes that the tests above 1-WL start from and end with.

These tests name a color by 128 bits that depend on one graph and a seed. So graphs are refined
one at a time, and their colors still compare. Equal colors always get equal names.
"""

import hashlib

import numpy as np

from tellapart.graphs.graphset import GraphSet
from tellapart.refinement import batch_kernels
from tellapart.refinement.engine import initial_colors
from tellapart.refinement.fingerprints import seeds_and_keys
from tellapart.refinement.multisets import combine
from tellapart.refinement.relations import Relations, relations_of
from tellapart.runtime.arrays import Array, Indices, Words, owners_of
from tellapart.runtime.threads import serial_chunks


def starting_hashes(
    graphs: GraphSet, relations: Relations, seed: int | None
) -> tuple[Words, Words]:
    """Return a hash for each node's label, and an odd key for each relation code."""
    if seed is None:
        labels, keys = seeds_and_keys(graphs, relations)
    else:
        count = 1 if graphs.node_labels is None else graphs.node_labels.count
        salt = np.frombuffer(hashlib.blake2b(str(seed).encode(), digest_size=16).digest(), "<u8")
        codes = np.arange(count + max(relations.count, 1))
        hashes = hashed(np.broadcast_to(salt, (len(codes), 2)), codes, codes)
        labels, keys = hashes[:count], hashes[count:] | np.uint64(1)
    return labels.take(initial_colors(graphs), axis=0), keys


def hashed(colors: Words, *columns: Array) -> Words:
    """Return hashes of shape (items, 2) that have absorbed some columns of integers."""
    lanes = np.array(colors.T, np.uint64, order="C")
    words = np.array(columns, np.uint64, order="C")
    for start, stop in serial_chunks(len(colors)):
        batch_kernels.absorb(lanes, words, start, stop)
    return np.ascontiguousarray(lanes.T)


def node_types(graphs: GraphSet) -> Indices:
    """Number the nodes by their labels and loops, which is where tuples and GD-WL start."""
    relations, loops = relations_of(graphs), np.zeros(graphs.num_nodes, np.int32)
    own = np.flatnonzero(owners_of(relations.indptr) == relations.indices)
    if len(own):
        loops[relations.indices[own]] = 1 + relations.codes[own]
    return combine(initial_colors(graphs), loops)
