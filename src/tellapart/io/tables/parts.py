"""Columns and masks as `Split` values, with one item a row."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tellapart.graphs.annotations import PART_NAMES, Level, Split
from tellapart.graphs.labels import Labels
from tellapart.io.tables.columns import Columns, as_mask, is_missing
from tellapart.io.tables.vocabulary import part_name
from tellapart.runtime.arrays import Array

_MOST_PARTS = 100


def splits_of_columns(table: Columns, columns: Sequence[int], level: Level) -> tuple[Split, ...]:
    """Return one split for each column of part names, and one for each fold of a numbered one."""
    splits, masks = [], {}
    for column in columns:
        values = table.values(column)
        labels, name = Labels.of(values), table.name(column) if table.names else "split"
        if (part := part_name(name)) and (mask := as_mask(values)) is not None:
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
            part: np.flatnonzero(np.isin(labels.codes, codes[part]))
            for part in sorted(codes, key=_part_order)
        }
        if isinstance(values, Labels):
            splits.append(Split(name, level, parts))
        else:
            every = np.flatnonzero(values == values)
            splits += [
                Split(f"fold {fold}", level, {"train": np.setdiff1d(every, rows), "test": rows})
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
    parts = {}
    for name, part in split.parts.items():
        inside = np.zeros(length, np.bool_)
        inside[part] = True
        parts[name] = np.unique(items[inside[rows]]).astype(np.int64)
    return replace(split, parts=parts)


def _part_order(part: str) -> tuple[int, int, str]:
    usual = ("train", "valid", "test")
    return usual.index(part) if part in usual else len(usual), len(part), part
