"""Splits that are given apart from the graphs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np

from tellapart.graphs.annotations import PART_NAMES, Level, Source, Split
from tellapart.graphs.graphset import GraphSet
from tellapart.io.annotations.listings import Listing, listing_of
from tellapart.io.annotations.matching import (
    PAIR_LEVELS,
    count_items,
    default_level,
    known_ids,
    match_in_order,
    rejected_rows,
)
from tellapart.io.annotations.pairs import present_links
from tellapart.io.annotations.split_files import Parts, read_split_files
from tellapart.io.annotations.targets import listed_links, pair_listing
from tellapart.io.combining import with_notes
from tellapart.io.options import Options
from tellapart.io.tables.columns import Frame
from tellapart.io.tables.ids import Index, Keys
from tellapart.io.tables.parts import (
    in_order,
    mask_of,
    moved,
    part_columns,
    splits_of_columns,
    splits_of_folds,
)
from tellapart.io.tables.vocabulary import is_named_for_part, part_name
from tellapart.io.tensors import as_array
from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import InputError

Folds = dict[str, list[Listing | Array]]
"""For each part, its items in each fold: a list of ids, positions or pairs; or a mask."""


def with_splits(graphs: GraphSet, data: Any, level: Level | None, options: Options) -> GraphSet:
    """Return the set with these splits in the place of its own."""
    reader = _Reader(graphs, level, options)
    splits = reader.read(data)
    if not splits:
        raise InputError("split: it names no part: give train, valid or test items")
    if len({split.name for split in splits}) < len(splits):
        splits = [replace(split, name=f"split {index}") for index, split in enumerate(splits)]
    splits = [reader.with_training_part(split) for split in splits]
    graphs, assumptions = reader.graphs, tuple(dict.fromkeys(reader.assumptions))
    if reader.level == "link" and graphs.targets is None:
        graphs = replace(graphs, targets=present_links(graphs.edges))
    return with_notes(replace(graphs, splits=tuple(splits)), assumptions=assumptions)


@dataclass
class _Reader:
    """Turns each form of a split into positions. It settles the level, and may list the links."""

    graphs: GraphSet
    known_level: Level | None
    options: Options
    assumptions: list[str] = field(default_factory=list)
    lists_links: bool = False

    @property
    def level(self) -> Level:
        return self.known_level or default_level(self.graphs)

    def read(self, data: Any) -> list[Split]:
        if isinstance(data, Split):
            self.known_level = self.known_level or data.level
            if data.level != self.level:
                raise InputError(
                    f"split: it divides {data.level}s, but the task is on {self.level}s"
                )
            return self._from_parts(Parts(data.parts, data.name))
        if isinstance(data, str | os.PathLike):
            return self._from_paths([data])
        if isinstance(data, Mapping) and all(map(_is_sized, data.values())):
            return self._from_parts(Parts(data))
        if isinstance(data, list | tuple) and data:
            if all(map(_is_path, data)) and not self._are_part_names(data):
                return self._from_paths(data)
            if isinstance(data, tuple) and len(data) in (2, 3) and all(map(_is_index_array, data)):
                names = ("train", "test") if len(data) == 2 else ("train", "valid", "test")
                return self._from_parts(Parts(dict(zip(names, data, strict=True))))
            if all(isinstance(each, Mapping | Split) or _is_sized(each) for each in data):
                return [split for each in data for split in self.read(each)]
        elif hasattr(data, "__next__"):  # As scikit-learn's splitters give.
            return self.read(list(data))
        return self._from_listing(
            listing_of(data, "split", self.graphs, self.known_level, self.options)
        )

    def with_training_part(self, split: Split) -> Split:
        if (
            "train" in split.parts
            or "test" not in split.parts
            or not split.parts.keys() <= {"valid", "test"}
        ):
            return split
        self.assumptions.append(
            "The split has no training part, so all other items were taken as one."
        )
        held_out = np.concatenate(list(split.parts.values()))
        rest = np.flatnonzero(~mask_of(held_out, count_items(self.graphs, split.level)))
        return replace(split, parts={"train": rest, **split.parts})

    def _are_part_names(self, names: Sequence[Any]) -> bool:
        """Whether a list of texts holds part names, one an item, rather than paths."""
        if not all(isinstance(name, str) for name in names):
            return False
        return any(name.lower() in PART_NAMES for name in names) or (
            len(set(names)) < len(names) == count_items(self.graphs, self.level)
        )

    def _from_listing(self, listing: Listing) -> list[Split]:
        table = listing.table
        self.known_level = self.known_level or (
            "link" if len(listing.id_columns) == 2 else listing.level(self.graphs)
        )
        if any(is_named_for_part(table.name(column)) for column in listing.id_columns):
            raise table.error(
                "it has a column of ids for each part: save each in a file named for its part, "
                "or give rows like '17,train'"
            )
        columns = part_columns(table, self.options.split_columns) or listing.rest
        if not columns or (
            listing.from_file
            and not listing.id_columns
            and len(table) != count_items(self.graphs, self.level)
            and not part_columns(table)
        ):
            raise table.error(
                "it names no parts: add a column of them, or name the file train, valid or test"
            )
        if len(listing.id_columns) == 2:
            self._list_links([listing], columns)
        (items, rows), assumptions = listing.match(self.graphs, self.level)
        splits = splits_of_columns(table, columns, self.level)
        if any(split.name.startswith("fold ") for split in splits):
            self.assumptions.append(
                "The split's numbers were taken as folds, each in turn the test part."
            )
        self.assumptions += assumptions
        return [moved(split, items, rows, len(table)) for split in splits]

    def _from_paths(self, paths: Sequence[Any]) -> list[Split]:
        splits = []
        for found in read_split_files(paths, self.graphs, self.known_level, self.options):
            splits += (
                self._from_parts(found) if isinstance(found, Parts) else self._from_listing(found)
            )
        return splits

    def _from_parts(self, parts: Parts) -> list[Split]:
        folds: Folds = {}
        for key, items in parts.items.items():
            own = folds.setdefault(part_name(key) or str(key), [])
            own += self._folds_of(items, f"{parts.origin}[{key!r}]")
        return self._from_folds(folds, parts.name)

    def _folds_of(self, items: Any, what: str) -> list[Listing | Array]:
        items = list(items) if isinstance(items, set | range) else items
        if isinstance(items, list | tuple) and items:
            if isinstance(items[0], Listing):
                return list(items)
            if self.level not in PAIR_LEVELS and all(map(_is_index_array, items)):
                return [fold for each in items for fold in self._folds_of(each, what)]
            kinds = set(map(type, items))
            are_numbers = all(issubclass(kind, Real) or hasattr(kind, "item") for kind in kinds)
            if self.level not in PAIR_LEVELS and not are_numbers:
                return [Listing(Frame(what, None, [list(items)]), (0,))]
            if (
                not kinds <= {int, bool}
                and len({len(item) if _is_sized(item) else None for item in items}) > 1
            ):
                raise InputError(f"{what}: expected positions, or pairs of nodes")
        array = as_array(items)
        if (
            array.dtype.kind in "biuf"
            and array.size
            and (axis := self._mask_axis(array)) is not None
        ):
            return list(np.moveaxis(array, axis, -1).reshape(-1, array.shape[axis]) != 0)
        if array.dtype.kind == "b":
            count = count_items(self.graphs, self.level)
            raise InputError(
                f"{what}: a mask of shape {array.shape} does not fit {count:,} {self.level}s"
            )
        if array.ndim == 2 and self.level in PAIR_LEVELS:
            return [pair_listing(items, what)]
        if array.ndim not in (1, 2):
            raise InputError(f"{what}: expected positions, ids or a mask, not shape {array.shape}")
        rows = array.reshape(1, -1) if array.ndim == 1 or array.shape[1] == 1 else array
        return [Listing(Frame(what, None, [row]), (0,)) for row in rows]

    def _mask_axis(self, array: Array) -> int | None:
        if array.ndim > 2 or (
            array.dtype.kind != "b" and (array.size < 3 or not ((array == 0) | (array == 1)).all())
        ):
            return None
        if array.dtype.kind != "b" and self.level in PAIR_LEVELS and array.ndim == 2:
            return None
        levels: tuple[Level, ...] = (
            (self.level,) if self.known_level else (self.level, "node", "graph", "edge")
        )
        for level in levels:
            for axis, length in enumerate(array.shape):
                if match_in_order(self.graphs, level, length):
                    self.known_level = level
                    return axis
        return None

    def _from_folds(self, folds: Folds, name: str) -> list[Split]:
        if len({len(each) for each in folds.values()} - {1}) > 1:
            counts = ", ".join(f"{len(each)} for {part}" for part, each in folds.items())
            raise InputError(f"split {name}: its parts differ in their number of folds ({counts})")
        self.known_level = self.level
        listings = [each for part in folds.values() for each in part if isinstance(each, Listing)]
        self._list_links([each for each in listings if len(each.id_columns) == 2], [])
        known = self._numbering([each for each in listings if len(each.id_columns) == 1])
        positions = {
            part: [self._positions(each, known) for each in lists] for part, lists in folds.items()
        }
        return list(splits_of_folds(positions, self.level, name))

    def _positions(self, items: Listing | Array, known: GraphSet) -> Array:
        if isinstance(items, Listing):
            return in_order(items.match(known, self.level)[0][0])
        match = match_in_order(self.graphs, self.level, len(items))
        assert match is not None
        return in_order(match[0][items[match[1]]])

    def _numbering(self, listings: list[Listing]) -> GraphSet:
        """Return the set under the ids that lists of items use: its own, or positions."""
        graphs, level = self.graphs, self.level
        known, keys = known_ids(graphs, level), [each.keys for each in listings]
        if known.are_positions or not keys or any(each.names is not None for each in keys):
            return graphs
        numbers = Keys(np.concatenate([each.values for each in keys]))
        if rejected_rows(graphs) and known.integers is not None:
            is_every_position = np.array_equal(np.unique(numbers.values), np.arange(len(known)))
            counted = "accepted molecules" if is_every_position else "rows, the rejected ones too"
            self.assumptions.append(f"The split's numbers were taken to count the {counted}.")
            return replace(graphs, graph_ids=None, source=Source()) if is_every_position else graphs
        as_ids, as_positions = known.find(numbers), Index(range(len(known))).find(numbers)
        ids_fit, positions_fit = as_ids.min(initial=0) >= 0, as_positions.min(initial=0) >= 0
        from_file = listings[0].from_file
        if from_file and graphs.source.format == "edgelist":
            return graphs
        if not positions_fit or (ids_fit and (from_file or (as_ids == as_positions).all())):
            if positions_fit and (as_ids != as_positions).any():
                self.assumptions.append(
                    f"The split's numbers were taken as {level} ids, not as positions from 0."
                )
            return graphs
        if from_file or ids_fit:
            self.assumptions.append(
                f"The split's numbers were taken as positions from 0, not as {level} ids."
            )
        return replace(graphs, graph_ids=None, node_ids=None)

    def _list_links(self, listings: list[Listing], parts: Sequence[int]) -> None:
        """Where links have no targets yet, the pairs that the split lists are the links."""
        if (
            self.level != "link"
            or not listings
            or not (self.lists_links or self.graphs.targets is None)
        ):
            return
        self.lists_links = True
        self.graphs = replace(self.graphs, targets=listed_links(self.graphs, listings, parts))


def _is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def _is_sized(value: Any) -> bool:
    return isinstance(value, list | tuple | set | range) or getattr(value, "ndim", 0) > 0


def _is_index_array(value: Any) -> bool:
    if isinstance(value, list):
        return all(isinstance(item, int | np.integer) for item in value)
    return getattr(value, "ndim", 0) == 1 and as_array(value).dtype.kind in "biu"
