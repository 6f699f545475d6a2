"""`Flagged`: a finding about items, before it is cut down to what a report lists."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from tellapart.auditing.tasks import Task
from tellapart.reporting.report import Finding, Kind
from tellapart.runtime.arrays import Array, Bools

_LISTED_ITEMS = 10_000
_LISTED_GROUPS = 10
_GROUP_MEMBERS = 20


@dataclass(frozen=True, eq=False)
class Flagged:
    """All the items of a finding, and the classes that group them."""

    kind: Kind
    message: str
    chosen: Bools
    classes: Array | None = None

    def finding(self, task: Task) -> Finding:
        """Return the finding, with the first items and groups under the user's ids."""
        items = np.flatnonzero(self.chosen)
        first = () if self.classes is None else islice(groups(self.classes, items), _LISTED_GROUPS)
        listed = [task.ids(group[:_GROUP_MEMBERS]) for group in first]
        return Finding(self.kind, self.message, len(items), task.ids(items[:_LISTED_ITEMS]), listed)


def groups(classes: Array, items: Array) -> Iterator[Array]:
    """Yield the items of one class after another, in their order. Each group takes a pass."""
    left = classes[items]
    while len(items):
        together = left == left[0]
        yield items[together]
        items, left = items[~together], left[~together]
