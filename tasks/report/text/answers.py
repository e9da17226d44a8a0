"""The answer in plain words: which learner to use, how sure that is, and what would settle the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bakeoff.tasks.model import digits
from bakeoff.tasks.model.messages import counted, listed
from bakeoff.tasks.model.report import (
    Choice,
    Comparison,
    DatasetResult,
    Estimate,
    MetricResult,
    Overall,
    ReportData,
)
from bakeoff.tasks.report.text import recommendation, remarks, wording
from bakeoff.tasks.report.text.recommendation import AnyPair, Rivals
from bakeoff.tasks.report.text.wording import Finding
from bakeoff.tasks.split.schemes import scheme_of

MAX_DATASETS_TOLD = 3
MAX_DATASETS_LISTED = 8


@dataclass(frozen=True)
class Answer:
    finding: Finding
    how_sure: tuple[str, ...] = ()
    """The learners that could be as good, what the choice can lose, and what other metrics say."""
    details: tuple[str, ...] = ()
    """For the answer across data sets: the choice on each."""
    brief: str = ""
    """The whole answer in one short sentence, for a list of data sets."""
    advice: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    """What the verdict is about, and the counts behind it."""
    cautions: tuple[str, ...] = ()
    result: DatasetResult | None = None
    """None for the answer across data sets."""


def answers(report: ReportData) -> list[Answer]:
    """Each data set's answer if there are few, and the answer across them."""
    told = [dataset_answer(result, report) for result in datasets_in_answer(report)]
    first, *others = [*told, _overall_answer(report.overall, report)] if report.overall else told
    return [replace(first, cautions=(*give_aways(report), *first.cautions)), *others]


def give_aways(report: ReportData) -> list[str]:
    """The warnings about columns that leak the target. Any verdict may rest on such a column."""
    return [warning for warning in report.warnings if report.warning_kinds.get(warning) == "give_away"]


def datasets_in_answer(report: ReportData) -> tuple[DatasetResult, ...]:
    if report.overall is None:
        return report.datasets
    return (
        report.datasets if len(judged_datasets(report)) == len(report.datasets) <= MAX_DATASETS_TOLD else ()
    )


def judged_datasets(report: ReportData) -> tuple[DatasetResult, ...]:
    """The data sets that have verdicts. With one score for each learner, one only counts in the ranks."""
    return tuple(r for r in report.datasets if scheme_of(r.design).allows_tests or report.overall is None)


def leading_pairs(
    order: Sequence[str], pairs: Sequence[AnyPair], baseline: str | None
) -> tuple[str, list[AnyPair]]:
    """The baseline or else the best learner, and its pairs from the strongest rival down."""
    focus = baseline if baseline is not None and baseline in order else order[0]
    its_pairs = [pair for pair in pairs if focus in (pair.a, pair.b)]
    return focus, sorted(its_pairs, key=lambda pair: order.index(wording.rival_of(pair, focus)))


def choice_on(result: MetricResult) -> Choice | None:
    """The choice, where at least two learners finished and were compared. 0.1.0 stored none."""
    finished = list(result.means)
    if len(finished) < 2 or not result.comparisons:
        return None
    return result.choice or Choice.of_verdicts(finished, result.comparisons)


def pairs_worth_settling(result: DatasetResult, baseline: str | None) -> list[Comparison]:
    """The inconclusive pairs, best first, but for those of two learners that cannot be the best."""
    choice, order = choice_on(result), [estimate.learner for estimate in result.ranked]
    leaders = {baseline, *(choice.could_be_best if choice else ())}
    pairs = [pair for pair in result.comparisons if pair.advice and leaders & {pair.a, pair.b}]
    return sorted(pairs, key=lambda pair: sorted(map(order.index, (pair.a, pair.b))))


def dataset_answer(result: DatasetResult, report: ReportData) -> Answer:
    if (choice := choice_on(result)) is None:
        finding = _without_choice(result, report.alpha)
        answer = Answer(finding, brief=str(finding))
    else:
        rivals = Rivals(choice, [estimate.learner for estimate in result.ranked], result.comparisons)
        choices = {other.metric: by_other for other in result.other_metrics if (by_other := choice_on(other))}
        kept = report.baseline if recommendation.keeps_baseline(result.comparisons, report.baseline) else None
        how_sure = (
            " ".join(recommendation.how_sure(rivals, result, report.alpha, bool(kept))),
            " ".join(recommendation.other_metrics(rivals, result, choices)),
            remarks.on_threshold(result, report),
            remarks.on_training_size(result),
        )
        still_open = () if recommendation.is_safe(choice, result) else rivals.open
        contenders = {report.baseline, choice.learner, *still_open}
        pairs = [p for p in pairs_worth_settling(result, report.baseline) if {p.a, p.b} <= contenders]
        answer = Answer(
            recommendation.on_keeping(kept, result, report)
            if kept
            else recommendation.on_dataset(rivals, result, report),
            tuple(filter(None, how_sure)),
            brief=recommendation.in_brief(rivals, kept),
            advice=tuple(
                remarks.what_would_settle(p, p.advice, result, report) for p in pairs[:1] if p.advice
            ),
        )
    return replace(
        answer, remarks=remarks.on_dataset(result, report), cautions=result.cautions, result=result
    )


def _overall_answer(overall: Overall, report: ReportData) -> Answer:
    where = f"across the {overall.datasets} data sets"
    if overall.choice is None:
        finding = Finding(f"There is no verdict {where}.", "Too many fits failed.")
        return Answer(finding, cautions=overall.notes)
    rivals = Rivals(overall.choice, overall.by_mean_rank, overall.comparisons)
    if datasets_in_answer(report) and not rivals.having("a_better"):
        return Answer(Finding(f"No learner is shown to be the best {where}."), cautions=overall.notes)
    judged = judged_datasets(report)
    each = judged if len(judged) <= MAX_DATASETS_LISTED and not datasets_in_answer(report) else ()
    return Answer(
        recommendation.across_datasets(rivals, overall, report.baseline),
        (" ".join(recommendation.how_sure_across(rivals, report.alpha)),),
        details=tuple(f"{result.name}: {dataset_answer(result, report).brief}" for result in each),
        remarks=remarks.on_all_datasets(report),
        cautions=overall.notes,
    )


def _without_choice(result: DatasetResult, alpha: float) -> Finding:
    if len(result.estimates) == 1:
        return _estimate_finding(result.estimates[0], result, alpha)
    finished = list(result.means)
    if not scheme_of(result.design).allows_tests:
        cause = "A test needs more than one score for each learner."
    elif not result.comparisons:
        cause = "The baseline has no scores on it."
    elif finished:
        cause = f"Only {listed(finished)} finished all its fits."
    else:
        cause = "Every learner has fits that did not finish."
    return Finding(f"There is no verdict on {result.name}.", cause)


def _estimate_finding(estimate: Estimate, result: DatasetResult, alpha: float) -> Finding:
    subject = f"The {result.metric} of {estimate.learner} on {result.name}"
    if estimate.mean is None:
        return Finding(f"{subject} is not known.", f"{counted(estimate.failed, 'fit')} did not finish.")
    places = digits.score_places([estimate])
    claim = f"{subject} is {digits.number(estimate.mean, places)}."
    if estimate.interval is None:
        return Finding(claim)
    return Finding(claim, f"The {wording.level(alpha)} is {digits.span(estimate.interval, places)}.")
