"""``tellapart audit``."""

import json as json_module
import sys
from pathlib import Path
from typing import Annotated, Literal, get_args

from cyclopts import Parameter

import tellapart as ta
from tellapart.auditing.budgets import DEFAULT_BUDGET
from tellapart.cli.options import DataOptions, TargetOptions
from tellapart.cli.paths import Paths
from tellapart.runtime.errors import InputError, require_choice
from tellapart.runtime.files import require_not_input

_FOUND = 1
_Several = Annotated[list[str] | None, Parameter(consume_multiple=True)]


def run(
    data: Paths,
    /,
    *,
    metric: str | None = None,
    models: _Several = None,
    budget: float = DEFAULT_BUDGET,
    direction: Literal["both", "incoming"] = "both",
    width: int | None = None,
    precision: int | None = None,
    seed: int = 0,
    json: bool = False,
    html: Path | None = None,
    csv: Path | None = None,
    fail_on: _Several = None,
    scheduler: str | None = None,
    targets: TargetOptions = TargetOptions(),  # noqa: B008 (it is frozen)
    options: DataOptions = DataOptions(),  # noqa: B008
) -> int:
    """Find what limits a GNN on a data set, and the cheapest way past it.

    Example: tellapart audit edges.txt --targets labels.csv --html report.html

    --targets also takes the built-in bridges, cut-vertices and triangles.

    Parameters
    ----------
    data
        Files, folders, - for standard input, or a built-in set such as csl. Large files with one
        graph a line are streamed.
    metric
        accuracy, roc-auc, f1, average-precision, hits@K, mae or rmse. By default, accuracy for
        text or whole numbers and mae otherwise.
    models
        Run exactly these, as in wl+walks:8,2-fwl, instead of searching.
    budget
        The estimated operations, about a nanosecond each, that the search may spend.
    direction
        Whether a node sees its arcs both in and out, or only what a plain PyG layer receives.
    width
        A layer's width. With --precision, check whether it can carry a WL step.
    precision
        The bits of each number in a layer.
    seed
        Draws sampled links and the probes' held-out items.
    json
        Print the report as JSON.
    html
        Also write the report as one self-contained page.
    csv
        Also write one row for every item.
    fail_on
        Exit with status 1 on a finding of these kinds: collision, label-conflict, duplicate,
        leakage, shortcut.
    scheduler
        Run on the Dask cluster with this scheduler, such as tcp://127.0.0.1:8786.
    """
    from tellapart.reporting.report import Kind
    from tellapart.reporting.terminal import render_text

    fatal = [kind.strip() for listed in fail_on or () for kind in listed.split(",")]
    for kind in fatal:
        require_choice("kind of finding", kind, get_args(Kind))
    for output in filter(None, (html, csv)):
        require_not_input(output, (*data, targets.targets, *(targets.split or ())))
        if not output.parent.is_dir():  # Say so now, rather than after an audit of hours.
            raise InputError(f"{output}: cannot write, as there is no folder {output.parent}")
    report = ta.audit(
        data,
        metric=metric,
        models=models,
        budget=budget,
        direction=direction,
        width=width,
        precision=precision,
        seed=seed,
        executor=scheduler or "processes",
        **targets.keywords(),
        **options.keywords(),
    )
    if html is not None:
        report.to_html(html)
    if csv is not None:
        report.to_csv(csv)
    if json:
        print(json_module.dumps(report.to_dict(), allow_nan=False))
    else:
        print(render_text(report, bold=sys.stdout.isatty()))
    return _FOUND if any(finding.kind in fatal for finding in report.findings) else 0
