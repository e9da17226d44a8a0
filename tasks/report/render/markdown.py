"""The report as Markdown that stands alone: in a file, in Prefect's UI or on a pull request."""

from collections.abc import Iterable, Iterator, Sequence

from bakeoff.tasks.model.report import ReportData
from bakeoff.tasks.report.blocks import Block, Bullets, Folded, Notice, Paragraph, Section, Statement
from bakeoff.tasks.report.outline import outline
from bakeoff.tasks.report.tables.tables import TextTable
from bakeoff.tasks.report.text.escape import markdown_text
from bakeoff.tasks.report.text.notices import at_most

MAX_BULLETS = 20


def markdown(report: ReportData) -> str:
    return "\n\n".join([f"# {markdown_text(report.name)}", *_rendered(outline(report, "document"))]) + "\n"


def markdown_table(table: TextTable) -> str:
    return _table(table) + "\n"


def _rendered(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Statement(_, finding, support):
                claim, evidence = markdown_text(finding.claim), markdown_text(finding.evidence)
                yield f"**{claim}** {evidence}".rstrip()
                yield from _rendered(support)
            case Section(title, inner):
                yield from (f"## {markdown_text(title)}", *_rendered(inner))
            case Paragraph(text):
                yield markdown_text(text)
            case Bullets(lines):
                yield _bullets(lines)
            case Notice("caution", _, lines):
                yield from (f"> **Caution:** {markdown_text(line)}" for line in at_most(lines, MAX_BULLETS))
            case Notice(_, title, lines):
                yield from (f"**{markdown_text(title)}**", _bullets(lines))
            case Folded(table) | (TextTable() as table):
                yield _table(table)


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {markdown_text(line)}" for line in at_most(lines, MAX_BULLETS))


def _table(table: TextTable) -> str:
    headings = [markdown_text(column.heading) for column in table.columns]
    rule = ["---:" if column.numeric else "---" for column in table.columns]
    rows = [headings, rule, *table.styled_rows(markdown_text, lambda cell: f"**{markdown_text(cell)}**")]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join(filter(None, [f"### {markdown_text(table.title)}", grid, markdown_text(table.note)]))
