"""The report as LaTeX, to paste or ``\\input`` into a paper."""

from collections.abc import Iterable, Iterator

from bakeoff.tasks.report import notices, outline
from bakeoff.tasks.report.answers import answers
from bakeoff.tasks.report.escape import latex_text
from bakeoff.tasks.report.method import method_paragraph
from bakeoff.tasks.report.model import Report
from bakeoff.tasks.report.tables import Table

ROWS_A_PAGE = 36

_PACKAGES = r"% Needs \usepackage{booktabs,graphicx}. Names in other scripts need XeLaTeX or LuaLaTeX."


def latex(report: Report) -> str:
    return "\n\n".join([_PACKAGES, *_blocks(report)]) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    for answer in answers(report):
        sentences = [answer.finding, *answer.details, *answer.cautions, *answer.advice, *answer.remarks]
        yield latex_text(" ".join(map(str, sentences)))
    gate = [str(finding)] if (finding := notices.gate_finding(report)) else []
    warnings = notices.untold_cautions(report) + notices.other_warnings(report)
    yield from map(latex_text, [*gate, *notices.against_run(report), *notices.failures(report), *warnings])
    for table in outline.gate_tables(report) + outline.overall_tables(report):
        yield from _floats(table, report.name)
    for name, found in outline.exported_tables(report).items():
        yield from (part for table in found for part in _floats(table, name))
    yield latex_text(method_paragraph(report))


def _floats(table: Table, subject: str) -> Iterator[str]:
    """The table in parts that fit a page."""
    rows = table.rows
    for start in range(0, len(rows), ROWS_A_PAGE):
        caption = f"{subject}. {table.title}. {'Continued.' if start else table.note}"
        yield "\n".join(
            [
                r"\begin{table}[htbp]",
                r"\centering",
                rf"\caption{{{latex_text(caption.strip())}}}",
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                rf"\begin{{tabular}}{{{''.join('r' if c.numeric else 'l' for c in table.columns)}}}",
                r"\toprule",
                _row(column.heading for column in table.columns),
                r"\midrule",
                *map(_row, rows[start : start + ROWS_A_PAGE]),
                r"\bottomrule",
                r"\end{tabular}}",
                r"\end{table}",
            ]
        )


def _row(cells: Iterable[str]) -> str:
    return " & ".join(map(latex_text, cells)) + r" \\"
