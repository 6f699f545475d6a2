"""Matching the rows of a table to the items of a `GraphSet`: by id, or else by stated order."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

import numpy as np

from tellapart.graphs.annotations import Level, Source
from tellapart.graphs.arcs import Arcs
from tellapart.graphs.building import input_rows
from tellapart.graphs.graphset import GraphSet, Ids
from tellapart.io.annotations.pairs import match_pairs
from tellapart.io.combining import with_notes
from tellapart.io.tables.ids import Keys
from tellapart.io.tables.vocabulary import shown, words
from tellapart.runtime.arrays import Array, Integers, offsets_of
from tellapart.runtime.errors import InputError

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
    if level in ("edge", "link"):
        return len(known_pairs(graphs, level))
    return len(graphs) if level == "graph" else graphs.num_nodes


def known_ids(graphs: GraphSet, level: Level) -> Ids | int:
    """Return the ids of the graphs or nodes, or their count where ids are positions."""
    ids = graphs.graph_ids if level == "graph" else graphs.node_ids
    if ids is None or level in ("edge", "link"):
        return count_items(graphs, level)
    return ids


def known_pairs(graphs: GraphSet, level: Level) -> Array:
    """Return the nodes of each edge or link."""
    targets = graphs.targets
    if level == "link" and targets is not None and targets.pairs is not None:
        return targets.pairs
    return graphs.edges


def match_in_order(graphs: GraphSet, level: Level, length: int) -> Match | None:
    """Match a list that has one row an item, or one for each row that the items came from."""
    count, rejected = count_items(graphs, level), getattr(graphs.source, "rejected", ())
    if length == count:
        return np.arange(count), np.arange(count)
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
        and not isinstance(known, int)
        and len(set(known)) < len(known)
    ):
        raise blame("several graphs use the same node ids: give an array in node order", None)
    found = keys.among(known)
    unknown = found < 0
    if level == "graph" and (rejected := getattr(graphs.source, "rejected_ids", ())):
        unknown &= keys.among(rejected) < 0
    if unknown.any():
        place = int(unknown.argmax())
        advice = _mismatch(known, keys, found) or f"its ids are like {_examples(known)}"
        cause = f"{graphs.source.name} has no {level} {shown(keys.at(place))}: {advice}"
        raise blame(cause, place // keys.values.shape[1])
    return found


def add_listed_nodes(graphs: GraphSet, keys: Keys) -> GraphSet:
    """Add to an edge list's graph the nodes that only a table names, unless the ids mismatch."""
    known = known_ids(graphs, "node")
    if graphs.source.format != "edgelist" or len(graphs) != 1 or graphs.node_labels is not None:
        return graphs
    found = keys.among(known)
    if found.min(initial=0) >= 0 or _mismatch(known, keys, found):
        return graphs
    covered, new = len(np.unique(found[found >= 0])), np.unique(keys.values[found < 0])
    uncovered = graphs.num_nodes - covered
    if uncovered == len(new) or (covered <= 4 * len(new) and uncovered > len(new) // 4):
        return graphs  # Each side has ids that the other lacks, as when some are spelled otherwise.
    old = np.arange(known) if isinstance(known, int) else known
    ids: Ids
    if keys.names is None and isinstance(old, np.ndarray):
        ids = np.union1d(old, new)
        places = ids.searchsorted(old).astype(np.int32)
    else:
        names = new.tolist() if keys.names is None else [keys.names[code] for code in new.tolist()]
        is_stray = isinstance(old, np.ndarray) and not all(str(n).isdecimal() for n in names)
        if is_stray or any(words(name) in (["total"], ["sum"]) for name in names):
            return graphs  # Such a row is no node, and will be refused.
        ids = [*(old.tolist() if isinstance(old, np.ndarray) else old), *names]
        places = np.arange(len(old), dtype=np.int32)
    arcs, degrees = graphs.arcs, np.zeros(len(ids), np.int32)
    degrees[places] = np.diff(arcs.indptr)
    grown = replace(
        graphs,
        node_offsets=offsets_of([len(ids)]),
        arcs=Arcs(offsets_of(degrees), places[arcs.indices], arcs.labels, arcs.weights),
        node_ids=ids,
        targets=None,
        splits=tuple(
            replace(
                split,
                parts={name: places[part].astype(np.int64) for name, part in split.parts.items()},
            )
            if split.level == "node"
            else split
            for split in graphs.splits
            if split.level != "link"
        ),
    )
    note = f"{len(new):,} nodes occur only among the targets, and were added as isolated nodes."
    return with_notes(grown, note)


def _mismatch(known: Ids | int, keys: Keys, found: Array) -> str | None:
    """Say so if the ids would match better were they all one higher or one lower."""
    if keys.names is not None and all(
        str(name).isdecimal() and len(str(name)) < 19 for name in keys.names
    ):
        keys = Keys(np.array([int(str(name)) for name in keys.names])[keys.values])
    if keys.names is None:
        for shift, theirs, ours in ((-1, 1, 0), (1, 0, 1)):
            shifted = Keys(keys.values.astype(np.int64) + shift).among(known)
            if (shifted >= 0).sum() > (found >= 0).sum():
                return f"these seem to count from {theirs} and its ids from {ours}: renumber them"
    return None


def _examples(known: Ids | int) -> str:
    ids = range(known) if isinstance(known, int) else known
    picked = [ids[k] for k in sorted({0, min(1, len(ids) - 1), len(ids) - 1})] if len(ids) else []
    return ", ".join(
        shown(each.item() if isinstance(each, np.generic) else each) for each in picked
    )
