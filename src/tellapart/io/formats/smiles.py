"""Lists and tables of SMILES, through RDKit. A molecule's id is its row, counted from 0."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tellapart.graphs.annotations import PART_NAMES, Source
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Labels
from tellapart.io.annotations.matching import PartialSource
from tellapart.io.formats.guessing import is_smiles
from tellapart.io.memory.rdkit import from_molecules
from tellapart.io.options import Options
from tellapart.io.sources import File, bytes_file
from tellapart.io.tables.columns import without
from tellapart.io.tables.parts import part_columns, splits_of_columns
from tellapart.io.tables.tasks import targets_of_columns
from tellapart.io.tables.vocabulary import (
    ID_WORDS,
    LABEL_WORDS,
    SPLIT_WORDS,
    is_number,
    shown,
    words,
)
from tellapart.io.text.cells import EMPTY
from tellapart.io.text.scanning import scan
from tellapart.io.text.table import Row, Table
from tellapart.io.text.table_reading import read_table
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
    table, column = _read_table(file, options)
    parts = part_columns(table, options.split_columns, options.target_columns)
    tasks = _target_columns(table, [column, *parts], options)
    targets = targets_of_columns(table, tasks, "graph") if tasks else None
    splits = splits_of_columns(table, parts, "graph")
    ids = _ids(table, options)
    graphs, kept = parse() if parse else _parse(table.texts(column), options, file.basename)
    if not len(kept):
        raise table.error(f"RDKit rejects every SMILES in {table.name(column)}: check --columns", 0)
    rejected = np.delete(np.arange(len(table)), kept).tolist()
    source = _with_molecules(
        _source_of(table, column, tasks, parts, options),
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
    table, column = _read_table(head, options)
    return LineParser(
        file.name,
        table.delimiter,
        table.places[column] if table.places else column,
        table.line(0) - 1,
        options,
        _is_bare(table, column, options),
        _source_of(table, column, [], [], options),
    )


def _is_bare(table: Table, column: int, options: Options) -> bool:
    """Whether no column has a role, or could be given one by what further rows hold."""
    if options.target_columns or options.split_columns or options.id_column is not None:
        return False
    if table.places or part_columns(table) or table.named(SPLIT_WORDS | PART_NAMES.keys()):
        return False
    free = _free_columns(table, [column], options)
    return all(_is_text(table, each) and each not in table.named(LABEL_WORDS) for each in free)


def _is_text(table: Table, column: int) -> bool:
    """Whether no cell is a number. With some, further rows could make it a column of them."""
    return not any(map(is_number, table.texts(column))) and isinstance(table.values(column), Labels)


def _read_table(file: File, options: Options) -> tuple[Table, int]:
    def recognize(row: Row) -> bool | None:
        return None if len(row) > 1 and not _has_smiles(row) else not _names_smiles(row[0])

    table = read_table(file, options, recognize, lone_is_header=True, ragged=True)
    if options.columns:
        chosen = table.find_all(options.columns, "--columns")
        if len(chosen) != 1:
            raise table.error("--columns needs the one column with SMILES")
        return table, chosen[0]
    named = [column for column in range(table.width) if "smiles" in table.name(column).lower()]
    if len(named) > 1:
        named = [column for column in named if table.name(column).lower() == "smiles"] or named
    if len(named) > 1:
        raise table.error("several columns hold SMILES: choose one with --columns")
    if named:
        return table, named[0]
    counts = [
        sum(is_smiles(text.encode()) for text in table.texts(c, slice(20)))
        for c in range(min(table.width, 40))
    ]
    return table, counts.index(max(counts))


def _has_smiles(row: Row) -> bool:
    return any(is_smiles(cell.encode()) for cell in row)


def _names_smiles(cell: str) -> bool:
    return "smiles" in cell.lower() or cell.lower() in ("mol", "molecule", "structure")


def _ids(table: Table, options: Options) -> list[Any] | None:
    """Return the chosen id column. With targets apart, the choice may concern only their table."""
    choice = options.id_column
    if choice is None or (options.has_targets and choice not in (table.names or ())):
        return None
    keys = table.ids(table.find(choice, "--id-column"))
    return [keys.at(row) for row in range(len(keys))]


def _free_columns(table: Table, taken: list[int], options: Options) -> list[int]:
    """Return the columns that may be taken as targets without being chosen."""
    if options.has_targets or table.names is None:
        return []
    ids = table.named(ID_WORDS | {"num", "split"})
    return without(range(table.width), taken, ids, table.index_columns())


def _target_columns(table: Table, taken: list[int], options: Options) -> list[int]:
    """Return the chosen columns, or else those named as labels, or else the only likely numbers."""
    if options.target_columns:
        return table.find_all(options.target_columns, "--target-column")
    free = _free_columns(table, taken, options)
    if named := [
        c for c in free if len(name := words(table.name(c))) == 1 and name[0] in LABEL_WORDS
    ]:
        return named
    numeric = {c: values for c in free if not isinstance(values := table.values(c), Labels)}
    binary = all(
        ((values == 0) | (values == 1) | (values != values)).all() for values in numeric.values()
    )
    return list(numeric) if binary or len(numeric) == 1 else []


def _source_of(
    table: Table, column: int, tasks: list[int], parts: list[int], options: Options
) -> Source:
    """Say which columns are unused, and which have a role that no option or name gave them."""
    guesses = []
    if len(tasks) == 1 and not options.target_columns and tasks[0] not in table.named(LABEL_WORDS):
        name = shown(table.name(tasks[0]))
        guesses.append(f"Column {name} was taken as the target (--target-column chooses another).")
    if parts and not options.split_columns and parts[0] not in table.named(SPLIT_WORDS):
        name = shown(table.name(parts[0]))
        guesses.append(f"The data's own split is in column {name} (--split replaces it).")
    others = tuple(map(table.name, without(range(table.width), [column], parts, tasks)))
    notes = []
    if others and not tasks and not options.has_targets and table.names:
        notes.append("No column was taken as the target (--target-column chooses one).")
    return Source(table.cells.file.basename, "smiles", (), others, tuple(notes), tuple(guesses))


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
