"""The sweep in brief: for each case, its worst row beside the peer, and its worst growth."""

from benchmarks.sweep.cases import cases, measure


def run():
    for case in cases():
        beside, growth = zip(*(measure(case, shape) for shape in case.shapes), strict=True)
        for rows in ([row for rows in beside for row in rows], growth):
            if rows:
                yield max(rows, key=lambda row: row.gap)
