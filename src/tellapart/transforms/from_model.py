"""`FromModel`: the preprocessing of any `Model`, as one transform."""

import numpy as np

from tellapart.graphs.graphset import GraphSet
from tellapart.models import steps
from tellapart.models.model import Model
from tellapart.models.neighborhoods import Neighborhoods
from tellapart.models.parts import Step
from tellapart.models.plain_wl import PlainWL
from tellapart.runtime.arrays import Floats
from tellapart.runtime.errors import InputError
from tellapart.transforms.auxiliary import build_auxiliary, require_auxiliary
from tellapart.transforms.base import Transform
from tellapart.transforms.joined import Joined
from tellapart.transforms.values import as_tensor, finite, spelled
from tellapart.transforms.virtual import add_virtual_nodes

_BUILT_IN = steps.Walks, steps.Substructures, steps.Resistance, steps.PairResistance
_FREQUENCIES = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53]).reshape(4, 4)


class FromModel(Transform):
    """Preprocess graphs so that message passing with edge features has a model's power.

    Steps on nodes append their scaled values to ``x``, which is made of ones if nothing else makes
    it, and steps on edges append theirs to ``edge_attr``. ``virtual-node`` adds that node, and a
    column to each that marks what is virtual. A test other than ``wl`` then replaces the graph by
    the auxiliary graph G' of the CONGEST paper's Definition 3, whose ``x`` and ``edge_attr`` hold
    all features. Each graph's own nodes stay first and keep their other fields, and its own edges
    become ``input_edge_index``.

    Every value is a function of its own graph, so a test set may be transformed later.

    Parameters
    ----------
    model
        A `tellapart.Model` or its text, such as an audit's recommendation. ``iso``, a `NodeTest`
        and a `GraphStep` have no such transform.
    attr_name, edge_attr_name
        Fields for the values in place of ``x`` and ``edge_attr``, for the test ``wl``. Appending
        turns integers into floats of the same values, so give names if your model embeds them.

    Examples
    --------
    >>> import tellapart as ta
    >>> dataset = FromModel("wl+walks:8").apply_to(ta.transforms.as_dataset("csl"))
    >>> dataset[0].x.shape, len(set(ta.refine(dataset).graph_colors))
    (torch.Size([41, 9]), 10)
    """

    def __init__(
        self, model: str | Model, attr_name: str | None = None, edge_attr_name: str | None = None
    ) -> None:
        self.model = Model.parse(model)
        self.attr_name, self.edge_attr_name = attr_name, edge_attr_name
        for step in self.model.steps:
            if step.items == "graphs" and not isinstance(step, steps.VirtualNode):
                raise InputError(
                    f"the step {step.name} builds graphs of its own, whose PyG fields are unknown: "
                    "write it as a PyG transform, and compose that with the rest of the model"
                )
        if not isinstance(self.model.test, PlainWL):
            require_auxiliary(self.model.test)
            if attr_name is not None or edge_attr_name is not None:
                raise InputError(
                    f"{self.model.test.name} builds a new x and edge_attr: leave out attr_name and "
                    "edge_attr_name"
                )

    def change(self, joined: Joined) -> None:
        """Apply the steps, then build G'."""
        nodes, edges = np.empty((joined.num_nodes, 0)), np.empty((joined.count("edge"), 0))
        for step in self.model.steps:
            if isinstance(step, steps.VirtualNode):
                nodes, edges = _with_virtual_nodes(joined, nodes, edges)
                continue
            graphs = joined.graphs(labelled=not isinstance(step, _BUILT_IN))
            if step.items == "neighborhoods":
                nodes = np.concatenate(
                    [nodes, _neighborhood_summary(graphs, _values(step, graphs))], axis=1
                )
                step = steps.Resistance()
            if step.items == "nodes":
                nodes = np.concatenate([nodes, _values(step, graphs)], axis=1)
            else:
                edges = np.concatenate([edges, _values(step, graphs)[graphs.input_arcs]], axis=1)
        if nodes.shape[1]:
            joined.add("node", self.attr_name, as_tensor(nodes))
        if edges.shape[1]:
            joined.add("edge", self.edge_attr_name, as_tensor(edges))
        if "x" not in joined.fields and self.attr_name is None:
            joined.add("node", "x", as_tensor(np.ones((joined.num_nodes, 1))))
        if not isinstance(self.model.test, PlainWL):
            build_auxiliary(joined, self.model.test)


def _values(step: Step, graphs: GraphSet) -> Floats:
    values = step.values(graphs)
    if values is None:
        return spelled(step.keys(graphs, None))
    return np.log1p(values) if isinstance(step, steps.Substructures) else finite(values)


def _with_virtual_nodes(joined: Joined, nodes: Floats, edges: Floats) -> tuple[Floats, Floats]:
    """Add the nodes, and return the values so far with rows for them and a column of marks."""
    growths, grown = add_virtual_nodes(joined), []
    for old, growth in ((nodes, growths["node"]), (edges, growths["edge"])):
        rows = np.zeros((growth.total, old.shape[1] + 1))
        rows[: len(old), :-1], rows[len(old) :, -1] = old, 1
        grown.append(growth.arranged(rows))
    return grown[0], grown[1]


def _neighborhood_summary(graphs: GraphSet, triples: Floats) -> Floats:
    """Turn each node's multiset of multisets of resistances into a row of nine numbers.

    The first is the largest R(s, t) / (R(s, u) + R(u, t)), which is 1 at a cut vertex (Theorem 8).
    The others are nested means of waves with unrelated frequencies, which unequal multisets share
    only by accident. All terms are positive, so their order changes only the last bits.
    """
    rows, size = Neighborhoods.of(graphs), graphs.num_nodes
    summary, through = np.zeros((size, 9)), triples[:, 1:].sum(axis=1)
    np.maximum.at(summary[:, 0], rows.centers, triples[:, 0] / np.where(through, through, 1))
    degrees = np.diff(rows.offsets)
    inner = np.zeros((len(rows.neighbors), 4))
    phases = np.column_stack([triples, rows.adjacent]) @ _FREQUENCIES
    np.add.at(inner, rows.first_links, 2 + np.cos(phases))
    inner /= degrees.repeat(degrees)[:, None]
    outer = np.hstack([inner, 2 + np.cos(inner @ _FREQUENCIES)])
    np.add.at(summary[:, 1:], np.arange(size).repeat(degrees), outer)
    summary[:, 1:] /= 3 * np.maximum(degrees, 1)[:, None]
    return summary
