"""Setting up a link task: held-out positives, sampled negatives, and the graph that is left."""

from dataclasses import replace

import numpy as np

from tellapart.graphs.annotations import Split, Targets
from tellapart.graphs.arcs import Arcs
from tellapart.graphs.graphset import GraphSet
from tellapart.io.annotations.pairs import pair_keys
from tellapart.refinement.multisets import find_rows
from tellapart.reporting.wording import counted
from tellapart.runtime.arrays import Array, Bools, Integers, offsets_of
from tellapart.runtime.errors import InputError

_HELD_OUT_SHARE = 0.1
_SAMPLING_ROUNDS = 40


def prepare_links(graphs: GraphSet, seed: int) -> tuple[GraphSet, Integers]:
    """Return the graph that a link predictor may see, with positive and negative target links.

    Also return the user's held-out positives that were in the input graph.
    """
    random, notes = np.random.default_rng(seed), []
    targets = graphs.targets if graphs.targets and graphs.targets.level == "link" else None
    splits = tuple(split for split in graphs.splits if split.level == "link")
    arc_keys = pair_keys(graphs, np.stack([graphs.arcs.tails(), graphs.arcs.indices], axis=1))
    edges = _distinct(arc_keys)
    if targets is not None and (targets.values == 1).all() and not splits:
        assert targets.pairs is not None
        if len(edges) and _among(edges, pair_keys(graphs, targets.pairs)).all():
            targets = None  # The positives are the graph itself.
    given = targets is not None
    if targets is None:
        targets, splits = _held_out_edges(graphs, edges, random), ()
        notes.append(f"{counted(len(targets.values), 'edge')} became positive links (seed {seed}).")
    assert targets.pairs is not None
    _require_one_graph(graphs, targets.pairs)
    keys = pair_keys(graphs, targets.pairs)
    held_out = _positive(targets) & _outside_training(splits, len(keys))
    removed = _among(arc_keys, keys[held_out])
    left_in = np.flatnonzero(held_out & _among(keys, arc_keys[removed]) & given)
    if (targets.values == 1).all():
        negatives = _non_edges(graphs, targets.pairs, np.concatenate([edges, keys]), random)
        targets, splits = _with_negatives(targets, splits, negatives)
        notes.append(f"{counted(len(negatives), 'negative link')} were sampled (seed {seed}).")
    arcs = graphs.arcs
    if removed.any() and not (given and removed.all()):
        arcs = _without(arcs, removed)
        notes.append("Held-out positive links were taken out of the graph.")
    source = replace(graphs.source, notes=(*graphs.source.notes, *notes))
    changes = {"arcs": arcs, "input_arcs": None, "targets": targets, "splits": splits}
    return replace(graphs, source=source, **changes), left_in  # type: ignore[arg-type]


def _distinct(keys: Integers) -> Integers:
    ordered = np.sort(keys)
    distinct: Integers = ordered[np.diff(ordered, prepend=-1) > 0]
    return distinct


def _among(keys: Integers, others: Integers) -> Bools:
    """Do `numpy.isin` in linear time."""
    return find_rows(others, keys) >= 0


def _require_one_graph(graphs: GraphSet, pairs: Array) -> None:
    owners = graphs.graph_of_node[pairs]
    if len(crossing := np.flatnonzero(owners[:, 0] != owners[:, 1])):
        raise InputError(
            f"target link {crossing[0]} joins nodes of different graphs: "
            "count nodes through the whole set"
        )


def _positive(targets: Targets) -> Bools:
    """Links whose target says that they exist: the higher of two labels, in one task."""
    column = targets.values[:, 0]
    labels = np.unique(column[~np.isnan(column)])
    if targets.values.shape[1] > 1 or not 0 < len(labels) <= 2 or labels[-1] != 1:
        return np.zeros(len(column), np.bool_)
    if not targets.has_positive_class(0):
        raise InputError(
            f"the link targets {targets.classes[0]} do not say which links exist: write 1 and 0"
        )
    positive: Bools = column == 1
    return positive


def _outside_training(splits: tuple[Split, ...], count: int) -> Bools:
    """Links that some split holds out; without splits, all."""
    held_out = np.full(count, not splits)
    for split in splits:
        for name, items in split.parts.items():
            held_out[items] |= name != "train"
    return held_out


def _held_out_edges(graphs: GraphSet, keys: Integers, random: np.random.Generator) -> Targets:
    edges = np.stack(np.divmod(keys, max(graphs.num_nodes, 1)), axis=1)
    edges = edges[edges[:, 0] != edges[:, 1]]
    if not len(edges):
        raise InputError("a link task needs edges to hold out, or target links (--targets)")
    count = max(1, round(_HELD_OUT_SHARE * len(edges)))
    pairs = edges[np.sort(random.choice(len(edges), count, replace=False))]
    return replace(Targets.numeric("link", np.ones(count), "link"), pairs=pairs)


def _non_edges(
    graphs: GraphSet, positives: Array, taken: Integers, random: np.random.Generator
) -> Array:
    """Draw a distinct non-edge for each positive, from the same graphs, as far as there are any."""
    wanted, homes = len(positives), graphs.graph_of_node[positives[:, 0]]
    found = np.empty((0, 2), np.int64)
    for _ in range(_SAMPLING_ROUNDS):
        chosen = random.choice(homes, wanted + wanted // 8 + 256)[:, None]
        drawn = graphs.node_offsets[chosen] + random.integers(
            graphs.sizes[chosen], size=(len(chosen), 2)
        )
        drawn = drawn[(drawn[:, 0] != drawn[:, 1]) & ~_among(pair_keys(graphs, drawn), taken)]
        found = np.concatenate([found, drawn])
        found = found[np.sort(np.unique(pair_keys(graphs, found), return_index=True)[1])]
        if len(found) >= wanted:
            break
    if not len(found):
        raise InputError(
            "no negative link could be sampled: give pairs with 0/1 labels (--targets)"
        )
    return found[:wanted]


def _with_negatives(
    targets: Targets, splits: tuple[Split, ...], negatives: Array
) -> tuple[Targets, tuple[Split, ...]]:
    """Add negatives, each to the parts of one positive, spread evenly if there are fewer."""
    assert targets.pairs is not None
    count = len(targets.pairs)
    partners = np.arange(len(negatives)) * count // len(negatives)
    values = np.concatenate([targets.values, np.zeros((len(negatives), len(targets.names)))])
    origins = np.concatenate([np.arange(count), partners])
    grown = replace(targets, values=values, pairs=np.concatenate([targets.pairs, negatives]))
    return grown, tuple(split.take(origins) for split in splits)


def _without(arcs: Arcs, removed: Bools) -> Arcs:
    kept = np.flatnonzero(~removed)
    left = Arcs(
        offsets_of(~removed)[arcs.indptr],
        arcs.indices[kept],
        None if arcs.labels is None else arcs.labels.take(kept),
        None if arcs.weights is None else arcs.weights[kept],
    )
    left.directed = arcs.directed  # Links stay ordered even if the last one-way arc is held out.
    return left
