"""`Model`: preprocessing steps, then a test."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from tellapart.features.costs import Cost
from tellapart.graphs.graphset import GraphSet
from tellapart.io.convert import as_graphs
from tellapart.models.parsing import parse_step, parse_test
from tellapart.models.parts import Change, Step, Test
from tellapart.models.plain_wl import PlainWL
from tellapart.refinement.relations import Direction
from tellapart.refinement.request import Request
from tellapart.runtime.arrays import Indices
from tellapart.runtime.errors import InputError, TellapartError, require_choice, require_count
from tellapart.runtime.limits import MAX_INDEX, memory_limit, work_limit

_FALLBACKS = ("4-fwl", "3-fwl", "2-fwl", "marked-wl", "spd-wl", "wl+walks:8", "wl+walks:4")


@dataclass(frozen=True, init=False, repr=False)
class Model:
    """A family of GNNs: steps that preprocess the graph, then a test that passes messages on it.

    The text form is ``TEST[+STEP...]``, and every function that takes a model takes that too.

    Parameters
    ----------
    test
        ``wl``, ``spd-wl``, ``rd-wl``, ``marked-wl``, ``deleted-wl``, ``ego-wl:R``, ``K-wl``
        (oblivious), ``K-fwl`` (folklore), ``iso``, a `Test`, or a model to extend.
    steps
        Any of ``walks:K``, ``rwse:K``, ``cycles:K``, ``cliques:K``, ``resistance``,
        ``pair-resistance`` and ``virtual-node``, or a `Step`. Each is applied to the graph that
        the one before it built.

    Examples
    --------
    >>> import tellapart as ta
    >>> model = ta.Model.parse("wl+walks:8")
    >>> model == ta.Model("wl", ["walks:8"]), str(model), str(model.change)
    (True, 'wl+walks:8', 'node features')
    >>> model.estimate("csl").operations < ta.Model("2-fwl").estimate("csl").operations
    True
    """

    test: Test
    steps: tuple[Step, ...]

    def __init__(self, test: "str | Test | Model" = "wl", steps: Iterable[str | Step] = ()) -> None:
        steps = [steps] if isinstance(steps, str) or not isinstance(steps, Iterable) else steps
        if isinstance(test, str):
            first, *rest = test.split("+")
            test, steps = parse_test(first), [*rest, *steps]
        elif isinstance(test, Model):
            steps, test = [*test.steps, *steps], test.test
        elif isinstance(test, Step):
            raise InputError(f"{test.name} is a step, and needs a test: try Model('wl', [step])")
        parsed = tuple(parse_step(step) if isinstance(step, str) else step for step in steps)
        if not isinstance(test, Test):
            raise InputError(f"a model is text such as 'wl+walks:8' or a Model, not {test!r}")
        for step in parsed:
            if not isinstance(step, Step):
                raise InputError(f"a step is text, a NodeStep, EdgeStep or GraphStep, not {step!r}")
        vars(self).update(test=test, steps=parsed)

    @staticmethod
    def parse(model: "str | Model") -> "Model":
        """Return the model that a text names. A `Model` is returned as it is."""
        if isinstance(model, str):
            return _parse(model)
        return model if isinstance(model, Model) else Model(model)

    def __str__(self) -> str:
        return "+".join([self.test.name, *(step.name for step in self.steps)])

    def __repr__(self) -> str:
        return f"Model({str(self)!r})"

    def __add__(self, step: str | Step) -> "Model":
        return Model(self, [step])

    @property
    def change(self) -> Change:
        """The most that a user must change to get this model's power."""
        return max([self.test.change, *(step.change for step in self.steps)])

    def estimate(self, graphs: Any, depth: int | None = None) -> Cost:
        """Estimate ``operations``, each about a nanosecond on one core, and ``memory`` in bytes.

        Nothing dearer than 1-WL is run, and the result depends only on the graphs. Every part is
        estimated on the graphs as given, and the number of rounds until stable is a guess.
        """
        graphs = as_graphs(graphs)
        depth = None if depth is None else min(require_count("depth", depth), MAX_INDEX)
        costs = [step.estimate(graphs) for step in self.steps]
        costs.append(self.test.estimate(graphs, depth))
        return Cost(sum(cost.operations for cost in costs), sum(cost.memory for cost in costs))

    def apply(self, graphs: Any, *, seed: int | None = 0) -> GraphSet:
        """Return the graphs that the steps build, on which the test then runs."""
        built: GraphSet = as_graphs(graphs)
        for step in self.steps:
            built = step.apply(built, seed)
        return built

    def auxiliary_graph(self, graphs: Any) -> GraphSet:
        """Return the explicit graphs G' on which stable 1-WL gives this model's classes.

        Each graph's own nodes come first, as the tuples (u, ..., u) or the roots. Labels compare
        only within the result. G' is far larger than what `refine` holds: it is for study, and for
        counting the rounds of a network on it.

        >>> import tellapart as ta
        >>> ta.Model("2-wl").auxiliary_graph("prism")
        GraphSet(1 graphs, 36 nodes, 180 edges)
        """
        return self.test.auxiliary_graph(self.apply(graphs))


@lru_cache(maxsize=256)
def _parse(text: str) -> Model:
    return Model(text)


def make_request(depth: int | None, direction: Direction, seed: int | None) -> Request:
    """Validate the options that all models share."""
    if direction != "both":
        require_choice("direction", direction, ("both", "incoming"))
    return Request(None if depth is None else require_count("depth", depth), direction, seed)


def preprocess(
    model: Model, graphs: GraphSet, request: Request, together: int = 1
) -> tuple[GraphSet, float]:
    """Refuse a model that would not fit, or return what its steps build and their error bound.

    ``together`` is how many graphs the test will hold at a time.
    """
    if not model.steps and type(model.test) is PlainWL:
        return graphs, 0.0  # The engine is linear: a small graph should not pay for an estimate.
    cost = model.estimate(graphs, request.depth)
    if not _fits(cost := Cost(cost.operations, together * cost.memory)):
        largest = f"{graphs.sizes.max(initial=0):,} nodes"
        what = f"{len(graphs):,} graphs of up to {largest}" if len(graphs) > 1 else largest
        cheaper = _cheaper_model(model, graphs, cost, request.depth)
        cost.require(f"{model} on {what}", f"try a cheaper model, such as {cheaper}")
    error = 0.0
    for step in model.steps:
        error += step.error(graphs)
        graphs = step.apply(graphs, request.seed)
    if any(step.items == "graphs" for step in model.steps):  # The graphs may have grown.
        preprocess(Model(model.test), graphs, request, together)
    return graphs, error


def own_nodes(graphs: GraphSet, built: GraphSet) -> Indices:
    """Return where each node is in the graphs that the steps built."""
    shifts = (built.node_offsets - graphs.node_offsets)[graphs.graph_of_node]
    return np.arange(graphs.num_nodes, dtype=np.int32) + shifts


def _fits(cost: Cost) -> bool:
    return cost.operations <= work_limit() and cost.memory <= memory_limit()


def _cheaper_model(model: Model, graphs: GraphSet, cost: Cost, depth: int | None) -> str:
    """Name the strongest usual model that fits, and that asks no larger change of the user."""
    for other in map(_parse, _FALLBACKS):
        if other.change <= model.change:
            with suppress(TellapartError):
                operations, memory = other.estimate(graphs, depth)
                if operations < cost.operations and _fits(Cost(operations, 2 * memory)):
                    return str(other)
    return "wl"
