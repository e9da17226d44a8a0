"""The formats that a report is written in, and the files that a run keeps."""

from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING

from bakeoff.tasks.model.errors import InputError, suggest
from bakeoff.tasks.model.report import Report
from bakeoff.tasks.report.latex import latex
from bakeoff.tasks.report.markdown import markdown
from bakeoff.tasks.report.sharing import without_paths
from bakeoff.tasks.report.spreadsheet import spreadsheet

if TYPE_CHECKING:
    from bakeoff.tasks.report.page import Page


def _page(report: Report) -> "Page":
    from bakeoff.tasks.report.page import report_page  # matplotlib takes half a second to import

    return report_page(without_paths(report))


FORMATS: dict[str, Callable[[Report], str]] = {
    "md": lambda report: markdown(without_paths(report)),
    "latex": lambda report: latex(without_paths(report)),
    "csv": spreadsheet,
    "html": lambda report: _page(report).html,
    "json": lambda report: report.model_dump_json(indent=2) + "\n",
}


def render(report: Report, format: str) -> str:
    if format.lower() not in FORMATS:
        raise InputError(f'There is no report format "{format}". {suggest(format, FORMATS)}')
    return FORMATS[format.lower()](report)


def render_files(report: Report) -> dict[str, bytes]:
    """The Markdown, the page and its plots, by path within the run's folder."""
    drawn = _page(report)
    texts = {"report.md": render(report, "md"), "report.html": drawn.html}
    texts |= {f"plots/{plot.name}.svg": plot.standalone() for plot in drawn.plots}
    return {path: text.encode() for path, text in texts.items()}


def notebook_html(report: Report) -> str:
    """The page in a frame of its own, so that neither it nor the notebook restyles the other."""
    style = "width:100%;height:42rem;border:1px solid #ccc;resize:vertical"
    page = escape(render(report, "html"))
    return f'<iframe sandbox title="bakeoff report" style="{style}" srcdoc="{page}"></iframe>'


def warm_up() -> None:
    """Do the page's slow imports and load its fonts and templates. It is safe in a thread."""
    from bakeoff.tasks.report.page import TEMPLATES

    for name in TEMPLATES.list_templates(extensions=["html", "css"]):
        TEMPLATES.get_template(name)
