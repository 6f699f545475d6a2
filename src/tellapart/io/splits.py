"""Splits from masks."""

import re
from collections.abc import Mapping

import numpy as np

from tellapart.graphs.annotations import PART_NAMES, Level, Split
from tellapart.runtime.arrays import Array


def part_name(text: str) -> str | None:
    """Return the usual part that a name such as ``val_mask`` or ``CSL_train.txt`` speaks of."""
    parts = {PART_NAMES[w] for w in re.findall("[a-z]+", text.lower()) if w in PART_NAMES}
    return parts.pop() if len(parts) == 1 else None


def splits_of_masks(masks: Mapping[str, Array], level: Level) -> tuple[Split, ...]:
    """Return one split for each column of the masks. A mask of one column serves them all."""
    tables = {
        part: mask.reshape(len(mask), -1)
        for name, mask in masks.items()
        if (part := part_name(name)) and mask.size
    }
    count = max((table.shape[1] for table in tables.values()), default=0)
    return tuple(
        Split(
            "split" if count == 1 else f"split {fold}",
            level,
            {part: np.flatnonzero(t[:, fold % t.shape[1]]) for part, t in tables.items()},
        )
        for fold in range(count)
    )
