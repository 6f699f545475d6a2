"""A table of edges as one graph, whether it came from a file or from a data frame."""

import ast
import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.labels import Field, Labels
from tellapart.io.memory.attributes import attribute
from tellapart.io.options import Options
from tellapart.io.tables.columns import Columns, without
from tellapart.io.tables.parts import part_columns, splits_of_columns
from tellapart.io.tables.tasks import targets_of_columns
from tellapart.io.tables.vocabulary import (
    LABEL_WORDS,
    MEASURE_WORDS,
    TIME_WORDS,
    WEIGHT_WORDS,
    shown,
)
from tellapart.runtime.errors import InputError

_LONGEST_DICTIONARY = 10_000
_TIME = re.compile(r"([6-9]|1\d)\d{8}(\d{3})*(\.\d+)?|(\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}).*")


@dataclass(frozen=True)
class EdgeColumns:
    """What the columns beside the ends give: arguments of `from_edges`."""

    fields: list[Field]
    annotations: dict[str, Any]
    source: Source


def end_columns(table: Columns, options: Options) -> list[int]:
    """Return the columns with the tails and the heads."""
    if options.columns:
        ends = table.find_all(options.columns, "--columns")
        if len(ends) != 2 or ends[0] == ends[1]:
            raise table.error("--columns needs the two columns with the ends of the edges")
        return ends
    if table.width - len(table.named({"weight"})) < 2:
        raise table.error("expected two ids in each row: check --format and --delimiter", 0)
    free = without(range(table.width), table.index_columns(), table.named(MEASURE_WORDS))
    is_pair = table.index_columns()[:2] == [0, 1]  # Both ends are just called "id".
    return table.named_ends() or ([0, 1] if is_pair or len(free) < 2 else free[:2])


def edge_columns(table: Columns, taken: list[int], options: Options, source: Source) -> EdgeColumns:
    """Give each column that is not ``taken`` its role: weight, label, target, part or none."""
    rest = without(range(table.width), taken)
    if not (rest or options.edge_names or options.target_columns or options.split_columns):
        return EdgeColumns([], {}, source)
    if len(rest) == 1 and len(table) and str(table.first(rest[0])).startswith("{"):
        return EdgeColumns(_dictionary_fields(table, rest[0], options), {}, source)
    targets, parts = _annotation_columns(table, rest, options)
    numbering = [column for column in table.index_columns() if column in rest]
    free = without(rest, targets, parts, numbering)
    if options.has_targets and options.task == "edge":
        free = without(free, table.named(LABEL_WORDS))
    chosen = table.find_all(options.edge_attr, "--edge-attr")
    weight = None if options.weight is None else table.find(options.weight, "--weight")
    if weight is None and chosen:
        weight = next((column for column in chosen if table.name(column).lower() == "weight"), None)
    elif weight is None:
        timeless = without(free, table.named(TIME_WORDS))
        weight = next((column for column in table.named(WEIGHT_WORDS) if column in free), None)
        if weight is None and timeless:
            first = timeless[0]
            is_label = first in table.named(LABEL_WORDS | {"type", "relation", "predicate"})
            if not is_label and _holds_times(table, first):
                assumption = (
                    f"Column {first + 1} was taken as times, which are no feature "
                    f"(--edge-attr {first + 1} makes it one)."
                )
                source = replace(source, assumptions=(*source.assumptions, assumption))
            elif not is_label and not isinstance(table.values(first), Labels):
                weight = first
            elif is_label or table.names is None:
                chosen = [first]
    chosen = [
        c for c in dict.fromkeys([*chosen, weight]) if c is not None and c not in (*targets, *parts)
    ]
    fields = [
        _weight_field(table, c) if c == weight else options.field(table.name(c), table.values(c))
        for c in chosen
    ]
    others = without(rest, chosen, numbering)
    fields += [Field(table.name(c), table.identities(c), ignored=True) for c in others]
    annotations: dict[str, Any] = {"splits": splits_of_columns(table, parts, "edge")}
    if targets:
        annotations["targets"] = targets_of_columns(table, targets, "edge")
    ignored = (
        *source.ignored,
        *(table.name(column) for column in numbering if column not in chosen),
    )
    return EdgeColumns(fields, annotations, replace(source, ignored=ignored))


def _annotation_columns(
    table: Columns, rest: list[int], options: Options
) -> tuple[list[int], list[int]]:
    targets = table.find_all(options.target_columns, "--target-column")
    if targets and options.task not in (None, "edge"):
        raise table.error(
            f"a column of an edge list holds edge targets, not {options.task} targets: give "
            "--task edge, or the targets in a file of their own with --targets"
        )
    parts = [
        c for c in part_columns(table, options.split_columns, options.target_columns) if c in rest
    ]
    if not targets and options.task == "edge" and not options.has_targets:
        features = table.find_all(options.edge_names, "--edge-attr")
        free = without(rest, parts, features, table.index_columns())
        named = [column for column in table.named(LABEL_WORDS) if column in free]
        free = without(free, table.named(WEIGHT_WORDS | TIME_WORDS))
        targets = named[:1] or (free if len(free) == 1 else [])
        if not targets and free:
            raise table.error("several columns could hold the edge targets: give --target-column")
    return targets, parts


def _holds_times(table: Columns, column: int) -> bool:
    """Whether a column holds dates, or seconds since 1970. As weights they would tell all apart."""
    if not len(table) or not _TIME.fullmatch(str(table.first(column))):
        return False
    values = table.values(column)
    return isinstance(values, Labels) or bool(values.max() / 4 < values.min())


def _weight_field(table: Columns, column: int) -> Field:
    weights = table.numbers(column)
    if weights.dtype.kind == "f" and (missing := np.isnan(weights)).any():
        raise table.error(
            "the weight is missing: the row may be cut short. "
            "--edge-attr reads the column as a label instead",
            int(missing.argmax()),
        )
    return Field(table.name(column) if table.names else "weight", weights, real=True, weight=True)


def _dictionary_fields(table: Columns, column: int, options: Options) -> list[Field]:
    """Read the attributes that networkx writes after each edge, such as ``{'weight': 2}``."""
    written = Labels.of(table.values(column))
    records = []
    for code, text in enumerate(map(str, written.values())):
        record = _literal(text)
        if not isinstance(record, dict):
            row = int((written.codes == code).argmax())
            raise table.error(f"expected a dictionary of plain values, not {shown(text)}", row)
        records.append(record)
    present = list(dict.fromkeys(name for record in records for name in record))
    chosen = options.edge_names or [name for name in present if name == "weight"]
    fields, codes = [], written.codes.tolist()
    try:
        for name in dict.fromkeys([*chosen, *present]):
            weight = name in chosen and options.is_weight(name)
            values = attribute(records, name, "edge", 1 if weight else None)
            field = options.field(name, list(map(values.__getitem__, codes)), weight)
            fields.append(replace(field, ignored=name not in chosen))
    except InputError as error:
        raise table.error(str(error)) from None
    return fields


def _literal(text: str) -> Any:
    """Return the Python value that a text spells, or None."""
    if len(text) < _LONGEST_DICTIONARY:
        if '"' not in text and "\\" not in text:
            try:  # Most are JSON but for their quotes, and that is parsed ten times as fast.
                return json.loads(text.replace("'", '"'))
            except (ValueError, RecursionError):
                pass
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return ast.literal_eval(text)
    return None
