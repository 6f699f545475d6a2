"""`Options`: what the caller chose, in the form that every reader and converter takes."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from tellapart.graphs.annotations import Level
from tellapart.graphs.building import Features
from tellapart.graphs.labels import Field, Labels
from tellapart.runtime.arrays import Array

Names: TypeAlias = str | int | Sequence[str | int] | None
"""One attribute or column, or several. A number counts columns from 1."""

_SEVERAL = frozenset({"node_attr", "edge_attr", "columns", "target_columns", "split_columns"})


@dataclass(slots=True)  # Never changed, but a frozen one takes longer to make than a molecule.
class Options:
    """The options of `tellapart.read` and `tellapart.as_graphs`, which describe them.

    ``has_targets`` says that targets are given apart from the data, so a reader guesses none.
    """

    format: str | None = None
    features: Features = "all"
    node_attr: tuple[Any, ...] = ()
    edge_attr: tuple[Any, ...] = ()
    weight: Any = None
    directed: bool | None = None
    multigraph: bool = False
    num_nodes: int | None = None
    columns: tuple[Any, ...] = ()
    header: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    id_column: Any = None
    target_columns: tuple[Any, ...] = ()
    split_columns: tuple[Any, ...] = ()
    task: Level | None = None
    has_targets: bool = False

    @staticmethod
    def of(**keywords: Any) -> "Options":
        """Gather the keywords of a public function, which takes one name where several may be."""
        for key in keywords.keys() & _SEVERAL:
            keywords[key] = as_names(keywords[key])
        return Options(**keywords)

    @property
    def edge_names(self) -> tuple[Any, ...]:
        """The chosen edge attributes, with the weight among them."""
        if self.weight is None or self.weight in self.edge_attr:
            return self.edge_attr
        return (*self.edge_attr, self.weight)

    def is_weight(self, name: Hashable) -> bool:
        """Whether a chosen edge attribute holds the weights."""
        return bool(name == ("weight" if self.weight is None else self.weight))

    def field(
        self, name: object, values: Array | Sequence[Any] | Labels, weight: bool = False
    ) -> Field:
        """Wrap a feature whose input does not say whether it is real-valued."""
        if weight and self.weight is None and isinstance(values, list):
            weight = str not in set(map(type, values))  # Text that is only named so is a label.
        real = weight or (self.features == "labels" and _has_fractions(values))
        return Field(str(name), values, real, weight)


def as_names(names: Any) -> tuple[Any, ...]:
    """Return none, one or several names as a tuple."""
    if names is None:
        return ()
    return tuple(names) if isinstance(names, list | tuple) else (names,)


def _has_fractions(values: Any) -> bool:
    if isinstance(values, Labels):
        values = values.values()
    if hasattr(values, "dtype") and not isinstance(values, np.ndarray):
        values = values.tolist()
    if isinstance(values, np.ndarray) and values.dtype != object:
        return values.dtype.kind == "f" and bool((np.floor(values) < values).any())
    if isinstance(values, list | tuple | np.ndarray):
        return any(map(_has_fractions, values))
    return isinstance(values, float) and values % 1 > 0
