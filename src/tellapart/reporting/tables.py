"""The report's tables and lists as text cells, shared by the terminal and the page."""

from collections.abc import Iterator
from dataclasses import dataclass

from tellapart.reporting.report import Bound, Finding, Report
from tellapart.reporting.wording import cost_text, counted, id_text, score_text

LAYERS_NOTE = (
    "A row bounds that many layers of GIN, GraphSAGE or GAT; a K-hop filter counts K. "
    "Degree-normalized layers (GCN) see one step further. "
    "Each figure is an upper bound on these items, not a forecast."
)

_SHOWN_IDS = 6
_MOST_PARTS = 4


@dataclass(frozen=True)
class Table:
    """Headings and rows. The first ``labels`` columns are text, and the rest are numbers."""

    headings: list[str]
    rows: list[list[str]]
    labels: int


def depth_table(report: Report) -> Table:
    """Plain message passing at each depth while its classes change, then the two limits."""
    changing = [bound for bound in report.depths if bound.classes < report.stable.classes]
    last = len(changing) if len(changing) < len(report.depths) else report.stable_depth
    rows = [
        [str(depth), str(depth - 1) if depth else "-", *_cells(report, bound)]
        for depth, bound in enumerate(changing)
    ]
    rows.append([f"{last:,}+", f"{max(last - 1, 0):,}+", *_cells(report, report.stable)])
    if report.isomorphism is not None:
        rows.append(["any model", "", *_cells(report, report.isomorphism)])
    return Table(["layers", "GCN layers", *_headings(report)], rows, 2)


def model_table(report: Report) -> Table | None:
    """The models that ran, if any did besides plain message passing."""
    rows = [
        [
            trial.model + (" *" if trial.model == report.recommendation else ""),
            *_cells(report, trial.bound),
            cost_text(trial.cost),
            trial.change,
        ]
        for trial in report.models
        if trial.bound is not None
    ]
    headings = ["model", *_headings(report), "operations", "what changes"]
    return Table(headings, rows, 1) if len(rows) > 1 else None


def leakage_table(report: Report) -> Table:
    """How many test items the training part already holds."""
    counts = {key: n for key, n in (report.leakage or {}).items() if key != "by_split"}
    rows = [[key.replace("_", " "), "-" if n is None else f"{n:,}"] for key, n in counts.items()]
    return Table(["", f"{report.task}s"], rows, 1)


def closing_sections(report: Report) -> list[tuple[str, list[str]]]:
    """The titles and sentences that end the report. Some may have no sentence."""
    return [
        ("Capacity", list((report.capacity or {}).get("summary", ()))),
        ("Skipped", list(_skipped_lines(report))),
        ("How the data was read", [*_reading_lines(report), report.exactness]),
    ]


def _skipped_lines(report: Report) -> Iterator[str]:
    """The checks and models that did not run, one line a reason."""
    by_reason: dict[str, list[str]] = {}
    for trial in report.models:
        if trial.skipped is not None:
            by_reason.setdefault(trial.skipped, []).append(trial.model)
    for check, reason in report.skipped.items():
        yield f"{check}: {reason}"
    for reason, models in by_reason.items():
        more = f" and {len(models) - 4} more" if len(models) > 5 else ""
        yield f"{', '.join(models[:4] if more else models)}{more}: {reason}"


def _reading_lines(report: Report) -> Iterator[str]:
    """How the data was read."""
    source, size = report.source, report.size
    edges = counted(size["edges"], "arc" if size["directed"] else "edge")
    yield (
        f"{source.name} ({source.format}): {counted(size['graphs'], 'graph')}, "
        f"{counted(size['nodes'], 'node')}, {edges}."
    )
    yield f"Features used: {', '.join(source.used) or 'none (structure alone)'}."
    if source.ignored:
        yield f"Ignored: {', '.join(source.ignored)}."
    yield from source.notes


def example_ids(finding: Finding, groups: int = 3) -> str:
    """A few of a finding's items, by the user's ids."""
    shown = finding.groups[:groups] or ([finding.items] if finding.items else [])
    return "; ".join(
        ", ".join(map(id_text, group[:_SHOWN_IDS])) + (", ..." if len(group) > _SHOWN_IDS else "")
        for group in shown
    )


def _parts(report: Report) -> list[str]:
    parts = [name for name in report.stable.best_by_split or () if "/" not in name]
    return sorted(parts, key=lambda name: name != "test")[:_MOST_PARTS] if report.metric else []


def _headings(report: Report) -> list[str]:
    best = [] if report.metric is None else [f"best {report.metric_title}"]
    return ["classes", *best, *_parts(report)]


def _cells(report: Report, bound: Bound) -> list[str]:
    scores = [] if report.metric is None else [bound.best]
    scores += [(bound.best_by_split or {})[part] for part in _parts(report)]
    return [f"{bound.classes:,}", *(score_text(s, report.metric_is_error, 2) for s in scores)]
