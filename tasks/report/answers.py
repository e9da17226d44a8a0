"""The answer in plain words: which verdicts lead, what they are about, and what would settle the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from bakeoff.tasks.model import digits
from bakeoff.tasks.model.evidence import GIVE_AWAY
from bakeoff.tasks.model.phrases import counted, listed
from bakeoff.tasks.model.report import (
    Comparison,
    DatasetResult,
    Estimate,
    MetricResult,
    Overall,
    OverallComparison,
    Report,
)
from bakeoff.tasks.model.schemes import SUMMARY
from bakeoff.tasks.report import remarks, wording
from bakeoff.tasks.report.wording import Finding

MAX_PAIRS_TOLD = 2
MAX_DATASETS_TOLD = 3
MAX_DATASETS_LISTED = 8

AnyPair = TypeVar("AnyPair", Comparison, OverallComparison)


@dataclass(frozen=True)
class Answer:
    finding: Finding
    details: tuple[Finding, ...] = ()
    """Where the finding sums up several verdicts: the closest pairs, or each data set's finding."""
    advice: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    """What the verdict is about, and where the textbook test disagrees."""
    cautions: tuple[str, ...] = ()
    result: DatasetResult | None = None
    """None for the answer across data sets."""


def answers(report: Report) -> list[Answer]:
    """Each data set's answer if there are few, and the answer across them, which so few cannot settle."""
    told = [dataset_answer(result, report) for result in told_datasets(report)]
    first, *others = [*told, _overall_answer(report.overall, report)] if report.overall else told
    return [replace(first, cautions=(*give_aways(report), *first.cautions)), *others]


def give_aways(report: Report) -> list[str]:
    """The warnings about columns that leak the target. Any verdict may rest on such a column."""
    return [warning for warning in report.warnings if GIVE_AWAY in warning]


def told_datasets(report: Report) -> tuple[DatasetResult, ...]:
    if report.overall is None:
        return report.datasets
    return (
        report.datasets if len(judged_datasets(report)) == len(report.datasets) <= MAX_DATASETS_TOLD else ()
    )


def judged_datasets(report: Report) -> tuple[DatasetResult, ...]:
    """The data sets with something of their own to say. One score a learner only counts across them."""
    return tuple(r for r in report.datasets if r.design.scheme != SUMMARY.name or report.overall is None)


def ranked(result: MetricResult) -> list[Estimate]:
    """Best first. Learners with a failed fit come last."""
    sign = -1 if result.higher_is_better else 1
    return sorted(result.estimates, key=lambda e: (e.mean is None, sign * (e.mean or 0)))


def by_mean_rank(overall: Overall) -> list[str]:
    return sorted(overall.mean_ranks, key=overall.mean_ranks.__getitem__)


def leading_pairs(
    order: Sequence[str], pairs: Sequence[AnyPair], baseline: str | None
) -> tuple[str, list[AnyPair]]:
    """The baseline or else the best learner, and its pairs from the strongest rival down."""
    focus = baseline if baseline is not None and baseline in order else order[0]
    own = [pair for pair in pairs if focus in (pair.a, pair.b)]
    return focus, sorted(own, key=lambda pair: order.index(wording.rival_of(pair, focus)))


def dataset_answer(result: DatasetResult, report: Report) -> Answer:
    order = ranked(result)
    focus, pairs = leading_pairs([e.learner for e in order], result.comparisons, report.baseline)
    told = tuple(wording.pair_finding(p, result, report.alpha, placed=False) for p in pairs[:MAX_PAIRS_TOLD])
    if len(order) == 1:
        finding = _estimate_finding(order[0], result, report.alpha)
    elif not pairs:
        cause = (
            "one score a learner allows no test"
            if result.design.scheme == SUMMARY.name
            else "it lacks the baseline"
        )
        finding = Finding(f"There is no verdict on {result.name}", cause)
    elif len(result.comparisons) == 1:
        finding, told = wording.pair_finding(pairs[0], result, report.alpha), ()
    elif order[0].mean is None:
        finding, told = Finding(f"There is no verdict on {result.name}", "every learner has failed fits"), ()
    else:
        best = f"the {'highest' if result.higher_is_better else 'lowest'} {result.metric}"
        finding = _field_finding(
            focus, pairs, report, f"on {result.name}", best, wording.subject_noun(result)
        )
    advice = tuple(remarks.what_would_settle(pair, pair.advice, result) for pair in pairs if pair.advice)[:1]
    return Answer(finding, told, advice, remarks.on_dataset(result, report.alpha), result.cautions, result)


def _overall_answer(overall: Overall, report: Report) -> Answer:
    focus, pairs = leading_pairs(by_mean_rank(overall), overall.comparisons, report.baseline)
    told = tuple(
        wording.overall_finding(p, overall.datasets, report.alpha, placed=False)
        for p in pairs[:MAX_PAIRS_TOLD]
    )
    where = f"across the {overall.datasets} data sets"
    if len(overall.comparisons) == 1:
        finding, told = wording.overall_finding(pairs[0], overall.datasets, report.alpha), ()
    else:
        finding = _field_finding(focus, pairs, report, where, "the best mean rank", "learner")
    if told_datasets(report):
        return Answer(finding, cautions=overall.notes)
    if 0 < len(judged_datasets(report)) <= MAX_DATASETS_LISTED:
        told = tuple(dataset_answer(result, report).finding for result in judged_datasets(report))
    return Answer(finding, told, remarks=remarks.on_all_datasets(report), cautions=overall.notes)


def _field_finding(
    focus: str, pairs: Sequence[wording.Pair], report: Report, where: str, best: str, noun: str
) -> Finding:
    """Three or more learners, summed up from the side of the baseline or the best one."""
    verdicts = [wording.seen_from(pair, focus) for pair in pairs]
    standing = wording.standing(focus, pairs)
    if set(verdicts) == {"a_better"}:
        return Finding(f"{focus} is the best of {len(pairs) + 1} {noun}s {where}", standing)
    if focus == report.baseline:
        winners = [
            wording.rival_of(p, focus) for p, v in zip(pairs, verdicts, strict=True) if v == "b_better"
        ]
        who = listed(winners, 3) or f"No {noun}"
        verb = {0: "is shown to be", 1: "is"}.get(len(winners), "are")
        claim = f"{who} {verb} better than the baseline {where}"
        return Finding(claim, wording.standing(focus, pairs, named=True))
    if set(verdicts) == {"a_better", "incomplete"}:
        return Finding(f"{focus} is the best of the {noun}s that finished {where}", standing)
    if set(verdicts) <= {"tied", "incomplete"}:
        return Finding(
            f"No {noun} is shown to be the best {where}", wording.standing(focus, pairs, named=True)
        )
    unbeaten = [
        wording.rival_of(pair, focus)
        for pair, verdict in zip(pairs, verdicts, strict=True)
        if verdict not in ("a_better", "incomplete")
    ]
    rivals = listed(unbeaten, 3, "or")
    if set(verdicts) == {"inconclusive"}:
        standing = "each of these comparisons is inconclusive"
    return Finding(f"{focus} has {best} {where}, but is not shown to be better than {rivals}", standing)


def _estimate_finding(estimate: Estimate, result: DatasetResult, alpha: float) -> Finding:
    subject = f"The {result.metric} of {estimate.learner} on {result.name}"
    if estimate.mean is None:
        return Finding(f"{subject} is not known", f"{counted(estimate.failed, 'fit')} did not finish")
    places = digits.score_places([estimate])
    claim = f"{subject} is {digits.number(estimate.mean, places)}"
    if estimate.interval is None:
        return Finding(claim)
    return Finding(claim, f"the {wording.level(alpha)} is {digits.span(estimate.interval, places)}")
