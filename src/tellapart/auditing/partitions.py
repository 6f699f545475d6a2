"""Questions about partitions of the items that several checks ask."""

import numpy as np

from tellapart.auditing.tasks import Task
from tellapart.graphs.annotations import Targets
from tellapart.reporting.report import Finding, Kind
from tellapart.runtime.arrays import Array, Bools, Indices

_LISTED_ITEMS = 10_000
_LISTED_GROUPS = 10
_GROUP_MEMBERS = 20


def shared(classes: Array) -> Bools:
    """Which items have a classmate."""
    result: Bools = np.bincount(classes)[classes] > 1
    return result


def varies(classes: Array, values: Array) -> Bools:
    """Which items are in a class whose values are not all equal."""
    size = int(classes.max(initial=-1)) + 1
    sample, mixed = np.empty(size, values.dtype), np.zeros(size, np.bool_)
    sample[classes] = values
    mixed[classes[sample[classes] != values]] = True
    result: Bools = mixed[classes]
    return result


def disagreeing(classes: Array, targets: Targets, finer: Array | None = None) -> Bools:
    """Which items are in a class that has two different targets for one task.

    With ``finer`` classes, the two must also lie in different finer classes.
    """
    result, candidates = np.zeros(len(classes), np.bool_), np.flatnonzero(shared(classes))
    for column in targets.values[candidates].T:
        known = ~np.isnan(column)
        items = candidates[known]
        mixed = varies(classes[items], column[known])
        result[items] |= mixed if finer is None else mixed & varies(classes[items], finer[items])
    return result


def refined(classes: Indices, items: Array, finer: Indices) -> Indices:
    """Split whole classes, given the finer classes of their items. No numbering has gaps."""
    owners = np.empty(int(finer.max(initial=-1)) + 1, np.int32)
    owners[finer] = classes[items]
    added = np.ones(len(owners), np.bool_)
    added[np.unique(owners, return_index=True)[1]] = False
    result = classes.copy()
    result[items] = np.where(added, classes.max(initial=-1) + added.cumsum(), owners)[finer]
    return result


def first_groups(classes: Array, chosen: Bools, count: int) -> list[Array]:
    """Return the chosen members of the first classes that have any, in input order."""
    items = np.flatnonzero(chosen)
    groups: list[Array] = []
    while len(items) and len(groups) < count:
        together = classes[items] == classes[items[0]]
        groups.append(items[together])
        items = items[~together]
    return groups


def finding(
    task: Task, kind: Kind, message: str, chosen: Bools, classes: Array | None = None
) -> Finding:
    """Make a finding about the chosen items, grouped by their classes, under the user's ids."""
    items = np.flatnonzero(chosen)
    groups = [] if classes is None else first_groups(classes, chosen, _LISTED_GROUPS)
    listed = [task.ids(group[:_GROUP_MEMBERS]) for group in groups]
    return Finding(kind, message, len(items), task.ids(items[:_LISTED_ITEMS]), listed)
