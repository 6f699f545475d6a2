"""Loops of the refinement engine: splitting classes, and rounds that follow only what changed."""

from typing import NamedTuple

import numpy as np

from tellapart.refinement.multiset_kernels import (
    UNRESOLVED,
    Lists,
    group_by_hash,
    sum_names,
    verify,
)
from tellapart.runtime.arrays import Indices, Integers, Words
from tellapart.runtime.hash_kernels import mix
from tellapart.runtime.jit import helper, kernel

CLASSES, DEPTH, CHANGED, WORK = range(4)
"""Positions in `State.counters`: the classes; the rounds that split one; the nodes that the last
round recolored; and those nodes with their entries, which is what the next round must look at."""


class State(NamedTuple):
    """A partition and its scratch space. Each array but ``counters`` has one entry a node."""

    counters: Integers
    names: Words  # A hash of each node's class, which does not depend on how classes are numbered.
    sums: Words  # A hash of each node's neighbors' names.
    renaming: Words  # For the nodes in ``changed``, the new name minus the old.
    colors: Indices
    parents: Indices  # By class: the class that it split from.
    births: Indices  # By class: the round in which it did.
    sizes: Indices  # By class.
    changed: Indices  # The nodes that the last round recolored.
    groups: Indices  # By node, within one round.
    leaders: Indices  # By group.
    group_sizes: Indices  # By group; zero between rounds.
    covered: Indices  # By class: its nodes that this round looks at; zero between rounds.
    largest: Indices  # By class: its largest group + 1; zero between rounds.


class Grouping(NamedTuple):
    """The scratch space of `_group_rows`."""

    pending: Indices  # One entry a row.
    table: Indices  # Four a row, and two more.
    scratch: Integers  # For `verify`.


class Frontier(NamedTuple):
    """What `follow_changes` needs besides the `State`."""

    heads: Indices  # By class: its first node, in a doubly linked list ended by -1.
    after: Indices
    before: Indices
    touched: Indices
    grouping: Grouping


@kernel
def split(state: State, rows: Indices, count: int, degrees: Indices) -> None:
    """End a round: give a new class to each of ``count`` groups but the one that keeps the old.

    The largest part of a class keeps its color and name (ties go to the least sum), so a node is
    recolored at most log2(n) times. ``rows`` holds either all of a class or under half of it.
    """
    counters, colors, names, sums = state.counters, state.colors, state.names, state.sums
    groups, leaders, group_sizes = state.groups, state.leaders, state.group_sizes
    sizes, covered, largest = state.sizes, state.covered, state.largest
    for index in range(len(rows)):
        group_sizes[np.uint32(groups[np.uint32(rows[index])])] += 1
    for group in range(count):
        color, size = np.uint32(colors[np.uint32(leaders[group])]), group_sizes[group]
        covered[color] += size
        best = largest[color] - 1
        if (
            best < 0
            or size > group_sizes[best]
            or (size == group_sizes[best] and sums[leaders[group]] < sums[leaders[best]])
        ):
            largest[color] = group + 1
    first = classes = counters[CLASSES]
    depth = counters[DEPTH] + 1
    for group in range(count):  # From here on, ``leaders`` holds each group's new color.
        color = np.uint32(colors[np.uint32(leaders[group])])
        leaders[group] = color
        if largest[color] != group + 1 or covered[color] != sizes[color]:
            sizes[classes] = group_sizes[group]
            state.parents[classes], state.births[classes] = color, depth
            leaders[group] = classes
            classes += 1
    for group in range(count):
        color = np.uint32(leaders[group])
        if color >= first:
            color = np.uint32(state.parents[color])
            sizes[color] -= group_sizes[group]
        covered[color] = largest[color] = group_sizes[group] = 0
    changed, work = 0, 0
    for index in range(len(rows)):
        node = np.uint32(rows[index])
        colors[node] = color = leaders[np.uint32(groups[node])]
        state.changed[changed] = node
        changed += color >= first
    salt = mix(np.uint64(depth)) | np.uint64(1)
    for index in range(changed):
        node = np.uint32(state.changed[index])
        name = mix(names[node] * salt + sums[node])
        state.renaming[node], names[node] = name - names[node], name
        work += 1 + degrees[node]
    counters[CLASSES], counters[CHANGED], counters[WORK] = classes, changed, work
    counters[DEPTH] += changed > 0


@helper
def _group_rows(rows: Indices, lists: Lists, state: State, grouping: Grouping) -> int:
    """Do `group_exactly` in one call, for rounds too short to return to Python."""
    colors, groups, leaders, count = state.colors, state.groups, state.leaders, np.int64(0)
    while len(rows):
        slots = 2
        while slots < 2 * len(rows):
            slots *= 2
        table = grouping.table[:slots]
        for slot in range(slots):
            table[slot] = 0
        count = group_by_hash(rows, colors, state.sums, table, groups, leaders, count)
        failures = 0
        if verify(rows, lists, colors, groups, leaders, np.int64(0), grouping.scratch):
            for row in rows:
                if groups[row] == UNRESOLVED:
                    grouping.pending[failures] = row
                    failures += 1
        rows = grouping.pending[:failures]
    return int(count)


@kernel
def read_everything(
    state: State,
    grouping: Grouping,
    rows: Indices,
    lists: Lists,
    keys: Words,
    degrees: Indices,
    depth: int,
) -> None:
    """Run rounds in which all nodes read all their entries, until stable or at ``depth``."""
    counters = state.counters
    while counters[CHANGED] and counters[CLASSES] < len(rows) and counters[DEPTH] < depth:
        sum_names(rows, lists, keys, state.names, state.sums, np.bool_(False))
        split(state, rows, _group_rows(rows, lists, state, grouping), degrees)


@kernel
def link(nodes: Indices, state: State, frontier: Frontier, moved: bool) -> None:
    """Put nodes on their classes' lists, taking them off their parents' lists if they moved."""
    heads, after, before = frontier.heads, frontier.after, frontier.before
    for node in nodes:
        color = state.colors[node]
        if moved:
            if before[node] < 0:
                heads[state.parents[color]] = after[node]
            else:
                after[before[node]] = after[node]
            if after[node] >= 0:
                before[after[node]] = before[node]
        after[node], before[node] = heads[color], -1
        if heads[color] >= 0:
            before[heads[color]] = node
        heads[color] = node


@kernel
def collect(state: State, frontier: Frontier, watchers: Lists, news: Lists) -> int:
    """List in ``news``, for each node that sees a recolored node, the ones it sees.

    Returns how many nodes are now in ``frontier.touched``. ``news.stops`` must start at zero.
    """
    colors, sizes, covered, touched = state.colors, state.sizes, state.covered, frontier.touched
    starts, stops = news.starts, news.stops
    changed = state.changed[: state.counters[CHANGED]]
    count = 0
    for node in changed:
        for k in range(watchers.starts[node], watchers.stops[node]):
            watcher = watchers.members[k]
            if sizes[colors[watcher]] > 1:
                if stops[watcher] == 0:
                    touched[count] = watcher
                    count += 1
                    covered[colors[watcher]] += 1
                stops[watcher] += 1
    # Where half of a class is touched, the rest may not be its largest part: take that in too.
    for index in range(count):
        color = colors[touched[index]]
        if covered[color] < sizes[color] <= 2 * covered[color]:
            member = frontier.heads[color]
            while member >= 0:
                if stops[member] == 0:
                    touched[count] = member
                    count += 1
                member = frontier.after[member]
        covered[color] = 0
    position = 0
    for watcher in touched[:count]:
        size = stops[watcher]
        starts[watcher] = stops[watcher] = position
        position += size
    for node in changed:
        for k in range(watchers.starts[node], watchers.stops[node]):
            watcher = watchers.members[k]
            if sizes[colors[watcher]] > 1:
                news.members[stops[watcher]] = node
                if len(news.tags):
                    news.tags[stops[watcher]] = watchers.tags[k]
                stops[watcher] += 1
    return count


@kernel
def follow_changes(
    state: State,
    frontier: Frontier,
    watchers: Lists,
    news: Lists,
    view: Lists,
    keys: Words,
    degrees: Indices,
    depth: int,
    budget: int,
) -> None:
    """Run rounds that read only the entries of recolored nodes.

    Two nodes of a class agreed before, so they agree now exactly when they see the same recolored
    nodes' colors. Stops when stable, at ``depth``, after ``budget`` steps, or when a round would
    not fit ``news``. ``view`` is ``news`` read-only, the type that the shared kernels take.
    """
    counters = state.counters
    while 0 < counters[WORK] <= len(news.members) and counters[DEPTH] < depth and budget > 0:
        budget -= counters[WORK] + 16
        touched = frontier.touched[: collect(state, frontier, watchers, news)]
        sum_names(touched, view, keys, state.renaming, state.sums, np.bool_(True))
        count = _group_rows(touched, view, state, frontier.grouping)
        split(state, touched, count, degrees)
        link(state.changed[: counters[CHANGED]], state, frontier, np.bool_(True))
        for node in touched:
            news.stops[node] = 0
