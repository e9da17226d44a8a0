"""The method, as a paragraph that is ready for a paper."""

from bakeoff.tasks.report import wording
from bakeoff.tasks.report.model import Report


def method_paragraph(report: Report) -> str:
    tests = dict.fromkeys(
        wording.name_of_test(pair.method, result.design.scheme)
        for result in report.datasets
        for pair in result.comparisons
        if pair.method in pair.tests
    )
    return (
        f"Verdicts come from the {wording.listed(list(tests))}, at alpha {report.alpha:g}." if tests else ""
    )
