"""`Window`: the records of nodes, by which a survey finds the stable depth of all its graphs."""

from dataclasses import dataclass

import numpy as np

from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import number_rows
from tellapart.refinement.engine import initial_colors
from tellapart.refinement.fingerprints import seeds_and_keys
from tellapart.refinement.relations import Direction, Relations, relations_of
from tellapart.runtime.arrays import Array, Indices, Words
from tellapart.runtime.threads import even_chunks
from tellapart.streaming.window_kernels import run_rounds

_LEAST_REACH = 8


@dataclass(frozen=True)
class Window:
    """Two depths. A graph is a *witness* if it has a node that splits from another between them."""

    near: int

    @property
    def far(self) -> int:
        """The second depth."""
        return self.near + max(_LEAST_REACH, self.near // 2)

    def records(self, graphs: GraphSet, direction: Direction) -> tuple[Words, Indices]:
        """Return the distinct pairs of a node's hashes at both depths, and a graph with each."""
        relations = relations_of(graphs, direction)
        seeds, keys = (np.array(each[:, 0]) for each in seeds_and_keys(graphs, relations))
        hashes, words = seeds[initial_colors(graphs)], np.empty((graphs.num_nodes, 2), np.uint64)
        for column, rounds in enumerate((self.near, self.far - self.near)):
            _advance(graphs.node_offsets, relations, keys, hashes, rounds)
            words[:, column] = hashes
        firsts = number_rows(words)[1]
        return words.take(firsts, axis=0), graphs.graph_of_node[firsts]


def splitting(words: Words) -> Array:
    """Return one of each distinct record whose first word also stands beside another second."""
    keys = np.sort(words[:, 0])
    shared = np.flatnonzero(_among(words[:, 0], keys[1:][keys[1:] == keys[:-1]]))
    distinct = shared[number_rows(words[shared])[1]]
    distinct = distinct[words[distinct, 0].argsort()]  # So any first few hold whole groups.
    groups = number_rows(words[distinct, :1])[0]
    records: Array = distinct[np.bincount(groups)[groups] > 1]
    return records


def _advance(offsets: Array, relations: Relations, keys: Words, hashes: Words, rounds: int) -> None:
    structure = relations.indptr, relations.indices, relations.codes
    sums = np.empty(1 + np.diff(relations.indptr[offsets]).max(initial=0), np.uint64)
    for start, stop in even_chunks(rounds, (len(hashes) + len(relations.indices)) / 8):
        run_rounds(offsets, *structure, keys, stop - start, hashes, sums)


def _among(keys: Words, few: Words) -> Array:
    """Return a mask of the keys that are among a few, and of some others: their low bits decide."""
    table = np.zeros(16 << len(few).bit_length(), np.bool_)
    mask = np.uint64(len(table) - 1)
    table[few & mask] = True
    return table.take((keys & mask).view(np.int64))
