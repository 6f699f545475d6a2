"""`account`: a model's preprocessing, message passing and readout (Definition 3), with costs."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tellapart.congest.simulation import Simulation, simulate_wl
from tellapart.congest.topology import as_network
from tellapart.graphs.arcs import Arcs
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Labels
from tellapart.models.model import Model, own_nodes
from tellapart.models.parts import LINEAR
from tellapart.refinement.engine import graph_colors, refine_graphs
from tellapart.refinement.relations import relations_of
from tellapart.runtime.arrays import Indices, offsets_of, owners_of


@dataclass(frozen=True)
class Stage:
    """One part of a model's computation outside the rounds.

    Attributes
    ----------
    phase
        ``"preprocessing"`` or ``"readout"``.
    cost_class, radius
        How its time grows, and the hops that one value depends on, as a step declares them. Both
        are None for an auxiliary graph, and the radius is ``"any"`` where it is unbounded.
    operations
        A step's estimate of them. For the other parts, the nodes and arcs written or read.
    nodes, edges
        The size of the graph that it leaves.
    """

    phase: str
    name: str
    cost_class: str | None
    radius: int | str | None
    operations: int
    nodes: int
    edges: int


@dataclass(frozen=True, eq=False)
class Account:
    """What each phase of a model cost, and what the model computed.

    Attributes
    ----------
    preprocessing
        Each step, then the auxiliary graph G' if the test has one.
    message_passing
        The WL steps on the graph that the preprocessing built.
    readout
        The pooling of that graph's colors.
    node_colors, graph_colors
        The classes of the input's nodes and graphs, numbered from 0.
    """

    model: Model
    preprocessing: list[Stage]
    message_passing: Simulation
    readout: Stage
    node_colors: Indices = field(repr=False)
    graph_colors: Indices = field(repr=False)


def account(
    graph: Any,
    model: str | Model,
    protocol: str = "hash",
    *,
    width: int,
    precision: int,
    iterations: int | None = None,
    **options: Any,
) -> Account:
    """Run a model as preprocessing, then rounds in the engine, then a readout.

    A model may look cheap in rounds only because its preprocessing has done the work. This puts the
    cost of all three phases side by side.

    Parameters
    ----------
    graph
        A simple undirected graph, or a set of them.
    model
        Any model but ``iso``.
    iterations
        The WL steps on the built graph. By default as many as its colors need to be stable, which
        gives the classes of `tellapart.refine`.
    protocol, width, precision, **options
        As in `simulate_wl`.

    Examples
    --------
    >>> import networkx as nx
    >>> pair = [nx.cycle_graph(6), nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))]
    >>> result = account(pair, "wl+cycles:3", width=1, precision=32)
    >>> result.preprocessing[0].cost_class, result.message_passing.rounds
    ('#P-hard in general', 1)
    >>> len(set(result.graph_colors))
    2
    """
    given, model = as_network(graph), Model.parse(model)
    network, stages = build_network(given, model)
    if iterations is None:
        iterations = max(1, refine_graphs(network).depth)
    options |= {"width": width, "precision": precision, "iterations": iterations}
    simulation = simulate_wl(network, protocol, edge_labels=True, **options)
    colors = Labels.of(simulation.colors).codes
    return Account(
        model,
        stages,
        simulation,
        readout(network),
        Labels.of(colors[own_nodes(given, network)]).codes,
        graph_colors(network, colors.copy()),
    )


def build_network(graph: Any, model: str | Model) -> tuple[GraphSet, list[Stage]]:
    """Return the graph on which a model passes messages, and the stages that built it."""
    built, model, stages = as_network(graph), Model.parse(model), []
    for step in model.steps:
        cost = step.estimate(built)
        cost.require(f"the step {step.name}", "try a cheaper model")
        built = step.apply(built)
        radius = "any" if step.radius is None else step.radius
        figures = round(cost.operations), built.num_nodes, built.num_edges
        stages.append(Stage("preprocessing", step.name, str(step.cost_class), radius, *figures))
    auxiliary = model.test.auxiliary_graph(built)
    network = _as_links(auxiliary)
    if auxiliary is not built:
        figures = network.num_nodes + len(network.arcs), network.num_nodes, network.num_edges
        stages.append(Stage("preprocessing", f"G' of {model.test.name}", None, None, *figures))
    return network, stages


def readout(network: GraphSet) -> Stage:
    """Return the stage that pools the colors of a network's nodes."""
    size = network.num_nodes
    return Stage("readout", "multiset of colors", str(LINEAR), "any", size, size, network.num_edges)


def _as_links(graphs: GraphSet) -> GraphSet:
    """Make a graph simple and keep its stable classes.

    Parallel edges become one edge with the multiset of their labels, and loops join the node's.
    """
    if graphs.arcs.simple or graphs.directed:
        return graphs
    links, size = relations_of(graphs), graphs.num_nodes
    tails = owners_of(links.indptr)
    codes = links.codes if len(links.codes) else np.zeros_like(tails)
    apart, loops = tails != links.indices, np.zeros(size, np.int32)
    loops[tails[~apart]] = 1 + codes[~apart]
    indptr = offsets_of(np.bincount(tails[apart], minlength=size))
    arcs = Arcs(indptr, links.indices[apart], Labels.of(codes[apart]))
    return GraphSet(graphs.node_offsets, arcs, Labels.join(graphs.node_labels, Labels.of(loops)))
