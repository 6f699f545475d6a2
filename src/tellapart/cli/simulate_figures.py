"""What ``tellapart simulate`` finds, as the values of its JSON."""

from dataclasses import asdict
from typing import Any, NamedTuple

from tellapart.congest.errors import BudgetError
from tellapart.congest.phases import build_network, readout
from tellapart.congest.planning import Need, Plan, plan
from tellapart.congest.simulation import Simulation, simulate_wl
from tellapart.congest.topology import largest_component, underlying
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.errors import InputError, LimitError
from tellapart.runtime.limits import limits, work_limit

SCHEMA = 1

_SIDE_BY_SIDE_WORK = 1e11
"""A minute or two: a protocol that would take longer runs only if it is asked for by name."""


class Figures(NamedTuple):
    """The document, and the plan and runs behind it."""

    document: dict[str, Any]
    plan: Plan
    simulations: list[Simulation]


def choose(graphs: GraphSet, index: int | None, connected: bool) -> tuple[GraphSet, list[str]]:
    """Return one simple graph, and sentences on how it differs from the input."""
    notes = [*graphs.source.assumptions]
    if not graphs.num_nodes:
        raise InputError("the input has no node to color")
    if index is None:
        index = int(graphs.sizes.argmax())
        if len(graphs) > 1:
            notes.append(f"This is graph {index}, the largest of {len(graphs):,}: see --graph.")
    elif not 0 <= index < len(graphs):
        raise InputError(f"--graph must be from 0 to {len(graphs) - 1}, not {index}")
    given = graphs[index]
    if not given.arcs.simple:
        notes.append("Direction, loops, parallel edges and any edge labels were dropped.")
        given = underlying(given)
    if not connected:
        return given, notes
    part = largest_component(given)
    notes.append(f"The largest component has {part.num_nodes:,} of {given.num_nodes:,} nodes.")
    return part, notes


def figures(
    network: GraphSet,
    notes: list[str],
    protocol: str,
    *,
    model: str | None,
    simulate: bool,
    budget: str | None,
    **settings: Any,
) -> Figures:
    """Plan one protocol or "all", and run them if asked. ``settings`` are those of `plan`."""
    more = {}
    if model is not None:
        network, stages = build_network(network, model)
        more["stages"] = [asdict(each) for each in (*stages, readout(network))]
    elif network.arcs.labels is not None:
        notes = [*notes, "Edge labels are no part of the WL relation: --model wl counts them."]
    settings["edge_labels"] = model is not None
    planned, alone = plan(network, **settings), protocol != "all"
    rows = [_planned(need) for name, need in planned.needs.items() if protocol in ("all", name)]
    simulations = []
    for row in rows:
        if simulate and not row["skipped"]:
            try:
                with limits(work=None if alone else min(work_limit(), _SIDE_BY_SIDE_WORK)):
                    simulations.append(
                        simulate_wl(network, row["protocol"], budget=budget, **settings)
                    )
                row |= _measured(simulations[-1], with_colors=alone)
            except (BudgetError, LimitError) as error:
                crowded = (
                    f"too large to run beside the others: ask for --protocol {row['protocol']}"
                )
                row["skipped"] = str(error) if alone or isinstance(error, BudgetError) else crowded
        if alone and row["skipped"]:
            raise InputError(row["skipped"])
    document = {"schema": SCHEMA, **planned.to_dict(), "protocols": rows, "notes": notes, **more}
    del document["needs"]
    return Figures(document, planned, simulations)


def _planned(need: Need) -> dict[str, Any]:
    offer = ": add --largest-component" if need.disconnected else ""
    return {
        "protocol": need.protocol,
        "theorem": need.theorem,
        "bound": need.depth,
        "estimated": need.estimated,
        "num_colors": need.num_colors,
        "seed_bits": need.random_bits,
        "failure_probability": need.failure_probability,
        "skipped": need.unavailable and need.unavailable + offer,
    }


def _measured(simulation: Simulation, with_colors: bool) -> dict[str, Any]:
    return {
        "rounds": simulation.rounds,
        "bound": simulation.bound,
        "estimated": False,
        "max_edge_bits": simulation.max_edge_bits,
        "total_bits": simulation.run.total_bits,
        "random_bits": simulation.random_bits,
        "max_work": simulation.run.max_work,
        "preprocessing": simulation.preprocessing,
        "correct": simulation.check(),
        **({"colors": simulation.colors.tolist()} if with_colors else {}),
    }
