"""The papers' experiments. Each is a module with ``run(options) -> Result``, loaded on use."""

import importlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from tellapart.runtime.errors import InputError, require_choice, require_count

SCHEMA = 1
"""The format version of `Result.to_dict`."""

Cell: TypeAlias = int | float | str | None


class Experiment(NamedTuple):
    """An entry of the registry."""

    summary: str
    needs_data: bool = False


EXPERIMENTS = {
    "wl-depth": Experiment("Depth, bandwidth and random bits of one WL step"),
    "lower-bounds": Experiment("The lower bounds on one WL step, against measured protocols"),
    "table1": Experiment("Outputs of the diagonal module on pairs that WL leaves together"),
    "csl": Experiment("Training on circular skip links, with ones and with closed walks"),
    "tu": Experiment("Graph classification on a TU data set, in ten folds", needs_data=True),
    "cut-edges": Experiment("Finding bridges from resistance distances"),
    "cut-vertices": Experiment("Finding cut vertices from resistance distances"),
}
"""Experiment ``a-b`` lives in the module ``tellapart.experiments.a_b``."""


@dataclass(frozen=True)
class Options:
    """What every experiment is given. ``full`` asks for the long setting, not the quick one."""

    seed: int = 0
    full: bool = False
    data: Path | None = None


@dataclass(frozen=True)
class Row:
    """One measured figure beside the published one, if any. ``details`` are further columns."""

    label: str
    measured: Cell
    published: Cell = None
    details: Mapping[str, Cell] = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    """Rows of one kind. The title names what is measured, and its unit."""

    title: str
    rows: Sequence[Row]


@dataclass(frozen=True)
class Result:
    """What an experiment found.

    Attributes
    ----------
    setting
        Everything needed to read the figures: sizes, epochs, seeds.
    notes
        Sentences on what the figures mean, and on departures from the paper.
    """

    title: str
    setting: Mapping[str, Cell]
    tables: Sequence[Table]
    notes: Sequence[str] = ()

    def to_dict(self) -> dict[str, Any]:
        """Return what ``tellapart reproduce --json`` prints."""
        return {"schema": SCHEMA, **asdict(self)}


def reproduce(
    name: str, *, seed: int = 0, full: bool = False, data: str | Path | None = None
) -> Result:
    """Run the experiment of that name, in its quick setting unless ``full`` is set."""
    require_choice("experiment", name, EXPERIMENTS)
    if EXPERIMENTS[name].needs_data and data is None:
        raise InputError(f"the experiment {name} needs a data set: give --data PATH")
    if data is not None and not EXPERIMENTS[name].needs_data:
        raise InputError(f"the experiment {name} generates its own graphs: leave out --data")
    options = Options(require_count("seed", seed), full, None if data is None else Path(data))
    result: Result = importlib.import_module(f"{__name__}.{name.replace('-', '_')}").run(options)
    return result
