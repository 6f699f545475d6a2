"""What comes with graphs but is never a feature: targets, splits, and how the data was read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from tellapart.runtime.arrays import Array, Bools, Floats, Integers

Level: TypeAlias = Literal["graph", "node", "edge", "link"]

PART_NAMES = {
    "train": "train",
    "training": "train",
    "val": "valid",
    "valid": "valid",
    "validation": "valid",
    "dev": "valid",
    "test": "test",
    "testing": "test",
}
"""The usual spellings of a split's parts, in lower case, and the names used here."""

_POSITIVE_NAMES = frozenset({"1", "t", "true", "y", "yes", "pos", "positive"})


@dataclass(frozen=True, eq=False)
class Targets:
    """What is to be predicted.

    Attributes
    ----------
    level
        What the items are. Edge targets follow the rows of `GraphSet.edges`; link targets follow
        ``pairs``.
    values
        One row an item and one column a task. NaN marks a missing target.
    names
        The name of each task.
    classes
        For each task, the class names that its values index if the targets were text, else None.
    pairs
        For links: the two nodes of each item, in an array of shape (items, 2).
    """

    level: Level
    values: Floats
    names: tuple[str, ...]
    classes: tuple[tuple[str, ...] | None, ...]
    pairs: Integers | None = None

    @staticmethod
    def numeric(level: Level, values: Array, name: str = "target") -> "Targets":
        """Wrap numbers: one an item, or one row an item."""
        tasks = int(np.prod(values.shape[1:]))
        names = (name,) if tasks == 1 else tuple(f"{name}[{task}]" for task in range(tasks))
        table = values.reshape(len(values), tasks).astype(np.float64)
        return Targets(level, table, names, (None,) * tasks)

    def has_positive_class(self, task: int) -> bool:
        """Whether a task's higher value is known to mean "positive". Most names leave it open."""
        names = self.classes[task]
        return names is None or names[-1].lower() in _POSITIVE_NAMES

    def take(self, items: Array) -> "Targets":
        """Return the targets of some items."""
        pairs = None if self.pairs is None else self.pairs[items]
        return replace(self, values=self.values[items], pairs=pairs)


@dataclass(frozen=True, eq=False)
class Split:
    """One division of the items into parts.

    Attributes
    ----------
    parts
        The positions of the items in each part. The usual parts are named ``train``, ``valid``
        and ``test``. Parts may overlap, and need not cover all items.
    """

    name: str
    level: Level
    parts: Mapping[str, Integers]

    def take(self, items: Array) -> "Split":
        """Return the split of some items, by their new positions."""
        chosen = {name: mask.take(items, mode="clip") for name, mask in self._masks.items()}
        return replace(self, parts={name: mask.nonzero()[0] for name, mask in chosen.items()})

    @cached_property
    def _masks(self) -> dict[str, Bools]:
        """Which items each part holds, up to one that it does not."""
        parts = self.parts.items()
        return {name: np.bincount(p, minlength=p.max(initial=0) + 2) > 0 for name, p in parts}


@dataclass(frozen=True)
class Source:
    """How the data was read, for the report.

    Attributes
    ----------
    used, ignored
        The names of the input's fields that are features, and of those that are not.
    notes
        Sentences on what was merged, skipped or rejected.
    assumptions
        Sentences on what the input left open, such as direction. The verdict repeats them.
    """

    name: str = "graphs"
    format: str = "memory"
    used: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
