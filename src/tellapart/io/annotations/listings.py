"""`Listing`: a table about items, from a file or from memory, with its id columns found."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tellapart.graphs.annotations import Level
from tellapart.graphs.graphset import GraphSet
from tellapart.io.annotations.id_columns import id_columns
from tellapart.io.annotations.matching import (
    PAIR_LEVELS,
    Match,
    default_level,
    known_ids,
    match_ids,
    match_in_order,
    rejected_rows,
)
from tellapart.io.options import Options
from tellapart.io.sources import File, open_file
from tellapart.io.tables.columns import Columns, Frame, plain_column, without
from tellapart.io.tables.ids import Keys
from tellapart.io.tables.vocabulary import (
    HEADER_WORDS,
    ID_WORDS,
    has_header_words,
    is_number,
)
from tellapart.io.tensors import as_array
from tellapart.io.text.table import Row, Table
from tellapart.io.text.table_reading import read_table
from tellapart.runtime.errors import InputError


@dataclass(frozen=True)
class Listing:
    """A table whose ``id_columns`` are none (rows are in order), one, or two for pairs of nodes."""

    table: Columns
    id_columns: Sequence[int]
    _matches: dict[tuple[GraphSet, Level], Match] = field(default_factory=dict, init=False)

    @property
    def from_file(self) -> bool:
        """Whether the table was read from a file. Files list ids, where arrays list positions."""
        return isinstance(self.table, Table)

    @property
    def rest(self) -> list[int]:
        """The columns that hold neither ids nor row numbers."""
        numbering = self.table.index_columns() if self.id_columns else ()
        return without(range(self.table.width), self.id_columns, numbering)

    @cached_property
    def keys(self) -> Keys:
        """The ids."""
        return self.table.ids(*self.id_columns)

    def level(self, graphs: GraphSet) -> Level:
        """Infer what the rows speak of."""
        if len(self.id_columns) == 2:
            return "edge" if self.rest and self.fits(graphs, "edge") else "link"
        likely = default_level(graphs)
        if self.id_columns:
            beyond_graphs = len(graphs) + len(rejected_rows(graphs)) < len(self.table)
            return "node" if beyond_graphs and len(self.table) == graphs.num_nodes else likely
        levels: tuple[Level, ...] = (likely, "graph", "node", "edge")
        if self.from_file:  # The nodes of a tree, less one blank row, would pass for its edges.
            levels = levels[:-1]
        fitting = (level for level in levels if match_in_order(graphs, level, len(self.table)))
        return next(fitting, likely)

    def fits(self, graphs: GraphSet, level: Level) -> bool:
        """Return whether every row can be matched to an item."""
        try:
            self.match(graphs, level)
        except InputError:
            return False
        return True

    def match(self, graphs: GraphSet, level: Level) -> tuple[Match, tuple[str, ...]]:
        """Match rows to items. Also return what that assumed."""
        table = self.table
        if self.id_columns:
            if (graphs, level) not in self._matches:
                self._matches[graphs, level] = match_ids(graphs, level, self.keys, table.error)
            return self._matches[graphs, level], ()
        match, known = match_in_order(graphs, level, len(table)), known_ids(graphs, level)
        if match is None:
            raise table.error(
                f"it has {len(table):,} rows for {len(known):,} {level}s: "
                "give one for each, or add ids"
            )
        if not isinstance(table, Table):
            return match, ()
        if table.width == 1 and table.named(ID_WORDS) and not table.named(HEADER_WORDS - ID_WORDS):
            raise table.error("it holds ids and nothing else: add a column")
        if level == "node" and graphs.source.format == "edgelist" and known.first_of_run is None:
            raise table.error(
                "it has no ids, and the nodes have no order: add a column of node ids"
            )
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
            are_pairs = ids[0] not in known_ids(graphs, "node")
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
        if len(row) == 1 or row[0] in known:
            return True if len(row) > 1 else None
        return True if any(map(is_number, row)) and not has_header_words(row, 1) else None

    table = read_table(file, Options(decimal=options.decimal), recognize, lone_is_header=True)
    return Listing(table, id_columns(table, graphs, level, options))


def _listing_of_frame(
    data: Any, what: str, graphs: GraphSet, level: Level | None, options: Options
) -> Listing:
    is_series = not hasattr(data, "columns")
    frame = Frame.of(data.to_frame(data.name or "target") if is_series else data, what)
    if not is_series and (ids := id_columns(frame, graphs, level, options)):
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


def _columns_of(data: Any, what: str) -> list[Any]:
    """Return a list or array of values, or of rows of values, as columns."""
    if isinstance(data, list | tuple | range):
        if set(map(type, data)) <= {int, float, str, type(None)}:
            return [list(data)]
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
