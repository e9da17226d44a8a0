"""The regression gate: is any learner worse than its baseline? All of its checks are one family."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal

from bakeoff.tasks.analyze.methods.method import Method
from bakeoff.tasks.analyze.overall import (
    datasets_needed,
)
from bakeoff.tasks.analyze.segments import SegmentMethod
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.gate.earlier import UNPAIRED, DatasetMatches
from bakeoff.tasks.gate.questions import Question, against_learner, against_runs, within_segments
from bakeoff.tasks.model import digits
from bakeoff.tasks.model.baseline import PREVIOUS
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.messages import InputError, option
from bakeoff.tasks.model.report import Comparison, DatasetResult, Gate, GateCheck

CheckOutcome = Literal["passed", "failed", "incomplete", "unpaired"]

MAX_INTERVAL_WIDTHS = 2
"""A mean that is worse by more than this many widths of the baseline's own interval never passes."""
HOW_TO_ACCEPT = "If the change is intended, give this run's folder to `bakeoff accept`."


def gate(
    methods: Sequence[Method],
    segments: Mapping[str, Sequence[SegmentMethod]],
    results: Sequence[DatasetResult],
    options: Analysis,
    earlier: Evidence | None,
    matches: Sequence[DatasetMatches],
) -> Gate | None:
    """The gate that the options ask for, if they ask for one."""
    if not options.has_gate:
        return None
    if options.baseline is None and options.baseline_run is None and earlier is None:
        flag = (
            option("fail_unless_as_good", True)
            if options.fail_unless_as_good
            else option("fail_if_worse", True)
        )
        raise InputError(
            f"{flag} has nothing to compare with. Add {option('baseline', 'NAME')} or "
            f"{option('baseline_run', 'previous')}."
        )
    questions: list[Question] = []
    if options.baseline is not None:
        questions += against_learner(methods, results, options.baseline, options.alpha)
        for each in segments.values():
            questions += within_segments(each, options.baseline, options)
    if earlier is not None:
        questions += against_runs(
            [m.grid for m in methods if m.grid.decides], results, earlier, matches, options
        )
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


def _check(question: Question, family: int, options: Analysis) -> GateCheck:
    pair = question.test(family) if question.test else None
    outcome, finding = _judge(question, pair, family, options)
    if question.segment and (pair is None or pair.verdict != "b_better") and outcome != "passed":
        # A segment has few rows, so it need not be shown to be as good.
        outcome, finding = "passed", "it is not shown to be worse."
    where = f"{question.dataset}, where {question.segment}" if question.segment else question.dataset
    if question.regression and outcome in ("passed", "unpaired") and not _is_fixed(question, pair):
        now = f"difference {digits.rough(pair.difference, 3)}" if pair else question.untestable.rstrip(".")
        outcome = "failed"
        finding = (
            f"it was worse by {digits.rough(abs(question.regression), 3)} before, and is not shown to be "
            f"fixed ({now})."
        )
    if options.fail_unless_as_good and outcome == "unpaired":
        outcome = "failed"
    return GateCheck(
        dataset=question.dataset,
        learner=question.learner,
        baseline=question.baseline,
        outcome=outcome,
        reason=f"{question.learner} against {question.baseline} on {where}: {finding}",
        difference=pair.difference if pair else None,
        interval=pair.interval if pair else None,
        p_adjusted=pair.p_adjusted if pair else None,
        verdict=pair.verdict if pair else None,
        paired=pair.method != UNPAIRED if pair and pair.p_value is not None else None,
        smallest_found=_smallest_found(question, pair),
        references=question.references,
        segment=question.segment,
    )


def _losses(question: Question, pair: Comparison) -> tuple[float, float, float]:
    """How much worse the learner is than its baseline: at least, by the estimate, and at most."""
    sign = -1 if question.higher_is_better else 1
    least, most = sorted(sign * end for end in pair.interval or (-math.inf, math.inf))
    return least, sign * (pair.difference or 0.0), most


def _is_fixed(question: Question, pair: Comparison | None) -> bool:
    """Half of the regression must be gone, and the interval must rule out the whole of it."""
    if pair is None or pair.verdict in ("tied", "a_better", "equivalent"):
        return pair is not None
    (_, loss, most), before = _losses(question, pair), abs(question.regression or 0.0)
    return most < question.margin or (loss < before / 2 and most < before)


def _smallest_found(question: Question, pair: Comparison | None) -> float | None:
    if pair is None or pair.method != UNPAIRED:
        return None
    least, loss, _ = _losses(question, pair)
    return loss - least


def _judge(
    question: Question, pair: Comparison | None, family: int, options: Analysis
) -> tuple[CheckOutcome, str]:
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
    _, loss, worst = _losses(question, pair)
    if loss > question.margin and _is_far_outside_baseline(question, loss):
        return "unpaired", f"its mean is far worse, but its scores vary too much for a test ({evidence})."
    if loss > question.margin and pair.interval is None:
        return "unpaired", f"its score is worse, and no interval shows by how much ({evidence})."
    if not options.fail_unless_as_good:
        return "passed", f"it is not shown to be worse ({evidence})."
    if pair.interval is None:
        return "failed", f"there is no interval that could show it to be as good ({evidence})."
    if worst < question.margin:
        return "passed", f"it is not worse by more than the margin of {margin} ({evidence})."
    return "failed", f"it may be worse by more than the margin of {margin} ({evidence})."


def _is_far_outside_baseline(question: Question, loss: float) -> bool:
    """A learner that diverges on a few splits has so large a spread that no t-test shows it to be worse."""
    interval = question.baseline_estimate().interval if question.baseline_estimate else None
    return interval is not None and loss > MAX_INTERVAL_WIDTHS * (interval[1] - interval[0])


def _reason(checks: Sequence[GateCheck], options: Analysis, first_run: bool) -> str:
    def having(outcome: CheckOutcome) -> list[GateCheck]:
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
            "Every learner compared is shown not to be"
            if options.fail_unless_as_good
            else "No learner is shown to be"
        )
        counted = "1 check" if len(passed) == 1 else f"{len(passed)} checks together"
        parts.append(
            f"{claim} worse than its baseline by more than the margin ({counted}, at alpha "
            f"{options.alpha:g})."
        )
    if having("unpaired"):
        parts.append(first_of(having("unpaired"), "compared nothing"))
    if blunt := [check.smallest_found for check in checks if check.smallest_found]:
        which = "The check was" if len(checks) == 1 else f"{len(blunt)} of {len(checks)} checks were"
        parts.append(
            f"{which} unpaired, because the two runs' rows or splits could not be matched. So only a "
            f"regression of {digits.rough(max(blunt))} or more could be found."
        )
    is_previous = str(options.baseline_run).lower() == PREVIOUS
    if is_previous and any(
        check.outcome != "passed" and check.baseline != options.baseline for check in checks
    ):
        parts.append(HOW_TO_ACCEPT)
    if first_run:
        parts.append("There is no earlier run to compare with: this is the first.")
    return " ".join(parts) or "Nothing was compared: the baseline is the only learner."
