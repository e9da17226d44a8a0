"""The method, as a paragraph that is ready for a paper."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from bakeoff.tasks.model import digits
from bakeoff.tasks.model.messages import counted, listed
from bakeoff.tasks.model.report import Comparison, DatasetResult, Design, ReportData
from bakeoff.tasks.report.text import wording
from bakeoff.tasks.split.schemes import scheme_of

MAX_DESIGNS_TOLD = 3

_OTHER_TESTS = {
    "rows": "a test that estimates its variance from the losses of single rows, and allows for each row's "
    "effect on training and for random variation between fits",
    "serial": "the Diebold-Mariano test on the losses of single rows, with a long-run variance that allows "
    "for autocorrelation, widened where the memory was long or the blocks disagreed",
    "seeds": (
        "a t-test whose variance has one part from each learner's own seeds and, where their losses are "
        "known, one from the test rows"
    ),
    "mcnemar": "McNemar's exact test",
    "bootstrap": "a t-test whose standard error comes from a seeded paired bootstrap",
    "sign": "the sign test, where a difference did not vary between splits",
    "z": "the paired z-test on the losses of single rows",
}


def method_paragraph(report: ReportData) -> str:
    return " ".join([*_designs(report), *_pairs(report), *_across(report), *_software(report)])


def notes_on_tests(report: ReportData) -> str:
    """Where a test that does not decide may seem to disagree with the verdicts."""
    pairs = [pair for result in report.datasets for pair in result.comparisons]
    return " ".join([*_textbook(pairs, report.alpha), *_sign_limit(pairs, report.alpha)])


def _sign_limit(pairs: Sequence[Comparison], alpha: float) -> Iterator[str]:
    limits = (sign.smallest_p for pair in pairs if (sign := pair.tests.get("sign")) and pair.method != "sign")
    if too_high := [smallest for smallest in limits if smallest is not None and smallest >= alpha]:
        yield (
            f"With so few splits, the sign test cannot reach alpha {alpha:g}: a win on every split would "
            f"give {digits.p_equals(min(too_high), alpha)}. It does not decide the verdict."
        )


def _textbook(pairs: Sequence[Comparison], alpha: float) -> Iterator[str]:
    if not (found := [pair for pair in pairs if pair.textbook_winner]):
        return
    where = f"in {len(found):,} pairs that have none here"
    if len(found) == 1:
        where = f"between {found[0].a} and {found[0].b}"
        if textbook := found[0].tests.get("t_uncorrected"):
            where += f" (uncorrected {digits.p_equals(textbook.p_value, alpha)})"
    yield (
        f"The textbook t-test would have named a winner {where}. It treats splits that share rows as "
        "independent, so it often names a false winner."
    )


def _designs(report: ReportData) -> Iterator[str]:
    results = report.datasets
    learners = list(dict.fromkeys(estimate.learner for result in results for estimate in result.estimates))
    metrics = listed(list(dict.fromkeys(result.metric for result in results)))
    data = listed([f"{r.name} ({r.rows:,} rows)" if r.rows else r.name for r in results])
    yield (
        f"We {'compared' if len(learners) > 1 else 'evaluated'} "
        f"{counted(len(learners), wording.subject_noun(results[0]))} ({listed(learners, 12)}) "
        f"on {data if len(results) <= MAX_DESIGNS_TOLD else f'{len(results)} data sets'}, by {metrics}."
    )
    designs: defaultdict[str, list[str]] = defaultdict(list)
    for result in results:
        designs[_design(result.design, sizes=len(results) == 1)].append(result.name)
    told = [f"{text} ({listed(names, 3)})" if len(designs) > 1 else text for text, names in designs.items()]
    shared = ", the same for all learners" if any(result.comparisons for result in results) else ""
    yield f"The design was {listed(told, MAX_DESIGNS_TOLD + 1)}{shared}."
    if any(result.design.groups for result in results):
        count = f"{results[0].design.groups:,} " if len(results) == 1 else ""
        yield f"Rows came in {count}groups. No split divided a group, and the tests counted groups as units."
    if any(map(_stopped_early, results)):
        yield "Fitting stopped early for a learner once further splits were unlikely to change its verdicts."


def _stopped_early(result: DatasetResult) -> bool:
    limit = result.design.max_splits or result.design.splits
    return result.design.stop_early and any(not e.failed and e.splits < limit for e in result.estimates)


def _design(design: Design, sizes: bool) -> str:
    scheme = scheme_of(design)
    text = scheme.description.format(splits=design.splits, folds=design.folds or design.splits)
    if scheme.runs_in_rounds:
        text = f"{counted(design.repeats or 1, 'round')} of {text}"
        if (design.max_splits or 0) > design.splits:
            text += f", out of at most {(design.max_splits or 0) // scheme.fixed['folds']}"
    elif "repeats" in scheme.defaults and (design.repeats or 1) > 1:
        text = f"{design.repeats} repeats of {text}"
    text += f", with up to {design.seeds} seeds for each learner" if design.seeds else ""
    if sizes and design.n_train and design.n_test:
        return f"{text} ({design.n_train:,} rows to train and {design.n_test:,} to test)"
    if scheme.splitter == "random" and design.test_share:
        return f"{text} ({design.test_share:.0%} to test)"
    return text


def _pairs(report: ReportData) -> Iterator[str]:
    pairs = [(pair, result) for result in report.datasets for pair in result.comparisons]
    tests = dict.fromkeys(_test(pair.method, result) for pair, result in pairs if pair.method in pair.tests)
    if not tests:
        if any(estimate.interval for result in report.datasets for estimate in result.estimates):
            yield _own_intervals(report)
        return
    who = "Each pair was compared" if report.baseline is None else f"Each was compared with {report.baseline}"
    yield f"{who}, two-sided at alpha {report.alpha:g}, by {'; or by '.join(tests)}."
    if any("t_floor" in pair.tests for pair, _ in pairs):
        yield "The standard error was raised where the scores alone could understate it."
    if (family := max(len(result.comparisons) for result in report.datasets)) > 1:
        steps = "Shaffer's" if report.baseline is None else "Holm's"
        rule = (
            f"{steps} step-down method" if any(result.choice for result in report.datasets) else "Bonferroni"
        )
        yield f"P-values and intervals were adjusted for a data set's {family} pairs ({rule})."
    yield (
        f"A pair has a winner where the {wording.level(report.alpha)} of its difference excludes zero, is "
        f"equivalent where the interval contains zero and lies within {_margin(report.datasets)}, and is "
        "inconclusive otherwise."
    )
    if any(pair.interval is None and pair.verdict not in ("tied", "incomplete") for pair, _ in pairs):
        yield "Where a test has no interval, its p-value decided."
    if any(pair.verdict == "incomplete" for pair, _ in pairs):
        yield "A pair with a failed or missing fit got no verdict."


def _test(method: str, result: DatasetResult) -> str:
    scheme = scheme_of(result.design)
    if method == "t" and scheme.judges_predictors and result.design.groups:
        return "the paired t-test on the losses of whole groups"
    if method in ("t", "t_floor"):
        return scheme.t_test.description
    return _OTHER_TESTS.get(method, f"the {wording.name_of_test(method)}")


def _own_intervals(report: ReportData) -> str:
    estimates = [estimate for result in report.datasets for estimate in result.estimates]
    wilson = all(e.interval == e.intervals.get("wilson") for e in estimates)
    return f"Scores come with {wording.level(report.alpha)}s{' (Wilson)' if wilson else ''}."


def _margin(results: Sequence[DatasetResult]) -> str:
    margins = [result.margin for result in results if result.margin is not None] or [0]
    low, high = digits.rough(min(margins), 3), digits.rough(max(margins), 3)
    return f"a margin of {low}" if low == high else f"the data set's margin ({low} to {high})"


def _across(report: ReportData) -> Iterator[str]:
    if report.overall is None:
        return
    pairs = report.overall.comparisons
    tests = " or the ".join(dict.fromkeys(wording.name_of_test(pair.method) for pair in pairs))
    holm = ", with Holm's adjustment" if len(pairs) > 1 else ""
    yield (
        "Across data sets the unit was the data set: we report mean ranks with Friedman's test, and verdicts "
        f"come from the {tests} at alpha {report.alpha:g}{holm}."
    )


def _software(report: ReportData) -> Iterator[str]:
    provenance = report.provenance
    version = f" {provenance.versions['bakeoff']}" if "bakeoff" in provenance.versions else ""
    seed = "" if provenance.seed is None else f", with seed {provenance.seed}"
    yield f"We used bakeoff{version}{seed}."
