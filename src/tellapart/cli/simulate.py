"""``tellapart simulate``."""

import json as json_module
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

import tellapart as ta
from tellapart.cli.options import DataOptions
from tellapart.cli.tables import print_table
from tellapart.runtime.errors import require_choice
from tellapart.runtime.files import atomic_write, printable
from tellapart.runtime.limits import work_limit

if TYPE_CHECKING:
    from tellapart.congest.phases import Stage
    from tellapart.congest.planning import Need
    from tellapart.congest.simulation import Simulation

SCHEMA = 1
_SIDE_BY_SIDE_WORK = 1e11
"""A minute or two: a protocol that would take longer runs only if it is asked for by name."""

_PLOT_FORMATS = ("png", "svg", "pdf")
_PLANNED = {"bound": "bound", "num_colors": "colors", "seed_bits": "seed bits"}
_MEASURED = {
    "rounds": "rounds",
    "bound": "bound",
    "total_bits": "bits sent",
    "num_colors": "colors",
    "random_bits": "random bits",
    "max_work": "peak work",
    "correct": "correct",
}


def run(
    data: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    protocol: str = "all",
    width: int = 1,
    precision: int = 32,
    iterations: int = 1,
    failure_probability: float = 1e-6,
    num_colors: int | None = None,
    budget: str | None = None,
    model: str | None = None,
    seed: int = 0,
    graph: int | None = None,
    largest_component: bool = False,
    plan: bool = False,
    plot: Path | None = None,
    json: bool = False,
    options: DataOptions = DataOptions(),  # noqa: B008 (it is frozen)
) -> None:
    """Run WL steps bit by bit under a limit on width and precision, and count the layers.

    Example: tellapart simulate csl --width 2 --precision 8 --plot depth.png

    Parameters
    ----------
    data
        A file, a folder, - for standard input, or a built-in set such as csl.
    protocol
        tree, virtual-node or virtual-edges (error-free); biased-hash, hash or hash-rank
        (randomized); or all.
    width
        The words in a message.
    precision
        The bits in a word.
    iterations
        The number of WL steps.
    failure_probability
        What a randomized protocol may risk.
    num_colors
        The number of colors. By default, the least that each protocol allows.
    budget
        The most local work of a node in a round, such as 500, n^2 or "4 n log n".
    model
        Run on the graph that this model's preprocessing builds, edge labels included, and account
        for all three phases. For example wl+walks:8 or 2-fwl.
    seed
        The seed of the random bits and of the virtual edges.
    graph
        Which graph of a set, counted from 0. By default the largest.
    largest_component
        Keep only the graph's largest component: tree and hash-rank need a connected graph.
    plan
        Print the bounds only, and simulate nothing.
    plot
        Draw depth against bandwidth, and traffic per round, to a .png, .svg or .pdf file.
    json
        Print JSON.
    """
    require_choice("protocol", protocol, ["all", *ta.congest.PROTOCOLS])
    if plan and budget is not None:
        raise ta.InputError("--budget is enforced in a run: leave it out, or leave out --plan")
    plot_format = plot.suffix[1:].lower() if plot else "png"
    require_choice("plot format", plot_format, _PLOT_FORMATS)
    network, notes = _choose(options.read(data), graph, largest_component)
    stages: list[Stage] = []
    if model is not None:
        network, stages = ta.congest.build_network(network, model)
    elif network.arcs.labels is not None:
        notes.append("Edge labels are no part of the WL relation: --model wl counts them.")
    settings: dict[str, Any] = {"width": width, "precision": precision, "iterations": iterations}
    settings |= {"failure_probability": failure_probability, "num_colors": num_colors, "seed": seed}
    settings["edge_labels"] = model is not None
    planned = ta.congest.plan(network, **settings)
    rows, simulations = [], []
    for need in planned.needs.values():
        if protocol in ("all", need.protocol):
            row = _planned_row(need)
            if not plan and not row["skipped"]:
                try:
                    simulation = _simulate(network, need, protocol, settings | {"budget": budget})
                    simulations.append(simulation)
                    row |= _measured_row(simulation, with_colors=protocol != "all")
                except (ta.LimitError, ta.congest.BudgetError) as error:
                    row["skipped"] = _reason(error, need, protocol)
            if row["skipped"] and protocol != "all":
                raise ta.InputError(row["skipped"])
            rows.append(row)
    document = {"schema": SCHEMA, **planned.to_dict(), "protocols": rows, "notes": notes}
    del document["needs"]
    if model is not None:
        document["stages"] = [asdict(each) for each in (*stages, ta.congest.readout(network))]
    if json:
        print(json_module.dumps(document, indent=2))
    else:
        _show(document, _PLANNED if plan else _MEASURED)
    if plot:  # Last, so that a path that cannot be written loses no result.
        with atomic_write(plot) as stream:
            ta.congest.plot(planned, simulations).savefig(stream, format=plot_format)


def _choose(
    graphs: "ta.GraphSet", index: int | None, largest_component: bool
) -> tuple["ta.GraphSet", list[str]]:
    """Return one simple graph, and sentences on how it differs from the input."""
    notes = [*graphs.source.assumptions]
    if not graphs.num_nodes:
        raise ta.InputError("the input has no node to color")
    if index is None:
        index = int(graphs.sizes.argmax())
        if len(graphs) > 1:
            notes.append(f"This is graph {index}, the largest of {len(graphs):,}: see --graph.")
    elif not 0 <= index < len(graphs):
        raise ta.InputError(f"--graph must be from 0 to {len(graphs) - 1}, not {index}")
    given = graphs[index]
    if not given.arcs.simple:
        notes.append("Direction, loops, parallel edges and any edge labels were dropped.")
        given = ta.congest.underlying(given)
    if not largest_component:
        return given, notes
    part = ta.congest.largest_component(given)
    notes.append(f"The largest component has {part.num_nodes:,} of {given.num_nodes:,} nodes.")
    return part, notes


def _planned_row(need: "Need") -> dict[str, Any]:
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


def _simulate(
    network: "ta.GraphSet", need: "Need", asked: str, settings: dict[str, Any]
) -> "Simulation":
    with ta.limits(work=min(work_limit(), _SIDE_BY_SIDE_WORK) if asked == "all" else None):
        return ta.congest.simulate_wl(network, need.protocol, **settings)


def _reason(error: Exception, need: "Need", asked: str) -> str:
    if asked == "all" and isinstance(error, ta.LimitError):
        return f"too large to run beside the others: ask for --protocol {need.protocol}"
    return str(error)


def _measured_row(simulation: "Simulation", with_colors: bool) -> dict[str, Any]:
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


def _show(document: dict[str, Any], columns: dict[str, str]) -> None:
    units = {"iterations": "WL step", "nodes": "node", "edges": "edge", "bandwidth": "bit"}
    counts = (
        f"{document[key]:,} {unit}{'s' * (document[key] != 1)}" for key, unit in units.items()
    )
    print("{} on {} and {}, at {} an edge a round\n".format(*counts))
    rows = document["protocols"]
    print_table(
        ["protocol", "theorem", *columns.values()],
        [[row["protocol"], row["theorem"], *map(row.get, columns)] for row in rows],
    )
    print()
    if "stages" in document:
        headings = ["phase", "part", "cost class", "radius", "operations", "nodes", "edges"]
        print_table(headings, [list(stage.values()) for stage in document["stages"]])
        print()
    for row in rows:
        if row["skipped"]:
            reason = row["skipped"].removeprefix(f"{row['protocol']} ")
            print(f"Skipped {row['protocol']}: {reason}.")
        if row["estimated"]:
            print(f"The bound of {row['protocol']} is an estimate.")
    print(
        f"One layer carries a WL step from {document['one_layer_bits']} bits up (hash), "
        f"failing with probability at most {document['failure_probability']:g}."
    )
    for sentence in [bound["statement"] for bound in document["lower_bounds"]] + document["notes"]:
        print(printable(sentence))
