"""The report as one HTML file that opens offline and makes no request."""

from dataclasses import dataclass

import jinja2
from markupsafe import Markup

from bakeoff.tasks.model.report import ReportData
from bakeoff.tasks.report.blocks import plots_in
from bakeoff.tasks.report.outline import outline
from bakeoff.tasks.report.plots.canvas import own_style
from bakeoff.tasks.report.plots.svg import Plot
from bakeoff.tasks.report.text.escape import printable


def _harmless(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("bakeoff.tasks.report.render.templates", "."),
    autoescape=True,
    finalize=_harmless,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["class_name"] = lambda value: type(value).__name__


@dataclass(frozen=True)
class Page:
    html: str
    plots: tuple[Plot, ...]


def report_page(report: ReportData) -> Page:
    with own_style():
        blocks = outline(report, "page")
    html = TEMPLATES.get_template("report.html").render(report=report, blocks=blocks)
    return Page(html, tuple(plots_in(blocks)))
