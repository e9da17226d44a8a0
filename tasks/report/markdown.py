"""The report as Markdown that stands alone: in a file, in Prefect's UI or on a pull request."""

from collections.abc import Iterator, Sequence

from bakeoff.tasks.report import notices, outline
from bakeoff.tasks.report.answers import Answer, answers
from bakeoff.tasks.report.escape import markdown_text
from bakeoff.tasks.report.method import method_paragraph
from bakeoff.tasks.report.model import Report
from bakeoff.tasks.report.tables import Table
from bakeoff.tasks.report.wording import Finding

MOST_BULLETS = 20


def markdown(report: Report) -> str:
    return "\n\n".join(filter(None, _blocks(report))) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    yield f"# {markdown_text(report.name)}"
    if gate := notices.gate_finding(report):
        yield _finding(gate)
        yield _bullets(notices.gate_failures(report))
    for answer in answers(report):
        yield from _answer(answer)
    yield _bullets(notices.against_run(report))
    yield from _section("Failures", _bullets(notices.failures(report)))
    yield from _section(
        "Warnings", _bullets(notices.untold_cautions(report) + notices.other_warnings(report))
    )
    yield from _section("Checks", *map(_table, outline.gate_tables(report)))
    yield from _section("Across data sets", *map(_table, outline.overall_tables(report)))
    for name, found in outline.exported_tables(report).items():
        yield from _section(f"Evidence on {name}", *map(_table, found))
    paragraph, fits = markdown_text(method_paragraph(report)), notices.fits_line(report)
    run = f"Run {markdown_text(report.run)}. " if report.run else ""
    yield from _section("Method", paragraph, _bullets(notices.decisions(report)), f"{run}{fits}".strip())


def _section(title: str, *blocks: str) -> Iterator[str]:
    if any(blocks):
        yield f"## {markdown_text(title)}"
        yield from blocks


def _finding(finding: Finding) -> str:
    claim = markdown_text(finding.claim)
    return f"**{claim}**: {markdown_text(finding.evidence)}." if finding.evidence else f"**{claim}.**"


def _answer(answer: Answer) -> Iterator[str]:
    yield _finding(answer.finding)
    yield _bullets([str(finding) for finding in answer.details])
    yield from (f"> **Caution:** {markdown_text(caution)}" for caution in answer.cautions)
    yield from map(markdown_text, answer.advice)
    yield markdown_text(" ".join(answer.remarks))


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {markdown_text(line)}" for line in notices.at_most(lines, MOST_BULLETS))


def _table(table: Table) -> str:
    headings = [markdown_text(column.heading) for column in table.columns]
    rule = ["---:" if column.numeric else "---" for column in table.columns]
    rows = [headings, rule, *([markdown_text(cell) for cell in row] for row in table.rows)]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join(filter(None, [f"### {markdown_text(table.title)}", grid, markdown_text(table.note)]))
