"""`clean_split`: train, validation and test indices without duplicates or leakage."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tellapart.auditing.collisions import duplicate_nodes
from tellapart.auditing.loading import load_task
from tellapart.auditing.partitions import disagreeing
from tellapart.auditing.scoring import is_categorical
from tellapart.auditing.tasks import Task
from tellapart.graphs.annotations import Level
from tellapart.refinement.engine import refine_graphs
from tellapart.runtime.arrays import Array, Floats, Integers
from tellapart.runtime.errors import InputError, require_count

_PARTS = ("train", "valid", "test")


def clean_split(
    graphs: Any,
    targets: Any = None,
    task: Level | None = None,
    split: Any = None,
    *,
    fractions: Sequence[float] | None = None,
    drop_conflicts: bool = False,
    seed: int = 0,
) -> dict[str, Integers]:
    """Return the positions of ``train``, ``valid`` and ``test`` items, no two of them twins.

    Twins are what `audit` reports as duplicates or leakage: isomorphic graphs; nodes or edges that
    a symmetry maps to each other; nodes with the same neighbors and target. One of each is kept.

    Parameters
    ----------
    graphs, targets, task, split
        As in `audit`, for graph, node and edge tasks. One split, given or carried by the data, is
        cleaned: of twins in several parts, the one in ``test`` stays, or else that in ``valid``.
    fractions
        Divide anew, in these proportions, stratified by the first task's classes. Without a split
        the default is ``(0.8, 0.1, 0.1)``.
    drop_conflicts
        Keep none of the twins whose targets differ.
    seed
        The seed of a new division.

    Examples
    --------
    >>> import tellapart as ta
    >>> {name: len(part) for name, part in ta.clean_split("csl").items()}
    {'train': 8, 'valid': 1, 'test': 1}
    """
    seed = require_count("seed", seed)
    items, _ = load_task(graphs, targets, task, split, seed)
    if items.level == "link":
        raise InputError("clean_split divides graphs, nodes or edges: for links, use task='edge'")
    orbits = items.orbits(refine_graphs(items.graphs).colors)
    parts = np.zeros(len(items), np.int64) if fractions is not None else _given_parts(items)
    order = np.argsort(-parts, kind="stable")
    order = order[parts[order] >= 0]
    if drop_conflicts and items.targets is not None:
        order = order[~disagreeing(orbits, items.targets)[order]]
    for classes in (orbits, duplicate_nodes(items)):
        if classes is not None:
            order = order[np.sort(np.unique(classes[order], return_index=True)[1])]
    if fractions is not None or not items.splits:
        shares = _shares((0.8, 0.1, 0.1) if fractions is None else fractions)
        parts[order] = _divide(_strata(items)[order], shares, np.random.default_rng(seed))
    return {name: np.sort(order[parts[order] == part]) for part, name in enumerate(_PARTS)}


def _given_parts(task: Task) -> Integers:
    """Return each item's last part in the task's split, -1 for none, or 0 if there is no split."""
    if len(task.splits) > 1:
        raise InputError(
            f"the data has {len(task.splits)} splits: "
            "give one as split=, or fractions= for a new one"
        )
    parts = np.full(len(task), -len(task.splits), np.int64)
    for split in task.splits:
        for part, name in enumerate(_PARTS):
            parts[split.parts.get(name, [])] = part
    return parts


def _shares(fractions: Sequence[float]) -> Floats:
    shares = np.array(fractions, np.float64)
    if shares.shape != (3,) or (shares < 0).any() or not np.isclose(shares.sum(), 1):
        raise InputError(f"fractions must be three shares that add up to 1, not {fractions!r}")
    return shares


def _strata(task: Task) -> Array:
    if task.targets is None or not is_categorical(task.targets, 0):
        return np.zeros(len(task))
    return task.targets.values[:, 0]


def _divide(strata: Array, shares: Floats, random: np.random.Generator) -> Integers:
    """Spread each stratum evenly over [0, 1) in random order, and cut the items by that place."""
    _, codes, sizes = np.unique(strata, return_inverse=True, return_counts=True)
    ranks = (
        np.lexsort((random.random(len(codes)), codes)).argsort() - (sizes.cumsum() - sizes)[codes]
    )
    places = ((ranks + random.random(len(sizes))[codes]) / sizes[codes]).argsort().argsort()
    parts: Integers = np.round(shares.cumsum()[:2] * len(codes)).searchsorted(places, side="right")
    return parts
