"""Which tables a written report holds, and in which order."""

from bakeoff.tasks.report import tables, wording
from bakeoff.tasks.report.model import DatasetResult, Report
from bakeoff.tasks.report.tables import Table


def _filled(*candidates: Table) -> list[Table]:
    return [table for table in candidates if table.rows]


def gate_tables(report: Report) -> list[Table]:
    return _filled(tables.gate(report), tables.against_run(report))


def overall_tables(report: Report) -> list[Table]:
    if report.overall is None:
        return []
    ranks = tables.ranks(report.overall, report.alpha)
    verdicts = tables.overall_comparisons(report.overall, report.alpha)
    return _filled(ranks, verdicts, tables.scores_by_dataset(report))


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
