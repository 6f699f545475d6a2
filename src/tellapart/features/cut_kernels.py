"""Bridges and cut vertices by one depth-first search (Hopcroft and Tarjan, 1973)."""

import numpy as np

from tellapart.runtime.arrays import Bools, Indices
from tellapart.runtime.jit import kernel

NUMBER, PIECES, NODE, CURSOR, LOW, BACK = range(6)
"""The rows of the scratch. By node: when it was reached, from 1, and how many more components its
removal leaves. By depth, from 1: the node, its next arc, the least number that its subtree is
joined to, and its arc to its parent. Depth 0 keeps the depth and last number between calls."""


@kernel
def search(
    indptr: Indices, indices: Indices, scratch: Indices, bridges: Bools, root: int, budget: int
) -> int:
    """Mark both arcs of each bridge, and count the pieces. Return the root to go on from."""
    numbers, pieces, nodes, cursors = (
        scratch[NUMBER],
        scratch[PIECES],
        scratch[NODE],
        scratch[CURSOR],
    )
    lows, backs, depth, reached = scratch[LOW], scratch[BACK], np.uint32(nodes[0]), cursors[0]
    while root < len(indptr) - 1 and budget > 0:
        budget -= 16
        if depth == 0:
            if numbers[root]:
                root += 1
                continue
            new, pieces[root] = np.uint32(root), -1
        else:
            new = node = np.uint32(nodes[depth])
            arc, end, low = np.int64(cursors[depth]), indptr[node + np.uint32(1)], lows[depth]
            parent = nodes[np.uint32(depth - 1)] if depth > 1 else -1
            while arc < end:
                new = np.uint32(indices[np.uint32(arc)])
                arc += 1
                if numbers[new] == 0:
                    break
                if new == parent and backs[depth] < 0:  # A parallel arc is a way round.
                    backs[depth] = arc - 1
                else:
                    low = min(low, numbers[new])
            budget -= arc - cursors[depth]
            cursors[depth], lows[depth] = arc, low
            if numbers[new]:
                back, depth = backs[depth], np.uint32(depth - 1)
                if depth:
                    lows[depth], above = min(lows[depth], low), numbers[np.uint32(parent)]
                    pieces[np.uint32(parent)] += low >= above
                    bridges[np.uint32(back)] = bridges[np.uint32(cursors[depth] - 1)] = low > above
                continue
        depth, reached = np.uint32(depth + 1), reached + 1
        nodes[depth], cursors[depth], backs[depth] = new, indptr[new], -1
        numbers[new] = lows[depth] = reached
    nodes[0], cursors[0] = depth, reached
    return root
