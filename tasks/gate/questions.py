"""What the gate must check: each learner against a baseline learner, or against earlier runs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.verdict import bonferroni
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods.method import Method
from bakeoff.tasks.analyze.overall import (
    merits_of,
    pair_tests,
    pair_verdict,
    why_not_comparable,
)
from bakeoff.tasks.analyze.pairs import compare_pair, pairs_of
from bakeoff.tasks.analyze.results import margin_of
from bakeoff.tasks.analyze.segments import SegmentMethod, segment_methods
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.gate.earlier import DatasetMatches, Match, match_runs
from bakeoff.tasks.gate.pairing import THEN
from bakeoff.tasks.model.baseline import Baseline, Regression
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.report import Comparison, DatasetResult, Estimate, Reference
from bakeoff.tasks.split.schemes import scheme_of


@dataclass(frozen=True, eq=False)
class Question:
    """One learner against one baseline. It is tested once the size of the family is known."""

    dataset: str
    learner: str
    baseline: str
    test: Callable[[int], Comparison] | None = None
    untestable: str = ""
    """Why there is no test, where the cause is not that scores are missing."""
    margin: float = 0.0
    higher_is_better: bool = True
    datasets: int | None = None
    """How many data sets the test is across, where each has one score a learner."""
    baseline_estimate: Callable[[], Estimate] | None = None
    references: tuple[Reference, ...] = ()
    regression: float | None = None
    """The difference with which an earlier run failed this check, if no run has passed since."""
    segment: str | None = None


def against_learner(
    methods: Sequence[Method], results: Sequence[DatasetResult], baseline: str, alpha: float
) -> Iterator[Question]:
    deciding = {method.grid.dataset: method for method in methods if method.grid.decides}
    summaries = [result for result in results if not scheme_of(result.design).allows_tests]
    learners = dict.fromkeys(learner for method in deciding.values() for learner in method.grid.learners)
    for learner in (learner for learner in learners if learner != baseline):
        for result in (result for result in results if scheme_of(result.design).allows_tests):
            method, margin = deciding[result.name], result.margin or 0.0
            present = {learner, baseline} <= set(method.grid.learners)
            test = partial(_on_one_dataset, method, learner, baseline, alpha, margin) if present else None
            yield Question(
                result.name,
                learner,
                baseline,
                test,
                margin=margin,
                higher_is_better=result.higher_is_better,
                baseline_estimate=partial(_estimate_in, result, baseline),
            )
        if summaries:
            merits = merits_of(summaries, learner), merits_of(summaries, baseline)
            yield _across(summaries, learner, baseline, *merits, alpha)


def within_segments(
    segments: Sequence[SegmentMethod], baseline: str, options: Analysis
) -> Iterator[Question]:
    for segment in segments:
        grid = segment.method.grid
        margin = margin_of(grid, options) or 0.0
        for learner, _ in pairs_of(grid.learners, baseline):
            test = partial(_on_one_dataset, segment.method, learner, baseline, options.alpha, margin)
            higher = grid.metric.higher_is_better
            yield Question(
                grid.dataset,
                learner,
                baseline,
                test,
                margin=margin,
                higher_is_better=higher,
                segment=segment.name,
            )


def against_runs(
    current: Sequence[ScoreGrid],
    results: Sequence[DatasetResult],
    earlier: Evidence,
    matches: Sequence[DatasetMatches],
    options: Analysis,
) -> Iterator[Question]:
    """Every learner against ``earlier`` and, where that is a baseline, against its older reference."""
    baseline = earlier if isinstance(earlier, Baseline) else Baseline(**vars(earlier))
    questions = list(_against_run(matches, results, earlier.run, options))
    for run, older in baseline.older.items():
        references = [reference for reference in baseline.standard.references if reference.run == run]
        questions += _against_run(
            _only(references, match_runs(current, older, options)), results, run, options
        )
    for regression in baseline.standard.regressions:
        questions = _with_regression(questions, regression)
    yield from questions


def _with_regression(questions: list[Question], regression: Regression) -> list[Question]:
    """A segment's name changes with its quartiles. Then every segment of its column must show the fix."""
    of_learner = [question for question in questions if question.references[:1] == (regression.reference,)]
    column = str(regression.segment).partition(" = ")[0]
    asked = [question for question in of_learner if question.segment == regression.segment] or [
        question for question in of_learner if str(question.segment).partition(" = ")[0] == column
    ]
    if of_learner and not asked:
        why = "Its rows could not be paired, or it is no longer a segment."
        asked = [replace(of_learner[0], test=None, untestable=why, segment=regression.segment)]
        questions = questions + asked
    return [replace(q, regression=regression.difference) if q in asked else q for q in questions]


def _only(references: Sequence[Reference], datasets: Sequence[DatasetMatches]) -> list[DatasetMatches]:
    """The matches with these references. A reference that has none is unmatched."""
    matches = [match for found in datasets for match in found.matches if match.reference in references]
    matched = {match.reference for match in matches}
    reasons = {(found.dataset, name): why for found in datasets for name, why in found.unmatched.items()}
    return [DatasetMatches(match.now.dataset, (match,)) for match in matches] + [
        DatasetMatches(
            each.dataset,
            unmatched={
                each.learner: reasons.get((each.dataset, each.learner), "It has no match in this run.")
            },
        )
        for each in references
        if each not in matched
    ]


def _against_run(
    datasets: Sequence[DatasetMatches], results: Sequence[DatasetResult], run: str, options: Analysis
) -> Iterator[Question]:
    name, alpha = f"run {run}" if run else "the earlier run", options.alpha

    def baseline_of(match: Match) -> str:
        return name if match.reference.learner == match.learner else f"{match.reference.learner} in {name}"

    summaries: dict[str, list[Match]] = {}
    for found in datasets:
        for learner, why in found.unmatched.items():
            yield Question(found.dataset, learner, name, untestable=why)
        for match in found.matches:
            if not match.now.allows_tests:
                summaries.setdefault(match.learner, []).append(match)
                continue
            yield Question(
                found.dataset,
                match.learner,
                baseline_of(match),
                partial(match.compare, alpha),
                margin=match.margin,
                higher_is_better=match.now.metric.higher_is_better,
                baseline_estimate=partial(match.earlier_estimate, alpha),
                references=(match.reference,),
            )
            if (paired := match.paired) is not None:
                for question in within_segments(segment_methods(paired), THEN, options):
                    yield replace(
                        question,
                        learner=match.learner,
                        baseline=baseline_of(match),
                        references=(match.reference,),
                    )
    by_name = {result.name: result for result in results}
    for learner, matches in summaries.items():
        across = [by_name[match.now.dataset] for match in matches]
        signs = [1 if result.higher_is_better else -1 for result in across]
        then = np.array([match.then.of(match.reference.learner)[0] for match in matches]) * signs
        question = _across(across, learner, baseline_of(matches[0]), merits_of(across, learner), then, alpha)
        yield replace(question, references=tuple(match.reference for match in matches))


def _estimate_in(result: DatasetResult, learner: str) -> Estimate:
    return next(estimate for estimate in result.estimates if estimate.learner == learner)


def _on_one_dataset(method: Method, a: str, b: str, alpha: float, margin: float, family: int) -> Comparison:
    return compare_pair(method, a, b, alpha=alpha, family=family, margin=margin)


def _across(
    results: Sequence[DatasetResult], learner: str, baseline: str, a: FloatArray, b: FloatArray, alpha: float
) -> Question:
    def test(family: int) -> Comparison:
        method, tests = pair_tests(a, b, why_not_comparable(results) is None)
        p_value = tests[method].p_value or 1.0
        p_adjusted = bonferroni(p_value, family)
        verdict = pair_verdict(a, b, tests, p_adjusted, alpha)
        return Comparison(
            a=learner,
            b=baseline,
            difference=None,
            interval=None,
            p_value=p_value,
            p_adjusted=p_adjusted,
            splits=len(results),
            verdict="incomplete" if np.isnan(a - b).any() and verdict != "b_better" else verdict,
            method=method,
        )

    where = results[0].name if len(results) == 1 else f"{len(results)} data sets"
    return Question(where, learner, baseline, test, datasets=len(results))
