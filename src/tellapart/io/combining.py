"""Steps that apply to a finished `GraphSet`, whatever it was made from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from tellapart.graphs.annotations import Source, Split, Targets
from tellapart.graphs.arcs import Arcs
from tellapart.graphs.building import concatenate, input_rows, take_edge_items
from tellapart.graphs.counting import gather
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.sorting import sort_arcs
from tellapart.graphs.sorting_kernels import REVERSES


def combine(sets: Sequence[GraphSet]) -> GraphSet:
    """Put sets one after another, with the graph or node targets and splits that all share."""
    if len(sets) <= 1:
        return sets[0] if sets else concatenate(sets)
    sources = [each.source for each in sets]
    lists = {
        name: tuple(dict.fromkeys(text for source in sources for text in getattr(source, name)))
        for name in ("used", "ignored", "notes", "assumptions")
    }
    return replace(
        concatenate(sets),
        targets=_shared_targets(sets),
        splits=_shared_splits(sets),
        source=Source(sources[0].name, sources[0].format, **lists),
    )


def from_runs(
    items: Iterable[Any], kind: Callable[[Any], object], convert: Callable[[list[Any]], GraphSet]
) -> GraphSet:
    """Convert each run of items of one kind in a single step, and combine the results."""
    return combine([convert(list(run)) for _, run in groupby(items, kind)])


def with_one_way_noted(graphs: GraphSet) -> GraphSet:
    """Return the set with the assumption that rows are arcs, if that makes it directed."""
    assumption = "Each edge was taken as one arc (directed=False makes it two-way)."
    return with_notes(graphs, assumptions=[assumption]) if graphs.directed else graphs


def with_notes(graphs: GraphSet, *notes: str, assumptions: Sequence[str] = ()) -> GraphSet:
    """Return the set with more notes and assumptions on how it was read."""
    if not notes and not assumptions:
        return graphs
    old = graphs.source
    source = replace(old, notes=(*old.notes, *notes), assumptions=(*old.assumptions, *assumptions))
    return replace(graphs, source=source)


def without_features(graphs: GraphSet) -> GraphSet:
    """Return the structure alone, with its targets and splits."""
    old = graphs.source
    source = replace(old, used=(), ignored=(*old.ignored, *old.used))
    arcs = Arcs(graphs.arcs.indptr, graphs.arcs.indices)
    bare = replace(graphs, arcs=arcs, node_labels=None, source=source)
    # Arcs that differed only in their labels may now pair off into edges.
    return take_edge_items(bare, input_rows(bare)) if graphs.directed else bare


def symmetrize(graphs: GraphSet) -> GraphSet:
    """Add the reverse of each arc that lacks one. Opposite arcs with equal labels are one edge."""
    if not graphs.directed:
        return graphs
    old, rows = graphs.arcs, graphs.edge_arcs
    arcs, places = sort_arcs(
        graphs.num_nodes,
        gather(old.tails(), rows),
        gather(old.indices, rows),
        None if old.labels is None else old.labels.take(rows),
        None if old.weights is None else old.weights[rows],
        undirected=True,
        drop=REVERSES,
    )
    kept = np.flatnonzero(places >= 0)
    return take_edge_items(replace(graphs, arcs=arcs, input_arcs=places[kept]), kept)


def _shared_targets(sets: Sequence[GraphSet]) -> Targets | None:
    every = [each.targets for each in sets if each.targets is not None]
    kinds = {(targets.level, targets.names, targets.classes) for targets in every}
    if len(every) < len(sets) or len(kinds) > 1 or every[0].level not in ("graph", "node"):
        return None
    return replace(every[0], values=np.concatenate([targets.values for targets in every]))


def _shared_splits(sets: Sequence[GraphSet]) -> tuple[Split, ...]:
    if len({tuple((s.name, s.level, *s.parts) for s in each.splits) for each in sets}) > 1:
        return ()
    shared = []
    for splits in zip(*(each.splits for each in sets), strict=True):
        if (level := splits[0].level) in ("graph", "node"):
            starts = np.cumsum([0, *(len(s) if level == "graph" else s.num_nodes for s in sets)])
            parts = {
                name: np.concatenate(
                    [s.parts[name] + at for s, at in zip(splits, starts[:-1], strict=True)]
                )
                for name in splits[0].parts
            }
            shared.append(replace(splits[0], parts=parts))
    return tuple(shared)
