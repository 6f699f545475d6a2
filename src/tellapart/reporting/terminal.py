"""The report as plain text. No markup is read, so users' text stays text."""

import shutil
import textwrap

from tellapart.reporting import tables
from tellapart.reporting.report import Report
from tellapart.runtime.files import printable

_WIDEST = 100


def render_text(report: Report, *, bold: bool = False) -> str:
    """Return the verdict, then the evidence. ``bold`` emphasizes with terminal codes."""
    width = max(40, min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST))

    def paragraph(text: str, first: str = "", rest: str = "") -> str:
        return textwrap.fill(
            printable(text),
            width,
            initial_indent=first,
            subsequent_indent=rest or first,
            break_on_hyphens=False,
        )

    def strong(text: str) -> str:
        return f"\x1b[1m{text}\x1b[0m" if bold else text

    lines = [strong(paragraph(report.verdict[0])), *map(paragraph, report.verdict[1:])]

    def section(title: str, body: list[str]) -> None:
        if body:
            lines.extend(["", strong(title), *body])

    note = paragraph(tables.LAYERS_NOTE, "  ")
    section("Plain message passing", [*_aligned(tables.depth_table(report)), note])
    if models := tables.model_table(report):
        section("Models, cheapest first (* recommended)", _aligned(models))
    code = (report.code or "").splitlines()
    section("The fix in PyG", [f"  {printable(line)}".rstrip() for line in code])
    findings = []
    for finding in report.findings:
        findings.append(paragraph(f"{finding.kind}: {finding.message}", "  ", "    "))
        if ids := tables.example_ids(finding):
            findings.append(paragraph(f"For example: {ids}", "    "))
    section("Findings", findings)
    section("Leakage", _aligned(tables.leakage_table(report)) if report.leakage else [])
    for title, sentences in tables.closing_sections(report):
        section(title, [paragraph(sentence, "  ", "    ") for sentence in sentences])
    return "\n".join(lines)


def _aligned(table: tables.Table) -> list[str]:
    rows = [list(map(printable, row)) for row in (table.headings, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  "
        + "  ".join(
            cell.ljust(width) if column < table.labels else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in rows
    ]
