"""``tellapart reproduce``."""

import json as json_module
from pathlib import Path

from tellapart.cli.tables import print_table
from tellapart.experiments import EXPERIMENTS, Result, reproduce
from tellapart.runtime.files import printable


def run(
    name: str | None = None,
    /,
    *,
    seed: int = 0,
    full: bool = False,
    data: Path | None = None,
    json: bool = False,
) -> None:
    """Rerun an experiment of the papers, and print measured beside published figures.

    Example: tellapart reproduce wl-depth

    Parameters
    ----------
    name
        The experiment. Leave it out for a list.
    seed
        The seed of every random choice.
    full
        Run the long setting (the paper's, where it has one) in place of the quick one.
    data
        The data set, for an experiment that needs one.
    json
        Print JSON.
    """
    if name is not None:
        result = reproduce(name, seed=seed, full=full, data=data)
        if json:
            print(json_module.dumps(result.to_dict(), indent=2))
        else:
            _show(result)
    elif json:
        print(json_module.dumps({key: e._asdict() for key, e in EXPERIMENTS.items()}, indent=2))
    else:
        print_table(["experiment", "subject"], [[key, e.summary] for key, e in EXPERIMENTS.items()])


def _show(result: Result) -> None:
    print(printable(result.title))
    print(printable(", ".join(f"{key}: {value}" for key, value in result.setting.items())))
    for table in result.tables:
        print(f"\n{printable(table.title)}")
        details = list(dict.fromkeys(key for row in table.rows for key in row.details))
        print_table(
            ["", "measured", "published", *details],
            [[r.label, r.measured, r.published, *map(r.details.get, details)] for r in table.rows],
        )
    if result.notes:
        print("", *map(printable, result.notes), sep="\n")
