"""The sentences under a verdict: what it is about, what supports it, and what would settle it."""

from collections import Counter

from bakeoff.tasks.model import digits
from bakeoff.tasks.model.phrases import counted, listed
from bakeoff.tasks.model.report import Advice, Comparison, DatasetResult, Figures, Report
from bakeoff.tasks.report import wording

_WHY_NOT_TEXTBOOK = "it treats splits that share rows as independent, and so often mistakes luck for a win"


def on_dataset(result: DatasetResult, alpha: float) -> tuple[str, ...]:
    return tuple(filter(None, [_scope(result), _signs(result, alpha), _textbook(result, alpha)]))


def on_all_datasets(report: Report) -> tuple[str, ...]:
    return tuple(filter(None, [_shared_scope(report), _tally(report), _textbook_tally(report)]))


def what_would_settle(pair: Comparison, advice: Advice, result: DatasetResult) -> str:
    parts = []
    if advice.detectable_gap is not None:
        parts.append(f"this design finds gaps of about {digits.rough(advice.detectable_gap)} or more")
    needed, unit = (advice.groups_needed, "groups") if advice.groups_needed else (advice.rows_needed, "rows")
    if needed:
        gap = f"a gap of {digits.rough(advice.gap)}" if advice.gap else "this gap"
        parts.append(f"{gap} would take roughly {digits.rough(needed)} {unit}")
    if advice.more_splits_help:
        limit = f" (up to about {advice.splits_needed})" if advice.splits_needed else ""
        parts.append(f"more splits{limit} would narrow the interval")
    elif wording.subject_noun(result) == "learner":
        parts.append("more splits are unlikely to help")
    estimate = "; ".join(parts) or "it would take more rows"
    which = "it" if len(result.comparisons) == 1 else f"{pair.a} against {pair.b}"
    return f"What would settle {which} (an estimate, at 80% power): {estimate}."


def _scope(result: DatasetResult) -> str:
    design = result.design
    if wording.subject_noun(result) == "predictor":
        rows = f"{design.n_test:,} held-out rows" if design.n_test else "held-out rows"
        trained = f"trained on {design.n_train:,} rows" if design.n_train else "as trained"
        who = "one predictor" if len(result.estimates) == 1 else "these predictors"
        return f"This is about {who} {trained}, tested on {rows}."
    if design.n_train:
        of_all = f" of the {result.rows:,}" if result.rows else ""
        size = f"{design.n_train:,}{of_all} rows"
    elif design.test_share:
        size = f"{1 - design.test_share:.0%} of the rows"
    else:
        return ""
    uneven = design.stop_early and any(pair.splits < design.splits for pair in result.comparisons)
    scope = f"This is about {'a learner' if len(result.estimates) == 1 else 'learners'} trained on {size}"
    return f"{scope}, over {'up to ' if uneven else ''}{counted(design.splits, 'split')}."


def _shared_scope(report: Report) -> str:
    shares = [1 - share for result in report.datasets if (share := result.design.test_share)]
    if len(shares) < len(report.datasets):
        return ""
    ends = " to ".join(dict.fromkeys(f"{share:.0%}" for share in (min(shares), max(shares))))
    noun = wording.subject_noun(report.datasets[0])
    return f"This is about {noun}s trained on {ends} of each data set's rows."


def _signs(result: DatasetResult, alpha: float) -> str:
    """For a single pair, the counts behind its tests on scores and on run times."""
    if len(result.comparisons) != 1 or (pair := result.comparisons[0]).verdict in ("tied", "incomplete"):
        return ""
    if mcnemar := pair.tests.get("mcnemar"):
        return (
            f"Where only one was right, it was {pair.a} on {counted(mcnemar.wins or 0, 'row')} and {pair.b} "
            f"on {mcnemar.losses or 0:,} (exact McNemar test, {digits.p_equals(mcnemar.p_value, alpha)})."
        )
    deeds = {"sign": "scored better", "runtime_sign": "was faster"}
    told = [_count(pair, pair.tests[key], deed, alpha) for key, deed in deeds.items() if key in pair.tests]
    return f"Split by split, {'; '.join(told)}." if told and wording.subject_noun(result) == "learner" else ""


def _count(pair: Comparison, test: Figures, deed: str, alpha: float) -> str:
    wins, losses = test.wins or 0, test.losses or 0
    return (
        f"{pair.a if wins >= losses else pair.b} {deed} on {max(wins, losses):,} of "
        f"{wins + losses + (test.ties or 0):,} (sign test, {digits.p_equals(test.p_value, alpha)})"
    )


def _textbook(result: DatasetResult, alpha: float) -> str:
    pairs = [pair for pair in result.comparisons if pair.textbook_winner]
    if not pairs:
        return ""
    where = f"in {len(pairs)} pairs that have none here"
    if len(pairs) == 1:
        where = "here" if len(result.comparisons) == 1 else f"between {pairs[0].a} and {pairs[0].b}"
        if textbook := pairs[0].tests.get("t_uncorrected"):
            where += f" (uncorrected {digits.p_equals(textbook.p_value, alpha)})"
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
    return f"Pairs on the single data sets: {listed(counts)}."
