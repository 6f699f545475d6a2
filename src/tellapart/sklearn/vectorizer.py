"""`WLVectorizer`: graphs as sparse counts of their colors."""

import re
from collections.abc import Iterable
from itertools import pairwise
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.validation import check_is_fitted

from tellapart.graphs.counting import sort_by
from tellapart.graphs.labels import number_rows
from tellapart.io.options import Names
from tellapart.models.model import Model
from tellapart.refinement.fingerprints import as_hex
from tellapart.refinement.relations import Direction
from tellapart.runtime.arrays import Array, Indices, Words
from tellapart.runtime.errors import InputError, require_count
from tellapart.runtime.limits import MAX_INDEX, require_memory
from tellapart.sklearn.base import WLTransformer
from tellapart.sklearn.subtrees import Subtree, Unfolding
from tellapart.sklearn.vocabulary import Vocabulary, count_columns, feature_name, hashed_columns

_NAME_BYTES = 100


class WLVectorizer(WLTransformer):
    """Turn graphs into sparse counts of their node colors at depths 0 to ``depth``.

    A color is known by its `node_fingerprint`, so a graph's row does not depend on the graphs that
    are transformed with it. The rows' dot products are the WL subtree kernel. Under ``wl``, time
    and memory are about linear in ``depth`` times the size of the graphs.

    Parameters
    ----------
    model
        As in `refine`, except ``iso``.
    depth
        The number of rounds.
    n_features
        None gives a column to each color seen by `fit`, and drops other colors. A number hashes
        all colors into that many columns, and needs no fit.
    node_attr, edge_attr
        The attributes that hold labels, as in `as_graphs`. A `GraphSet` has its labels already.
    edge_labels
        False ignores the labels and weights of edges, as GraKeL does.
    direction
        As in `refine`.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> graphs = [nx.path_graph(4), nx.star_graph(3)]
    >>> vectorizer = ta.sklearn.WLVectorizer(depth=1)
    >>> counts = vectorizer.fit_transform(graphs)
    >>> {str(tree): counts[1, tree.column].item() for tree in vectorizer.trace(graphs[1])}
    {'*': 4.0, '*(*)': 3.0, '*(3 x *)': 1.0}
    """

    def __init__(
        self,
        model: str | Model = "wl",
        depth: int = 3,
        *,
        n_features: int | None = None,
        node_attr: Names = None,
        edge_attr: Names = None,
        edge_labels: bool = True,
        direction: Direction = "both",
    ) -> None:
        self.model = model
        self.depth = depth
        self.n_features = n_features
        self.node_attr = node_attr
        self.edge_attr = edge_attr
        self.edge_labels = edge_labels
        self.direction = direction

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = self.n_features is None
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn which colors get a column. With ``n_features``, only check the parameters."""
        if self.n_features is None:
            self.vocabulary_ = Vocabulary.learn(self._colors(self._training_graphs(X)))[0]
        else:
            self._checked_model()
            self._width()
        return self

    def fit_transform(self, X: Any, y: Any = None) -> "csr_array[np.float64]":
        """Fit, and return the counts of the same graphs, coloring them only once."""
        if self.n_features is not None:
            return self.transform(X)
        graphs = self._training_graphs(X)
        self.vocabulary_, columns = Vocabulary.learn(self._colors(graphs))
        return count_columns(graphs, columns, len(self.vocabulary_))

    def transform(self, X: Any) -> "csr_array[np.float64]":
        """Return the counts, one row a graph."""
        width, graphs = self._width(), self._graphs(X)
        return count_columns(graphs, self._columns(self._colors(graphs)), width)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return ``depth<d>_<node fingerprint>`` for each column, or ``bucket<i>`` if hashed."""
        width = self._width()
        require_memory(_NAME_BYTES * width, f"{width:,} feature names", "use fewer features")
        if self.n_features is None:
            return np.array(self.vocabulary_.names(), object)
        return np.array([f"bucket{column}" for column in range(width)], object)

    def trace(
        self, X: Any, features: int | str | Iterable[int | str] | None = None
    ) -> list[Subtree]:
        """Find the subtrees that some features count in these graphs, and all of their roots.

        ``features`` are columns or their names, by default all. The result follows their order.
        A feature that the graphs lack gives nothing, and a hashed one may give several subtrees.
        """
        width, graphs = self._width(), self._graphs(X)
        wanted = None if features is None else self._positions(features, width)
        colors = list(self._colors(graphs))
        unfolding = Unfolding(graphs, self.depth, self.direction)
        found: dict[int, list[Subtree]] = {}
        for depth, columns in enumerate(self._columns(colors)):
            nodes = np.flatnonzero(columns < width if wanted is None else np.isin(columns, wanted))
            codes, firsts = number_rows(colors[depth][nodes])
            offsets, (nodes_by_code,) = sort_by(codes, len(firsts), nodes.astype(np.int32))
            names = as_hex(colors[depth][nodes[firsts]]).tolist()
            for digits, (start, stop) in zip(names, pairwise(offsets.tolist()), strict=True):
                ids = graphs.ids_of_nodes(roots := nodes_by_code[start:stop])
                tree = Subtree(
                    int(columns[roots[0]]),
                    feature_name(depth, digits),
                    depth,
                    unfolding.text(roots[0], depth),
                    graphs.graph_of_node[roots],
                    ids.tolist() if isinstance(ids, np.ndarray) else ids,
                )
                found.setdefault(tree.column, []).append(tree)
        order = sorted(found) if wanted is None else wanted
        return [tree for column in order for tree in found.get(column, ())]

    def _width(self) -> int:
        if self.n_features is None:
            check_is_fitted(self)
            return len(self.vocabulary_)
        if (width := require_count("n_features", self.n_features, 1)) > MAX_INDEX:
            raise InputError(f"n_features must be at most {MAX_INDEX:,}, not {width:,}")
        return width

    def _columns(self, colors: Iterable[Words]) -> list[Indices]:
        if self.n_features is None:
            return self.vocabulary_.columns(colors, self.depth)
        return hashed_columns(colors, self._width())

    def _positions(self, features: int | str | Iterable[int | str], width: int) -> list[int]:
        given = list(features) if np.iterable(features) and not isinstance(features, str) else None
        columns: dict[str, int] = {}
        positions = []
        for feature in [features] if given is None else given:
            column: Any = feature
            if isinstance(feature, str) and self.n_features is None:
                columns = columns or {name: at for at, name in enumerate(self.vocabulary_.names())}
                column = columns.get(feature)
            elif isinstance(feature, str) and (bucket := re.fullmatch("bucket([0-9]+)", feature)):
                column = int(bucket[1])
            if isinstance(column, bool) or not isinstance(column, Integral):
                column = -1
            if not 0 <= column < width:
                raise InputError(
                    f"there is no feature {feature!r}: give columns below {width:,}, or names "
                    "from get_feature_names_out()"
                )
            positions.append(int(column))
        return positions
