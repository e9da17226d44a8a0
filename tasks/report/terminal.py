"""The summary that a command prints."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, JustifyMethod, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from bakeoff.tasks.report import notices, rank_tables, tables, wording
from bakeoff.tasks.report.answers import Answer, answers, told_datasets
from bakeoff.tasks.report.escape import printable
from bakeoff.tasks.report.model import Report

MOST_LINES_OF_A_KIND = 6
MOST_ROWS_ACROSS = 8
MOST_COLUMNS_ACROSS = 6
WIDEST_TABLE = 240
LEAST_FOR_NAMES = 12

_FILES = {"html": "Report", "json": "JSON", "scores": "Scores"}


def render_terminal(report: Report) -> RenderableType:
    """All but the warnings of ``render_warnings``. Print it with ``soft_wrap=True``."""
    return spaced(_paragraphs(report))


def render_warnings(report: Report) -> RenderableType:
    """The warnings that the summary does not show beside a verdict. With none, it prints nothing."""
    return Group(*(Prose(line(text, "warning: ", "yellow")) for text in notices.other_warnings(report)))


def summary_text(report: Report) -> str:
    """The summary and the warnings, as plain text."""
    text = io.StringIO()
    console = Console(file=text, color_system=None, force_jupyter=False)
    console.print(render_terminal(report), render_warnings(report), soft_wrap=True)
    return "\n".join(row.rstrip() for row in text.getvalue().splitlines())


def line(text: str, label: str = "", style: str = "") -> Text:
    """Text that is never read as markup. The style goes to the label, if there is one."""
    return Text.assemble((label, style), printable(text)) if label else Text(printable(text), style)


def spaced(paragraphs: Iterable[list[RenderableType]]) -> RenderableType:
    parts = [part for paragraph in paragraphs if paragraph for part in (Text(), *paragraph)]
    return Group(*parts[1:])


@dataclass(frozen=True)
class Prose:
    """A sentence: wrapped between words on a terminal, and on one line for a pipe to search."""

    text: Text

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if not console.is_terminal:
            yield self.text
            return
        for number, row in enumerate(self.text.wrap(console, options.max_width - 2)):
            row.rstrip()
            yield Text("  ") + row if number else row


@dataclass(frozen=True)
class Grid:
    """A table that fits a terminal, and is as wide as it needs for a pipe."""

    table: tables.Table

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        widths = [max(map(cell_len, [column.heading, *column.cells])) for column in self.table.columns]
        # The names in the first column give way first, while they have some room.
        rigid = sum(width + 2 for width in widths[1:]) + LEAST_FOR_NAMES <= options.max_width
        for at, column in enumerate(self.table.columns):
            side: JustifyMethod = "right" if column.numeric else "left"
            drawn.add_column(line(column.heading), justify=side, overflow="fold", no_wrap=rigid and at > 0)
        for row in self.table.rows:
            drawn.add_row(*map(line, row))
        yield from console.render(
            drawn, options if console.is_terminal else options.update_width(WIDEST_TABLE)
        )


def _lines(texts: list[str], label: str = "", style: str = "") -> list[RenderableType]:
    return [Prose(line(text, label, style)) for text in notices.at_most(texts, MOST_LINES_OF_A_KIND)]


def _paragraphs(report: Report) -> Iterator[list[RenderableType]]:
    for position, answer in enumerate(answers(report)):
        verdict: list[RenderableType] = [Prose(line(str(answer.finding), style="bold"))]
        verdict += [Prose(line(str(finding), "- ")) for finding in answer.details]
        cautions = list(answer.cautions)
        if position == 0:
            verdict += _lines(notices.failures(report), "failure: ", "bold red")
            cautions += notices.untold_cautions(report)
        yield verdict + _lines(cautions, "caution: ", "yellow")
        yield _scores(answer, report)
        yield _lines([*answer.advice, *answer.remarks])
    yield _lines(notices.against_run(report))
    if gate := notices.gate_finding(report):
        style = "bold green" if report.gate and report.gate.passed else "bold red"
        yield [Prose(line(str(gate), style=style)), *_lines(notices.gate_failures(report), "- ")]
    yield _lines(notices.decisions(report), "note: ", "dim")
    fits = notices.fits_line(report)
    files = [
        line(report.files[key], f"{name}: ", "dim") for key, name in _FILES.items() if key in report.files
    ]
    yield [*_lines([fits] if fits else []), *files]


def _scores(answer: Answer, report: Report) -> list[RenderableType]:
    if (result := answer.result) is None:
        assert report.overall is not None
        ranks = Grid(rank_tables.ranks(report.overall, report.alpha))
        by_dataset = rank_tables.scores_by_dataset(report)
        small = len(by_dataset.rows) <= MOST_ROWS_ACROSS and len(by_dataset.columns) <= MOST_COLUMNS_ACROSS
        if told_datasets(report) or not small:
            return [ranks]
        return [ranks, Text(), line(by_dataset.title), Grid(by_dataset)]
    table = tables.estimates(result, report.alpha, wording.contestant(result))
    scores: list[RenderableType] = [Grid(tables.with_verdicts(table, result, report.baseline))]
    scores += _lines([table.note] if table.note else [])
    if len(result.estimates) == 1 and result.estimates[0].intervals:
        scores += [Text(), Grid(tables.intervals(result, report.alpha))]
    return scores
