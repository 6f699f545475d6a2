"""Pairs of items to draw side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from tellapart.auditing.classes import Classes
from tellapart.auditing.collisions import twin_word
from tellapart.auditing.findings import Flagged, groups
from tellapart.auditing.partitions import disagreeing, varies
from tellapart.auditing.search import Search
from tellapart.auditing.tasks import Task, plain_ids
from tellapart.models.model import Model
from tellapart.models.refining import refine
from tellapart.refinement.multisets import combine
from tellapart.refinement.relations import relations_of
from tellapart.reporting.report import Example, Picture
from tellapart.reporting.wording import id_text
from tellapart.runtime.arrays import Array, Bools, Indices, positions_of

_GRAPH_NODES, _BALL_NODES, _BALL_RADIUS, _MOST_EDGES = 120, 36, 3, 1200


def examples(classes: Classes, flagged: Sequence[Flagged], search: Search) -> Iterator[Example]:
    """Yield up to two collisions, those that the fix resolves first, and one label conflict."""
    task, fix = classes.task, search.best
    for each in flagged:
        assert each.classes is not None
        if each.kind == "label-conflict":
            pair = next(_pairs(task, each.chosen, each.classes, None))
            text = f"They are {twin_word(task)}, so every model gives them the same output."
            yield Example(each.kind, _pictures(task, pair, classes), text)
        elif each.kind == "collision":
            chosen, finer = each.chosen, classes.orbits
            if fix.outcome is not None:
                finer = fix.classes
                chosen = (
                    varies(each.classes, finer)
                    if task.targets is None
                    else disagreeing(each.classes, task.targets, finer)
                )
            for pair in islice(_pairs(task, chosen, each.classes, finer), 2):
                text = "Message passing gives them the same output at any depth."
                text += f" {_what_changes(task, pair, search)}" if fix.outcome is not None else ""
                yield Example(each.kind, _pictures(task, pair, classes, search), text)


def _pairs(task: Task, chosen: Bools, classes: Array, finer: Array | None) -> Iterator[Array]:
    """Yield, from the smallest graphs up, classmates that differ in target and in finer class."""
    items = np.flatnonzero(chosen)
    items = items[np.argsort(task.sizes[task.graphs_of(items)], kind="stable")]
    values = None if task.targets is None else task.targets.values
    for members in groups(classes, items):
        apart = members if finer is None else finer[members]
        kinds = apart if values is None else combine(values[members])
        kinds = kinds if finer is None else combine(kinds, apart)
        distinct = np.sort(np.unique(kinds, return_index=True)[1])  # The others add no pair.
        group, apart = members[distinct], apart[distinct]
        for first, own in zip(group, apart, strict=True):
            differ = apart != own
            if values is not None:
                differ &= (np.abs(values[group] - values[first]) > 0).any(axis=1)
            if differ.any():
                yield np.sort([first, group[differ.argmax()]])
                break


def _what_changes(task: Task, pair: Array, search: Search) -> str:
    candidate, told = search.best.candidate, []
    for extra in candidate.extras:
        if extra.values is not None and task.nodes is not None:
            first, second = extra.values(task.graphs, task.nodes[pair])
            told.append(f"{extra.name} is {first:.6g} against {second:.6g}")
    return f"{candidate} tells them apart{': ' if told else ''}{', '.join(told)}."


def _pictures(
    task: Task, pair: Array, classes: Classes, search: Search | None = None
) -> tuple[Picture, ...]:
    part = task.around(pair)
    colors, fixed = classes.node_colors(pair, part), None
    if (
        search is not None
        and (outcome := search.best.outcome)
        and outcome.coloring.model != Model()
    ):
        coloring = outcome.coloring
        if search.part is None or search.part.graphs is not part.graphs:
            coloring = refine(part.graphs, coloring.model, direction=search.direction)
        fixed = coloring.node_colors
    names: tuple[dict[int, int], dict[int, int]] = {}, {}
    pictures = []
    for index, (item, name) in enumerate(zip(pair, task.ids(pair), strict=True)):
        nodes, picture = _outline(part, index, colors)
        target = task.target_text(item)
        caption = f"{task.level} {id_text(name)}" + ("" if target is None else f", target {target}")
        pictures.append(
            replace(
                picture,
                caption=caption + picture.caption,
                colors=_renumbered(colors[nodes], names[0]),
                fixed_colors=None if fixed is None else _renumbered(fixed[nodes], names[1]),
            )
        )
    return tuple(pictures)


def _renumbered(colors: Array, names: dict[int, int]) -> list[int]:
    return [names.setdefault(color, len(names)) for color in colors.tolist()]


def _outline(task: Task, item: int, colors: Indices) -> tuple[Array, Picture]:
    """Return the nodes to draw of an item, and its picture so far."""
    graphs, marked = task.graphs, []
    if task.nodes is not None:
        centers = np.array([*dict.fromkeys(task.nodes[item].tolist())])
        nodes = _ball(task, centers, colors, _BALL_NODES, _BALL_RADIUS)
        marked = [*range(len(centers))]
        note = " (with the nodes near it)"
    else:
        nodes, note = np.arange(*graphs.node_offsets[item : item + 2]), ""
        if len(nodes) > _GRAPH_NODES:
            center, note = nodes[[colors[nodes].argmax()]], f" (a part of its {len(nodes):,} nodes)"
            nodes = _ball(task, center, colors, _GRAPH_NODES, _GRAPH_NODES)
    place = dict(zip(nodes.tolist(), range(len(nodes)), strict=True))
    indptr, edges = graphs.arcs.indptr, dict[tuple[int, int], None]()
    for node, tail in place.items():
        heads = map(place.get, graphs.arcs.indices[indptr[node] : indptr[node + 1]].tolist())
        edges |= {
            (tail, h): None for h in heads if h is not None and (graphs.directed or tail <= h)
        }
    if len(edges) > _MOST_EDGES:
        note += f" ({_MOST_EDGES:,} of {len(edges):,} edges)"
    names = [name[:60] for name in map(str, plain_ids(graphs.ids_of_nodes(nodes)))]
    return nodes, Picture(note, names, [*edges][:_MOST_EDGES], graphs.directed, marked, [], None)


def _ball(task: Task, centers: Array, colors: Indices, size: int, radius: int) -> Array:
    """Return the nearest nodes, cutting the last layer by color so that twins look alike."""
    relations, nodes, layer = relations_of(task.graphs), centers, centers
    for _ in range(radius):
        if not len(layer) or len(nodes) == size:
            break
        layer = np.setdiff1d(relations.indices[positions_of(relations.indptr, layer)], nodes)
        layer = layer[np.argsort(colors[layer], kind="stable")][: size - len(nodes)]
        nodes = np.concatenate([nodes, layer])
    return nodes
