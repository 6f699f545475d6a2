"""Plain message passing, depth by depth."""

import bisect

from tellapart.auditing.classes import Classes
from tellapart.reporting.report import Bound

DEPTH_ROWS = 16


def depth_rows(classes: Classes, stable: Bound) -> list[Bound]:
    """Return the bounds at the first depths, until the node colors are stable."""
    rows: list[Bound] = []
    for depth in range(min(classes.depth + 1, DEPTH_ROWS)):
        # Classes only split, so they are final once there are as many as in the end.
        final = depth == classes.depth or (rows and rows[-1].classes == stable.classes)
        rows.append(stable if final else classes.bound(depth))
    return rows


def enough_depth(classes: Classes, rows: list[Bound], stable: Bound) -> int:
    """Return the least depth at which every score, of every part, is final."""

    def is_final(depth: int) -> bool:
        bound = rows[depth] if depth < len(rows) else classes.bound(depth)
        return classes.scorer.ties(bound, stable)

    listed = next(filter(is_final, range(len(rows))), None)
    if listed is not None:
        return listed
    return bisect.bisect_left(range(classes.depth), True, lo=len(rows), key=is_final)
