"""From node fingerprints to columns, and from columns to counts."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import number_rows
from tellapart.refinement.fingerprints import FINGERPRINT_SCHEME, as_hex
from tellapart.runtime.arrays import Indices, Words, offsets_of
from tellapart.runtime.errors import InputError


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The colors that have a column: by depth, then by fingerprint, whatever the graphs' order.

    Attributes
    ----------
    levels
        For each depth, the sorted fingerprints by lane, in an array of shape (2, colors).
    scheme
        The `FINGERPRINT_SCHEME` that made them.
    """

    levels: tuple[Words, ...]
    scheme: int

    @staticmethod
    def learn(colors: Iterable[Words]) -> tuple["Vocabulary", list[Indices]]:
        """Return the vocabulary of these colors, and each node's column at each depth."""
        levels, columns, start = [], [], 0
        for hashes in colors:
            distinct, places = _sorted_distinct(hashes)
            levels.append(distinct)
            columns.append(places + np.int32(start))
            start += distinct.shape[1]
        return Vocabulary(tuple(levels), FINGERPRINT_SCHEME), columns

    def __len__(self) -> int:
        return sum(level.shape[1] for level in self.levels)

    def columns(self, colors: Iterable[Words], depth: int) -> list[Indices]:
        """Return each node's column at each depth. Unseen colors are numbered from the end on."""
        if self.scheme != FINGERPRINT_SCHEME or depth + 1 != len(self.levels):
            raise InputError(
                f"this transformer was fitted at depth {len(self.levels) - 1} with fingerprint "
                f"scheme {self.scheme}, and now has depth {depth} and scheme "
                f"{FINGERPRINT_SCHEME}: fit it again"
            )
        columns, start, fresh = [], 0, len(self)
        for known, hashes in zip(self.levels, colors, strict=True):
            distinct, places = _sorted_distinct(hashes)
            found = _find(known, distinct)
            unseen = np.flatnonzero(found < 0)
            found += start
            found[unseen] = np.arange(fresh, fresh + len(unseen))
            columns.append(found.take(places))
            start, fresh = start + known.shape[1], fresh + len(unseen)
        return columns

    def names(self) -> list[str]:
        """Return the name of each column."""
        return [
            feature_name(depth, digits)
            for depth, level in enumerate(self.levels)
            for digits in as_hex(level.T).tolist()
        ]


def feature_name(depth: int, fingerprint: str) -> str:
    """Name a color by its depth and its `node_fingerprint`."""
    return f"depth{depth}_{fingerprint}"


def hashed_columns(colors: Iterable[Words], width: int) -> list[Indices]:
    """Return each node's column among ``width``, at each depth. Stored models rest on this rule."""
    # Tests above 1-WL may keep a stable color's fingerprint from one depth to the next.
    return [
        ((hashes[:, 0] + np.uint64(depth)) % np.uint64(width)).astype(np.int32)
        for depth, hashes in enumerate(colors)
    ]


def count_columns(graphs: GraphSet, columns: list[Indices], width: int) -> "csr_array[np.float64]":
    """Count how often each graph has each column below ``width``."""
    rows = np.arange(len(graphs) + 1, dtype=np.int64) << 32
    owners = rows[:-1].repeat(graphs.sizes)
    keys = np.concatenate([(owners | level)[level < width] for level in columns])
    keys.sort()
    changes = np.ones(len(keys) + 1, np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=changes[1:-1])
    bounds = np.flatnonzero(changes)
    keys = keys[bounds[:-1]]
    parts = np.diff(bounds).astype(np.float64), keys.astype(np.int32)
    indptr = offsets_of(np.diff(keys.searchsorted(rows)))
    return csr_array((*parts, indptr), shape=(len(graphs), width))


def _sorted_distinct(hashes: Words) -> tuple[Words, Indices]:
    """Return the distinct hashes in order, by lane, and the place of each hash among them."""
    codes, firsts = number_rows(hashes)
    lanes = hashes.take(firsts, axis=0).T
    order = lanes[0].argsort()
    if not np.diff(lanes[0, order]).all():
        order = np.lexsort(lanes[::-1])
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order), dtype=np.int32)
    return lanes.take(order, axis=1), places.take(codes)


def _find(known: Words, wanted: Words) -> Indices:
    """Return where each wanted hash is among the known ones, or -1."""
    found = np.full(wanted.shape[1], -1, np.int32)
    pending, places = np.arange(len(found)), known[0].searchsorted(wanted[0])
    while len(pending):  # It runs again only if two colors share their first lane.
        alike = places < known.shape[1]
        alike[alike] = known[0, places[alike]] == wanted[0, pending[alike]]
        pending, places = pending[alike], places[alike]
        equal = known[1, places] == wanted[1, pending]
        found[pending[equal]] = places[equal]
        pending, places = pending[~equal], places[~equal] + 1
    return found
