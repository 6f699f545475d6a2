"""Columns and masks as `Split` values, with one item a row."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tellapart.graphs.annotations import PART_NAMES, Level, Split
from tellapart.graphs.labels import Labels
from tellapart.io.tables.columns import Columns, Values, is_missing, without
from tellapart.io.tables.vocabulary import SPLIT_WORDS, is_named_for_part, part_name, words
from tellapart.runtime.arrays import Array, Bools, Integers

_MOST_PARTS = 100
_YES, _NO = ("1", "1.0", "true", "yes"), ("0", "0.0", "false", "no")


def part_columns(
    table: Columns, chosen: Sequence[Any] = (), targets: Sequence[Any] = ()
) -> list[int]:
    """Return the chosen split columns, or else those with parts, folds or a part's mask."""
    if chosen:
        return table.find_all(chosen, "--split-column")
    named = table.named(SPLIT_WORDS)
    free = without(
        range(table.width if len(table) else 0), table.find_all(targets, "--target-column")
    )
    return [column for column in free if _has_parts(table, column, column in named)]


def splits_of_columns(table: Columns, columns: Sequence[int], level: Level) -> tuple[Split, ...]:
    """Return one split for each column of part names, and one for each fold of a numbered one."""
    splits, masks = [], {}
    for column in columns:
        values = table.values(column)
        labels, name = Labels.of(values), table.name(column) if table.names else "split"
        if (part := part_name(name)) and (mask := _as_mask(values)) is not None:
            masks[part] = [np.flatnonzero(mask)]
            continue
        distinct = labels.values()
        if len(distinct) > _MOST_PARTS or (
            3 < len(distinct) == len(labels) and not isinstance(values, Labels)
        ):
            raise table.error(
                f"{table.name(column)} has {len(distinct):,} different values, so it cannot name "
                "parts: choose the column with --split-column"
            )
        codes: dict[str, list[int]] = {}
        for code, value in enumerate(distinct):
            if not is_missing(value):
                text = f"{value:g}" if isinstance(value, float) else str(value).strip()
                codes.setdefault(PART_NAMES.get(text.lower().rstrip("."), text), []).append(code)
        parts = {
            part: np.flatnonzero(mask_of(codes[part], labels.count)[labels.codes])
            for part in sorted(codes, key=_part_order)
        }
        if isinstance(values, Labels):
            splits.append(Split(name, level, parts))
        else:
            given = values == values
            splits += [
                Split(
                    f"fold {fold}",
                    level,
                    {"train": np.flatnonzero(given & ~mask_of(rows, len(given))), "test": rows},
                )
                for fold, rows in parts.items()
            ]
    return (*splits, *splits_of_folds(masks, level))


def splits_of_masks(masks: Mapping[str, Array], level: Level) -> tuple[Split, ...]:
    """Return one split for each column of the masks. A mask of one column serves them all."""
    folds = {
        part: [np.flatnonzero(column) for column in mask.reshape(len(mask), -1).T]
        for name, mask in masks.items()
        if (part := part_name(name)) and mask.size
    }
    return splits_of_folds(folds, level)


def splits_of_folds(
    folds: Mapping[str, Sequence[Array]], level: Level, name: str = "split"
) -> tuple[Split, ...]:
    """Return splits from the items of each part in each fold. A part given once serves all."""
    count = max(map(len, folds.values()), default=0)
    order = sorted(folds, key=_part_order)
    return tuple(
        Split(
            name if count == 1 else f"{name} {fold}",
            level,
            {part: folds[part][fold % len(folds[part])] for part in order},
        )
        for fold in range(count)
    )


def moved(split: Split, items: Array, rows: Array, length: int) -> Split:
    """Return a split of ``length`` rows as one of items, where ``rows[k]`` lists ``items[k]``."""
    parts = {
        name: in_order(items[mask_of(part, length)[rows]]) for name, part in split.parts.items()
    }
    return replace(split, parts=parts)


def mask_of(items: Array | list[int], count: int) -> Bools:
    """Return which of so many items are among these."""
    mask = np.zeros(count, np.bool_)
    mask[items] = True
    return mask


def in_order(items: Array) -> Integers:
    """Return the distinct items in ascending order, faster than sorting them."""
    return np.flatnonzero(mask_of(items, int(items.max(initial=-1)) + 1))


def _part_order(part: str) -> tuple[int, int, str]:
    usual = ("train", "valid", "test")
    return usual.index(part) if part in usual else len(usual), len(part), part


def _has_parts(table: Columns, column: int, is_named: bool) -> bool:
    name = table.name(column)
    is_mask = is_named_for_part(name)
    if not (is_named or is_mask or str(table.first(column)).lower() in PART_NAMES):
        return False
    values = table.values(column)
    if is_mask and _as_mask(values) is not None:
        return True
    if not isinstance(values, Labels):
        return words(name) == ("fold",)
    texts = {str(value).lower() for value in values.values() if not is_missing(value)}
    return not texts.isdisjoint(PART_NAMES) and (is_named or texts <= PART_NAMES.keys())


def _as_mask(values: Values) -> Array | None:
    """Return where a column says yes, if it holds nothing but yes, no and missing values."""
    labels = Labels.of(values)
    answers = ["0" if is_missing(value) else str(value).lower() for value in labels.values()]
    if not {*answers} <= {*_YES, *_NO}:
        return None
    mask: Array = np.isin(answers, _YES)[labels.codes]
    return mask
