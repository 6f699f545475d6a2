"""Test items that a model has seen: in the training part, or as edges of the graph."""

from typing import Any

import numpy as np

from tellapart.auditing.collisions import twin_word
from tellapart.auditing.findings import Flagged
from tellapart.auditing.tasks import Task
from tellapart.reporting.wording import agreeing, counted
from tellapart.runtime.arrays import Array, Indices


def check_leakage(
    whole: Task, task: Task, plain: Indices, orbits: Indices | None, duplicates: Indices | None
) -> tuple[dict[str, Any] | None, list[Flagged]]:
    """Count the test items that have a classmate in the training part, summed over the splits.

    The partitions are those of ``task``, which holds every item of the ``whole`` that can leak.
    """
    splits = [
        (split, len(entire.parts["test"]))
        for split, entire in zip(task.splits, whole.splits, strict=True)
        if {"train", "test"} <= split.parts.keys()
    ]
    if not splits:
        return None, []
    partitions = {"isomorphic_to_train": orbits, "indistinguishable_from_train": plain}
    if duplicates is not None:
        partitions["duplicates_of_train"] = duplicates
    leaked = {key: np.zeros(len(task), np.bool_) for key in partitions}
    by_split: dict[str, dict[str, int | None]] = {}
    for split, tested in splits:
        train, test = split.parts["train"], split.parts["test"]
        counts = by_split[split.name] = {"test_items": tested, **dict.fromkeys(partitions)}
        for key, classes in partitions.items():
            if classes is not None:
                seen = test[np.isin(classes[test], classes[train], kind="table")]
                leaked[key][seen] = True
                counts[key] = len(seen)
    rows = list(by_split.values())
    summary: dict[str, Any] = {
        key: None if first is None else sum(row[key] or 0 for row in rows)
        for key, first in rows[0].items()
    }
    scope = f" (summed over {len(splits)} splits)" if len(splits) > 1 else ""
    flagged = []
    remedy = (
        "A model must give both the same output."
        if task.level == "link"
        else "tellapart.clean_split gives parts without such twins."
    )
    for key, verbs, relation in (
        ("isomorphic_to_train", ("is", "are"), f"{twin_word(task)} to"),
        ("duplicates_of_train", ("has", "have"), "the same neighbors and target as"),
    ):
        if summary.get(key):
            message = (
                f"{summary[key]:,} of {counted(summary['test_items'], f'test {task.level}')}"
                f"{scope} {agreeing(summary[key], *verbs)} {relation} a training {task.level}. "
                + remedy
            )
            flagged.append(Flagged("leakage", message, leaked[key]))
    return summary | ({"by_split": by_split} if len(splits) > 1 else {}), flagged


def check_left_in(task: Task, links: Array) -> list[Flagged]:
    """Flag the target links that are edges of the input graph."""
    chosen = np.zeros(len(task), np.bool_)
    chosen[links] = True
    message = (
        f"{counted(len(links), 'target link')} to be predicted "
        f"{agreeing(len(links), 'is an edge', 'are edges')} of the input graph. "
        "A model can read such links off it: take them out of the graph that passes messages."
    )
    return [Flagged("shortcut", message, chosen)] if len(links) else []
