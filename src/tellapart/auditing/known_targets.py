"""Built-in targets, for testing the design of a benchmark."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from tellapart import features
from tellapart.graphs.annotations import Level, Targets
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import InputError


@dataclass(frozen=True)
class KnownTarget:
    """A 0/1 property of nodes or edges, and the cost class of computing it directly."""

    level: Level
    compute: Callable[[GraphSet], Array]
    cost_class: str


KNOWN_TARGETS = {
    "bridges": KnownTarget("edge", lambda graphs: features.bridges(graphs), "linear"),
    "cut-vertices": KnownTarget("node", lambda graphs: features.cut_vertices(graphs), "linear"),
    "triangles": KnownTarget(
        "node", lambda graphs: features.clique_counts(graphs, 3)[:, 0] > 0, "O(m^1.5)"
    ),
}


def known_target(targets: object) -> KnownTarget | None:
    """Return the built-in target of this name, unless a file has the name."""
    is_name = isinstance(targets, str) and targets in KNOWN_TARGETS and not Path(targets).exists()
    return KNOWN_TARGETS[str(targets)] if is_name else None


def with_known_target(graphs: GraphSet, name: str, task: str | None) -> GraphSet:
    """Return the set with a built-in target."""
    known = KNOWN_TARGETS[name]
    if task not in (None, known.level):
        raise InputError(f"{name} is a target for {known.level}s: leave out the task {task!r}")
    if graphs.directed and name != "triangles":
        raise InputError(
            f"{name} is a target for undirected graphs, and this one is directed: "
            "give each edge in both directions, or read it as undirected"
        )
    return replace(graphs, targets=Targets.numeric(known.level, known.compute(graphs), name))
