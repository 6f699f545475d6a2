"""Targets that are given apart from the graphs."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tellapart.graphs.annotations import Split, Targets
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Labels, number_rows
from tellapart.io.annotations.isolated import add_listed_nodes
from tellapart.io.annotations.listings import Listing, listing_of
from tellapart.io.annotations.matching import count_items, find_items, known_ids
from tellapart.io.annotations.pairs import pair_keys, present_links
from tellapart.io.combining import with_notes
from tellapart.io.options import Options
from tellapart.io.tables.columns import Columns, Frame, without
from tellapart.io.tables.ids import Index
from tellapart.io.tables.parts import mask_of, moved, part_columns, splits_of_columns
from tellapart.io.tables.tasks import targets_of_columns
from tellapart.io.tables.vocabulary import ID_WORDS, LABEL_WORDS
from tellapart.io.tensors import as_array
from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import InputError


def with_targets(
    graphs: GraphSet, data: Any, options: Options
) -> tuple[GraphSet, tuple[Split, ...]]:
    """Return the set with these targets, and any splits that stand in columns beside them."""
    if isinstance(data, Targets):
        count = len(data.pairs) if data.pairs is not None else count_items(graphs, data.level)
        if len(data.values) != count:
            raise InputError(
                f"targets: it has {len(data.values):,} rows for {count:,} {data.level}s"
            )
        return replace(graphs, targets=data), ()
    if (
        options.task == "link"
        and not isinstance(data, str | os.PathLike | dict)
        and not hasattr(data, "to_numpy")
    ):
        listing = pair_listing(data, "targets")
    else:
        listing = listing_of(data, "targets", graphs, options.task, options)
    table, level = listing.table, options.task or listing.level(graphs)
    parts = []
    if listing.from_file or table.names:
        parts = part_columns(table, options.split_columns, options.target_columns)
    columns = _target_columns(listing, parts, options)
    splits = splits_of_columns(table, parts, level)
    if level == "link":
        return replace(graphs, targets=link_targets(graphs, listing, columns)), splits
    if not columns:
        raise table.error("it holds ids but no targets: add a column of targets")
    if level == "node" and len(listing.id_columns) == 1 and not listing.fits(graphs, level):
        graphs = add_listed_nodes(graphs, listing.keys)
    (items, rows), assumptions = listing.match(graphs, level)
    covered = mask_of(items, count_items(graphs, level))
    targets = _placed(table, targets_of_columns(table, columns, level), items, rows, covered)
    if len(targets.values) and np.isnan(targets.values).all():
        raise table.error("every target is missing")
    _refuse_features(graphs, targets, table)
    absent = len(covered) - np.count_nonzero(covered)
    notes = [f"{absent:,} {level}s have no target."] if absent else []
    graphs = with_notes(replace(graphs, targets=targets), *notes, assumptions=assumptions)
    return graphs, tuple(moved(split, items, rows, len(table)) for split in splits)


def pair_listing(data: Any, what: str) -> Listing:
    """Take pairs in rows, perhaps labelled; in two rows, as PyG has them; or (pairs, labels)."""
    if isinstance(data, tuple) and len(data) == 2 and np.ndim(data[0]) == 2:
        pairs, labels = pair_listing(data[0], what).table, as_array(data[1]).reshape(-1)
        assert isinstance(pairs, Frame)
        if len(labels) != len(pairs):
            raise InputError(f"{what}: it has {len(labels):,} labels for {len(pairs):,} pairs")
        return Listing(replace(pairs, arrays=[*pairs.arrays[:2], labels]), (0, 1))
    is_list = isinstance(data, list | tuple)
    array = np.array(data, object) if is_list else as_array(data)
    if (
        array.ndim == 2
        and len(array) == 2
        and (array.shape[1] not in (2, 3) or hasattr(data, "detach"))
    ):
        array = array.T
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise InputError(
            f"{what}: links are rows (u, v) or (u, v, label), not an array of shape {array.shape}"
        )
    return Listing(Frame(what, None, list(array.T)), (0, 1))


def link_targets(graphs: GraphSet, listing: Listing, columns: list[int]) -> Targets:
    """Return the listed pairs with their labels, which are all 1 if there is no column."""
    table = listing.table
    if len(listing.id_columns) != 2:
        raise table.error("a link needs two columns of node ids: choose them with --id-column")
    keys = listing.keys
    may_be_positions = not (listing.from_file or keys.names or graphs.source.format == "edgelist")
    if (
        may_be_positions
        and not known_ids(graphs, "node").has_all(keys)
        and Index(range(graphs.num_nodes)).has_all(keys)
    ):
        graphs = replace(graphs, node_ids=None)
    pairs = find_items(graphs, "node", keys, table.error)
    if not columns:
        return present_links(pairs)
    targets = targets_of_columns(table, columns, "link")
    return replace(targets, pairs=pairs.astype(np.int64))


def listed_links(graphs: GraphSet, listings: Sequence[Listing], parts: Sequence[int]) -> Targets:
    """Return the set's links and those that a split lists, each once. ``parts`` hold no labels."""
    every = [] if graphs.targets is None else [graphs.targets]
    for listing in listings:
        labels = without(listing.rest, parts)[:1]
        every.append(link_targets(graphs, listing, labels))
        if every[-1].classes != (None,):
            raise listing.table.error("the label of a link must be 0 or 1")
    pairs = np.concatenate([targets.pairs for targets in every if targets.pairs is not None])
    values = np.concatenate([targets.values for targets in every])
    keys = np.column_stack([pair_keys(graphs, pairs), number_rows(values)[0]])
    return Targets("link", values, ("link",), (None,), pairs).take(np.sort(number_rows(keys)[1]))


def _refuse_features(graphs: GraphSet, targets: Targets, table: Columns) -> None:
    """Refuse edge targets that have the name of a feature, which would give them away."""
    for name in targets.names if targets.level == "edge" else ():
        if name in graphs.source.used:
            raise table.error(
                f"the target {name!r} is also a feature of the edges: choose the features with "
                "--edge-attr or --features none, or the column with --target-column alone"
            )


def _target_columns(listing: Listing, parts: list[int], options: Options) -> list[int]:
    table = listing.table
    if options.target_columns:
        return table.find_all(options.target_columns, "--target-column")
    rest = without(listing.rest, parts)
    if len(rest) <= 1:
        return rest
    if named := [column for column in table.named(LABEL_WORDS) if column in rest]:
        return named
    rest = without(rest, table.named(ID_WORDS | {"split"})) or rest
    kinds = {isinstance(table.values(column), Labels) for column in rest}
    if listing.from_file and (len(kinds) > 1 or (table.names is None and kinds == {True})):
        raise table.error(
            f"it has {len(rest)} columns beside the ids: choose the targets with --target-column", 0
        )
    return rest


def _placed(table: Columns, targets: Targets, items: Array, rows: Array, covered: Array) -> Targets:
    """Return the targets of rows as those of items. Rows about one item must agree."""
    values = np.full((len(covered), targets.values.shape[1]), np.nan)
    given = targets.values.take(rows, axis=0)
    values[items[::-1]] = given[::-1]
    if len(items) > np.count_nonzero(covered):
        kept = values[items]
        agree = ((kept == given) | (np.isnan(kept) & np.isnan(given))).all(axis=1)
        if not agree.all():
            raise table.error(
                f"an earlier row gives this {targets.level} another target: give each "
                f"{targets.level} one row, with one column a task, or check --id-column",
                int(rows[~agree].min()),
            )
    return replace(targets, values=values)
