"""Lists and tables of SMILES, through RDKit. A molecule's id is its row, counted from 0."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.graphset import GraphSet
from tellapart.io.annotations.matching import PartialSource
from tellapart.io.formats.smiles_columns import (
    chosen_ids,
    describe_columns,
    is_bare,
    read_smiles_table,
    target_columns,
)
from tellapart.io.memory.rdkit import from_molecules
from tellapart.io.options import Options
from tellapart.io.sources import File, bytes_file
from tellapart.io.tables.parts import part_columns, splits_of_columns
from tellapart.io.tables.tasks import targets_of_columns
from tellapart.io.text.cells import EMPTY
from tellapart.io.text.scanning import scan
from tellapart.runtime.arrays import Integers
from tellapart.runtime.errors import import_extra
from tellapart.runtime.progress import Progress

MAX_SMILES_LENGTH = 10_000
"""Longer SMILES are rejected: RDKit's ring perception can take minutes on them."""

_LISTED_REJECTS = 50


def read(
    file: File, options: Options, parse: Callable[[], tuple[GraphSet, Integers]] | None = None
) -> GraphSet:
    """Read molecules, with the targets and splits in other columns.

    A caller that parses the molecules itself gives ``parse``, which returns them with their rows.
    """
    table, column = read_smiles_table(file, options)
    parts = part_columns(table, options.split_columns, options.target_columns)
    tasks = target_columns(table, [column, *parts], options)
    targets = targets_of_columns(table, tasks, "graph") if tasks else None
    splits = splits_of_columns(table, parts, "graph")
    ids = chosen_ids(table, options)
    graphs, kept = parse() if parse else _parse(table.texts(column), options, file.basename)
    if not len(kept):
        raise table.error(f"RDKit rejects every SMILES in {table.name(column)}: check --columns", 0)
    rejected = np.delete(np.arange(len(table)), kept).tolist()
    source = _with_molecules(
        describe_columns(table, column, tasks, parts, options),
        graphs.source,
        rejected,
        [table.line(row) for row in rejected[:_LISTED_REJECTS]],
    )
    if ids is not None:
        source = replace(source, rejected_ids=tuple(ids[row] for row in rejected))
    return replace(
        graphs,
        source=source,
        graph_ids=(kept if rejected else None)
        if ids is None
        else [ids[row] for row in kept.tolist()],
        targets=targets and targets.take(kept),
        splits=tuple(split.take(kept) for split in splits),
    )


@dataclass(frozen=True)
class LineParser:
    """Parses blocks of whole lines of one file. The first ``header_lines`` give no molecule.

    Attributes
    ----------
    is_bare
        Whether the table gives no targets, splits or ids, whatever its later rows hold.
    of_columns
        What there is to say about the columns of its first lines.
    """

    name: str
    delimiter: str
    column: int
    header_lines: int
    options: Options
    is_bare: bool
    of_columns: Source

    def source(
        self, parsed: Source, rejected_rows: Sequence[int], rejected_lines: Sequence[int]
    ) -> Source:
        """Return the source that `read` gives for a bare table. ``parsed`` is that of any block."""
        return _with_molecules(self.of_columns, parsed, rejected_rows, rejected_lines)

    def __call__(self, block: bytes, first_line: int = 1) -> tuple[GraphSet, Integers]:
        """Return the molecules and the line of every row. ``graph_ids`` are the accepted rows."""
        cells = scan(bytes_file(self.name, block), self.delimiter, line=first_line)
        starts, widths = cells.starts[:-1], np.diff(cells.starts)
        lines = cells.lines + (first_line - 1)
        filled = np.logical_or.reduceat(cells.values != np.int64(EMPTY), starts)
        rows = np.flatnonzero(filled & (lines > self.header_lines))
        found = cells.values[starts[rows] + np.minimum(self.column, widths[rows] - 1)]
        texts = cells.texts(np.where(widths[rows] > self.column, found, np.int64(EMPTY)))
        graphs, kept = _parse(texts, self.options, self.name)
        return replace(graphs, graph_ids=kept), lines[rows]


def line_parser(file: File, options: Options) -> LineParser:
    """Learn a file's layout from its first lines, which a pipe can still give afterwards."""
    head = bytes_file(file.name, file.head_lines)
    table, column = read_smiles_table(head, options)
    return LineParser(
        file.name,
        table.delimiter,
        table.places[column] if table.places else column,
        table.line(0) - 1,
        options,
        is_bare(table, column, options),
        describe_columns(table, column, [], [], options),
    )


def _parse(texts: Sequence[str], options: Options, name: str) -> tuple[GraphSet, Integers]:
    """Return the molecules that RDKit accepts, and their positions among the texts."""
    parse = import_extra("rdkit.Chem", "chem").MolFromSmiles
    kept = np.zeros(len(texts), np.bool_)

    def molecules(progress: Progress) -> Iterator[Any]:
        for row, text in enumerate(texts):
            progress.advance()
            # RDKit stops at a letter that it does not know, and would return half a molecule.
            usable = 0 < len(text) <= MAX_SMILES_LENGTH and text.isascii()
            if usable and (molecule := parse(text)) is not None:
                kept[row] = True
                yield molecule

    with (
        Progress("Parsing SMILES", len(texts)) as progress,
        import_extra("rdkit.rdBase", "chem").BlockLogs(),
    ):
        graphs = from_molecules(molecules(progress), options, Source(name, "smiles"))
    return graphs, np.flatnonzero(kept)


def _with_molecules(
    of_columns: Source, parsed: Source, rejected: Sequence[int], lines: Sequence[int]
) -> PartialSource:
    """Add the molecules' features and the rejected rows, of which the first are on these lines."""
    notes, listed = of_columns.notes, zip(rejected[:_LISTED_REJECTS], lines, strict=False)
    if places := [f"row {row} (line {line})" for row, line in listed]:
        count = len(rejected)
        more = f" and {count - len(places):,} more" if count > len(places) else ""
        which = ", ".join(places) + more
        notes = (f"RDKit rejected {count:,} SMILES, which were left out: {which}.", *notes)
    return PartialSource(
        of_columns.name,
        of_columns.format,
        parsed.used,
        (*parsed.ignored, *of_columns.ignored),
        notes,
        of_columns.assumptions,
        rejected=tuple(rejected),
        rejected_ids=tuple(rejected),
    )
