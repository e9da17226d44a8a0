"""Which tables a written report holds, and in which order."""

from bakeoff.tasks.report import rank_tables, tables, wording
from bakeoff.tasks.report.answers import judged_datasets, told_datasets
from bakeoff.tasks.report.model import DatasetResult, Report
from bakeoff.tasks.report.tables import Table

MOST_PAIRS_EXPORTED = 150


def _filled(*candidates: Table) -> list[Table]:
    return [table for table in candidates if table.rows]


def gate_tables(report: Report) -> list[Table]:
    return _filled(tables.gate(report), tables.against_run(report))


def overall_tables(report: Report) -> list[Table]:
    if report.overall is None:
        return []
    ranks = rank_tables.ranks(report.overall, report.alpha)
    verdicts = rank_tables.overall_comparisons(report.overall, report.alpha)
    return _filled(ranks, verdicts, rank_tables.scores_by_dataset(report))


def main_tables(result: DatasetResult, alpha: float) -> list[Table]:
    scores = tables.estimates(result, alpha, wording.contestant(result))
    return _filled(scores, tables.intervals(result, alpha), tables.comparisons(result, alpha))


def other_metric_tables(result: DatasetResult, alpha: float) -> list[Table]:
    noun = wording.contestant(result)
    return [
        table
        for other in result.other_metrics
        for table in _filled(tables.estimates(other, alpha, noun), tables.comparisons(other, alpha))
    ]


def exported_tables(report: Report) -> dict[str, list[Table]]:
    """By data set, for formats that cannot fold a table away. With many pairs, the tables across must do."""
    few = sum(len(result.comparisons) for result in report.datasets) <= MOST_PAIRS_EXPORTED
    found = {}
    for result in judged_datasets(report) if few else told_datasets(report):
        tests = tables.tests(result.comparisons, report.alpha, result.design.scheme)
        found[result.name] = [
            *main_tables(result, report.alpha),
            *(_filled(tests) if len(report.datasets) == len(result.comparisons) == 1 else ()),
            *other_metric_tables(result, report.alpha),
        ]
    return found
