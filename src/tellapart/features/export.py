"""Tables of features with the user's ids, as CSV, NumPy archives and JSON."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, BinaryIO

import numpy as np

from tellapart.graphs.graphset import GraphSet, Ids
from tellapart.runtime.arrays import Array, Indices, owners_of
from tellapart.runtime.files import spreadsheet_text
from tellapart.runtime.limits import require_memory
from tellapart.runtime.progress import Progress
from tellapart.runtime.threads import even_chunks

SCHEMA = 1


@dataclass(frozen=True)
class Block:
    """One feature: a row for each item of its table, a name for each column, and what it is."""

    name: str
    columns: list[str]
    values: Array
    accuracy: str

    def plain_values(self) -> Array:
        """Return the values with integers past 64 bits as their digits, which need no pickle."""
        if self.values.dtype != object:
            return self.values
        digits = np.frompyfunc(lambda count: str(Decimal(count)), 1, 1)  # str(int) caps the digits.
        text: Array = digits(self.values).astype(str)
        return text


@dataclass(frozen=True)
class Table:
    """Features of nodes or of pairs. Each entry of ``ids`` is one column that names the items."""

    level: str
    ids: dict[str, Array]
    blocks: list[Block]

    def __len__(self) -> int:
        return len(self.ids["graph"])

    def shifted(self, shift: int) -> "Table":
        """Return the table with a number added to the graphs' ids."""
        return replace(self, ids=self.ids | {"graph": self.ids["graph"] + shift}) if shift else self


def column_block(name: str, values: Array | list[Array], accuracy: str) -> Block:
    """Return one value a pair, given flat or as a matrix for each graph, as a single column."""
    flat = np.concatenate([np.empty(0), *values], axis=None) if isinstance(values, list) else values
    return Block(name, [name], flat[:, None], accuracy)


def node_table(graphs: GraphSet, blocks: list[Block]) -> Table:
    """Return a table with a row for each node, in the input's order."""
    graph_ids, node_ids = _ids(graphs)
    return Table("node", {"graph": graph_ids[graphs.graph_of_node], "node": node_ids}, blocks)


def pair_table(graphs: GraphSet, every: bool, blocks: list[Block]) -> Table:
    """Return a table with a row for each edge, or for each ordered pair of a graph's nodes."""
    graph_ids, node_ids = _ids(graphs)
    sources, targets = _all_pairs(graphs, node_ids.itemsize) if every else graphs.edges.T
    owners = graph_ids[graphs.graph_of_node[sources]]
    ids = {"graph": owners, "source": node_ids[sources], "target": node_ids[targets]}
    return Table("pair", ids, blocks)


def write_csv(table: Table, stream: BinaryIO, with_header: bool) -> None:
    """Write one line an item. Floats keep every digit, and ids stay text."""
    header = [*table.ids, *(name for block in table.blocks for name in block.columns)]
    if with_header:
        stream.write(f"{','.join(header)}\n".encode())
    blocks = [block.plain_values() for block in table.blocks]
    with Progress("Writing", len(table)) as progress:
        for start, stop in even_chunks(len(table), 20 * len(header)):
            columns = [_cells(ids[start:stop]) for ids in table.ids.values()]
            columns += [_numbers(column) for block in blocks for column in block[start:stop].T]
            stream.write("\n".join([*map(",".join, zip(*columns, strict=True)), ""]).encode())
            progress.advance(stop - start)


def archive_arrays(tables: list[Table]) -> Iterator[tuple[str, Array, bool]]:
    """Yield each array of an archive: its name, its values, and whether it has a row an item."""
    yield "schema", np.array(SCHEMA), False
    for table in tables:
        for name, ids in table.ids.items():
            yield f"{table.level}_{'id' if name == 'node' else name}", ids, True
        for block in table.blocks:
            yield block.name, block.plain_values(), True
            yield f"{block.name}_columns", np.array(block.columns), False
            yield f"{block.name}_accuracy", np.array(block.accuracy), False


def to_dict(tables: list[Table], with_values: bool) -> dict[str, Any]:
    """Describe the tables for JSON, in which infinity is null."""
    described: dict[str, Any] = {"schema": SCHEMA}
    for table in tables:
        features = {b.name: {"columns": b.columns, "accuracy": b.accuracy} for b in table.blocks}
        entry = described[f"{table.level}s"] = {"rows": len(table), "features": features}
        if with_values:
            cells = sum(block.values.size for block in table.blocks) + 4 * len(table)
            require_memory(
                100 * cells, f"JSON of {len(table):,} rows", "write a file with --output"
            )
            entry["ids"] = {name: ids.tolist() for name, ids in table.ids.items()}
            for block in table.blocks:
                values = block.plain_values().astype(object)
                values[values == np.inf] = None
                features[block.name]["values"] = values.tolist()
    return described


def _ids(graphs: GraphSet) -> tuple[Array, Array]:
    graph_ids = graphs.ids_of_graphs(np.arange(len(graphs)))
    return _plain_ids(graph_ids), _plain_ids(graphs.ids_of_nodes(np.arange(graphs.num_nodes)))


def _plain_ids(ids: Ids) -> Array:
    """Return 64-bit integers if all ids are such, and otherwise text."""
    if isinstance(ids, np.ndarray) and ids.dtype.kind == "i":
        return ids.astype(np.int64)
    names = ids.tolist() if isinstance(ids, np.ndarray) else ids
    if all(type(name) is int and -(2**63) <= name < 2**63 for name in names):
        return np.array(names, np.int64)
    texts = list(map(str, names))
    require_memory(4 * len(texts) * max(map(len, texts)), "the ids", "use shorter ones")
    return np.array(texts, str)


def _all_pairs(graphs: GraphSet, id_bytes: int) -> tuple[Indices, Array]:
    starts = np.append(0, graphs.sizes[graphs.graph_of_node].cumsum())
    advice = "use --pairs edges, or call the library, which returns matrices"
    require_memory(float(starts[-1]) * (48 + 2 * id_bytes), f"ids for {starts[-1]:,} pairs", advice)
    sources = owners_of(starts)
    shifts = starts[:-1] - graphs.node_offsets[graphs.graph_of_node]
    return sources, np.arange(len(sources)) - shifts[sources]


def _cells(ids: Array) -> list[str]:
    """Return ids as CSV cells that no spreadsheet runs."""
    if ids.dtype.kind == "i":
        return _numbers(ids)
    distinct, codes = np.unique(ids, return_inverse=True)
    cells = []
    for name in distinct.tolist():
        line = io.StringIO()
        csv.writer(line).writerow([spreadsheet_text(name)])
        cells.append(line.getvalue().removesuffix("\r\n"))
    return list(np.array(cells, object)[codes])


def _numbers(column: Array) -> list[str]:
    """Format each distinct number once: features repeat a great deal."""
    distinct, codes = np.unique(column, return_inverse=True)
    return list(np.array(list(map(str, distinct.tolist())), object)[codes])
