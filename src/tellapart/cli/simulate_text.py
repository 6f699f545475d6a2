"""The figures of ``tellapart simulate``, for a terminal."""

from typing import Any

from tellapart.cli.tables import print_table
from tellapart.runtime.files import printable

_PLANNED = {"bound": "bound", "num_colors": "colors", "seed_bits": "seed bits"}
_MEASURED = {
    "rounds": "rounds",
    "bound": "bound",
    "total_bits": "bits sent",
    "num_colors": "colors",
    "random_bits": "random bits",
    "max_work": "peak work",
    "correct": "correct",
}


def show(document: dict[str, Any], simulated: bool) -> None:
    """Print a table of the protocols, one of any stages, and the sentences."""
    columns = _MEASURED if simulated else _PLANNED
    units = {"iterations": "WL step", "nodes": "node", "edges": "edge", "bandwidth": "bit"}
    counts = (
        f"{document[key]:,} {unit}{'s' * (document[key] != 1)}" for key, unit in units.items()
    )
    print("{} on {} and {}, at {} an edge a round\n".format(*counts))
    rows = document["protocols"]
    print_table(
        ["protocol", "theorem", *columns.values()],
        [[row["protocol"], row["theorem"], *map(row.get, columns)] for row in rows],
    )
    print()
    if "stages" in document:
        headings = ["phase", "part", "cost class", "radius", "operations", "nodes", "edges"]
        print_table(headings, [list(stage.values()) for stage in document["stages"]])
        print()
    for row in rows:
        if row["skipped"]:
            reason = row["skipped"].removeprefix(f"{row['protocol']} ")
            print(f"Skipped {row['protocol']}: {reason}.")
        if row["estimated"]:
            print(f"The bound of {row['protocol']} is an estimate.")
    print(
        f"One layer carries a WL step from {document['one_layer_bits']} bits up (hash), "
        f"failing with probability at most {document['failure_probability']:g}."
    )
    for sentence in [bound["statement"] for bound in document["lower_bounds"]] + document["notes"]:
        print(printable(sentence))
