"""`Listing`: a table about items, from a file or from memory, with its id columns found."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tellapart.graphs.annotations import Level
from tellapart.graphs.graphset import GraphSet
from tellapart.io.annotations.matching import (
    Match,
    default_level,
    known_ids,
    match_ids,
    match_in_order,
)
from tellapart.io.options import Options, as_names
from tellapart.io.sources import File, open_file
from tellapart.io.tables.columns import Columns, Frame, plain_column, without
from tellapart.io.tables.ids import Keys
from tellapart.io.tables.vocabulary import HEADER_WORDS, ID_WORDS, INDEX_WORDS, LABEL_WORDS, words
from tellapart.io.tensors import as_array
from tellapart.io.text.layout import Row, has_header_words, is_number
from tellapart.io.text.table import Table
from tellapart.io.text.tabulating import read_table
from tellapart.runtime.errors import InputError

PAIR_LEVELS = ("edge", "link")


@dataclass(frozen=True)
class Listing:
    """A table whose ``id_columns`` are none (rows are in order), one, or two for pairs of nodes."""

    table: Columns
    id_columns: Sequence[int]
    from_file: bool = False

    @property
    def rest(self) -> list[int]:
        """The columns that hold neither ids nor row numbers."""
        numbering = self.table.index_columns() if self.id_columns else ()
        return without(range(self.table.width), self.id_columns, numbering)

    def keys(self) -> Keys:
        """Return the ids."""
        return self.table.ids(*self.id_columns)

    def level(self, graphs: GraphSet) -> Level:
        """Infer what the rows speak of."""
        if len(self.id_columns) == 2:
            if self.rest:
                try:
                    match_ids(graphs, "edge", self.keys(), self.table.error)
                    return "edge"
                except InputError:
                    pass
            return "link"
        likely = default_level(graphs)
        if self.id_columns:
            beyond_graphs = len(graphs) + len(getattr(graphs.source, "rejected", ())) < len(
                self.table
            )
            return "node" if beyond_graphs and len(self.table) == graphs.num_nodes else likely
        levels: tuple[Level, ...] = (likely, "graph", "node", "edge")
        if self.from_file:  # The nodes of a tree, less one blank row, would pass for its edges.
            levels = levels[:-1]
        fitting = (level for level in levels if match_in_order(graphs, level, len(self.table)))
        return next(fitting, likely)

    def match(self, graphs: GraphSet, level: Level) -> tuple[Match, tuple[str, ...]]:
        """Match rows to items. Also return what that assumed."""
        table = self.table
        if self.id_columns:
            return match_ids(graphs, level, self.keys(), table.error), ()
        match, known = match_in_order(graphs, level, len(table)), known_ids(graphs, level)
        if match is None:
            count = known if isinstance(known, int) else len(known)
            raise table.error(
                f"it has {len(table):,} rows for {count:,} {level}s: give one for each, or add ids"
            )
        if not self.from_file:
            return match, ()
        if table.width == 1 and table.named(ID_WORDS) and not table.named(HEADER_WORDS - ID_WORDS):
            raise table.error("it holds ids and nothing else: add a column")
        counted = isinstance(known, int) or (
            isinstance(known, np.ndarray) and known[-1] - known[0] == len(known) - 1
        )
        if level == "node" and graphs.source.format == "edgelist" and not counted:
            raise table.error(
                "it has no ids, and the nodes have no order: add a column of node ids"
            )
        assert isinstance(table, Table)
        name = table.cells.file.basename
        return match, (f"{name} has no ids, so its rows were matched to the {level}s in order.",)


def listing_of(
    data: Any, what: str, graphs: GraphSet, level: Level | None, options: Options
) -> Listing:
    """Return targets or part names, in any form that `annotate` takes, as a `Listing`."""
    if isinstance(data, str | os.PathLike):
        with open_file(data) as file:
            return listing_of_file(file, graphs, level, options)
    if isinstance(data, Mapping):
        ids, values = list(data), _columns_of(list(data.values()), what)
        are_pairs = bool(ids) and all(isinstance(key, tuple) and len(key) == 2 for key in ids)
        if are_pairs and level is None:
            are_pairs = (
                Keys(np.zeros((1, 1), int), ids[:1]).among(known_ids(graphs, "node")).item() < 0
            )
        keys = _columns_of(ids, what) if are_pairs and level in (None, *PAIR_LEVELS) else [ids]
        return Listing(Frame(what, None, [*keys, *values]), range(len(keys)))
    if hasattr(data, "to_frame") or hasattr(data, "columns"):
        return _listing_of_frame(data, what, graphs, level, options)
    return Listing(Frame(what, None, _columns_of(data, what)), ())


def listing_of_file(file: File, graphs: GraphSet, level: Level | None, options: Options) -> Listing:
    """Read a table about items. A first row is data if it starts with a known id."""
    known = known_ids(
        graphs, "graph" if level == "graph" or (not level and len(graphs) > 1) else "node"
    )

    def recognize(row: Row) -> bool | None:
        if len(row) == 1 or Keys(np.zeros((1, 1), int), row[:1]).among(known).item() >= 0:
            return True if len(row) > 1 else None
        return True if any(map(is_number, row)) and not has_header_words(row, 1) else None

    table = read_table(file, Options(decimal=options.decimal), recognize, lone_is_header=True)
    return Listing(table, _id_columns(table, graphs, level, options, [0]), from_file=True)


def _listing_of_frame(
    data: Any, what: str, graphs: GraphSet, level: Level | None, options: Options
) -> Listing:
    is_series = not hasattr(data, "columns")
    frame = Frame.of(data.to_frame(data.name or "target") if is_series else data, what)
    if not is_series and (ids := _id_columns(frame, graphs, level, options, [])):
        return Listing(frame, ids)
    if not hasattr(data, "index"):
        return Listing(frame, ())
    keys = [plain_column(data.index.get_level_values(k)) for k in range(min(data.index.nlevels, 2))]
    assert frame.names is not None
    with_index = Frame(
        f"{what} (matched by its index)",
        (*frame.names, *["index"] * len(keys)),
        [*frame.arrays, *keys],
    )
    return Listing(with_index, range(frame.width, with_index.width))


def _id_columns(
    table: Columns, graphs: GraphSet, level: Level | None, options: Options, default: list[int]
) -> list[int]:
    if options.id_column is not None:
        chosen = table.find_all(as_names(options.id_column), "--id-column")
        if len(chosen) > 2 or (len(chosen) == 2 and level in ("graph", "node")):
            raise table.error("--id-column takes one column, or two for edges and links")
        return chosen
    taken = table.find_all(options.target_columns, "--target-column")
    free = without(range(table.width), taken)
    if table.width == 1 or not free:
        return []
    if level in (None, *PAIR_LEVELS) and (ends := table.named_ends()):
        return ends
    numbering = table.index_columns()
    if level in PAIR_LEVELS and (default or level == "link"):
        if table.width == 2 and (numbering == [0] or table.part_columns(()) == [1]):
            return [0]
        return [1, 2] if table.width > 2 and numbering == [0] else [0, 1]
    named = without(table.named(ID_WORDS), taken, table.named(LABEL_WORDS))
    # A real id column is better than the row numbers that pandas saves beside it.
    named.sort(
        key=lambda c: (
            words(table.name(c))[0] in ("unnamed", "row", "index"),
            set(words(table.name(c))).isdisjoint(INDEX_WORDS | {"node", "graph"}),
        )
    )
    first = named[:1] or (_unnamed_ids(table, free) if default else [])
    may_be_pairs = level is None and first == [0] and table.width > 2 and len(graphs) == 1
    return [0, 1] if default and may_be_pairs and _starts_with_pairs(table) else first


def _unnamed_ids(table: Columns, free: list[int]) -> list[int]:
    """Return a file's first column, unless it has another role. Of two bare ones, the other."""
    unclaimed = without(free, table.named(LABEL_WORDS), table.part_columns(()))
    if table.names is None and unclaimed[:1] not in ([], [0]) and table.width > 2:
        raise table.error("its first column holds no ids: choose theirs with --id-column", 0)
    return [column for column in unclaimed[:1] if column == 0 or table.names is None]


def _starts_with_pairs(table: Columns) -> bool:
    """Whether the first two columns are named alike, or are both needed to tell rows apart."""
    stems = [
        [word for word in words(name) if word.isalpha() and len(word) > 1]
        for name in (table.names or ())[:2]
    ]
    if stems and stems[0] == stems[1]:
        return True
    firsts = len(np.unique(table.ids(0).values))
    return firsts < len(table) and firsts < len(np.unique(table.ids(0, 1).values, axis=0))


def _columns_of(data: Any, what: str) -> list[Any]:
    """Return a list or array of values, or of rows of values, as columns."""
    if isinstance(data, list | tuple | range):
        rows = [row.tolist() if hasattr(row, "tolist") else row for row in data]
        widths = {len(row) if isinstance(row, list | tuple) else None for row in rows}
        if len(widths) > 1:
            raise InputError(f"{what}: the rows differ in length: use None for a missing value")
        return [rows] if widths <= {None} else [list(column) for column in zip(*rows, strict=True)]
    array = as_array(data)
    if array.ndim not in (1, 2):
        raise InputError(
            f"{what}: expected a file, an array with a row an item, or a mapping by id"
        )
    if np.ma.isMaskedArray(data):
        return _columns_of(data.tolist(), what)
    return [array] if array.ndim == 1 else list(array.T)
