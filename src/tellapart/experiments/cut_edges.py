"""The CONGEST paper's Table 3: with resistances given, bridges need no message passing."""

import numpy as np

from tellapart.experiments import Options, Result, Table
from tellapart.experiments.trained.detection import PAPER, QUICK, Detection
from tellapart.features.cuts import bridges
from tellapart.features.resistances import resistance
from tellapart.graphs.generators import random_graphs
from tellapart.nn.graphormer import GraphormerGD


def run(options: Options) -> Result:
    """Learn a threshold on resistance, and train Graphormer-GD, beside two baselines."""
    schedule, graphs = PAPER if options.full else QUICK, random_graphs(seed=options.seed)
    task = Detection(graphs, bridges, of_edges=True, seed=options.seed)
    fits = [task.fit_threshold(resistance, run) for run in range(schedule.runs)]
    at_leaf = (np.diff(task.test.arcs.indptr)[task.test.edges] == 1).any(axis=1)
    rows = [
        task.row("threshold on resistance", [said for said, _ in fits], 100.0),
        task.row("Graphormer-GD", task.fit_transformer(GraphormerGD, schedule), 100.0),
        task.row("an end has degree 1", [at_leaf]),
        task.majority(),
    ]
    learned = ", ".join(f"{threshold:.3f}" for _, threshold in fits)
    return Result(
        "Cut edges of random graphs",
        schedule.describe(graphs, options.seed),
        [Table(task.title("edges"), rows)],
        [
            f"The learned thresholds are {learned}; a bridge has resistance 1.",
            "Graphormer-GD scores an edge from the states of its two ends.",
            "Nearly every bridge here ends at a leaf, so degrees alone do almost as well.",
        ],
    )
