"""Two learners compared on one data set."""

from dataclasses import asdict

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.bayes import bayesian_t
from bakeoff.stats_core.sign import paired_differences, sign_test
from bakeoff.stats_core.verdict import Decision, bonferroni, decide, decide_without_interval
from bakeoff.tasks.analyze.advice import advise
from bakeoff.tasks.analyze.designs import HOLDOUT, SUMMARY, correlation, rules_of
from bakeoff.tasks.analyze.figures import sign_figures, t_figures
from bakeoff.tasks.analyze.heldout import heldout_comparison
from bakeoff.tasks.analyze.mean_tests import MeanTests, difference_tests, shared_splits
from bakeoff.tasks.analyze.table import ScoreGrid
from bakeoff.tasks.report.model import Comparison, Figures, Verdict

_NO_DIFFERENCE = Figures(statistic=0.0, p_value=1.0, p_less=1.0, p_greater=1.0)


def pairs_of(learners: tuple[str, ...], baseline: str | None) -> list[tuple[str, str]]:
    """Every pair in the order given or, with a baseline, each other learner against it."""
    if baseline is None:
        return [(a, b) for at, a in enumerate(learners) for b in learners[at + 1 :]]
    return [(a, baseline) for a in learners if a != baseline] if baseline in learners else []


def compare_pair(grid: ScoreGrid, a: str, b: str, *, alpha: float, family: int, margin: float) -> Comparison:
    """a against b, as one of ``family`` comparisons that hold together at ``alpha``."""
    if grid.design.scheme == HOLDOUT:
        return heldout_comparison(grid, a, b, alpha=alpha, family=family, margin=margin)
    used = shared_splits(grid, a, b)
    differences = paired_differences(grid.of(a)[used], grid.of(b)[used])
    complete = len(differences) > 0 and not (grid.failed(a) or grid.failed(b))
    if grid.design.scheme == SUMMARY or len(differences) == 0:
        return _untested(a, b, differences, complete)

    higher = grid.metric.higher_is_better
    means = difference_tests(grid, a, b)
    signs = sign_test(differences, correlation(grid, len(differences)))
    if means is None:
        p_value, a_leads = signs.p_value, (signs.wins > signs.losses) == higher
        decision = decide_without_interval(p_value, a_leads=a_leads, alpha=alpha, family=family)
    else:
        p_value = means.deciding.p_value
        decision = decide(means.deciding, alpha=alpha, family=family, margin=margin, higher_is_better=higher)
    verdict = _verdict(decision, differences, complete)
    return Comparison(
        a=a,
        b=b,
        difference=float(differences.mean()),
        interval=decision.interval,
        p_value=p_value,
        p_adjusted=decision.p_adjusted,
        splits=len(differences),
        negligible=complete and decision.negligible,
        verdict=verdict,
        method=means.method if means else "sign",
        tests={
            **_t_tests(means, differences, margin, higher),
            **rules_of(grid).listed(differences),
            "sign": sign_figures(signs, wins_are_positive=higher),
            "sign_uncorrected": sign_figures(sign_test(differences), wins_are_positive=higher),
            **_runtime_test(grid, a, b),
        },
        textbook_winner=(
            verdict in ("inconclusive", "equivalent")
            and means is not None
            and bonferroni(means.uncorrected.p_value, family) < alpha
        ),
        advice=(
            advise(grid, means, len(differences), alpha=alpha, family=family, margin=margin)
            if means and verdict == "inconclusive"
            else None
        ),
    )


def _verdict(decision: Decision, differences: FloatArray, complete: bool) -> Verdict:
    if not complete:
        return "incomplete"
    return decision.verdict if differences.any() else "tied"


def _untested(a: str, b: str, differences: FloatArray, complete: bool) -> Comparison:
    return Comparison(
        a=a,
        b=b,
        difference=float(differences.mean()) if len(differences) else None,
        interval=None,
        p_value=None,
        p_adjusted=None,
        splits=len(differences),
        verdict="inconclusive" if complete else "incomplete",
        method="none",
    )


def _t_tests(
    means: MeanTests | None, differences: FloatArray, margin: float, higher_is_better: bool
) -> dict[str, Figures]:
    if means is None:
        return {} if differences.any() else {"t": _NO_DIFFERENCE, "t_uncorrected": _NO_DIFFERENCE}
    posterior = bayesian_t(means.deciding, margin=margin, higher_is_better=higher_is_better)
    return {
        "t": t_figures(means.corrected),
        **({"t_floor": t_figures(means.floored)} if means.floored else {}),
        "t_uncorrected": t_figures(means.uncorrected),
        "bayes": Figures(**asdict(posterior)),
    }


def _runtime_test(grid: ScoreGrid, a: str, b: str) -> dict[str, Figures]:
    if grid.fit_seconds is None or grid.timings is None:
        return {}
    both = [grid.learners.index(a), grid.learners.index(b)]
    seconds, timings = grid.fit_seconds[both], grid.timings[both]
    alike = (timings[0] == timings[1]) & (timings[0] >= 0) & np.isfinite(seconds).all(axis=0)
    if not alike.any():
        return {}
    signs = sign_test(paired_differences(seconds[0, alike], seconds[1, alike]))
    return {"runtime_sign": sign_figures(signs, wins_are_positive=False)}
