"""The formats that a report is written in, and the files that a run keeps."""

from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING

from bakeoff.tasks.model.messages import InputError, suggest
from bakeoff.tasks.model.report import ReportData
from bakeoff.tasks.privacy.sharing import without_paths
from bakeoff.tasks.report.render.latex import latex, latex_table
from bakeoff.tasks.report.render.markdown import markdown, markdown_table
from bakeoff.tasks.report.render.spreadsheet import spreadsheet
from bakeoff.tasks.report.tables.score_tables import by_dataset

if TYPE_CHECKING:
    from bakeoff.tasks.report.render.page import Page


def _page(report: ReportData) -> "Page":
    from bakeoff.tasks.report.render.page import report_page

    return report_page(without_paths(report))


FORMATS: dict[str, Callable[[ReportData], str]] = {
    "md": lambda report: markdown(without_paths(report)),
    "latex": lambda report: latex(without_paths(report)),
    "csv": spreadsheet,
    "html": lambda report: _page(report).html,
    "json": lambda report: report.model_dump_json(indent=2) + "\n",
}

SUMMARY_FORMATS: dict[str, Callable[[ReportData], str]] = {
    "latex": lambda report: latex_table(by_dataset(report, for_paper=True), report.name),
    "md": lambda report: markdown_table(by_dataset(report, for_paper=True)),
}
"""The formats of the summary: one table of data sets by learners."""


def render(report: ReportData, format: str, summary: bool = False) -> str:
    if format.lower() not in FORMATS:
        raise InputError(f'There is no report format "{format}". {suggest(format, FORMATS)}')
    if summary and format.lower() not in SUMMARY_FORMATS:
        raise InputError(f'The summary table cannot be written as {format}. Use the format "latex" or "md".')
    return (SUMMARY_FORMATS if summary else FORMATS)[format.lower()](report)


def _page_files(report: ReportData) -> dict[str, str]:
    page = _page(report)
    return {"report.html": page.html} | {f"plots/{plot.name}.svg": plot.standalone() for plot in page.plots}


RUN_FILES: dict[str, Callable[[ReportData], dict[str, str]]] = {
    "md": lambda report: {"report.md": render(report, "md")},
    "html": _page_files,
}
"""By format: the files that a run keeps, by their paths within its folder."""


def notebook_html(report: ReportData) -> str:
    """The page in a frame of its own, so that neither it nor the notebook restyles the other."""
    style = "width:100%;height:42rem;border:1px solid #ccc;resize:vertical"
    page = escape(render(report, "html"))
    return f'<iframe sandbox title="bakeoff report" style="{style}" srcdoc="{page}"></iframe>'
