"""The loop that joins each node's arcs out with its arcs in."""

from tellapart.refinement.multiset_kernels import Lists
from tellapart.runtime.arrays import Indices
from tellapart.runtime.jit import kernel

ABSENT, ITSELF = -1, -2
_PAST_ALL = 2**31 - 1


@kernel
def join_directions(
    out: Lists,
    back: Lists,
    start: int,
    stop: int,
    degrees: Indices,
    others: Indices,
    pairs: Indices,
) -> int:
    """List each node's neighbors once, with the tags of an arc to it and of an arc from it.

    A tag is ABSENT where there is no such arc, and the second is ITSELF for loops. Returns the
    number of entries.
    """
    count = 0
    for node in range(start, stop):
        i, j, before = out.starts[node], back.starts[node], count
        while i < out.stops[node] or j < back.stops[node]:
            head = out.members[i] if i < out.stops[node] else _PAST_ALL
            tail = back.members[j] if j < back.stops[node] else _PAST_ALL
            others[count] = other = min(head, tail)
            pairs[count, 0] = pairs[count, 1] = ABSENT
            while i < out.stops[node] and out.members[i] == other:
                pairs[count, 0] = out.tags[i] if len(out.tags) else 0
                i += 1
            while j < back.stops[node] and back.members[j] == other:
                pairs[count, 1] = ITSELF if other == node else back.tags[j] if len(back.tags) else 0
                j += 1
            count += 1
        degrees[node] = count - before
    return count
