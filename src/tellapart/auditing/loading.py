"""From the arguments of a public call to a `Task`."""

from typing import Any

import numpy as np

from tellapart.auditing.known_targets import known_target, with_known_target
from tellapart.auditing.links import prepare_links
from tellapart.auditing.tasks import Task
from tellapart.graphs.annotations import Level
from tellapart.io.annotating import annotate
from tellapart.io.convert import as_graphs
from tellapart.runtime.arrays import Integers
from tellapart.runtime.errors import InputError, require_choice


def load_task(
    data: Any, targets: Any, level: Level | None, split: Any, seed: int
) -> tuple[Task, Integers]:
    """Return the task that the arguments describe, and its target links that were in the graph."""
    if level is not None:
        require_choice("task", level, ("graph", "node", "edge", "link"))
    graphs = as_graphs(data)
    if known := known_target(targets):
        graphs, targets, level = with_known_target(graphs, targets, level), None, known.level
    if targets is not None or split is not None:
        graphs = annotate(graphs, targets=targets, task=level, split=split)
    if level is None:
        given = [each.level for each in (graphs.targets, *graphs.splits) if each is not None]
        level = given[0] if given else "node" if len(graphs) == 1 else "graph"
    left_in = np.empty(0, np.int64)
    if level == "link":
        graphs, left_in = prepare_links(graphs, seed)
    task = Task.on(graphs, level)
    if not len(task):
        raise InputError(
            f"{graphs.source.name} has no {level}s to audit: check the data and the task"
        )
    return task, left_in
