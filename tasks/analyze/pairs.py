"""Two learners compared on one data set."""

import math

from bakeoff.stats_core.power import detectable_gap, growth_needed
from bakeoff.stats_core.verdict import (
    Decision,
    bonferroni,
    decide_without_interval,
    family_level,
    interval_verdict,
)
from bakeoff.tasks.analyze.methods.method import Method, PairTests
from bakeoff.tasks.model.report import Advice, Comparison, Verdict

MAX_GROWTH = 1e6
"""No number of rows is advised past this many times the table's."""


def pairs_of(learners: tuple[str, ...], baseline: str | None) -> list[tuple[str, str]]:
    """Every pair in the order given or, with a baseline, each other learner against it."""
    if baseline is None:
        return [(a, b) for at, a in enumerate(learners) for b in learners[at + 1 :]]
    return [(a, baseline) for a in learners if a != baseline] if baseline in learners else []


def compare_pair(method: Method, a: str, b: str, *, alpha: float, family: int, margin: float) -> Comparison:
    """a against b, as one of ``family`` comparisons that hold together at ``alpha``."""
    grid = method.grid
    differences = grid.differences(a, b)
    difference = float(differences.mean()) if len(differences) else None
    tests = PairTests() if difference is None else method.test(a, b, margin)
    p_value = tests.figures[tests.deciding].p_value if tests.figures else None
    decision = None
    if difference is not None and p_value is not None:
        decision = _decide(tests, p_value, difference, grid.metric.higher_is_better, alpha, family, margin)

    verdict: Verdict = "tied" if tests.tied else decision.verdict if decision else "inconclusive"
    if difference is None or grid.failed(a) or grid.failed(b):
        verdict = "incomplete"
    textbook = tests.figures.get("t_uncorrected")
    textbook_names_winner = bool(textbook and bonferroni(textbook.p_value or 0, family) < alpha)
    level = family_level(alpha, family)
    return Comparison(
        a=a,
        b=b,
        difference=difference,
        interval=decision.interval if decision else None,
        p_value=p_value,
        p_adjusted=decision.p_adjusted if decision else None,
        splits=len(differences),
        negligible=verdict != "incomplete" and decision is not None and decision.negligible,
        verdict=verdict,
        method=tests.deciding,
        tests=tests.figures,
        textbook_winner=verdict in ("inconclusive", "equivalent") and textbook_names_winner,
        advice=_advice(method, a, b, tests, level, margin) if verdict == "inconclusive" else None,
    )


def _decide(
    tests: PairTests,
    p_value: float,
    difference: float,
    higher: bool,
    alpha: float,
    family: int,
    margin: float,
) -> Decision:
    if tests.with_interval is None:
        return decide_without_interval(
            p_value, a_leads=(difference > 0) == higher, alpha=alpha, family=family
        )
    low, high = tests.with_interval.interval(family_level(alpha, family))
    interval = max(low, -tests.largest_gap), min(high, tests.largest_gap)
    return Decision(*interval_verdict(interval, margin, higher), bonferroni(p_value, family), interval)


def _advice(method: Method, a: str, b: str, tests: PairTests, level: float, margin: float) -> Advice | None:
    """What would settle an inconclusive pair: the gap that can be found, more splits, or more rows."""
    test, grid = tests.for_advice, method.grid
    if test is None:
        return None
    detectable, splits = detectable_gap(test, level), method.splits_needed(a, b, level)
    advice = Advice(detectable_gap=detectable, more_splits_help=splits is not None, splits_needed=splits)
    # A gap below the margin is not worth more rows, unless the margin can be detected already.
    gap = max(abs(test.mean), margin) if margin < detectable else abs(test.mean)
    if gap * math.sqrt(MAX_GROWTH) <= detectable:
        return advice
    growth = growth_needed(test, gap, level, max_df=tests.max_df)
    return advice.model_copy(
        update={
            "gap": gap,
            "rows_needed": _rounded_up(grid.n_rows * growth) if grid.n_rows else None,
            "groups_needed": _rounded_up(grid.design.groups * growth) if grid.design.groups else None,
        }
    )


def _rounded_up(count: float) -> int:
    """To two digits, which is all that the estimate is good for."""
    step = int(10 ** max(0, math.floor(math.log10(count)) - 1))
    return math.ceil(count / step) * step
