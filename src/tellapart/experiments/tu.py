"""Graph classification on a TU data set, under the paper's protocol and under a sound one."""

from pathlib import Path
from typing import Any

import numpy as np

from tellapart.auditing.auditing import audit
from tellapart.experiments import Options, Result, Row, Table
from tellapart.experiments.trained.classification import (
    LAYERS,
    PAPER,
    WALK_LENGTH,
    Classification,
    Schedule,
)
from tellapart.experiments.trained.common import percent
from tellapart.io.reading import read
from tellapart.runtime.arrays import Floats

QUICK = Schedule(folds=10, epochs=32, batches=10, batch_size=64, width=32)

_PUBLISHED = {
    "IMDBBINARY": (71.7, 74.7, 71.6),
    "IMDBMULTI": (46.1, 50.3, 48.6),
    "REDDITBINARY": (87.2, 81.6, 89.8),
    "REDDITMULTI5K": (54.0, 52.4, 55.0),
    "PTC": (63.6, 65.7, 62.5),
    "PROTEINS": (74.2, 74.0, 74.3),
    "MUTAG": (89.3, 89.8, 89.8),
    "NCI1": (74.5, 77.2, 76.3),
}
"""Micro-F1, which is accuracy here, in the order of `MODELS`. Each is the best of six widths.

PTC is the set in GIN's text format. TU's PTC_MR has other graphs, and no published figure.
"""


def run(options: Options) -> Result:
    """Cross-validate the three models on structure alone, beside the bound for each test fold."""
    schedule = PAPER if options.full else QUICK
    assert options.data is not None
    graphs = read(options.data, features="none")
    name = Path(graphs.source.name).stem
    task = Classification(graphs, schedule, options.seed)
    ones, walks = _bounds(task)
    published = _PUBLISHED.get("".join(filter(str.isalnum, name)).upper(), (None,) * 3)
    optimistic, sound, columns = [], [], dict[str, Floats]()
    for (model, curves), given in zip(task.cross_validate().items(), published, strict=True):
        bounds = walks if model.walks else ones
        optimistic.append(_row(model.name, curves.chosen_on_test(), given, bounds))
        sound.append(_row(model.name, curves.chosen_on_validation(), None, bounds))
        columns[model.name] = curves.chosen_on_validation()
    majority = [
        np.mean(task.classes[fold.test] == np.bincount(task.classes[fold.train]).argmax())
        for fold in task.folds
    ]
    sound.append(Row("majority class", percent(float(np.mean(majority)))))
    columns |= {"bound, ones": ones, "bound, closed walks": walks}
    (_, first), *others = columns.items()
    folds = [
        Row(f"fold {fold + 1}", percent(score), None, {key: percent(v[fold]) for key, v in others})
        for fold, score in enumerate(first)
    ]
    return Result(
        f"{name}: {len(graphs):,} graphs, without node or edge labels",
        schedule.describe(options.seed),
        [
            Table("Test accuracy (%), epoch chosen on test scores as in the paper", optimistic),
            Table("Test accuracy (%), epoch chosen on validation scores", sound),
            Table("Each test fold (%), by validation: the proposed model, then the rest", folds),
        ],
        [
            "Both protocols read the same runs, which train on eight folds; the paper's use nine.",
            f"Each run has {schedule.epochs * schedule.batches:,} steps at one width; a published "
            f"figure is the best of six widths, with {PAPER.epochs * PAPER.batches:,} steps each.",
            "A bound is the best accuracy that any such model could have on that test fold.",
        ],
    )


def _row(label: str, scores: Floats, published: float | None, bounds: Floats) -> Row:
    details = {"deviation": percent(scores.std()), "bound": percent(bounds.mean())}
    return Row(label, percent(scores.mean()), published, details)


def _bounds(task: Classification) -> tuple[Floats, Floats]:
    """Return the audit's bound on each test fold, with ones and with closed walks."""
    splits = [fold._asdict() for fold in task.folds]
    report = audit(task.graphs, split=splits, models=f"wl+walks:{WALK_LENGTH}").to_dict()
    (walks,) = [row for row in report["models"] if row["model"] != "wl"]
    return _of_folds(report["depths"][: LAYERS + 1][-1]), _of_folds(walks)


def _of_folds(row: dict[str, Any]) -> Floats:
    return np.array([best for key, best in row["best_by_split"].items() if key.endswith("/test")])
