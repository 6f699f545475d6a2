"""Which columns of a table of molecules hold the SMILES, the ids and the targets."""

from typing import Any

from tellapart.graphs.annotations import PART_NAMES, Source
from tellapart.graphs.labels import Labels
from tellapart.io.formats.guessing import is_smiles
from tellapart.io.options import Options
from tellapart.io.sources import File
from tellapart.io.tables.columns import without
from tellapart.io.tables.parts import part_columns
from tellapart.io.tables.vocabulary import (
    ID_WORDS,
    LABEL_WORDS,
    SPLIT_WORDS,
    is_number,
    shown,
    words,
)
from tellapart.io.text.table import Row, Table
from tellapart.io.text.table_reading import read_table


def read_smiles_table(file: File, options: Options) -> tuple[Table, int]:
    """Return a table, and its column of SMILES."""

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


def chosen_ids(table: Table, options: Options) -> list[Any] | None:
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


def target_columns(table: Table, taken: list[int], options: Options) -> list[int]:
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


def describe_columns(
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


def is_bare(table: Table, column: int, options: Options) -> bool:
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
