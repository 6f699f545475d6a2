"""What both transformers share: their input, and its node colors at each depth."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from tellapart.graphs.arcs import Arcs
from tellapart.graphs.graphset import GraphSet
from tellapart.io.convert import as_graphs
from tellapart.io.options import Names
from tellapart.models.depths import fingerprints_by_depth
from tellapart.models.iso import Isomorphism
from tellapart.models.model import Model, make_request
from tellapart.refinement.relations import Direction
from tellapart.runtime.arrays import Words
from tellapart.runtime.errors import InputError, require_count
from tellapart.runtime.limits import require_indexable, require_memory
from tellapart.sklearn import grakel_input

_BYTES_A_COLOR = 64


class WLTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A transformer whose samples are graphs."""

    model: str | Model
    depth: int
    node_attr: Names
    edge_attr: Names
    edge_labels: bool
    direction: Direction

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _graphs(self, samples: Any) -> GraphSet:
        """Return what scikit-learn hands over as a set."""
        if isinstance(samples, np.ndarray) and samples.dtype == object:
            samples = (samples[:, 0] if samples.shape[1:] == (1,) else samples).tolist()
        elif isinstance(samples, Iterator) or getattr(samples, "ndim", None) == 1:
            samples = list(samples)
        if grakel_input.recognizes(samples):
            graphs = grakel_input.convert(samples)
        elif isinstance(samples, GraphSet):
            graphs = samples
        else:
            graphs = as_graphs(samples, node_attr=self.node_attr, edge_attr=self.edge_attr)
        if self.edge_labels or graphs.arcs.labels is None:
            return graphs
        return replace(graphs, arcs=Arcs(graphs.arcs.indptr, graphs.arcs.indices))

    def _training_graphs(self, samples: Any) -> GraphSet:
        graphs = self._graphs(samples)
        if not len(graphs):
            raise InputError(f"{type(self).__name__} was given no graphs to fit: give at least one")
        return graphs

    def _checked_model(self) -> tuple[Model, int]:
        model, depth = Model.parse(self.model), require_count("depth", self.depth)
        make_request(depth, self.direction, None)
        if self.edge_labels not in (True, False):
            raise InputError(
                f"edge_labels must be True or False, not {self.edge_labels!r}: name an attribute "
                "with edge_attr"
            )
        if isinstance(model.test, Isomorphism):
            raise InputError(
                "iso gives no colors that two different graphs share, so it has no features: "
                "choose a test that runs rounds, such as wl or 2-fwl"
            )
        return model, depth

    def _colors(self, graphs: GraphSet) -> Iterator[Words]:
        """Yield the nodes' fingerprints at depth 0, 1, ..."""
        model, depth = self._checked_model()
        total = (depth + 1) * max(graphs.num_nodes, 1)
        what = "colors (nodes times depths)"
        require_indexable(total, what)
        require_memory(_BYTES_A_COLOR * total, f"{total:,} {what}", "lower the depth")
        return fingerprints_by_depth(graphs, model, depth, self.direction)
