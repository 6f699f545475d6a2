"""``python -m benchmarks.sweep [AREA ...]``: every measurement of the sweep, the worst last."""

import argparse
import re
import sys

from benchmarks.sweep.cases import AREAS, cases, measure

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("areas", nargs="*", metavar="AREA", help=", ".join(AREAS))
parser.add_argument("-k", default="", help="only the cases that match this regular expression")
parser.add_argument("-s", default="", help="only the shapes that match this regular expression")
parser.add_argument("--missed", action="store_true", help="only the rows that miss their target")
options = parser.parse_args()

rows = []
try:
    for case in cases(options.areas, options.k):
        print(case.work, file=sys.stderr, flush=True)
        for shape in filter(re.compile(options.s).search, case.shapes):
            beside, growth = measure(case, shape)
            rows += [*beside, growth]
finally:
    for row in sorted(rows, key=lambda row: row.gap):
        if not (options.missed and row.met):
            print(row.markdown())
