"""`annotate`: graphs with the targets and splits of a task."""

from dataclasses import replace
from typing import Any, get_args

from tellapart.graphs.annotations import Level
from tellapart.graphs.graphset import GraphSet
from tellapart.io.combining import with_notes
from tellapart.io.convert import as_graphs
from tellapart.io.options import Names, Options
from tellapart.runtime.errors import InputError, require_choice


def annotate(
    graphs: Any,
    *,
    targets: Any = None,
    task: Level | None = None,
    split: Any = None,
    target_columns: Names = None,
    split_columns: Names = None,
    id_column: Names = None,
    decimal: str | None = None,
) -> GraphSet:
    """Return graphs with targets and splits. They keep their own unless these replace them.

    Files, mappings and pandas objects are matched to items by id. Arrays and lists follow the
    items' order. The result has targets and splits of one level only.

    Parameters
    ----------
    graphs
        Anything that `as_graphs` takes.
    targets
        A file; an array or list of numbers or class names, with a row an item and None or NaN for
        what is missing; or a mapping, ``Series`` or ``DataFrame`` by id. An edge or link is named
        by two node ids. For ``task="link"``, rows ``(u, v)`` or ``(u, v, label)``.
    task
        ``"graph"``, ``"node"``, ``"edge"`` or ``"link"``. By default what the targets' length or
        columns show, and otherwise the nodes of one graph or the graphs of a set.
    split
        A file, a folder or several files; a mapping from parts to positions, masks or pairs; the
        part of each item, in any form that ``targets`` can have; or a list of these.
    target_columns, split_columns, id_column
        The columns of those tables, by name or by number from 1, where the guess is wrong.
    decimal
        ``"point"`` or ``"comma"``: the decimal mark in files.

    Examples
    --------
    >>> import tellapart as ta
    >>> path = ta.as_graphs([("a", "b"), ("b", "c")], directed=False)
    >>> graphs = annotate(path, targets={"c": "x", "a": "y"}, split=["train", "train", "test"])
    >>> graphs.targets.level, graphs.targets.values[:, 0].tolist(), graphs.targets.classes
    ('node', [1.0, nan, 0.0], (('x', 'y'),))
    >>> graphs.splits[0].parts["test"].tolist()
    [2]
    """
    options = Options.of(
        task=task,
        target_columns=target_columns,
        split_columns=split_columns,
        id_column=id_column,
        decimal=decimal,
    )
    if (options.target_columns and targets is None) or (
        options.split_columns and targets is None and split is None
    ):
        raise InputError("columns were chosen, but no table: give it, or choose them in read()")
    return annotate_with(as_graphs(graphs), targets, split, options)


def annotate_with(graphs: GraphSet, targets: Any, split: Any, options: Options) -> GraphSet:
    """Annotate with options that are already gathered."""
    if options.task is not None:
        require_choice("task", options.task, get_args(Level))
    if targets is not None:
        from tellapart.io.annotations.targets import with_targets

        own = options if split is None else replace(options, split_columns=())
        graphs, beside = with_targets(graphs, targets, own)
        assert graphs.targets is not None
        if options.task not in (None, graphs.targets.level):
            raise InputError(
                f"these are {graphs.targets.level} targets, but the task is {options.task!r}"
            )
        # A split of links indexes the pairs that it came with.
        graphs = replace(
            graphs, splits=beside or tuple(s for s in graphs.splits if s.level != "link")
        )
    level = options.task or (graphs.targets.level if graphs.targets else None)
    if level is not None:
        graphs = _only(graphs, level)
    if split is not None:
        from tellapart.io.annotations.splits import with_splits

        graphs = with_splits(graphs, split, level, options)
    return graphs


def _only(graphs: GraphSet, level: Level) -> GraphSet:
    """Drop the targets and splits of other levels."""
    if graphs.targets is not None and graphs.targets.level != level:
        note = f"The data's {graphs.targets.level} targets are not used in this {level} task."
        graphs = with_notes(replace(graphs, targets=None), note)
    if others := {split.level for split in graphs.splits} - {level}:
        kept = tuple(split for split in graphs.splits if split.level == level)
        note = f"The data's split of {min(others)}s is not used in this {level} task."
        graphs = with_notes(replace(graphs, splits=kept), note)
    return graphs
