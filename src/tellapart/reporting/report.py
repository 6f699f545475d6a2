"""`Report` and its parts: the one result that the terminal, JSON, HTML and CSV forms show."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Protocol, TypeAlias

from tellapart.graphs.annotations import Level, Source
from tellapart.runtime.arrays import Array
from tellapart.runtime.files import atomic_write

SCHEMA = 1
"""The version of the JSON form. Keys may be added under it; none is removed or changes meaning."""

Kind: TypeAlias = Literal["collision", "label-conflict", "duplicate", "leakage", "shortcut"]


@dataclass(frozen=True)
class Bound:
    """How many classes a model sorts the items into, and the best score that this allows.

    ``best_by_split`` has a score for each part. With several splits, that is their mean, and each
    split's own stands under ``"SPLIT/PART"``.
    """

    classes: int
    best: float | None
    best_by_split: Mapping[str, float | None] | None = None

    @property
    def test(self) -> float | None:
        """The best score on the test part, if there is one."""
        return (self.best_by_split or {}).get("test")

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        parts = {} if self.best_by_split is None else {"best_by_split": dict(self.best_by_split)}
        return {"classes": self.classes, "best": self.best, **parts}


@dataclass(frozen=True)
class Trial:
    """A model that was tried, or the reason why it was not.

    ``cost`` is its estimated number of operations on all the data; ``gain_items`` counts the items
    in classes of plain message passing that it splits between different targets.
    """

    model: str
    change: str
    cost: float
    bound: Bound | None = None
    gain_items: int = 0
    skipped: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        if self.bound is None:
            return {"model": self.model, "skipped": self.skipped}
        extras = {"cost": self.cost, "change": self.change, "gain_items": self.gain_items}
        return {"model": self.model, **self.bound.to_dict(), **extras}


@dataclass(frozen=True)
class Finding:
    """Something to know about the data.

    ``items`` holds the user's ids of the first 10,000 of ``count`` items; ``groups`` shows the
    first few as they belong together; ``details`` has figures that depend on the kind.
    """

    kind: Kind
    message: str
    count: int
    items: list[Any]
    groups: list[list[Any]] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Picture:
    """A small graph or neighborhood, with its stable colors and those under the fix."""

    caption: str
    names: list[str]
    edges: list[tuple[int, int]]
    directed: bool
    marked: list[int]
    colors: list[int]
    fixed_colors: list[int] | None


@dataclass(frozen=True)
class Example:
    """Two items that a finding is about, to be drawn side by side."""

    kind: Kind
    pictures: tuple[Picture, ...]
    explanation: str


class Rows(Protocol):
    """Values that can be taken a slice at a time, such as an array."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice, /) -> Array | Sequence[Any]: ...


@dataclass(frozen=True)
class Column:
    """One value an item: ``values`` themselves, or the ``names`` that they index (-1 is none)."""

    title: str
    values: Rows
    names: Sequence[Any] | None = None


@dataclass(frozen=True, repr=False)
class Report:
    """The result of `tellapart.audit`. Print it, show it in a notebook, or export it.

    Attributes
    ----------
    verdict
        A few plain sentences, the most important first.
    task, items, metric
        What is predicted, for how many items, and how it is scored (None without targets).
    depths, stable, stable_depth, enough_depth
        Plain message passing: its bound at depths 0, 1, ... (16 at most) and at unlimited depth;
        the depth at which colors stop changing; and the depth after which no score gains.
    isomorphism, duplicated
        The bound for every equivariant model, and the number of items that have an isomorphic twin.
    alone
        The number of items that are alone in their class under the recommended model.
    models, recommendation, code
        The models that were tried or skipped, the cheapest of the best, and PyG code for it.
    findings, leakage, capacity
        What the checks found.
    skipped
        The checks that did not run, with the reasons.
    """

    verdict: tuple[str, ...]
    task: Level
    items: int
    metric: str | None
    metric_title: str | None
    metric_is_error: bool
    depths: tuple[Bound, ...]
    stable: Bound
    stable_depth: int
    enough_depth: int
    isomorphism: Bound | None
    duplicated: int | None
    alone: int
    models: tuple[Trial, ...]
    recommendation: str
    code: str | None
    findings: tuple[Finding, ...]
    leakage: Mapping[str, Any] | None
    capacity: Mapping[str, Any] | None
    skipped: Mapping[str, str]
    exactness: str
    source: Source
    size: Mapping[str, int | bool]
    examples: tuple[Example, ...]
    columns: tuple[Column, ...]

    def to_dict(self) -> dict[str, Any]:
        """Return what ``tellapart audit --json`` prints. docs/auditing.md lists the keys."""
        isomorphism = self.isomorphism and {
            **self.isomorphism.to_dict(),
            "duplicated": self.duplicated,
        }
        source = {k: v if isinstance(v, str) else list(v) for k, v in asdict(self.source).items()}
        return {
            "schema": SCHEMA,
            "verdict": " ".join(self.verdict),
            "task": self.task,
            "items": self.items,
            "metric": self.metric,
            "depths": [{"depth": d, **bound.to_dict()} for d, bound in enumerate(self.depths)],
            "stable": {"depth": self.stable_depth, **self.stable.to_dict()},
            "enough_depth": self.enough_depth,
            "isomorphism": isomorphism,
            "alone": self.alone,
            **({} if self.leakage is None else {"leakage": dict(self.leakage)}),
            "models": [trial.to_dict() for trial in self.models],
            "recommendation": self.recommendation,
            "code": self.code,
            "findings": [dict(vars(finding)) for finding in self.findings],
            **({} if self.capacity is None else {"capacity": dict(self.capacity)}),
            "skipped": [{"check": name, "reason": why} for name, why in self.skipped.items()],
            "exactness": self.exactness,
            "data": {**source, **self.size},
        }

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """Return one self-contained page, and write it to ``path`` if that is given."""
        from tellapart.reporting.page import render_page

        page = render_page(self)
        if path is not None:
            with atomic_write(path) as stream:
                stream.write(page.encode(errors="replace"))
        return page

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write one row for every item: its id, targets, parts, classes and findings."""
        from tellapart.reporting.spreadsheet import write_columns

        write_columns(path, self.columns)

    def __str__(self) -> str:
        from tellapart.reporting.terminal import render_text

        return render_text(self)

    def __repr__(self) -> str:
        return f"<Report: {self.verdict[0]}>"

    def _repr_html_(self) -> str:
        from tellapart.reporting.page import render_frame

        return render_frame(self)
