"""Matching the rows of a table to the items of a `GraphSet`: by id, or else by stated order."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np

from tellapart.graphs.annotations import Level, Source
from tellapart.graphs.building import input_rows
from tellapart.graphs.graphset import GraphSet
from tellapart.io.annotations.pairs import match_pairs
from tellapart.io.tables.ids import Index, Keys
from tellapart.io.tables.vocabulary import shown
from tellapart.runtime.arrays import Array, Integers
from tellapart.runtime.errors import InputError

PAIR_LEVELS = ("edge", "link")

Blame = Callable[[str, int | None], InputError]
Match = tuple[Array, Array]
"""Items, and the row that speaks of each."""


@dataclass(frozen=True)
class PartialSource(Source):
    """A `Source` some of whose rows gave no graph: their positions from 0, and their ids."""

    rejected: tuple[int, ...] = ()
    rejected_ids: tuple[Hashable, ...] = ()


def default_level(graphs: GraphSet) -> Level:
    """Return what the items are when nothing else says: one graph's nodes, or a set's graphs."""
    return "node" if len(graphs) == 1 else "graph"


def count_items(graphs: GraphSet, level: Level) -> int:
    """Return the number of items. Without link targets, the links are the edges."""
    if level in PAIR_LEVELS:
        return len(known_pairs(graphs, level))
    return len(graphs) if level == "graph" else graphs.num_nodes


def known_ids(graphs: GraphSet, level: Level) -> Index:
    """Return the ids of the items. Edges and links have only positions."""
    if level in PAIR_LEVELS:
        return Index(range(count_items(graphs, level)))
    return graphs.derived(_graph_index if level == "graph" else _node_index)


def _graph_index(graphs: GraphSet) -> Index:
    return Index(range(len(graphs)) if graphs.graph_ids is None else graphs.graph_ids)


def _node_index(graphs: GraphSet) -> Index:
    return Index(range(graphs.num_nodes) if graphs.node_ids is None else graphs.node_ids)


def rejected_rows(graphs: GraphSet) -> tuple[int, ...]:
    """Return the rows of the input that gave no graph."""
    return graphs.source.rejected if isinstance(graphs.source, PartialSource) else ()


def known_pairs(graphs: GraphSet, level: Level) -> Array:
    """Return the nodes of each edge or link."""
    targets = graphs.targets
    if level == "link" and targets is not None and targets.pairs is not None:
        return targets.pairs
    return graphs.edges


def match_in_order(graphs: GraphSet, level: Level, length: int) -> Match | None:
    """Match a list that has one row an item, or one for each row that the items came from."""
    count, rejected = count_items(graphs, level), rejected_rows(graphs)
    if length == count:
        return (np.arange(count),) * 2
    if level == "graph" and rejected and length == count + len(rejected):
        return np.arange(count), np.delete(np.arange(length), rejected)
    if level == "edge" and length == len(graphs.arcs) == len(
        graphs.input_arcs if graphs.input_arcs is not None else graphs.arcs
    ):
        # Both directions were given. Each row speaks of its edge, so the two must agree.
        arcs = np.arange(length) if graphs.input_arcs is None else graphs.input_arcs
        ends = np.stack([graphs.arcs.tails()[arcs], graphs.arcs.indices[arcs]], axis=1)
        backward = np.flatnonzero(ends[:, 0] > ends[:, 1])
        items, rows = (
            (np.empty(0, np.int64),) * 2
            if graphs.arcs.has_parallel
            else match_pairs(graphs, graphs.edges, ends[backward])
        )
        return np.concatenate([np.arange(count), items]), np.concatenate(
            [input_rows(graphs), backward[rows]]
        )
    return None


def match_ids(graphs: GraphSet, level: Level, keys: Keys, blame: Blame) -> Match:
    """Match one column of ids, or two that name pairs of nodes. An unknown id is an error."""
    if keys.values.shape[1] == 1:
        found = find_items(graphs, level, keys, blame)[:, 0]
        return found[found >= 0], np.flatnonzero(found >= 0)
    items, rows = match_pairs(
        graphs, known_pairs(graphs, level), find_items(graphs, "node", keys, blame)
    )
    if items.min(initial=0) < 0:
        row = int(rows[items < 0].min())
        pair = f"({shown(keys.at(2 * row))}, {shown(keys.at(2 * row + 1))})"
        advice = (
            ": for pairs that need not be edges, give --task link"
            if level == "edge"
            else " with a target"
        )
        raise blame(f"there is no {level} {pair}{advice}", row)
    return items, rows


def find_items(graphs: GraphSet, level: Level, keys: Keys, blame: Blame) -> Integers:
    """Return the position of each id. Only the rows that a reader rejected give -1."""
    known = known_ids(graphs, level)
    if (
        level == "node"
        and len(graphs) > 1
        and not known.are_positions
        and len(set(known.ids)) < len(known)
    ):
        raise blame("several graphs use the same node ids: give an array in node order", None)
    found = known.find(keys)
    unknown = found < 0
    if level == "graph" and isinstance(graphs.source, PartialSource):
        unknown &= Index(graphs.source.rejected_ids).find(keys) < 0
    if unknown.any():
        place = int(unknown.argmax())
        advice = mismatch(known, keys, found) or f"its ids are like {_examples(known)}"
        cause = f"{graphs.source.name} has no {level} {shown(keys.at(place))}: {advice}"
        raise blame(cause, place // keys.values.shape[1])
    return found


def mismatch(known: Index, keys: Keys, found: Array) -> str | None:
    """Say so if the ids would match better were they all one higher or one lower."""
    if keys.names is not None and all(
        str(name).isdecimal() and len(str(name)) < 19 for name in keys.names
    ):
        keys = Keys(np.array([int(str(name)) for name in keys.names])[keys.values])
    if keys.names is None:
        for shift, theirs, ours in ((-1, 1, 0), (1, 0, 1)):
            shifted = known.find(Keys(keys.values.astype(np.int64) + shift))
            if (shifted >= 0).sum() > (found >= 0).sum():
                return f"these seem to count from {theirs} and its ids from {ours}: renumber them"
    return None


def _examples(known: Index) -> str:
    ids = known.ids
    picked = [ids[k] for k in sorted({0, min(1, len(ids) - 1), len(ids) - 1})] if len(ids) else []
    return ", ".join(
        shown(each.item() if isinstance(each, np.generic) else each) for each in picked
    )
