"""The report as one HTML file that opens offline."""

from dataclasses import dataclass
from html import escape

from bakeoff.tasks.report.model import Report
from bakeoff.tasks.report.terminal import summary_text


@dataclass(frozen=True)
class Plot:
    name: str
    svg: str


@dataclass(frozen=True)
class Page:
    html: str
    plots: tuple[Plot, ...]


def report_page(report: Report) -> Page:
    return Page(f'<!doctype html><meta charset="utf-8"><pre>{escape(summary_text(report))}</pre>', ())


def warm_up() -> None:
    import matplotlib.figure  # noqa: F401
