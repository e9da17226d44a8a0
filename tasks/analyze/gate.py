"""The regression gate: is any learner worse than its baseline? All of its checks are one family."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.verdict import bonferroni
from bakeoff.tasks.analyze.designs import SUMMARY
from bakeoff.tasks.analyze.earlier import UNPAIRED, DatasetMatches, Match, match_runs
from bakeoff.tasks.analyze.overall import (
    datasets_needed,
    merits_of,
    pair_tests,
    pair_verdict,
    why_not_comparable,
)
from bakeoff.tasks.analyze.pairs import compare_pair
from bakeoff.tasks.analyze.table import ScoreGrid, grids
from bakeoff.tasks.baseline import Baseline, Standard
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.errors import InputError
from bakeoff.tasks.evidence import Evidence
from bakeoff.tasks.report import digits
from bakeoff.tasks.report.model import Comparison, DatasetResult, Gate, GateCheck, Reference

Outcome = Literal["passed", "failed", "incomplete", "unpaired"]

HOW_TO_ACCEPT = "If the change is intended, give this run's folder to `bakeoff accept`."


@dataclass(frozen=True)
class _Question:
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
    references: tuple[Reference, ...] = ()
    regression: float | None = None
    """The difference with which an earlier run failed this check, if no run has passed since."""


def gate(
    evidence: Evidence, results: Sequence[DatasetResult], options: Analysis, earlier: Evidence | None
) -> Gate | None:
    """The gate that the options ask for, if they ask for one."""
    if not (options.fail_if_worse or options.fail_unless_as_good):
        return None
    if options.baseline is None and options.baseline_run is None and earlier is None:
        flag = "--fail-unless-as-good" if options.fail_unless_as_good else "--fail-if-worse"
        raise InputError(
            f"{flag} has nothing to compare with. Add --baseline NAME or --baseline-run previous."
        )
    questions: list[_Question] = []
    if options.baseline is not None:
        questions += _against_learner(evidence, results, options.baseline, options.alpha)
    if earlier is not None:
        questions += _against_runs(evidence, results, earlier, options)
    family = sum(question.test is not None for question in questions)
    checks = tuple(_check(question, family, options) for question in questions)
    first_run = options.baseline_run is not None and earlier is None
    return Gate(
        passed=all(check.outcome == "passed" for check in checks) and (first_run or bool(checks)),
        rule="fail_unless_as_good" if options.fail_unless_as_good else "fail_if_worse",
        reason=_reason(checks, options, first_run),
        failures=tuple(check for check in checks if check.outcome == "failed"),
        checks=checks,
    )


def _against_learner(
    evidence: Evidence, results: Sequence[DatasetResult], baseline: str, alpha: float
) -> Iterator[_Question]:
    deciding = {grid.dataset: grid for grid in grids(evidence) if grid.decides}
    summaries = [result for result in results if result.design.scheme == SUMMARY]
    learners = dict.fromkeys(learner for grid in deciding.values() for learner in grid.learners)
    for learner in (learner for learner in learners if learner != baseline):
        for result in (result for result in results if result.design.scheme != SUMMARY):
            grid, margin = deciding[result.name], result.margin or 0.0
            present = {learner, baseline} <= set(grid.learners)
            test = partial(_on_one_dataset, grid, learner, baseline, alpha, margin) if present else None
            yield _Question(result.name, learner, baseline, test, "", margin, result.higher_is_better)
        if summaries:
            merits = merits_of(summaries, learner), merits_of(summaries, baseline)
            yield _across(summaries, learner, baseline, *merits, alpha)


def _against_runs(
    evidence: Evidence, results: Sequence[DatasetResult], earlier: Evidence, options: Analysis
) -> Iterator[_Question]:
    """Every learner against ``earlier`` and, where that is a baseline, against its older reference."""
    standard, older = (earlier.standard, earlier.older) if isinstance(earlier, Baseline) else (Standard(), {})
    found = {earlier.run: match_runs(evidence, earlier, options)}
    for run, older_evidence in older.items():
        references = [reference for reference in standard.references if reference.run == run]
        found[run] = _only(references, match_runs(evidence, older_evidence, options))
    regressions = {regression.reference: regression.difference for regression in standard.regressions}
    for run, datasets in found.items():
        for question in _against_run(datasets, results, run, options.alpha):
            first = question.references[0] if question.references else None
            yield replace(question, regression=first and regressions.get(first))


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
    datasets: Sequence[DatasetMatches], results: Sequence[DatasetResult], run: str, alpha: float
) -> Iterator[_Question]:
    name = f"run {run}" if run else "the earlier run"

    def baseline_of(match: Match) -> str:
        return name if match.reference.learner == match.learner else f"{match.reference.learner} in {name}"

    summaries: dict[str, list[Match]] = {}
    for found in datasets:
        for learner, why in found.unmatched.items():
            yield _Question(found.dataset, learner, name, untestable=why)
        for match in found.matches:
            if match.now.design.scheme == SUMMARY:
                summaries.setdefault(match.learner, []).append(match)
                continue
            yield _Question(
                found.dataset,
                match.learner,
                baseline_of(match),
                partial(_against_earlier_self, match, alpha),
                margin=match.margin,
                higher_is_better=match.now.metric.higher_is_better,
                references=(match.reference,),
            )
    by_name = {result.name: result for result in results}
    for learner, matches in summaries.items():
        across = [by_name[match.now.dataset] for match in matches]
        signs = [1 if result.higher_is_better else -1 for result in across]
        then = np.array([match.then.of(match.reference.learner)[0] for match in matches]) * signs
        question = _across(across, learner, baseline_of(matches[0]), merits_of(across, learner), then, alpha)
        yield replace(question, references=tuple(match.reference for match in matches))


def _against_earlier_self(match: Match, alpha: float, family: int) -> Comparison:
    return match.compare(alpha=alpha, family=family)


def _on_one_dataset(grid: ScoreGrid, a: str, b: str, alpha: float, margin: float, family: int) -> Comparison:
    return compare_pair(grid, a, b, alpha=alpha, family=family, margin=margin)


def _across(
    results: Sequence[DatasetResult], learner: str, baseline: str, a: FloatArray, b: FloatArray, alpha: float
) -> _Question:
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
    return _Question(where, learner, baseline, test, datasets=len(results))


def _check(question: _Question, family: int, options: Analysis) -> GateCheck:
    pair = question.test(family) if question.test else None
    outcome, finding = _judge(question, pair, family, options)
    if pair and outcome == "passed" and _is_still_worse(question, pair):
        outcome = "failed"
        then, now = digits.rough(question.regression, 3), digits.rough(pair.difference, 3)
        finding = f"it is still worse (difference {now}, unpaired; a paired test found {then} earlier)."
    if options.fail_unless_as_good and outcome == "unpaired":
        outcome = "failed"
    return GateCheck(
        dataset=question.dataset,
        learner=question.learner,
        baseline=question.baseline,
        outcome=outcome,
        reason=f"{question.learner} against {question.baseline} on {question.dataset}: {finding}",
        difference=pair.difference if pair else None,
        interval=pair.interval if pair else None,
        p_adjusted=pair.p_adjusted if pair else None,
        verdict=pair.verdict if pair else None,
        paired=pair.method != UNPAIRED if pair and pair.p_value is not None else None,
        references=question.references,
    )


def _is_still_worse(question: _Question, pair: Comparison) -> bool:
    """An unpaired test is weaker, so a change of data could hide a regression that a paired test found."""
    if pair.method != UNPAIRED or pair.difference is None or not question.regression:
        return False
    return pair.difference / question.regression > 0.5


def _judge(
    question: _Question, pair: Comparison | None, family: int, options: Analysis
) -> tuple[Outcome, str]:
    if question.untestable:
        return "unpaired", f"nothing was compared. {question.untestable}"
    if pair is None or pair.verdict == "incomplete":
        where = ", in this run or in that one" if question.references else ""
        return "incomplete", f"fits failed or are missing{where}."
    if pair.verdict == "tied":
        return "passed", "the scores are the same."
    if pair.p_adjusted is None:
        return "unpaired", "nothing was compared, as these scores allow no test."
    if question.datasets and question.datasets < (needed := datasets_needed(family, options.alpha)):
        return "unpaired", f"nothing can be shown with one score a data set on fewer than {needed} data sets."
    margin, places = digits.rough(question.margin, 3), digits.gap_places(pair)
    evidence = f"adjusted p {digits.p_value(pair.p_adjusted, options.alpha)}"
    if pair.interval is not None:
        gap, interval = digits.number(pair.difference, places), digits.span(pair.interval, places)
        evidence = f"difference {gap}, interval {interval}{', unpaired' if pair.method == UNPAIRED else ''}"
    if pair.verdict == "a_better":
        return "passed", f"it is better ({evidence})."
    if pair.verdict == "b_better" and pair.negligible:
        return "passed", f"it is worse, but by less than the margin of {margin} ({evidence})."
    if pair.verdict == "b_better":
        return "failed", f"it is worse ({evidence})."
    if pair.interval is None and pair.difference and (pair.difference < 0) == question.higher_is_better:
        return "unpaired", f"its score is worse, and no interval shows by how much ({evidence})."
    if not options.fail_unless_as_good:
        return "passed", f"it is not shown to be worse ({evidence})."
    if pair.interval is None:
        return "failed", f"there is no interval that could show it to be as good ({evidence})."
    worst = -pair.interval[0] if question.higher_is_better else pair.interval[1]
    if worst < question.margin:
        return "passed", f"it is not worse by more than the margin of {margin} ({evidence})."
    return "failed", f"it may be worse by more than the margin of {margin} ({evidence})."


def _reason(checks: Sequence[GateCheck], options: Analysis, first_run: bool) -> str:
    def having(outcome: Outcome) -> list[GateCheck]:
        return [check for check in checks if check.outcome == outcome]

    def first_of(found: list[GateCheck], label: str) -> str:
        count = f" In all, {len(found)} of {len(checks)} checks {label}." if len(found) > 1 else ""
        return found[0].reason + count

    parts = []
    if having("failed"):
        parts.append(first_of(having("failed"), "failed"))
    elif having("incomplete"):
        parts.append(first_of(having("incomplete"), "are incomplete"))
    elif (passed := having("passed")) and not having("unpaired"):
        claim = (
            "Every learner compared is as good as"
            if options.fail_unless_as_good
            else "No learner is shown to be worse than"
        )
        counted = "1 check" if len(passed) == 1 else f"{len(passed)} checks together"
        parts.append(f"{claim} its baseline, margin allowed ({counted}, at alpha {options.alpha:g}).")
    if having("unpaired"):
        parts.append(first_of(having("unpaired"), "compared nothing"))
    is_previous = str(options.baseline_run).lower() == "previous"
    if is_previous and any(
        check.outcome != "passed" and check.baseline != options.baseline for check in checks
    ):
        parts.append(HOW_TO_ACCEPT)
    if first_run:
        parts.append("There is no earlier run to compare with: this is the first.")
    return " ".join(parts) or "Nothing was compared: the baseline is the only learner."
