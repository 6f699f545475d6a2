"""Columns as `Targets`: one task a column, and one item a row."""

from collections.abc import Sequence

import numpy as np

from tellapart.graphs.annotations import Level, Targets
from tellapart.graphs.labels import Labels
from tellapart.io.tables.columns import Columns, is_missing
from tellapart.io.tables.vocabulary import is_number, shown
from tellapart.runtime.arrays import Floats

_MANY_NUMBERS = 30


def targets_of_columns(table: Columns, columns: Sequence[int], level: Level) -> Targets:
    """Return one task for each column. Text names classes, which are numbered in sorted order."""
    tasks = [_task(table, column) for column in columns]
    return Targets(
        level,
        np.stack([values for values, _ in tasks], axis=1),
        tuple(
            table.name(column) if table.names or len(columns) > 1 else "target"
            for column in columns
        ),
        tuple(classes for _, classes in tasks),
    )


def _class_name(value: object) -> str:
    """Return a class as text. Programs differ in the case in which they save true and false."""
    text = str(value)
    return text.capitalize() if text.lower() in ("true", "false") else text


def _task(table: Columns, column: int) -> tuple[Floats, tuple[str, ...] | None]:
    values = table.values(column)
    if not isinstance(values, Labels):
        if (infinite := np.isinf(values)).any():
            raise table.error(
                "a target is infinite: leave it empty if it is missing", int(infinite.argmax())
            )
        if (
            values.dtype.kind == "f"
            or int(np.abs(values.astype(np.float64)).max(initial=0)) < 2**53
        ):
            return values.astype(np.float64), None
        values = Labels.of(values)
    texts = [None if is_missing(value) else _class_name(value) for value in values.values()]
    classes = sorted({text for text in texts if text is not None})
    strays = [text for text in classes if not is_number(text)]
    if strays and len(classes) > _MANY_NUMBERS * len(strays):
        raise table.error(
            f"expected a number, as in the other rows, not {shown(strays[0])}: "
            "leave a target empty if it is missing",
            int((values.codes == texts.index(strays[0])).argmax()),
        )
    numbers = {text: float(number) for number, text in enumerate(classes)}
    return np.array([numbers.get(text or "", np.nan) for text in texts])[values.codes], tuple(
        classes
    )
