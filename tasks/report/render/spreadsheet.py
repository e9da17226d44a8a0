"""The report as one CSV table, unrounded: a row for each estimate, comparison and mean rank."""

import csv
import io
from collections.abc import Iterator

from bakeoff.tasks.model.report import Comparison, Interval, ReportData
from bakeoff.tasks.report.text.escape import spreadsheet_text
from bakeoff.tasks.report.text.wording import Compared

COLUMNS = (
    *("kind", "dataset", "metric", "a", "b", "mean", "difference", "low", "high", "verdict", "negligible"),
    *("p_value", "p_adjusted", "p_uncorrected", "method", "splits", "failed", "mean_finished"),
    *("train_mean", "fit_seconds", "mean_rank"),
)

CsvRow = dict[str, object]


def spreadsheet(report: ReportData) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, lineterminator="\n", quoting=csv.QUOTE_MINIMAL)
    writer.writeheader()
    for row in _rows(report):
        writer.writerow({k: spreadsheet_text(v) if isinstance(v, str) else v for k, v in row.items()})
    return text.getvalue()


def _rows(report: ReportData) -> Iterator[CsvRow]:
    for dataset in report.datasets:
        for result in (dataset, *dataset.other_metrics):
            place = {"dataset": dataset.name, "metric": result.metric}
            for estimate in result.estimates:
                figures = estimate.model_dump(include=set(COLUMNS)) | _ends(estimate.interval)
                yield {"kind": "estimate", **place, "a": estimate.learner, **figures}
            yield from ({"kind": "comparison", **place, **_pair(pair)} for pair in result.comparisons)
    for earlier in report.against_run:
        yield from (
            {"kind": "against_run", "dataset": earlier.dataset, **_pair(p)} for p in earlier.comparisons
        )
    if report.overall:
        for learner, rank in report.overall.mean_ranks.items():
            yield {"kind": "rank", "a": learner, "mean_rank": rank}
        yield from ({"kind": "overall", **_pair(pair)} for pair in report.overall.comparisons)


def _ends(interval: Interval | None) -> CsvRow:
    return {"low": interval[0], "high": interval[1]} if interval else {}


def _pair(pair: Compared) -> CsvRow:
    textbook = pair.tests.get("t_uncorrected")
    ends = _ends(pair.interval) if isinstance(pair, Comparison) else {}
    return {**pair.model_dump(include=set(COLUMNS)), **ends, "p_uncorrected": textbook and textbook.p_value}
