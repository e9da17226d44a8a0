"""The report as LaTeX, to paste or ``\\input`` into a paper."""

from collections.abc import Iterator

from bakeoff.tasks.report import notices, outline
from bakeoff.tasks.report.answers import answers
from bakeoff.tasks.report.escape import latex_text
from bakeoff.tasks.report.method import method_paragraph
from bakeoff.tasks.report.model import Report
from bakeoff.tasks.report.tables import Table

_PACKAGES = r"% Needs \usepackage{booktabs,adjustbox}. Names in other scripts need XeLaTeX or LuaLaTeX."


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
        yield _table(table, report.name)
    for name, found in outline.exported_tables(report).items():
        yield from (_table(table, name) for table in found)
    yield latex_text(method_paragraph(report))


def _table(table: Table, subject: str) -> str:
    def row(cells: Iterator[str] | tuple[str, ...]) -> str:
        return " & ".join(map(latex_text, cells)) + r" \\"

    caption = latex_text(f"{subject}. {table.title}. {table.note}".strip())
    alignment = "".join("r" if column.numeric else "l" for column in table.columns)
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering",
            rf"\caption{{{caption}}}",
            r"\begin{adjustbox}{max width=\linewidth, max totalheight=0.85\textheight}",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            row(column.heading for column in table.columns),
            r"\midrule",
            *map(row, table.rows),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{adjustbox}",
            r"\end{table}",
        ]
    )
