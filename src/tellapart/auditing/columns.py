"""The complete per-item results, as columns."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from tellapart.auditing.collisions import Flagged
from tellapart.auditing.tasks import Task
from tellapart.reporting.report import Column
from tellapart.runtime.arrays import Array


def item_columns(
    task: Task, partitions: Mapping[str, Array | None], flagged: Sequence[Flagged]
) -> Iterator[Column]:
    """Yield ids, targets, parts, each named partition, and a 0/1 column a kind of finding."""
    for title, ids in task.id_columns(np.arange(len(task))).items():
        yield Column(title, ids)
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
    for name, classes in partitions.items():
        if classes is not None:
            yield Column(f"class:{name}", classes)
    for kind in dict.fromkeys(each.kind for each in flagged):
        chosen = np.any([each.chosen for each in flagged if each.kind == kind], axis=0)
        yield Column(kind, chosen.astype(np.int8))
