"""A benchmark's runs in order, and what changed from each to the next."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from bakeoff.tasks.model.report import (
    FORMAT,
    DatasetResult,
    FailedRun,
    Interval,
    ReportData,
    ReportPart,
    Verdict,
)
from bakeoff.tasks.report.text.answers import leading_pairs
from bakeoff.tasks.report.text.recommendation import AnyPair
from bakeoff.tasks.report.text.wording import Compared, pair_label, standing

ChangeKind = Literal["verdict", "data", "learner", "version", "setting"]


class PastEstimate(ReportPart):
    learner: str
    mean: float | None
    interval: Interval | None


class PastVerdict(ReportPart):
    a: str
    b: str
    verdict: Verdict
    negligible: bool = False
    difference: float | None = None
    p_adjusted: float | None


class PastDataset(ReportPart):
    name: str
    metric: str
    higher_is_better: bool
    estimates: tuple[PastEstimate, ...]
    comparisons: tuple[PastVerdict, ...]
    summary: str = ""
    """The verdicts in words, from the side of the baseline or the best learner."""


class Change(ReportPart):
    """One way in which a run differs from the one before it."""

    kind: ChangeKind
    subject: str
    """The pair, data set, learner, library or setting."""
    before: str | None
    """Null for what is new."""
    after: str | None
    """Null for what is gone."""


class PastRun(ReportPart):
    run: str
    started: str
    alpha: float
    datasets: tuple[PastDataset, ...]
    overall: tuple[PastVerdict, ...]
    overall_summary: str
    failed_fits: int
    gate_passed: bool | None
    changes: tuple[Change, ...]


class History(ReportPart):
    format: int = FORMAT
    name: str
    runs: tuple[PastRun, ...]
    """Oldest first."""
    failed: tuple[FailedRun, ...] = ()
    """The runs that ended without a result."""


def history(name: str, reports: Sequence[ReportData], failed: Sequence[FailedRun] = ()) -> History:
    """The history of a benchmark, from its reports, oldest first."""
    earlier = [None, *reports]
    return History(name=name, runs=tuple(map(_run, reports, earlier)), failed=tuple(failed))


def _run(report: ReportData, previous: ReportData | None) -> PastRun:
    overall = report.overall.comparisons if report.overall else ()
    return PastRun(
        run=report.run,
        started=report.provenance.started,
        alpha=report.alpha,
        datasets=tuple(_dataset(result, report.baseline) for result in report.datasets),
        overall=tuple(PastVerdict.model_validate(pair, from_attributes=True) for pair in overall),
        overall_summary=_summary(report.overall.by_mean_rank, overall, report.baseline)
        if report.overall
        else "",
        failed_fits=report.fits.failed,
        gate_passed=report.gate.passed if report.gate else None,
        changes=tuple(_changes(previous, report)) if previous else (),
    )


def _dataset(result: DatasetResult, baseline: str | None) -> PastDataset:
    summary = _summary([estimate.learner for estimate in result.ranked], result.comparisons, baseline)
    return PastDataset.model_validate(result, from_attributes=True).model_copy(update={"summary": summary})


def _summary(order: Sequence[str], pairs: Sequence[AnyPair], baseline: str | None) -> str:
    if len(pairs) == 1:
        return pair_label(pairs[0])
    return standing(*leading_pairs(order, pairs, baseline), named=True)


def _changes(previous: ReportData, report: ReportData) -> Iterator[Change]:
    for kind, (facts_of, report_additions) in _WATCHED.items():
        before, after = facts_of(previous), facts_of(report)
        for subject in after | before:
            in_both = subject in before and subject in after
            if before.get(subject) != after.get(subject) and (in_both or report_additions):
                yield Change(kind=kind, subject=subject, before=before.get(subject), after=after.get(subject))


def _verdicts(report: ReportData) -> dict[str, str]:
    """Worded with the winner's name, so that listing the learners in another order changes nothing."""
    places: list[tuple[str, Sequence[Compared]]] = [(f"on {r.name}", r.comparisons) for r in report.datasets]
    if report.overall:
        places.insert(0, ("across data sets", report.overall.comparisons))
    return {
        f"{' vs '.join(sorted([pair.a, pair.b]))} {where}": pair_label(pair)
        for where, pairs in places
        for pair in pairs
    }


def _data(report: ReportData) -> dict[str, str]:
    return {result.name: report.provenance.data.get(result.name, "") for result in report.datasets}


def _learners(report: ReportData) -> dict[str, str]:
    names = (estimate.learner for result in report.datasets for estimate in result.estimates)
    return {name: report.provenance.learners.get(name, "") for name in names}


def _settings(report: ReportData) -> dict[str, str]:
    settings = {
        "alpha": report.alpha,
        "margin": report.provenance.config.get("margin"),
        "baseline": report.baseline,
        "test_size": (report.provenance.config.get("resampling") or {}).get("test_size"),
        "seed": report.provenance.seed,
    }
    of_datasets = {f"the design on {result.name}": _design(result) for result in report.datasets}
    return {name: "unset" if value is None else str(value) for name, value in settings.items()} | of_datasets


def _design(result: DatasetResult) -> str:
    design = result.design
    # How many splits a run that stops early makes is a result, not a setting.
    splits = "stopping early" if design.stop_early else f"{design.splits} splits"
    return f"{result.metric} by {design.scheme}, {splits}"


# By kind: the facts to compare, and whether a new or removed subject counts as a change.
_WATCHED: dict[ChangeKind, tuple[Callable[[ReportData], dict[str, str]], bool]] = {
    "verdict": (_verdicts, False),
    "data": (_data, True),
    "learner": (_learners, True),
    "version": (lambda report: report.provenance.versions, True),
    "setting": (_settings, False),
}
