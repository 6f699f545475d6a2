"""The ways to make a `GraphSet`: from rows of edges, from other sets, and with added labels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from tellapart.graphs.annotations import Source
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field, Labels
from tellapart.graphs.sorting import outside_error, sort_arcs
from tellapart.graphs.sorting_kernels import NOTHING, REPEATS, REVERSES
from tellapart.runtime.arrays import Array, Floats, Indices, offsets_of, owners_of
from tellapart.runtime.errors import InputError, require_choice
from tellapart.runtime.limits import require_indexable, require_memory

Features: TypeAlias = Literal["all", "labels", "none"]

FEATURES = get_args(Features)
_ROWS_AT_ONCE = 2**15


def from_edges(
    sizes: ArrayLike,
    tails: Array,
    heads: Array,
    *,
    undirected: bool = False,
    both_ways: bool = False,
    node_fields: Sequence[Field] = (),
    edge_fields: Sequence[Field] = (),
    features: Features = "all",
    merge: bool = False,
    merged: int = 0,
    source: Source = Source(),  # noqa: B008 (it is frozen)
    **annotations: Any,
) -> GraphSet:
    """Build a set from rows of edges, in linear time.

    Parameters
    ----------
    sizes
        The number of nodes in each graph.
    tails, heads
        Where each row starts and ends, as integers counted through the whole set.
    undirected
        Whether each row is an edge in both directions, rather than one arc.
    both_ways
        Whether undirected rows may list an edge both ways: a row and its reverse are one edge.
    node_fields, edge_fields, features
        The input's features, and which of them count. ``source`` gains their names.
    merge
        Whether rows that agree in their ends and in every field, counted or not, are one edge.
    merged
        How many repeated rows the caller has dropped already, for the note on them.
    **annotations
        ``graph_ids``, ``node_ids``, ``targets`` and ``splits``, as in `GraphSet`. Edge targets
        and splits are given by row.
    """
    require_choice("features", features, FEATURES)
    offsets = node_offsets(sizes, len(tails) * (1 + undirected), source.name)
    size = offsets.item(-1)
    node_labels = labels = weights = identities = None
    if node_fields:
        node_labels = _join([f for f in node_fields if _counts(f, features)], size, "nodes")
    if edge_fields:
        counted = [f for f in edge_fields if _counts(f, features)]
        labels = _join(counted, len(tails), "edges")
        weights = next((_weights(f) for f in counted if f.weight), None)
        if merge and len(counted) < len(edge_fields):
            rest = [f for f in edge_fields if not _counts(f, features)]
            identities = Labels.join(labels, _join(rest, len(tails), "edges"))
    drop = REPEATS if merge else REVERSES if both_ways else NOTHING
    arcs, places = sort_arcs(size, tails, heads, labels, weights, undirected, drop, identities)
    if drop == REVERSES and len(arcs) == len(tails):
        # Every row has its reverse, so each keeps its own arc: targets may be given by row.
        arcs, places = sort_arcs(size, tails, heads, labels, weights)
    _require_no_crossing(offsets, tails, heads)
    input_arcs = places[places >= 0] if drop and places.min(initial=0) < 0 else places
    repeats = merged + (len(places) - len(input_arcs)) * merge
    if repeats or node_fields or edge_fields:
        source = _described(source, [*node_fields, *edge_fields], features, repeats)
    graphs = GraphSet(
        offsets, arcs, node_labels, source=source, input_arcs=input_arcs, **annotations
    )
    if annotations and graphs.has_edge_items:
        return take_edge_items(graphs, np.flatnonzero(places >= 0)[input_rows(graphs)])
    return graphs


def input_rows(graphs: GraphSet) -> Indices:
    """Return, for each row of `GraphSet.edges`, the row of the input that it stands for."""
    if graphs.input_arcs is None:
        return graphs.edge_arcs
    rows = np.empty(len(graphs.arcs), np.int32)
    rows[graphs.input_arcs] = np.arange(len(graphs.input_arcs), dtype=np.int32)
    return rows[graphs.edge_arcs]


def take_edge_items(graphs: GraphSet, rows: Array) -> GraphSet:
    """Return the set with only these rows of any edge targets and edge splits."""
    targets = graphs.targets
    return replace(
        graphs,
        targets=targets.take(rows) if targets and targets.level == "edge" else targets,
        splits=tuple(s.take(rows) if s.level == "edge" else s for s in graphs.splits),
    )


def concatenate(sets: Sequence[GraphSet]) -> GraphSet:
    """Put sets one after another. Structure, labels and node ids are kept; targets are not."""
    if not sets:
        return from_edges([], np.empty(0, np.int32), np.empty(0, np.int32))
    arc_counts = [len(each.arcs) for each in sets]
    sizes = np.concatenate([each.sizes for each in sets])
    offsets = node_offsets(sizes, sum(arc_counts))
    shifts = offsets_of([each.num_nodes for each in sets])[:-1].repeat(arc_counts)
    weights = None
    if any(each.arcs.weights is not None for each in sets):
        weights = np.concatenate(
            [np.ones(len(s.arcs)) if s.arcs.weights is None else s.arcs.weights for s in sets]
        )
    arcs, places = sort_arcs(
        int(offsets[-1]),
        np.concatenate([each.arcs.tails() for each in sets]) + shifts,
        np.concatenate([each.arcs.indices for each in sets]) + shifts,
        _chain([(each.arcs.labels, len(each.arcs)) for each in sets]),
        weights,
    )
    starts = offsets_of(arc_counts)[:-1]
    listed = [_listed_arcs(s, arcs.directed) + at for s, at in zip(sets, starts, strict=True)]
    node_ids = None
    if any(each.node_ids is not None for each in sets):
        node_ids = [name for s in sets for name in s.ids_of_nodes(np.arange(s.num_nodes))]
    return GraphSet(
        offsets,
        arcs,
        _chain([(each.node_labels, each.num_nodes) for each in sets]),
        node_ids=node_ids,
        source=sets[0].source,
        input_arcs=places[np.concatenate(listed)],
    )


def add_labels(
    graphs: GraphSet, *, nodes: Labels | None = None, arcs: Labels | None = None
) -> GraphSet:
    """Return the set with more label columns on its nodes or on its arcs (in CSR order)."""
    if nodes is not None:
        own = graphs.node_labels or Labels.default(len(nodes))
        graphs = replace(graphs, node_labels=Labels.join(own, nodes))
    if arcs is not None:
        old = graphs.arcs
        labels = Labels.join(old.labels or Labels.default(len(arcs)), arcs)
        new, places = sort_arcs(graphs.num_nodes, old.tails(), old.indices, labels, old.weights)
        graphs = replace(graphs, arcs=new, input_arcs=places[_listed_arcs(graphs, new.directed)])
    return graphs


def _listed_arcs(graphs: GraphSet, directed: bool) -> Indices:
    """Return the arcs that `GraphSet.edges` lists if these graphs are part of such a set."""
    if directed and not graphs.directed:
        return np.arange(len(graphs.arcs), dtype=np.int32)
    return graphs.edge_arcs


def _chain(parts: Sequence[tuple[Labels | None, int]]) -> Labels | None:
    if all(labels is None for labels, _ in parts):
        return None
    return Labels.concatenate([labels or Labels.default(length) for labels, length in parts])


def _counts(field: Field, features: Features) -> bool:
    return not field.ignored and (features == "all" or (features == "labels" and not field.real))


def _described(source: Source, fields: list[Field], features: Features, repeats: int) -> Source:
    """Return the source with the fields' names, and a note on any rows that were merged."""
    lists = vars(source).copy()
    for field in fields:
        lists["used" if _counts(field, features) else "ignored"] += (field.name,)
    if repeats:
        lists["notes"] += (
            f"{repeats:,} repeated edge rows were merged (--multigraph keeps them).",
        )
    return type(source)(**lists)


def _join(fields: Sequence[Field], length: int, items: str) -> Labels | None:
    for field in fields:
        if len(field.values) != length:
            raise InputError(
                f"{field.name} has {len(field.values):,} rows for {length:,} {items}: "
                "give exactly one for each"
            )
    if len(fields) == 1:
        return Labels.of(fields[0].values)
    return Labels.join(*[Labels.of(field.values) for field in fields])


def _weights(field: Field) -> Floats:
    try:
        return np.array(field.values, np.float64).reshape(len(field.values))
    except (TypeError, ValueError):
        raise InputError(f"{field.name} must hold one real number for each edge") from None


def node_offsets(sizes: ArrayLike, arcs: int, origin: str = "the input") -> Indices:
    """Return where the nodes of each graph start, once a set that large is known to fit."""
    sizes = np.asarray(sizes).ravel()
    nodes = int(sizes.item() if len(sizes) == 1 else sizes.sum(dtype=np.float64))
    if nodes + arcs > 2**20:
        require_indexable(nodes, f"nodes in {origin}")
        require_indexable(arcs, f"arcs in {origin}")
        what = f"{nodes:,} nodes and {arcs:,} arcs in {origin}"
        require_memory(24 * nodes + 24 * arcs, what, "split the input")
    return np.array((0, nodes), np.int32) if len(sizes) == 1 else offsets_of(sizes)


def first_crossing(graph_of_node: Array, tails: Array, heads: Array) -> int | None:
    """Return the first row that joins two graphs. Small steps keep the copies in the cache."""
    for start in range(0, len(tails), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        crossing = graph_of_node.take(tails[rows]) != graph_of_node.take(heads[rows])
        if crossing.any():
            return start + int(crossing.argmax())
    return None


def checked_ends(offsets: Indices, tails: Array, heads: Array) -> tuple[Indices, Indices]:
    """Return the ends as int32, once they are known to be nodes of one graph."""
    size = offsets.item(-1)
    if len(tails) and not all(0 <= ends.min() <= ends.max() < size for ends in (tails, heads)):
        raise outside_error(size, tails, heads)
    _require_no_crossing(offsets, tails, heads)
    return tails.astype(np.int32, copy=False), heads.astype(np.int32, copy=False)


def _require_no_crossing(offsets: Indices, tails: Array, heads: Array) -> None:
    if len(offsets) > 2 and (at := first_crossing(owners_of(offsets), tails, heads)) is not None:
        raise InputError(f"edge {at} joins nodes {tails[at]} and {heads[at]} of different graphs")
