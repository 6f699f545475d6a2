"""From the arguments of a public call to a `Task`."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any, get_args

import numpy as np

from tellapart.auditing.depths import DEPTH_ROWS
from tellapart.auditing.known_targets import known_target, with_known_target
from tellapart.auditing.links import prepare_links
from tellapart.auditing.streamed import StreamedTask
from tellapart.auditing.tasks import Task
from tellapart.graphs.annotations import Level
from tellapart.io.annotating import annotate, annotate_with
from tellapart.io.convert import as_graphs
from tellapart.io.memory.pyg import target_links
from tellapart.io.reading import options_of_data
from tellapart.refinement.relations import Direction
from tellapart.runtime.arrays import Integers
from tellapart.runtime.errors import InputError, require_choice
from tellapart.streaming.stream import Paths, Stream, named_options
from tellapart.streaming.survey import Survey

_STREAMED_BYTES = 2**22
"""Input with more text than this is streamed: in memory it would take a hundred times as much."""


def open_task(
    paths: Paths,
    targets: Any,
    level: Level | None,
    split: Any,
    seed: int,
    *,
    direction: Direction,
    needs_graphs: bool,
    executor: Any,
    keywords: dict[str, Any],
    stack: ExitStack,
) -> tuple[Task, Integers]:
    """Do `load_task` on paths. A streamed task can read its graphs while the stack lasts.

    Nothing is streamed if the caller ``needs_graphs`` all at once.
    """
    built_in = known_target(targets) is not None
    options = named_options(keywords | {"task": None if built_in else level})
    table, parts = (None, None) if built_in else (targets, split)
    stream = Stream(paths, options_of_data(options, table, parts), executor, stack, compiled=True)
    possible = bool(stream.line_inputs) and level in (None, "graph") and not built_in
    if _is_streamed(stream, executor, possible and not needs_graphs):
        if isinstance(table, str | os.PathLike) and table != "-" and not Path(table).exists():
            raise InputError(f"{table}: no such file of targets")  # Now, not after a long pass.
        annotated = table is not None or parts is not None or not stream.is_bare
        survey = Survey(stream, direction, DEPTH_ROWS, annotated)
        if level == "graph" or len(survey) > 1:
            outline = survey.outline()
            try:
                graphs = annotate_with(outline, table, parts, options)
            except InputError as error:
                advice = "" if level else " (unless --task says otherwise, the items are graphs)"
                raise InputError(f"{error}{advice}") from None
            task = load_task(graphs, None, level, None, seed)[0]
            streamed = StreamedTask("graph", graphs, None, task.targets, task.splits, survey=survey)
            return streamed, np.empty(0, np.int64)
    graphs = annotate_with(stream.whole().read(), table, parts, options)
    return load_task(
        graphs, targets if built_in else None, level, split if built_in else None, seed
    )


def _is_streamed(stream: Stream, executor: Any, possible: bool) -> bool:
    if executor is not None and executor != "processes":
        if not possible:
            raise InputError(
                "only a graph task on graph6, sparse6, digraph6 or SMILES, without --width, runs "
                "on workers: leave out --scheduler or the executor"
            )
        return True
    if not possible or not stream.has_small_graphs:
        return False
    if any(each.size is None for each in stream.line_inputs):
        stream.spool()
    return stream.text_bytes > _STREAMED_BYTES


def load_task(
    data: Any, targets: Any, level: Level | None, split: Any, seed: int
) -> tuple[Task, Integers]:
    """Return the task that the arguments describe, and its target links that were in the graph."""
    if level is not None:
        require_choice("task", level, get_args(Level))
    graphs = as_graphs(data)
    if known := known_target(targets):
        graphs, targets, level = with_known_target(graphs, targets, level), None, known.level
    if targets is None and level in (None, "link") and (links := target_links(data, graphs)):
        (graphs, targets), level = links, "link"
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
