"""The loop that joins each node's arcs out with its arcs in."""

import numpy as np

from tellapart.refinement.multiset_kernels import Lists
from tellapart.runtime.arrays import Indices
from tellapart.runtime.jit import kernel

ROLES = 4
"""The roles, from 0: arcs go to a neighbor, come from it, go both ways, or are loops."""

_PAST_ALL = 2**31 - 1


@kernel
def join_directions(
    out: Lists,
    back: Lists,
    start: int,
    stop: int,
    degrees: Indices,
    others: Indices,
    codes: Indices,
    unequal: Indices,
) -> tuple[int, int]:
    """List each node's neighbors once, with the code ``ROLES * tag + role``.

    Parallel arcs have one tag. Where the two ways have different tags, a row of ``unequal`` gets
    the entry and both tags. Returns the number of entries, and of those rows.
    """
    count, unequals, last = 0, 0, len(out.members) - 1
    to, fro = 0, 0
    for node in range(start, stop):
        i, j, before, previous = int(out.starts[node]), int(back.starts[node]), count, -1
        i_stop, j_stop = out.stops[node], back.stops[node]
        while (i < i_stop) | (j < j_stop):  # No branch below depends on which list comes next.
            at_i, at_j = np.uint32(min(i, last)), np.uint32(min(j, last))
            head = max(out.members[at_i], _PAST_ALL * (i >= i_stop))
            tail = max(back.members[at_j], _PAST_ALL * (j >= j_stop))
            other, is_out, is_in = min(head, tail), head <= tail, tail <= head
            i, j = i + is_out, j + is_in
            if other == previous:
                continue
            if len(out.tags):
                to, fro = out.tags[at_i], back.tags[at_j]
                if is_out & is_in & (to != fro):
                    unequal[unequals, 0], unequal[unequals, 1], unequal[unequals, 2] = (
                        count,
                        to,
                        fro,
                    )
                    unequals += 1
            role = is_in + (is_out & is_in) + (other == node)
            others[np.uint32(count)] = previous = other
            codes[np.uint32(count)] = ROLES * (fro + (to - fro) * is_out) + role
            count += 1
        degrees[node] = count - before
    return count, unequals
