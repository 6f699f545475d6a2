"""The sentences that open a report."""

from collections.abc import Iterator

from tellapart.auditing.scoring import same_score
from tellapart.models.parts import Change
from tellapart.reporting.report import Bound, Report
from tellapart.reporting.wording import agreeing, counted, score_text

_MOSTLY = 0.9


def verdict(report: Report, limited: bool | None) -> tuple[str, ...]:
    """Sum up a report. ``limited`` says if some model could do better; None if that is unknown."""
    scored = report.stable.best is not None
    opening = _scores(report, limited) if scored else _classes(report, limited)
    return (opening, *_remedy(report, limited), *_cautions(report), *report.source.assumptions)


def _scores(report: Report, limited: bool | None) -> str:
    plain = _figure(report, report.stable)
    beyond = "get below" if report.metric_is_error else "pass"
    if limited is None:
        return f"Plain message passing cannot {beyond} {plain}."
    perfect, top = (0 if report.metric_is_error else 1), report.isomorphism
    loss = abs((report.stable.best or 0) - perfect)
    culprit = "duplicates" if report.task == "graph" else "symmetries"
    on_test = _gains_on_test(report)
    if not limited and on_test and top is not None:
        return (
            f"Expressivity limits you on the test part, though not overall. Plain message passing "
            f"cannot {beyond} {plain}, and no model can {beyond} {_figure(report, top)}."
        )
    if limited and on_test is False:
        return (
            "Expressivity limits you overall, but not on the test part: plain message passing can "
            f"reach {plain}."
        )
    if limited and top is not None and abs((top.best or 0) - perfect) > _MOSTLY * loss:
        return (
            f"Expressivity limits you little; {culprit} do. Plain message passing cannot {beyond} "
            f"{plain}, and no model can {beyond} {_figure(report, top)}."
        )
    if limited:
        return f"Expressivity limits you: plain message passing cannot {beyond} {plain}."
    conflicts = [each.count for each in report.findings if each.kind == "label-conflict"]
    if not conflicts or report.stable.best == perfect:
        return f"Expressivity is not your limit: plain message passing can reach {plain}."
    return (
        f"Expressivity is not your limit; {culprit} are. The best that any model can do is "
        f"{plain}: {counted(conflicts[0], report.task)} each have a twin with another target."
    )


def _gains_on_test(report: Report) -> bool | None:
    """Whether some model has a better bound on the test part; None if that is unknown."""
    top, plain = report.isomorphism, report.stable.test
    if top is None or top.test is None or plain is None:
        return None
    return not same_score(top.test, plain)


def _classes(report: Report, limited: bool | None) -> str:
    items, classes = counted(report.items, report.task), counted(report.stable.classes, "class")
    sorts = f"message passing sorts {items} into {classes}"
    if limited is None:
        return f"Plain {sorts}."
    if not limited:
        return f"Expressivity is not your limit: plain {sorts}, and no model finds more."
    most = f", where {report.isomorphism.classes:,} differ" if report.isomorphism else ""
    return f"Expressivity limits you: plain {sorts}{most}."


def _remedy(report: Report, limited: bool | None) -> Iterator[str]:
    fix = next(trial for trial in report.models if trial.model == report.recommendation)
    assert fix.bound is not None
    if fix is report.models[0]:
        depth = report.enough_depth
        yield (
            f"Nothing is gained after {counted(depth, 'layer')}."
            if depth
            else "The input features alone do as well as any number of layers."
        )
        if limited and any(trial.bound for trial in report.models[1:]):
            yield "None of the models that were tried does better."
        elif limited:
            yield "No stronger model was tried."
    else:
        changed = "the architecture" if fix.change == str(Change.ARCHITECTURE) else fix.change
        yield (
            f"The cheapest fix is {fix.model}, which changes {changed} and can reach "
            f"{_figure(report, fix.bound)}. "
            f"The gain rests on {counted(fix.gain_items, report.task)}."
        )
    top = report.isomorphism
    if limited and top is not None and top.best is not None and top.best != fix.bound.best:
        yield f"The bound for any model is {_figure(report, top)}."


def _cautions(report: Report) -> Iterator[str]:
    for kind in ("leakage", "shortcut"):
        if messages := [finding.message for finding in report.findings if finding.kind == kind]:
            yield f"{kind.capitalize()}: {messages[0].partition('. ')[0]}."
    if report.task == "graph" and report.duplicated:
        yield f"{report.duplicated:,} of {counted(report.items, 'graph')} have an isomorphic twin."
    if report.stable.best is not None and report.alone >= _MOSTLY * report.items:
        yield (
            f"Under {report.recommendation}, {report.alone:,} of "
            f"{counted(report.items, report.task)} "
            f"{agreeing(report.alone, 'is alone in its', 'are alone in their')} class, so the "
            "bound is uninformative: memorizing reaches it, and it says nothing about learning."
        )


def _figure(report: Report, bound: Bound) -> str:
    """Write a bound, leading with the test part if there is one."""
    if bound.best is None:
        return counted(bound.classes, "class")
    overall, test = (score_text(s, report.metric_is_error) for s in (bound.best, bound.test))
    if bound.test is None:
        return f"{overall} {report.metric_title}"
    several = any(name.endswith("/test") for name in bound.best_by_split or ())
    part = "the test parts, on average" if several else "the test part"
    return f"{test} {report.metric_title} on {part} ({overall} on all {report.task}s)"
