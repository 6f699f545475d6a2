"""Items that share a class: collisions that a stronger model could fix, and twins that none can."""

from collections.abc import Iterator

import numpy as np

from tellapart.auditing.findings import Flagged
from tellapart.auditing.partitions import disagreeing, shared, varies
from tellapart.auditing.tasks import Task
from tellapart.refinement.multisets import combine, multiset_classes
from tellapart.reporting.wording import counted
from tellapart.runtime.arrays import Array, Bools, Indices


def twin_word(task: Task) -> str:
    """Say how items of one orbit are alike."""
    return "isomorphic" if task.level == "graph" else "symmetric"


def check_collisions(task: Task, plain: Indices, orbits: Indices | None) -> Iterator[Flagged]:
    """Yield the collisions, label conflicts and duplicate graphs, given both partitions."""
    alike = twin_word(task)

    def described(chosen: Bools, classes: Array) -> tuple[str, bool]:
        """Return the number of items in words, and whether they lie in several groups."""
        count = np.count_nonzero(np.bincount(classes[chosen]))
        items = counted(int(chosen.sum()), task.level)
        return (f"{items} in {count:,} groups", True) if count > 1 else (items, False)

    def twins_of(chosen: Bools, classes: Array) -> str:
        items, several = described(chosen, classes)
        return f"{items} are {alike}{' within a group' * several}"

    if task.targets is not None:
        colliding, differ = disagreeing(plain, task.targets, orbits), " and differ in their targets"
    else:
        colliding, differ = shared(plain) if orbits is None else varies(plain, orbits), ""
    if colliding.any():
        items, several = described(colliding, plain)
        outlook = (
            f"Whether they are {alike} was not tested."
            if orbits is None
            else f"No group is all {alike}, so a stronger model could split each."
            if several
            else f"They are not all {alike}, so a stronger model could split them."
        )
        message = f"{items} look alike to message passing{differ}. {outlook}"
        yield Flagged("collision", message, colliding, plain)
    if orbits is None:
        return
    if task.targets is not None and (conflicts := disagreeing(orbits, task.targets)).any():
        remedy = "Check their targets, or add features that tell them apart."
        message = (
            f"{twins_of(conflicts, orbits)} but differ in their targets. "
            f"No equivariant model gets them all right. {remedy}"
        )
        yield Flagged("label-conflict", message, conflicts, orbits)
    if task.level == "graph" and (twins := shared(orbits)).any():
        repeats = len(orbits) - int(orbits.max()) - 1
        message = f"{twins_of(twins, orbits)}: keeping one of each would remove {repeats:,}."
        yield Flagged("duplicate", message, twins, orbits)


def duplicate_nodes(task: Task) -> Indices | None:
    """Number the nodes of a node task by their targets and the very nodes that they point to.

    Features are left out, and so are arcs that come in: pages that redirect to one article differ
    in both. A node without arcs is nobody's duplicate.
    """
    if task.level != "node" or task.targets is None:
        return None
    arcs = task.graphs.arcs
    lists = multiset_classes(arcs.indptr, arcs.indices)[0]
    unknown = np.isnan(task.targets.values).all(axis=1) | (arcs.indptr[1:] == arcs.indptr[:-1])
    return combine(np.where(unknown, -1 - np.arange(len(lists)), lists), *task.targets.values.T)


def check_duplicate_nodes(duplicates: Indices | None) -> Iterator[Flagged]:
    """Yield the nodes that `duplicate_nodes` put together."""
    if duplicates is not None and (twins := shared(duplicates)).any():
        message = (
            f"{counted(int(twins.sum()), 'node')} have the same neighbors and the same target as "
            "another node, so a model can copy the target instead of learning it."
        )
        yield Flagged("duplicate", message, twins, duplicates)
