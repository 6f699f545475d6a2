"""The CONGEST paper's Table 4: with resistances given, cut vertices need only one hop."""

import numpy as np

from tellapart.experiments import Options, Result, Table
from tellapart.experiments.trained.detection import PAPER, QUICK, Detection
from tellapart.features.cuts import cut_vertices
from tellapart.graphs.generators import random_graphs
from tellapart.nn.graphormer import GraphormerGD, TransformerGDEgo


def run(options: Options) -> Result:
    """Train Graphormer-GD and its one-hop variant, beside two baselines."""
    schedule, graphs = PAPER if options.full else QUICK, random_graphs(seed=options.seed)
    task = Detection(graphs, cut_vertices, of_edges=False, seed=options.seed)
    degrees = np.diff(task.test.arcs.indptr)
    holds_leaf = (task.test.adjacency() @ (degrees == 1).astype(float) > 0) & (degrees > 1)
    rows = [
        task.row("Graphormer-GD", task.fit_transformer(GraphormerGD, schedule), 100.0),
        task.row("Transformer-GD-Ego", task.fit_transformer(TransformerGDEgo, schedule), 99.5),
        task.row("a leaf neighbor, and degree above 1", [holds_leaf]),
        task.majority(),
    ]
    return Result(
        "Cut vertices of random graphs",
        schedule.describe(graphs, options.seed),
        [Table(task.title("nodes"), rows)],
        ["Nearly every cut vertex here holds a leaf, so degrees alone do almost as well."],
    )
