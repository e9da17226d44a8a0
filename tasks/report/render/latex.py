"""The report as LaTeX, to paste or ``\\input`` into a paper."""

from collections.abc import Iterable, Iterator

from bakeoff.tasks.model.report import ReportData
from bakeoff.tasks.report.blocks import Block, Bullets, Folded, Notice, Paragraph, Section, Statement
from bakeoff.tasks.report.outline import outline
from bakeoff.tasks.report.tables.tables import TextTable
from bakeoff.tasks.report.text.escape import file_stem, latex_text

ROWS_A_PAGE = 36

_PACKAGES = r"% Needs \usepackage{booktabs,graphicx}. Names in other scripts need XeLaTeX or LuaLaTeX."


def latex(report: ReportData) -> str:
    return "\n\n".join([_PACKAGES, *_rendered(outline(report, "document"), report.name)]) + "\n"


def latex_table(table: TextTable, subject: str) -> str:
    return "\n\n".join([_PACKAGES, *_floats(table, subject, f"tab:{file_stem(subject) or 'scores'}")]) + "\n"


def _rendered(blocks: Iterable[Block], subject: str) -> Iterator[str]:
    """A paper has headings of its own, so a section's title goes into the captions of its tables."""
    for block in blocks:
        match block:
            case Statement(_, finding, support):
                yield from (latex_text(str(finding)), *_rendered(support, subject))
            case Section(title, inner):
                yield from _rendered(inner, title)
            case Paragraph(text):
                yield latex_text(text)
            case Bullets(lines) | Notice(lines=lines):
                yield latex_text(" ".join(lines))
            case Folded(table) | (TextTable() as table):
                yield from _floats(table, subject)


def _floats(table: TextTable, subject: str, label: str = "") -> Iterator[str]:
    """The table in parts that fit a page, all under one number."""
    rows = table.styled_rows(latex_text, lambda cell: rf"\textbf{{{latex_text(cell)}}}")
    for start in range(0, len(rows), ROWS_A_PAGE):
        caption = f"{subject}. {table.title}. {'Continued.' if start else table.note}"
        yield "\n".join(
            [
                r"\begin{table}[htbp]",
                r"\centering" + (r"\addtocounter{table}{-1}" if start else ""),
                rf"\caption{{{latex_text(caption.strip())}}}"
                + (rf"\label{{{label}}}" if label and not start else ""),
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                rf"\begin{{tabular}}{{{''.join('r' if c.numeric else 'l' for c in table.columns)}}}",
                r"\toprule",
                _row(latex_text(column.heading) for column in table.columns),
                r"\midrule",
                *map(_row, rows[start : start + ROWS_A_PAGE]),
                r"\bottomrule",
                r"\end{tabular}}",
                r"\end{table}",
            ]
        )


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"
