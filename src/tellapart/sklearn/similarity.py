"""`WLKernel`: the subtree and optimal assignment kernels."""

from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.validation import check_is_fitted

from tellapart.graphs.graphset import GraphSet
from tellapart.io.options import Names
from tellapart.models.model import Model
from tellapart.refinement.relations import Direction
from tellapart.runtime.arrays import Array, Floats, Indices, offsets_of, owners_of
from tellapart.runtime.errors import require_choice
from tellapart.runtime.limits import require_memory, require_work
from tellapart.runtime.threads import map_chunks, weighted_chunks
from tellapart.sklearn import gram_kernels
from tellapart.sklearn.base import WLTransformer
from tellapart.sklearn.vocabulary import Vocabulary, count_columns

Kind: TypeAlias = Literal["subtree", "optimal-assignment"]

_DENSE_SHARE = 8
"""A color that one in this many fitted graphs has is faster to add as a dense vector."""
_DENSE_USES = 4
_FLOAT32_WHOLE = 2**24
_ADVICE = "use WLVectorizer with a linear model, or transform fewer graphs at a time"


class WLKernel(WLTransformer):
    """Turn graphs into their WL kernel values with the fitted graphs.

    Over all colors of depths 0 to ``depth``, the subtree kernel [1]_ sums the products of two
    graphs' counts, and the optimal assignment kernel [2]_ sums the lesser count. Both are positive
    semidefinite. Put this before ``SVC(kernel="precomputed")`` in a pipeline. The result is dense,
    8 bytes a pair of graphs: for very many graphs, use `WLVectorizer` with a linear model.

    Parameters
    ----------
    model, depth, node_attr, edge_attr, edge_labels, direction
        As in `WLVectorizer`.
    kind
        ``"subtree"`` or ``"optimal-assignment"``.
    normalize
        Return ``k(a, b) / sqrt(k(a, a) k(b, b))``, where ``k(a, a)`` counts every color of ``a``,
        seen in `fit` or not. A graph without nodes gets 0.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> kernel = ta.sklearn.WLKernel(depth=1).fit([nx.path_graph(4), nx.star_graph(3)])
    >>> kernel.transform([nx.cycle_graph(5)])
    array([[30., 20.]])

    References
    ----------
    .. [1] Shervashidze, Schweitzer, van Leeuwen, Mehlhorn and Borgwardt, "Weisfeiler-Lehman Graph
       Kernels", 2011.
    .. [2] Kriege, Giscard and Wilson, "On Valid Optimal Assignment Kernels and Applications to
       Graph Classification", 2016.
    """

    def __init__(
        self,
        model: str | Model = "wl",
        depth: int = 3,
        *,
        kind: Kind = "subtree",
        normalize: bool = False,
        node_attr: Names = None,
        edge_attr: Names = None,
        edge_labels: bool = True,
        direction: Direction = "both",
    ) -> None:
        self.model = model
        self.depth = depth
        self.kind = kind
        self.normalize = normalize
        self.node_attr = node_attr
        self.edge_attr = edge_attr
        self.edge_labels = edge_labels
        self.direction = direction

    def fit(self, X: Any, y: Any = None) -> Self:
        """Keep the color counts of these graphs, and not the graphs."""
        self._fit(self._training_graphs(X))
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Fit, and return the Gram matrix, coloring the graphs only once."""
        graphs = self._training_graphs(X)
        _require_matrix(len(graphs), len(graphs))
        return self._gram(self._fit(graphs), self.norms_)

    def transform(self, X: Any) -> Floats:
        """Return the kernel values, one row a graph and one column a fitted graph."""
        check_is_fitted(self)
        graphs, width = self._graphs(X), len(self.vocabulary_)
        _require_matrix(len(graphs), len(self.norms_))
        columns = self.vocabulary_.columns(self._colors(graphs), self.depth)
        counts = count_columns(graphs, columns, width + len(columns) * graphs.num_nodes)
        return self._gram(counts, self._squared_norms(counts))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return ``graph<i>`` for each fitted graph."""
        check_is_fitted(self)
        return np.array([f"graph{index}" for index in range(len(self.norms_))], object)

    def _fit(self, graphs: GraphSet) -> "csr_array[np.float64]":
        require_choice("kind", self.kind, get_args(Kind))
        self.vocabulary_, columns = Vocabulary.learn(self._colors(graphs))
        counts = count_columns(graphs, columns, len(self.vocabulary_))
        self.counts_: Any = counts.tocsc()
        self.counts_.data = self.counts_.data.astype(np.int32)
        self.norms_ = self._squared_norms(counts)
        return counts

    def _squared_norms(self, counts: "csr_array[np.float64]") -> Floats:
        """Return each graph's kernel value with itself; 1 where that is 0, to divide by."""
        terms = counts.data**2 if self.kind == "subtree" else counts.data
        return np.maximum(np.bincount(owners_of(counts.indptr), terms, counts.shape[0]), 1.0)

    def _gram(self, counts: "csr_array[np.float64]", norms: Floats) -> Floats:
        fitted, size = self.counts_, len(self.norms_)
        seen = counts.indices < fitted.shape[1]
        colors, amounts = _int32(counts.indices[seen]), counts.data[seen]
        indptr = offsets_of(seen)[counts.indptr]
        holders = fitted.indptr[1:][colors] - fitted.indptr[colors]
        slot_of, dense = self._dense_rows(colors[holders > size // _DENSE_SHARE])
        work = np.zeros(len(colors) + 1, np.int64)
        np.minimum(holders, size // _DENSE_SHARE + 1).cumsum(dtype=np.int64, out=work[1:])
        work = work[indptr] + size * np.arange(len(indptr))
        require_work(work[-1], f"a kernel of {len(norms):,} by {size:,} graphs", _ADVICE)
        out = np.empty((len(norms), size))
        columns = _int32(fitted.indptr), _int32(fitted.indices), _int32(fitted.data)
        fitted_norms = self.norms_.copy()  # joblib may have mapped it read-only.

        def fill(start: int, stop: int) -> None:
            gram_kernels.gram_rows(
                (indptr[start : stop + 1], colors, amounts),
                columns,
                slot_of,
                dense,
                self.kind != "subtree",
                norms[start : stop if self.normalize else start],
                fitted_norms,
                np.empty(4, np.int32),
                np.empty(4),
                out[start:stop],
            )

        map_chunks(fill, weighted_chunks(work), "Comparing graphs")
        return out

    def _dense_rows(self, uses: Indices) -> tuple[Indices, Array]:
        """Return each color's row or -1, and rows of fitted counts, for colors that are reused."""
        fitted = self.counts_
        common = np.flatnonzero(np.bincount(uses) >= _DENSE_USES).astype(np.int32)
        slot_of = np.full(fitted.shape[1], -1, np.int32)
        if not len(common) or fitted.data.max() >= _FLOAT32_WHOLE:
            return slot_of, np.empty((0, 0), np.float32)
        slot_of[common] = np.arange(len(common))
        return slot_of, fitted[:, common].T.astype(np.float32).toarray(order="C")


def _require_matrix(rows: int, columns: int) -> None:
    require_memory(8.0 * rows * columns, f"a kernel of {rows:,} by {columns:,} graphs", _ADVICE)


def _int32(array: Array) -> Indices:
    return np.require(array, np.int32, ["C", "W"])
