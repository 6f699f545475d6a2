"""The algebraic paper's Table 1, and its sums on circular skip links. Nothing is trained."""

import numpy as np

from tellapart.experiments import Options, Result, Row, Table
from tellapart.features.filters import diagonal_module
from tellapart.graphs import generators
from tellapart.models.comparing import compare

_TAPS = (10, 1, -1 / 2, 1 / 3, -1 / 4, 1 / 5)
_CSL_TAPS = (0, *((-1) ** (k + 1) / k for k in range(1, 10)))
_PUBLISHED = {
    ("prism", "k33"): ("10.42 (x6)", "1.75 (x6)"),
    ("decalin", "bicyclopentyl"): (
        "7.5 (x4), 7.25 (x4), 5.25 (x2)",
        "7.9 (x4), 7.65 (x4), 5.65 (x2)",
    ),
}
_PUBLISHED_SUMS = (73616, -45968, 1059, -30593, -25345, -26001, -17555, -28543, 16065, -21163)


def run(options: Options) -> Result:
    """Apply the diagonal module with the paper's taps, in a node order that the seed picks."""
    rows = []
    for names, published in _PUBLISHED.items():
        pair = [generators.shuffle(generators.BUILT_IN[name](), options.seed) for name in names]
        verdict = "yes" if compare(pair[0], pair[1], "wl").distinguished else "no"
        for name, graph, expected in zip(names, pair, published, strict=True):
            outputs = np.maximum(diagonal_module(graph, _TAPS), 0).round(2)
            values, counts = np.unique(outputs, return_counts=True)
            text = ", ".join(
                f"{v:g} (x{c})" for v, c in zip(values[::-1], counts[::-1], strict=True)
            )
            rows.append(Row(name, text, expected, {"1-WL separates the pair": verdict}))
    links = generators.csl(copies=1, seed=options.seed)
    sums = diagonal_module(links, _CSL_TAPS).reshape(len(links), -1).sum(axis=1).tolist()
    skips = zip(generators.CSL_SKIPS, sums, _PUBLISHED_SUMS, strict=True)
    return Result(
        "The diagonal module on graphs that 1-WL leaves together",
        {"taps": "10, 1, -1/2, 1/3, -1/4, 1/5", "activation": "ReLU", "seed": options.seed},
        [
            Table("Outputs at the nodes, with how many nodes have each", rows),
            Table(
                "Sum over the nodes of a circular skip link graph",
                [Row(f"skip {skip}", round(total, 2), given) for skip, total, given in skips],
            ),
        ],
        ["The sums use the taps 0, 1, -1/2, ..., 1/9, and no activation."],
    )
