"""What the gate compares a run with under ``--baseline-run previous``."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.report import GateCheck, Reference, ReportData, ReportPart

PREVIOUS = "previous"


class Regression(ReportPart):
    """A failure that a check found, and that no later run has fixed."""

    reference: Reference
    segment: str | None = None
    difference: float


class GateReferences(ReportPart):
    """What a run must meet, in addition to the last run that passed."""

    references: tuple[Reference, ...] = ()
    """For each learner and data set: its scores in the accepted run, or after its last clear improvement."""
    regressions: tuple[Regression, ...] = ()


@dataclass(frozen=True, eq=False)
class Baseline(Evidence):
    """The evidence of the last run that passed, with that of the older runs which the standard names."""

    standard: GateReferences = field(default_factory=GateReferences)
    older: Mapping[str, Evidence] = field(default_factory=dict)
    """By run id."""


def has_passed(report: ReportData) -> bool:
    """By its checks, since ``gate.passed`` of a stored run may be true although nothing was compared."""
    return report.gate is not None and all(check.outcome == "passed" for check in report.gate.checks)


def standard_after(start: ReportData, later: Iterable[ReportData]) -> tuple[str, GateReferences]:
    """The id of the last run that passed, and the standard, after the gated runs that followed ``start``."""
    references = [
        Reference(run=start.run, dataset=result.name, learner=estimate.learner)
        for result in start.datasets
        for estimate in result.estimates
    ]
    last_passed = start.run
    not_passed: set[str] = set()
    regressions: dict[tuple[Reference, str | None], float] = {}
    results: defaultdict[Reference, set[float | None]] = defaultdict(set)
    for report in later:
        checks = [check for check in report.gate.checks if check.references] if report.gate else []
        # A run that failed its own gate cannot be a baseline.
        if not has_passed(report) or any(earlier.run in not_passed for earlier in report.against_run):
            not_passed.add(report.run)
            regressions |= {
                (check.references[0], check.segment): check.difference
                for check in checks
                if check.outcome == "failed" and check.verdict == "b_better"
                if check.difference
            }
            continue
        last_passed, regressions = report.run, {}
        for check in (
            check for check in checks if set(check.references) <= set(references) and not check.segment
        ):
            seen = results[check.references[0]]
            seen.add(check.p_adjusted if check.difference is None else check.difference)
            if _is_clear_improvement(check, report.alpha, tries=len(seen)):
                references = [each for each in references if each not in check.references]
                references += _own_references(check, report.run)
    found = (Regression(reference=at[0], segment=at[1], difference=gap) for at, gap in regressions.items())
    return last_passed, GateReferences(references=tuple(references), regressions=tuple(found))


def _is_clear_improvement(check: GateCheck, alpha: float, tries: int) -> bool:
    """Given enough tries, some run is better by luck, and as a baseline it would fail the ordinary ones.

    So try k must reach alpha / k^2. These levels add up to 1.64 alpha, however many runs there are.
    """
    return (
        check.verdict == "a_better" and check.p_adjusted is not None and check.p_adjusted < alpha / tries**2
    )


def _own_references(check: GateCheck, run: str) -> list[Reference]:
    """The scores that were checked. A check across data sets has several, and those are never renamed."""
    datasets = [each.dataset for each in check.references] if len(check.references) > 1 else [check.dataset]
    return [Reference(run=run, dataset=dataset, learner=check.learner) for dataset in datasets]
