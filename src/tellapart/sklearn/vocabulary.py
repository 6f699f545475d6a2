"""From node fingerprints to columns, and from columns to counts."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import number_rows
from tellapart.refinement.fingerprints import FINGERPRINT_SCHEME, as_hex
from tellapart.runtime.arrays import Indices, Words
from tellapart.runtime.errors import InputError
from tellapart.sklearn import vocabulary_kernels


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The colors that have a column: by depth, then by fingerprint, whatever the graphs' order.

    Attributes
    ----------
    levels
        For each depth, the sorted fingerprints, in an array of shape (colors, 2).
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
            start += len(distinct)
        return Vocabulary(tuple(levels), FINGERPRINT_SCHEME), columns

    def __len__(self) -> int:
        return sum(map(len, self.levels))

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
            found = np.empty(len(hashes), np.int32)
            if vocabulary_kernels.find(known, hashes, start, found):
                unseen = found < 0
                codes, firsts = number_rows(hashes[unseen])
                found[unseen] = codes + fresh
                fresh += len(firsts)
            columns.append(found)
            start += len(known)
        return columns

    def names(self) -> list[str]:
        """Return the name of each column."""
        return [
            feature_name(depth, digits)
            for depth, level in enumerate(self.levels)
            for digits in as_hex(level).tolist()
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
    table = np.array(columns)
    keys = (owners | table)[table < width]
    keys.sort()
    changes = np.ones(len(keys) + 1, np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=changes[1:-1])
    bounds = np.flatnonzero(changes)
    keys = keys[bounds[:-1]]
    parts = (bounds[1:] - bounds[:-1]).astype(np.float64), keys.astype(np.int32)
    indptr = keys.searchsorted(rows).astype(np.int32)
    return csr_array((*parts, indptr), shape=(len(graphs), width))


def _sorted_distinct(hashes: Words) -> tuple[Words, Indices]:
    """Return the distinct hashes in order, and the place of each hash among them."""
    codes, firsts = number_rows(hashes)
    distinct = hashes.take(firsts, axis=0)
    order = distinct[:, 0].argsort()
    if not np.diff(distinct[order, 0]).all():  # Far slower, and needed only if lanes collide.
        order = np.lexsort(distinct.T[::-1])
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order), dtype=np.int32)
    return distinct.take(order, axis=0), places.take(codes)
