"""``python -m benchmarks.sweep [AREA ...]``: a tally of each area, and its gaps, the worst last."""

import argparse
import re
import sys

from benchmarks.sweep.cases import AREAS, KINDS, cases, measure, untimed


def tally(rows):
    """How many rows meet their target, are only level with a peer or better, and miss that too."""
    level = sum(not row.met and row.faster is not None and row.ours <= row.peer for row in rows)
    met = sum(row.met for row in rows)
    return f"{met} / {level} / {len(rows) - met - level}" if rows else ""


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("areas", nargs="*", metavar="AREA", help=", ".join(AREAS))
parser.add_argument("-k", default="", help="only the cases that match this regular expression")
parser.add_argument("-s", default="", help="only the shapes that match this regular expression")
parser.add_argument("--all", action="store_true", help="also the rows that meet their target")
options = parser.parse_args()
if not options.areas and (names := untimed()):
    sys.exit(f"No case times {', '.join(names)}.")

every, lines = [], [f"| Area | Cases | {' | '.join(KINDS)} |", "|---" * (2 + len(KINDS)) + "|"]
for area in options.areas or AREAS:
    chosen, found = list(cases([area], options.k)), {kind: [] for kind in KINDS}
    for case in chosen:
        print(case.work, file=sys.stderr, flush=True)
        for shape in filter(re.compile(options.s).search, case.shapes):
            for kind, row in measure(case, shape):
                found[kind].append(row)
                every.append(row)
    lines.append(f"| `{area}` | {len(chosen)} | {' | '.join(map(tally, found.values()))} |")
for row in sorted(every, key=lambda row: row.gap):
    if options.all or not row.met:
        print(row.markdown())
print("", *lines, sep="\n")
