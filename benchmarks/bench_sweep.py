"""The sweep in brief: for each case, its worst row beside the peer, and its worst growth."""

from benchmarks.sweep.cases import cases, measure, untimed


def run():
    assert not (names := untimed()), f"No case times {names}"
    for case in cases():
        beside, growth = [], []
        for shape in case.shapes:
            rows, row = measure(case, shape)
            beside += rows
            growth.append(row)
        yield from (max(rows, key=lambda row: row.gap) for rows in (beside, growth) if rows)
