"""Connected components, without the fifth of a second that SciPy's take to import."""

from tellapart.runtime.arrays import Indices
from tellapart.runtime.jit import kernel


@kernel
def least_connected(tails: Indices, heads: Indices, least: Indices) -> None:
    """Turn ``least``, which starts as the identity, into the least node of each component."""
    for edge in range(len(tails)):
        a, b = tails[edge], heads[edge]
        while least[a] != least[b]:  # Rem's union-find: a parent is never above its child.
            if least[a] < least[b]:
                a, b = b, a
            parent = least[a]
            least[a] = least[b]
            a = parent
    for node in range(len(least)):
        least[node] = least[least[node]]
