"""Edge lists: bare ones, and those whose header comes from SNAP, KONECT, Geom-GCN or Gephi."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.building import from_edges, node_offsets
from tellapart.graphs.graphset import GraphSet, Ids
from tellapart.io.formats.lookalikes import refuse_lookalikes
from tellapart.io.options import Options
from tellapart.io.sources import File
from tellapart.io.tables.edges import edge_columns, end_columns
from tellapart.io.tables.ids import Keys, number_nodes
from tellapart.io.tables.vocabulary import shown
from tellapart.io.text.table import Table
from tellapart.io.text.table_reading import read_table
from tellapart.runtime.arrays import Array

BARE = "The edge list was taken as undirected (--directed reads each row as one arc)."

_KONECT = re.compile(r"(sym|asym|bip)\b")
_KONECT_COUNTS = re.compile(r"(\d{1,18})\s+(\d{1,18})\s+(\d{1,18})", re.ASCII)
_SNAP = re.compile(r"(un)?directed\b", re.IGNORECASE)
_SNAP_COUNTS = re.compile(
    r"nodes:\s*(\d{1,18}),?\s+edges:\s*(\d{1,18})\b", re.IGNORECASE | re.ASCII
)


@dataclass(frozen=True)
class _Declared:
    """What a file says about itself."""

    directed: bool | None = None
    nodes: int | None = None
    rows: int | None = None
    two_sided: bool = False
    columns: tuple[int, ...] = ()


def read(file: File, options: Options) -> GraphSet:
    """Read one graph from a table with a row for each edge."""
    table = read_table(file, options)
    ends = end_columns(table, options)
    declared = _declared(table)
    notes: list[str] = []
    table, declared = _take_counts(table, ends, declared, options, notes)
    if declared.rows is not None and len(table) < declared.rows:
        raise file.error(
            f"its header promises {declared.rows:,} edges, but it ends after {len(table):,}: "
            "get the whole file, or correct that count",
            table.line(len(table) - 1),
        )
    if not options.columns and not table.named_ends():
        refuse_lookalikes(table, ends)
    keys = table.ids(*ends)
    if _numbers_each_side(table, ends, keys):
        notes.append("Users and items share ids, and were kept apart as left and right nodes.")
        declared = replace(declared, two_sided=True)
    if declared.two_sided:
        ids, tails, heads = _number_two_sides(keys)
    else:
        ids, tails, heads = _with_isolated(*number_nodes(keys), declared.nodes, file.name)
    directed = declared.directed if options.directed is None else options.directed
    source = Source(
        file.basename, "edgelist", notes=tuple(notes), assumptions=(BARE,) * (directed is None)
    )
    columns = edge_columns(table, [*ends, *declared.columns], options, source)
    del table, keys
    is_range = isinstance(ids, np.ndarray) and ids[0] == 0 and ids[-1] == len(ids) - 1
    return from_edges(
        [len(ids)],
        tails,
        heads,
        undirected=not directed,
        edge_fields=columns.fields,
        features=options.features,
        merge=not options.multigraph,
        source=columns.source,
        node_ids=None if is_range else ids,
        **columns.annotations,
    )


def _declared(table: Table) -> _Declared:
    comments = table.comments
    if comments and (kind := _KONECT.match(comments[0])):
        counts = _KONECT_COUNTS.fullmatch(comments[1]) if len(comments) > 1 else None
        rows, nodes = (int(counts[1]), int(counts[2])) if counts else (None, None)
        return _Declared(kind[1] == "asym", nodes, rows, two_sided=kind[1] == "bip")
    declared = _Declared()
    for comment in comments:
        if (kind := _SNAP.match(comment)) and declared.directed is None:
            declared = replace(declared, directed=not kind[1])
        if counts := _SNAP_COUNTS.match(comment):
            declared = replace(declared, nodes=int(counts[1]), rows=int(counts[2]))
    if table.names == ("node_id", "node_id"):  # Geom-GCN.
        return replace(declared, directed=True)
    for column in table.named({"type"}):  # Gephi.
        kinds = {str(kind).lower() for kind in table.labels(column).values()}
        if kinds == {"directed", "undirected"}:
            raise table.error("it mixes directed and undirected edges: list the latter both ways")
        if kinds in ({"directed"}, {"undirected"}):
            return replace(declared, directed=kinds == {"directed"}, columns=(column,))
    return declared


def _take_counts(
    table: Table, ends: list[int], declared: _Declared, options: Options, notes: list[str]
) -> tuple[Table, _Declared]:
    """Use a first line that gives the numbers of nodes and edges."""
    if options.header is None and not table.title and table.names is None and len(table) > 1:
        table = _without_counts(table, ends)
    counts = [
        int(cell)
        for row in table.title[-2:]
        for cell in row
        if cell.isdecimal() and len(cell) < 19 and all(c.isdecimal() or not c for c in row)
    ]
    if not counts:
        if table.title:
            notes.append(f"The title {shown(' '.join(filter(None, table.title[0])))} was skipped.")
        return table, declared
    rows = len(table)
    nodes: int | None
    if counts[-1] in (rows, rows / 2) and len(counts) > 1:
        nodes, counts_rows = counts[0], True
    else:
        nodes, counts_rows = counts[-1], len(counts) == 1 or counts[0] == rows
    if counts == [rows]:
        nodes = None
    elif not counts_rows or nodes < len(number_nodes(table.ids(*ends))[0]):
        if options.header:
            return table, declared
        raise table.cells.file.error(
            "this line has fewer columns than the rest, and does not count their nodes and "
            f"{rows:,} rows: the file may be damaged or cut short",
            table.line(-1),
        )
    notes.append(f"Line {table.line(-1)} was read as counts, not as an edge.")
    return table, replace(declared, nodes=nodes)


def _without_counts(table: Table, ends: list[int]) -> Table:
    """Drop a first row that has the table's width, but only makes sense as counts."""
    first, rows = [table.first(column) for column in range(min(table.width, 4))], len(table) - 1
    if (
        table.width > 3
        or first[-1] != str(rows)
        or not all(c.isdecimal() and len(c) < 19 for c in first)
    ):
        return table
    counts = [int(cell) for cell in first]
    nodes = counts[0]
    rest = table.without_first_row()
    ids = number_nodes(rest.ids(*ends))[0]
    if not isinstance(ids, np.ndarray):
        return rest if nodes == len(ids) else table
    possible = nodes == len(ids) or (ids[0] >= 0 and nodes >= max(ids[-1], len(ids)))
    if not possible or (table.width == 3 and counts[:2] != [nodes, nodes]):
        return table
    if (
        rows > ids[-1] + 1
        or (table.width == 3 and nodes == len(ids))
        or (nodes == len(ids) and not np.isin(counts, ids).any())
    ):
        return rest
    raise table.error(
        f"'{' '.join(first)}' may be an edge, or the numbers of nodes and edges: "
        "give --no-header for an edge, or --header for counts",
        0,
    )


def _with_isolated(
    ids: Ids, tails: Array, heads: Array, count: int | None, origin: str
) -> tuple[Ids, Any, Any]:
    """Add the nodes that a header counts and no edge names, if the ids count from 0 or 1."""
    if count is None or count <= len(ids):
        return ids, tails, heads
    node_offsets([count], len(tails), origin)
    if isinstance(ids, np.ndarray) and ids[0] >= 0 and ids[-1] - (first := int(ids[0] > 0)) < count:
        places = (ids - first).astype(np.int32)
        return np.arange(first, first + count), places[tails], places[heads]
    return ids, tails, heads


def _numbers_each_side(table: Table, ends: list[int], keys: Keys) -> bool:
    """Whether the ends are users and items, and some number names one of each."""
    return (
        ends[0] in table.named({"user", "customer"})
        and ends[1] in table.named({"item", "movie", "product"})
        and bool(np.isin(*keys.values.T).any())
    )


def _number_two_sides(keys: Keys) -> tuple[Ids, Array, Array]:
    """Number the nodes of a bipartite graph, whose sides each have their own ids."""
    names: list[str] = []
    ends = []
    for side, column in zip(("left", "right"), keys.values.T, strict=True):
        distinct, places = np.unique(column, return_inverse=True)
        ends.append(places + len(names))
        names += [f"{side} {v if keys.names is None else keys.names[v]}" for v in distinct.tolist()]
    return names, ends[0], ends[1]
