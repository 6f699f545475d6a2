"""Questions about partitions of the items that several checks ask."""

import numpy as np

from tellapart.graphs.annotations import Targets
from tellapart.runtime.arrays import Array, Bools, Indices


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
