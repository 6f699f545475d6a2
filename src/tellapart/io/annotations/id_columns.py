"""Which columns of a table of targets or parts say what item each row is about."""

from tellapart.graphs.annotations import Level
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Labels
from tellapart.io.annotations.matching import PAIR_LEVELS
from tellapart.io.options import Options, as_names
from tellapart.io.tables.columns import Columns, without
from tellapart.io.tables.parts import part_columns
from tellapart.io.tables.vocabulary import ID_WORDS, INDEX_WORDS, LABEL_WORDS, words
from tellapart.io.text.table import Table


def id_columns(
    table: Columns, graphs: GraphSet, level: Level | None, options: Options
) -> list[int]:
    """Return no column, one, or two for pairs of nodes. In a file they need not be named."""
    from_file = isinstance(table, Table)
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
    if level in PAIR_LEVELS and (from_file or level == "link"):
        if table.width == 2 and (numbering == [0] or part_columns(table) == [1]):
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
    first = named[:1] or (_unnamed_ids(table, free) if from_file else [])
    may_be_pairs = level is None and first == [0] and table.width > 2 and len(graphs) == 1
    return [0, 1] if from_file and may_be_pairs and _starts_with_pairs(table) else first


def _unnamed_ids(table: Columns, free: list[int]) -> list[int]:
    """Return a file's first column, unless it has another role. Of two bare ones, the other."""
    unclaimed = without(free, table.named(LABEL_WORDS), part_columns(table))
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
    firsts = Labels.of(table.ids(0).values).count
    return firsts < len(table) and firsts < Labels.of(table.ids(0, 1).values).count
