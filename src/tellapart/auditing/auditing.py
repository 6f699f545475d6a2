"""The public `audit`: it runs each check, and fills a `Report`."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, get_args

from tellapart import congest
from tellapart.auditing import budgets, collisions
from tellapart.auditing.budgets import DEFAULT_BUDGET, OVER_BUDGET
from tellapart.auditing.candidates import Candidate, default_candidates, named_candidates
from tellapart.auditing.classes import Classes, ExactClasses
from tellapart.auditing.columns import item_columns
from tellapart.auditing.depths import depth_rows, enough_depth
from tellapart.auditing.examples import examples
from tellapart.auditing.known_targets import KnownTarget, known_target
from tellapart.auditing.leakage import check_leakage, check_left_in
from tellapart.auditing.loading import load_task, open_task
from tellapart.auditing.metrics import metric_named
from tellapart.auditing.partitions import shared
from tellapart.auditing.scoring import Scorer
from tellapart.auditing.search import Search
from tellapart.auditing.shortcuts import ShortcutCheck, default_steps
from tellapart.auditing.snippets import code_for
from tellapart.auditing.streamed import HashedClasses, StreamedTask
from tellapart.auditing.tasks import Task
from tellapart.auditing.verdict import verdict
from tellapart.graphs.annotations import Level, Source
from tellapart.models.model import Model
from tellapart.refinement.relations import Direction
from tellapart.reporting.report import Report
from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import InputError, require_choice, require_count
from tellapart.runtime.limits import work_limit
from tellapart.streaming.stream import is_paths


def audit(
    graphs: Any,
    targets: Any = None,
    task: Level | None = None,
    split: Any = None,
    *,
    metric: str | None = None,
    models: str | Model | Iterable[str | Model] | None = None,
    budget: float = DEFAULT_BUDGET,
    direction: Direction = "both",
    width: int | None = None,
    precision: int | None = None,
    seed: int = 0,
    executor: Any = None,
    **options: Any,
) -> Report:
    """Find what limits a GNN on a data set, and the cheapest way past it.

    The report gives the best score that message passing can reach at each depth, and that any
    equivariant model can; the cheapest model that closes the gap; and collisions, label conflicts,
    duplicates, leakage and shortcuts. Each score is an upper bound on these items, not a forecast.

    Parameters
    ----------
    graphs
        Anything that `as_graphs` takes. Large files of graph6, sparse6, digraph6 or SMILES are
        streamed for a graph task: memory then holds the graphs that collide, and any targets.
    targets
        An array, a mapping by id or a file, with NaN or None where missing and a column a task; or
        ``"bridges"``, ``"cut-vertices"`` or ``"triangles"``. By default, those of the data.
    task
        ``"graph"``, ``"node"``, ``"edge"`` or ``"link"``. By default, what the targets belong to,
        or else the nodes of one graph or the graphs of a set.
    split
        A dict of indices or masks for ``train``, ``valid`` and ``test``, a part name for each item,
        a file, or a list of these for several splits. By default, those of the data.
    metric
        ``accuracy``, ``roc-auc``, ``f1``, ``average-precision``, ``hits@K``, ``mae`` or ``rmse``.
        By default, accuracy for text or whole numbers and MAE otherwise.
    models
        Run exactly these, and probe their steps for shortcuts, instead of searching.
    budget
        The estimated operations (about a nanosecond each) that the search may spend.
    direction
        As in `refine`.
    width, precision
        A layer's width and the bits of each number, to check its capacity.
    seed
        Draws sampled links and the probes' held-out items.
    executor
        Stream the files, whatever their size, on this executor or Dask client, as in
        `tellapart.streaming.fingerprints`.
    options
        For paths, the other options of `read`, such as ``format`` or ``target_columns``.

    Examples
    --------
    >>> import tellapart as ta
    >>> report = ta.audit("csl")
    >>> report.stable.best, report.recommendation
    (0.1, 'wl+walks:8')
    """
    seed = require_count("seed", seed)
    if not isinstance(budget, int | float) or not budget >= 0:
        raise InputError(f"budget must be a number of operations, such as 1e10, not {budget!r}")
    require_choice("direction", direction, get_args(Direction))
    if (width is None) != (precision is None):
        raise InputError("capacity needs both a width and a precision, such as 64 and 32")
    named = None if models is None else named_candidates(models)
    chosen_metric = None if metric is None else metric_named(metric)
    with ExitStack() as stack:
        if is_paths(graphs):
            items, left_in = open_task(
                graphs,
                targets,
                task,
                split,
                seed,
                direction=direction,
                needs_graphs=width is not None,
                executor=executor,
                keywords=options,
                stack=stack,
            )
        elif executor is not None or options:
            unused = next(iter(options), "executor")
            raise InputError(f"the option {unused} needs a path: these graphs are in memory")
        else:
            items, left_in = load_task(graphs, targets, task, split, seed)
        extras = [extra for each in named or () for extra in each.extras]
        if extras and not items.of_pairs:
            raise InputError(f"{extras[0].name} is for edge and link tasks, not for {items.level}s")
        return _report(
            items,
            left_in,
            named=named,
            scorer=Scorer(items.targets, items.splits, chosen_metric),
            capacity=_capacity(items, width, precision),
            known=known_target(targets),
            budget=budget,
            direction=direction,
            seed=seed,
        )


def _report(
    whole: Task,
    left_in: Array,
    *,
    named: list[Candidate] | None,
    scorer: Scorer,
    capacity: dict[str, Any] | None,
    known: KnownTarget | None,
    budget: float,
    direction: Direction,
    seed: int,
) -> Report:
    classes, skipped = _classes(whole, scorer, direction, budget), dict[str, str]()
    held, plain, orbits = classes.task, classes.plain, classes.orbits
    stable = classes.scorer.bound(plain)
    depths = depth_rows(classes, stable)
    if orbits is None:
        skipped["isomorphism"] = OVER_BUDGET

    search = Search(whole, classes, stable, direction)
    limited = search.can_gain
    if named is not None:
        search.run_all(named)
    elif limited:
        search.run_within(budget, default_candidates(whole))
    else:
        skipped["stronger models"] = "plain message passing reaches the bound for any model"
    fix = search.best

    duplicates = collisions.duplicate_nodes(held)
    alike = list(collisions.check_collisions(held, plain, orbits))
    leakage, leaks = check_leakage(whole, held, plain, orbits, duplicates)
    if leakage is None:
        skipped["leakage"] = "there is no split with train and test parts (--split)"
    flagged = [
        *alike,
        *collisions.check_duplicate_nodes(duplicates),
        *leaks,
        *check_left_in(held, left_in),
    ]

    probes = ShortcutCheck(whole, seed, known.cost_class if known else None)
    steps = [s for each in named or [fix.candidate] for s in each.parts]
    shortcuts = (
        probes.run([*steps, *default_steps(whole)], budgets.for_shortcuts(budget))
        if named is None
        else probes.run(steps, work_limit())
    )

    partitions = {"wl": plain, str(fix.candidate): fix.classes, "iso": orbits}
    report = Report(
        verdict=(),
        task=whole.level,
        items=len(whole),
        metric=scorer.metric.name if scorer.metric else None,
        metric_title=scorer.metric.title if scorer.metric else None,
        metric_is_error=scorer.metric is not None and scorer.metric.is_error,
        depths=tuple(depths),
        stable=stable,
        stable_depth=classes.depth,
        enough_depth=enough_depth(classes, depths, stable),
        isomorphism=None if orbits is None else search.ceiling,
        duplicated=None if orbits is None else int(shared(orbits).sum()),
        alone=len(whole) - int(shared(fix.classes).sum()),
        models=tuple(search.trials),
        recommendation=str(fix.candidate),
        code=code_for(fix.candidate),
        findings=(*(each.finding(held) for each in flagged), *shortcuts),
        leakage=leakage,
        capacity=capacity,
        skipped=skipped | probes.skipped,
        exactness=_exactness(classes, search.error),
        source=_source(whole, direction),
        size={name: getattr(whole.size, name) for name in ("graphs", "nodes", "edges", "directed")},
        examples=tuple(examples(classes, alike, search)),
        columns=tuple(item_columns(whole, classes.positions, partitions, flagged)),
    )
    unknown = orbits is None and limited and fix.outcome is None
    return replace(report, verdict=verdict(report, None if unknown else limited))


def _capacity(task: Task, width: int | None, precision: int | None) -> dict[str, Any] | None:
    if width is None or precision is None:
        return None
    capacity = congest.capacity(task.graphs, width=width, precision=precision)
    return {**capacity.to_dict(), "summary": capacity.sentences()}


def _classes(task: Task, scorer: Scorer, direction: Direction, budget: float) -> Classes:
    work = budgets.for_isomorphism(budget)
    if isinstance(task, StreamedTask):
        return HashedClasses(task, scorer, work)
    return ExactClasses(task, scorer, direction, work)


def _exactness(classes: Classes, error: float) -> str:
    if not error:
        return classes.exactness or "All classes are exact."
    return (
        f"{classes.exactness or 'The classes of wl and of isomorphism are exact.'} Those of "
        f"stronger models may be too few, with a chance below {error:.1g} for all together."
    )


def _source(task: Task, direction: Direction) -> Source:
    source, added = task.graphs.source, []
    if task.size.directed and direction == "both":
        added.append(
            "The graph is directed, and the bounds let a model see arcs both in and out "
            "(--direction incoming is what a plain PyG layer sees)."
        )
    if task.of_pairs and not task.graphs.directed:
        added.append("The bounds assume a decoder that treats the two ends alike.")
    return replace(source, assumptions=(*source.assumptions, *added))
