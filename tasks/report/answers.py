"""The answer in plain words: which verdicts lead, what they are about, and what would settle the rest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from bakeoff.tasks.report import digits, wording
from bakeoff.tasks.report.digits import counted
from bakeoff.tasks.report.model import (
    Comparison,
    DatasetResult,
    Estimate,
    MetricResult,
    Overall,
    OverallComparison,
    Report,
)
from bakeoff.tasks.report.wording import Finding

MOST_PAIRS_TOLD = 2
MOST_DATASETS_TOLD = 3
MOST_DATASETS_LISTED = 8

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
    return [*told, _overall_answer(report.overall, report)] if report.overall else told


def told_datasets(report: Report) -> tuple[DatasetResult, ...]:
    if report.overall is None:
        return report.datasets
    return (
        report.datasets if len(judged_datasets(report)) == len(report.datasets) <= MOST_DATASETS_TOLD else ()
    )


def judged_datasets(report: Report) -> tuple[DatasetResult, ...]:
    """The data sets with something of their own to say. One score a learner only counts across them."""
    return tuple(r for r in report.datasets if r.design.scheme != "summary" or report.overall is None)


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
    told = tuple(wording.pair_finding(pair, result, report.alpha) for pair in pairs[:MOST_PAIRS_TOLD])
    if len(order) == 1:
        finding = _estimate_finding(order[0], result, report.alpha)
    elif not pairs:
        cause = (
            "one score a learner allows no test"
            if result.design.scheme == "summary"
            else "it lacks the baseline"
        )
        finding = Finding(f"There is no verdict on {result.name}", cause)
    elif len(result.comparisons) == 1:
        finding, told = told[0], ()
    elif order[0].mean is None:
        finding, told = Finding(f"There is no verdict on {result.name}", "every learner has failed fits"), ()
    else:
        best = f"the {'highest' if result.higher_is_better else 'lowest'} {result.metric}"
        finding = _field_finding(focus, pairs, report, f"on {result.name}", best, wording.contestant(result))
    open_pairs = [pair for pair in pairs if pair.verdict == "inconclusive" and pair.advice]
    advice = tuple(_advice(pair, result) for pair in open_pairs[:1])
    remarks = tuple(filter(None, [_scope(result), _textbook(result, report.alpha)]))
    return Answer(finding, told, advice, remarks, result.cautions, result)


def _overall_answer(overall: Overall, report: Report) -> Answer:
    focus, pairs = leading_pairs(by_mean_rank(overall), overall.comparisons, report.baseline)
    told = tuple(wording.overall_finding(p, overall.datasets, report.alpha) for p in pairs[:MOST_PAIRS_TOLD])
    where = f"across the {overall.datasets} data sets"
    if len(overall.comparisons) == 1:
        finding, told = told[0], ()
    else:
        finding = _field_finding(focus, pairs, report, where, "the best mean rank", "learner")
    if told_datasets(report):
        return Answer(finding, cautions=overall.notes)
    if 0 < len(judged_datasets(report)) <= MOST_DATASETS_LISTED:
        told = tuple(dataset_answer(result, report).finding for result in judged_datasets(report))
    remarks = tuple(filter(None, [_tally(report), _textbook_tally(report), _shared_scope(report)]))
    return Answer(finding, told, remarks=remarks, cautions=overall.notes)


def _field_finding(
    focus: str, pairs: Sequence[wording.Pair], report: Report, where: str, best: str, noun: str
) -> Finding:
    """Three or more learners, summed up from the side of the baseline or the best one."""
    verdicts = [wording.seen_from(pair, focus) for pair in pairs]
    standing = wording.standing(focus, pairs)
    if set(verdicts) == {"a_better"}:
        return Finding(f"{focus} is the best of {len(pairs) + 1} {noun}s {where}", f"it {standing}")
    if focus == report.baseline:
        winners = [
            wording.rival_of(p, focus) for p, v in zip(pairs, verdicts, strict=True) if v == "b_better"
        ]
        who = wording.listed(winners, 3) or f"No {noun}"
        verb = {0: "is shown to be", 1: "is"}.get(len(winners), "are")
        return Finding(f"{who} {verb} better than the baseline {where}", f"{focus} {standing}")
    if set(verdicts) == {"a_better", "incomplete"}:
        return Finding(f"{focus} is the best of the {noun}s that finished {where}", f"it {standing}")
    return Finding(f"No single {noun} is shown to be the best {where}", f"{focus}, with {best}, {standing}")


def _estimate_finding(estimate: Estimate, result: DatasetResult, alpha: float) -> Finding:
    subject = f"The {result.metric} of {estimate.learner} on {result.name}"
    if estimate.mean is None:
        return Finding(f"{subject} is not known", f"{counted(estimate.failed, 'fit')} did not finish")
    places = digits.score_places([estimate])
    claim = f"{subject} is {digits.number(estimate.mean, places)}"
    if estimate.interval is None:
        return Finding(claim)
    return Finding(claim, f"the {wording.level(alpha)} is {digits.span(estimate.interval, places)}")


def _advice(pair: Comparison, result: DatasetResult) -> str:
    advice = pair.advice
    assert advice is not None
    parts = []
    if advice.detectable_gap is not None:
        parts.append(f"this design finds gaps of about {digits.rough(advice.detectable_gap)} or more")
    needed, unit = (advice.groups_needed, "groups") if advice.groups_needed else (advice.rows_needed, "rows")
    if needed:
        gap = f"a gap of {digits.rough(advice.gap)}" if advice.gap else "this gap"
        parts.append(f"{gap} would take roughly {digits.rough(needed)} {unit}")
    if advice.more_splits_help:
        parts.append(
            f"about {advice.splits_needed} splits may do" if advice.splits_needed else "more splits may help"
        )
    elif wording.contestant(result) == "learner":
        parts.append("more splits are unlikely to help")
    estimate = "; ".join(parts) or "it would take more rows"
    return f"What would settle {pair.a} against {pair.b} (an estimate, at 80% power): {estimate}."


def _scope(result: DatasetResult) -> str:
    design = result.design
    if wording.contestant(result) == "predictor":
        rows = f"{design.n_test:,} held-out rows" if design.n_test else "held-out rows"
        trained = f"trained on {design.n_train:,} rows" if design.n_train else "as they were trained"
        if len(result.estimates) == 1:
            return f"This judges one predictor, {trained}, on {rows}; not the algorithm that made it."
        return f"This judges the predictors, {trained}, on {rows}; not the algorithms that made them."
    if design.n_train:
        of_all = f" of the {result.rows:,}" if result.rows else ""
        size = f"{design.n_train:,}{of_all} rows"
    elif design.test_share:
        size = f"{1 - design.test_share:.0%} of the rows"
    else:
        return ""
    used = sorted({pair.splits for pair in result.comparisons if pair.verdict != "incomplete"})
    scope = f"This is about learners trained on {size}"
    if design.stop_early and used and used[0] < design.splits:
        stops = f"{used[0]}" if len(used) == 1 else f"{used[0]} to {used[-1]}"
        return f"{scope}, over {stops} splits: fitting stopped early where the verdict was settled."
    return f"{scope}, over {counted(design.splits, 'split')}."


def _shared_scope(report: Report) -> str:
    shares = [1 - share for result in report.datasets if (share := result.design.test_share)]
    if len(shares) < len(report.datasets):
        return ""
    ends = " to ".join(dict.fromkeys(f"{share:.0%}" for share in (min(shares), max(shares))))
    return (
        f"This is about {wording.contestant(report.datasets[0])}s trained on {ends} of each data set's rows."
    )


_WHY_NOT_TEXTBOOK = "it treats splits that share rows as independent, and so finds winners that are not there"


def _textbook(result: DatasetResult, alpha: float) -> str:
    pairs = [pair for pair in result.comparisons if pair.textbook_winner]
    if not pairs:
        return ""
    where = f"in {len(pairs)} more of these pairs"
    if len(pairs) == 1:
        where = "here" if len(result.comparisons) == 1 else f"between {pairs[0].a} and {pairs[0].b}"
        if textbook := pairs[0].tests.get("t_uncorrected"):
            where += f" (uncorrected p {digits.p_value(textbook.p_value, alpha)})"
    return f"The textbook t-test would have named a winner {where}, but {_WHY_NOT_TEXTBOOK}."


def _textbook_tally(report: Report) -> str:
    count = sum(pair.textbook_winner for result in report.datasets for pair in result.comparisons)
    return f"The textbook t-test would have named {count:,} more, but {_WHY_NOT_TEXTBOOK}." if count else ""


def _tally(report: Report) -> str:
    verdicts = Counter(
        "with a winner" if wording.has_winner(pair.verdict) else pair.verdict
        for result in report.datasets
        for pair in result.comparisons
    )
    if not verdicts:
        return ""
    winners = f"{verdicts.pop('with a winner', 0):,} with a winner"
    counts = [winners, *(f"{count:,} {verdict}" for verdict, count in verdicts.most_common())]
    return f"Pairs on the single data sets: {wording.listed(counts)}."
