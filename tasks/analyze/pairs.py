"""Learners compared pair by pair on one data set."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from bakeoff.stats_core.choice import Pair
from bakeoff.stats_core.power import detectable_gap
from bakeoff.stats_core.standings import Standings, decide_all
from bakeoff.stats_core.verdict import Decision, bonferroni, decide, family_level
from bakeoff.tasks.analyze.methods.method import Method, PairTests
from bakeoff.tasks.model.report import Advice, Choice, Comparison, Verdict

MAX_GROWTH = 1e6
"""No number of rows is advised past this many times the table's."""


def pairs_of(learners: tuple[str, ...], baseline: str | None) -> list[tuple[str, str]]:
    """Every pair in the order given or, with a baseline, each other learner against it."""
    if baseline is None:
        return [(a, b) for at, a in enumerate(learners) for b in learners[at + 1 :]]
    return [(a, baseline) for a in learners if a != baseline] if baseline in learners else []


@dataclass(frozen=True)
class AllPairs:
    """The verdicts among the learners of one grid, which hold together at alpha."""

    tests: Mapping[Pair, PairTests]
    """Of the pairs that get a verdict, and of those that the choice needs."""
    standings: Standings | None
    """Among the complete learners, if there are any."""


def judge_pairs(method: Method, *, alpha: float, baseline: str | None, margin: float) -> AllPairs:
    grid = method.grid
    means = {name: float(np.nanmean(grid.of(name))) for name in grid.complete}
    pairs = pairs_of(grid.learners, baseline)
    if means and baseline is not None:
        leader = (max if grid.metric.higher_is_better else min)(means, key=means.__getitem__)
        pairs += [(name, leader) for name in means if name != leader and baseline not in (name, leader)]
    tests = {(a, b): _test(method, a, b, margin) for a, b in pairs}
    if not means:
        return AllPairs(tests, None)
    complete = {pair: test for pair, test in tests.items() if means.keys() >= set(pair)}
    higher = grid.metric.higher_is_better
    return AllPairs(
        tests,
        decide_all(means, complete, alpha=alpha, margin=margin, higher_is_better=higher, baseline=baseline),
    )


def compare_all(
    method: Method, *, alpha: float, baseline: str | None, margin: float
) -> tuple[tuple[Comparison, ...], Choice | None]:
    """The comparisons of every pair, or of those with the baseline, and the choice of a learner."""
    found = judge_pairs(method, alpha=alpha, baseline=baseline, margin=margin)
    pairs, standings = pairs_of(method.grid.learners, baseline), found.standings
    comparisons = []
    for pair in pairs:
        decision = standings.decisions.get(pair) if standings else None
        family = standings.family if standings and decision else len(pairs)
        comparisons.append(_comparison(method, pair, found.tests[pair], alpha, family, margin, decision))
    if standings is None:
        return tuple(comparisons), None
    best = standings.choice
    # A bound past a perfect score says nothing. Cutting it there would claim more than the data shows.
    room = abs(method.grid.metric.perfect - float(np.nanmean(method.grid.of(best.learner))))
    most_lost = best.most_lost if math.isfinite(best.most_lost) and best.most_lost <= room else None
    choice = Choice(learner=best.learner, could_be_best=best.could_be_best, most_lost=most_lost)
    return tuple(comparisons), choice.against(baseline, comparisons)


def compare_pair(method: Method, a: str, b: str, *, alpha: float, family: int, margin: float) -> Comparison:
    """a against b, as one of ``family`` comparisons that share alpha equally (Bonferroni)."""
    return _comparison(method, (a, b), _test(method, a, b, margin), alpha, family, margin)


def _test(method: Method, a: str, b: str, margin: float) -> PairTests:
    differences = method.grid.differences(a, b)
    if not len(differences):
        return PairTests()
    tests = method.test(a, b, margin)
    return replace(tests, difference=float(differences.mean())) if tests.difference is None else tests


def _comparison(
    method: Method,
    pair: Pair,
    tests: PairTests,
    alpha: float,
    family: int,
    margin: float,
    decision: Decision | None = None,
) -> Comparison:
    grid, (a, b) = method.grid, pair
    if decision is None:
        higher = grid.metric.higher_is_better
        decision = decide(tests, alpha=alpha, family=family, margin=margin, higher_is_better=higher)
    verdict: Verdict = "tied" if tests.tied else decision.verdict
    if tests.difference is None or grid.failed(a) or grid.failed(b):
        verdict = "incomplete"
    textbook = tests.figures.get("t_uncorrected")
    textbook_names_winner = bool(textbook and bonferroni(textbook.p_value or 0, family) < alpha)
    level = family_level(alpha, family)
    return Comparison(
        a=a,
        b=b,
        difference=tests.difference,
        interval=decision.interval if tests.with_interval else None,
        p_value=tests.p_value if tests.figures else None,
        p_adjusted=decision.p_adjusted if tests.figures else None,
        splits=min(int(grid.finished(a, b).sum()), grid.design.splits),
        negligible=verdict != "incomplete" and decision.negligible,
        verdict=verdict,
        method=tests.deciding,
        tests=tests.figures,
        textbook_winner=verdict in ("inconclusive", "equivalent") and textbook_names_winner,
        advice=_advice(method, a, b, tests, level, margin) if verdict == "inconclusive" else None,
    )


def _advice(method: Method, a: str, b: str, tests: PairTests, level: float, margin: float) -> Advice | None:
    """What would settle an inconclusive pair: the gap that can be found, more splits, or more rows."""
    if tests.for_advice is None:
        return None
    test, grid = tests.for_advice.wider_part(level), method.grid
    detectable, splits = detectable_gap(test, level), method.splits_needed(a, b, level, margin)
    advice = Advice(detectable_gap=detectable, more_splits_help=splits is not None, splits_needed=splits)
    # A gap below the margin is not worth more rows, unless the margin can be detected already.
    gap = max(abs(test.mean), margin) if margin < detectable else abs(test.mean)
    if gap * math.sqrt(MAX_GROWTH) <= detectable:
        return advice
    growth, seeds = method.growth_needed(a, b, tests, gap, level)
    sizes = {"rows": grid.n_rows, "periods": grid.design.periods, "groups": grid.design.groups}
    needed = {f"{unit}_needed": _rounded_up(size * growth) for unit, size in sizes.items() if size and growth}
    return advice.model_copy(update={"gap": gap, "seeds_needed": seeds, **needed})


def _rounded_up(count: float) -> int:
    """To two digits, which is all that the estimate is good for."""
    step = int(10 ** max(0, math.floor(math.log10(count)) - 1))
    return math.ceil(count / step) * step
