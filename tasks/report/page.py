"""The report as one HTML file that opens offline and makes no request."""

from dataclasses import dataclass

import jinja2
import yaml
from markupsafe import Markup

from bakeoff.tasks.report import notices, outline, plots, tables
from bakeoff.tasks.report.answers import Answer, answers, dataset_answer, judged_datasets, told_datasets
from bakeoff.tasks.report.canvas import own_style
from bakeoff.tasks.report.escape import file_stem, printable
from bakeoff.tasks.report.method import method_paragraph
from bakeoff.tasks.report.model import DatasetResult, Report
from bakeoff.tasks.report.svg import Plot
from bakeoff.tasks.report.tables import Table

MOST_PAIRS_WITH_ALL_TESTS = 600


def _harmless(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("bakeoff.tasks.report.templates", "."),
    autoescape=True,
    finalize=_harmless,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class Page:
    html: str
    plots: tuple[Plot, ...]


@dataclass(frozen=True)
class Section:
    """The evidence on one data set, or across them."""

    title: str
    tables: list[Table]
    plots: list[Plot]
    folded: list[Table]
    answer: Answer | None = None
    """Where the top of the page had no room for it."""


def report_page(report: Report) -> Page:
    with own_style():
        overall = _overall_section(report)
        sections = [
            _dataset_section(number, result, report)
            for number, result in enumerate(judged_datasets(report), 1)
        ]
    html = TEMPLATES.get_template("report.html").render(
        report=report,
        answers=answers(report),
        gate=notices.gate_finding(report),
        gate_failures=notices.gate_failures(report),
        against_run=notices.against_run(report),
        failures=notices.failures(report),
        warnings=notices.untold_cautions(report) + notices.other_warnings(report),
        gate_tables=outline.gate_tables(report),
        overall=overall,
        sections=sections,
        method=method_paragraph(report),
        decisions=notices.decisions(report),
        fits=notices.fits_line(report),
        config=_config_lines(report),
    )
    return Page(html, tuple(plot for section in (overall, *sections) if section for plot in section.plots))


def _overall_section(report: Report) -> Section | None:
    if report.overall is None:
        return None
    pairs = report.overall.comparisons
    folded = [tables.tests(pairs, report.alpha)] if pairs else []
    return Section(
        "Across data sets", outline.overall_tables(report), list(plots.overall_plots(report)), folded
    )


def _dataset_section(number: int, result: DatasetResult, report: Report) -> Section:
    prefix = f"{number}-{file_stem(result.name) or 'data'}"
    folded = [tables.advice(result)] if len(result.comparisons) > 1 else []
    if sum(len(other.comparisons) for other in report.datasets) <= MOST_PAIRS_WITH_ALL_TESTS:
        folded.append(tables.tests(result.comparisons, report.alpha, result.design.scheme))
    folded += outline.other_metric_tables(result, report.alpha)
    return Section(
        title=result.name,
        tables=outline.main_tables(result, report.alpha),
        plots=list(plots.dataset_plots(prefix, result, report)),
        folded=[table for table in folded if table.rows],
        answer=None if told_datasets(report) else dataset_answer(result, report),
    )


def _config_lines(report: Report) -> list[str]:
    config = report.provenance.config
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True).splitlines() if config else []
