"""The complete per-item results, as columns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tellapart.auditing.findings import Flagged
from tellapart.auditing.tasks import Task
from tellapart.reporting.report import Column
from tellapart.runtime.arrays import Array


def item_columns(
    task: Task,
    held: Array | None,
    partitions: Mapping[str, Array | None],
    flagged: Sequence[Flagged],
) -> Iterator[Column]:
    """Yield ids, targets, parts, each named partition, and a 0/1 column a kind of finding.

    The partitions and findings are those of the items at the positions ``held``, or else of all.
    """
    if task.nodes is None:
        ids = task.graphs.graph_ids
        yield Column("graph", range(len(task)) if ids is None else ids)
    else:
        yield from (Column(*each) for each in task.id_columns(np.arange(len(task))).items())
    if (targets := task.targets) is not None:
        for name, names, values in zip(
            targets.names, targets.classes, targets.values.T, strict=True
        ):
            codes = values if names is None else np.nan_to_num(values, nan=-1).astype(np.int32)
            yield Column(name, codes, names)
    for split in task.splits:
        parts = np.full(len(task), -1, np.int32)
        for code, items in enumerate(split.parts.values()):
            parts[items] = code
        yield Column(
            "part" if len(task.splits) == 1 else f"part:{split.name}", parts, [*split.parts]
        )

    def of_all(values: Array, first_free: int | None) -> Array | _Filled:
        return values if held is None else _Filled(len(task), held, values, first_free)

    for name, classes in partitions.items():
        if classes is not None:
            yield Column(f"class:{name}", of_all(classes, int(classes.max(initial=-1)) + 1))
    for kind in dict.fromkeys(each.kind for each in flagged):
        chosen = np.any([each.chosen for each in flagged if each.kind == kind], axis=0)
        yield Column(kind, of_all(chosen.astype(np.int8), None))


@dataclass(frozen=True, eq=False)
class _Filled:
    """Values of some items. The others get 0, or a number each from ``first_free``, on demand."""

    size: int
    positions: Array
    values: Array
    first_free: int | None

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, rows: slice) -> Array:
        start, stop, _ = rows.indices(self.size)
        first, last = self.positions.searchsorted(np.array([start, stop], self.positions.dtype))
        held, filled = self.positions[first:last] - start, np.zeros(stop - start, np.int64)
        if self.first_free is not None:
            others = np.delete(np.arange(stop - start), held)
            filled[others] = np.arange(len(others)) + (self.first_free + start - first)
        filled[held] = self.values[first:last]
        return filled
