"""The summary that a command prints."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, JustifyMethod, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from bakeoff.tasks.model.report import ReportData
from bakeoff.tasks.report.blocks import Block, Bullets, Notice, Paragraph, Statement
from bakeoff.tasks.report.outline import outline
from bakeoff.tasks.report.tables import tables
from bakeoff.tasks.report.text import notices
from bakeoff.tasks.report.text.escape import printable

MAX_BULLETS = 8
MAX_LINES_OF_A_KIND = 6
MAX_TABLE_WIDTH = 240
MIN_NAME_WIDTH = 12

_STATEMENT_STYLES = {"passed": "bold green", "failure": "bold red"}
_LABEL_STYLES = {"failure": "bold red", "caution": "yellow", "note": "dim"}


def render_terminal(report: ReportData) -> RenderableType:
    """All but the warnings of ``render_warnings``. Print it with ``soft_wrap=True``."""
    return spaced(_paragraphs(report))


def render_warnings(report: ReportData) -> RenderableType:
    """The warnings that the summary does not show beside a verdict. With none, it prints nothing."""
    return Group(*(Prose(line(text, "warning: ", "yellow")) for text in notices.other_warnings(report)))


def summary_text(report: ReportData) -> str:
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
class RichTable:
    """A table that fits a terminal, and is as wide as it needs for a pipe."""

    table: tables.TextTable

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        widths = [max(map(cell_len, [column.heading, *column.cells])) for column in self.table.columns]
        # Wrap only the names in the first column, unless that would leave them too little room.
        rigid = sum(width + 2 for width in widths[1:]) + MIN_NAME_WIDTH <= options.max_width
        for at, column in enumerate(self.table.columns):
            side: JustifyMethod = "right" if column.numeric else "left"
            drawn.add_column(line(column.heading), justify=side, overflow="fold", no_wrap=rigid and at > 0)
        for row in self.table.styled_rows(line, lambda text: line(text, style="bold")):
            drawn.add_row(*row)
        yield from console.render(
            drawn, options if console.is_terminal else options.update_width(MAX_TABLE_WIDTH)
        )


def _paragraphs(report: ReportData) -> Iterator[list[RenderableType]]:
    for block in outline(report, "terminal"):
        yield list(_rendered(block))
    yield (
        [line(path, "Report: ", "dim")]
        if (path := report.files.get("html") or report.files.get("json"))
        else []
    )


def _rendered(block: Block) -> Iterator[RenderableType]:
    match block:
        case Statement(kind, finding, support):
            opening = line(str(finding))
            opening.stylize(_STATEMENT_STYLES.get(kind, "bold"), 0, len(printable(finding.claim)))
            yield Prose(opening)
            for before, inner in pairwise([block, *support]):
                if isinstance(before, tables.TextTable) or isinstance(inner, tables.TextTable):
                    yield Text()
                yield from _rendered(inner)
        case Paragraph(text):
            yield Prose(line(text))
        case Bullets(lines):
            yield from (Prose(line(text, "- ")) for text in notices.at_most(lines, MAX_BULLETS))
        case Notice(kind, _, lines):
            label = f"{kind}: " if kind in _LABEL_STYLES else ""
            for text in notices.at_most(lines, MAX_LINES_OF_A_KIND):
                yield Prose(line(text, label, _LABEL_STYLES.get(kind, "")))
        case tables.TextTable():
            yield RichTable(block)
