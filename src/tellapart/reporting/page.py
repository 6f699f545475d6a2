"""The report as one self-contained HTML page: no script, no request, every value escaped."""

import html
from functools import cache

import jinja2

from tellapart.reporting import drawing, tables
from tellapart.reporting.report import Report


def render_page(report: Report) -> str:
    """Return the page."""
    return _template().render(report=report, tables=tables, drawing=drawing)


def render_frame(report: Report) -> str:
    """Return the page in a frame, so that its style and a notebook's do not mix."""
    return (
        '<iframe title="tellapart audit" sandbox style="width:100%;height:44rem;border:0" '
        f'srcdoc="{html.escape(render_page(report))}"></iframe>'
    )


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("tellapart.reporting", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html")
