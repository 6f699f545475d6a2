"""Training on circular skip links: chance with ones, and all right with closed walks."""

from tellapart.experiments import Options, Result, Row, Table
from tellapart.experiments.trained.classification import MODELS, PAPER, Classification, Schedule
from tellapart.experiments.trained.common import percent
from tellapart.graphs.generators import csl
from tellapart.nn.quantizing import quantize
from tellapart.runtime.progress import Progress

QUICK = Schedule(folds=5, epochs=60, batches=10, batch_size=64, width=32)
_PUBLISHED = (100.0, 10.0, 100.0)
_PRECISIONS = (8, 12, 16)


def run(options: Options) -> Result:
    """Cross-validate the three models, then run a trained one in the RL-CONGEST engine."""
    schedule = PAPER if options.full else QUICK
    task = Classification(csl(seed=options.seed), schedule, options.seed)
    rows = []
    for (model, curves), published in zip(task.cross_validate().items(), _PUBLISHED, strict=True):
        scores = curves.chosen_on_validation()
        details = {
            "worst fold": percent(scores.min()),
            "epoch chosen on test": percent(curves.chosen_on_test().mean()),
        }
        rows.append(Row(model.name, percent(scores.mean()), published, details))
    return Result(
        "Circular skip links: 150 graphs, 10 classes, all alike to 1-WL",
        schedule.describe(options.seed),
        [
            Table("Test accuracy (%), with the epoch chosen on validation scores", rows),
            Table("The proposed model in the engine: predictions that agree (%)", _in_engine(task)),
        ],
    )


def _in_engine(task: Classification) -> list[Row]:
    with Progress("Training", task.schedule.epochs) as progress:
        model, _ = task.train(MODELS[0], 0, progress)
    train, test = task.batch(task.folds[0].train), task.batch(task.folds[0].test)
    rows = []
    for precision in _PRECISIONS:
        result = quantize(model, train, precision=precision).run(test)
        details = {
            "score error": float(f"{result.error:.2g}"),
            "rounds": result.rounds,
            "bits an edge": result.max_edge_bits,
        }
        rows.append(Row(f"{precision}-bit words", percent(result.share), None, details))
    return rows
