"""One split, whose test rows are the evidence. This compares trained predictors, not algorithms."""

import math
import sys
from dataclasses import dataclass, field, replace

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.mcnemar import McNemarTest
from bakeoff.stats_core.sign import is_constant, paired_differences, sign_test, smallest_sign_p
from bakeoff.stats_core.ttest import TTest, corrected_t, one_sample_t
from bakeoff.stats_core.verdict import (
    Decision,
    bonferroni,
    decide_without_interval,
    family_level,
    interval_verdict,
)
from bakeoff.tasks.analyze.advice import advise
from bakeoff.tasks.analyze.figures import sign_figures, t_figures
from bakeoff.tasks.analyze.heldout_estimates import intervals_of
from bakeoff.tasks.analyze.heldout_rows import HeldOut, held_out, is_zero_one
from bakeoff.tasks.analyze.mean_tests import MeanTests
from bakeoff.tasks.analyze.table import ScoreGrid
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.report.model import Advice, Comparison, Estimate, Figures, Interval

FEW_ROWS = 30
FEW_OF_A_CLASS = 10
ROWS_PER_SQUARED_SKEW = 10
"""A t interval for a mean covers too seldom with fewer rows than this many times the squared skewness."""

_NO_DIFFERENCE = Figures(statistic=0.0, p_value=1.0, p_less=1.0, p_greater=1.0)


@dataclass(frozen=True)
class _Tested:
    """A pair's tests of a minus b."""

    method: str = "none"
    tests: dict[str, Figures] = field(default_factory=dict)
    inverted: TTest | McNemarTest | None = None
    """The deciding test, where it has an interval."""
    spread: TTest | None = None
    """The standard error that advice is worked out from."""
    tied: bool = False


def heldout_estimate(grid: ScoreGrid, learner: str, options: Analysis) -> Estimate:
    """A predictor's test score with its intervals, beside its training score."""

    def own(cells: FloatArray | None) -> float | None:
        value = math.nan if cells is None else float(cells[grid.learners.index(learner), 0])
        return value if math.isfinite(value) else None

    score = own(grid.scores)
    interval, intervals = (None, {}) if score is None else intervals_of(grid, learner, options)
    return Estimate(
        learner=learner,
        mean=score,
        interval=interval,
        intervals=intervals,
        train_mean=own(grid.train_scores),
        fit_seconds=own(grid.fit_seconds),
        splits=int(score is not None),
        failed=grid.failed(learner),
        failures=grid.failures.get(learner, ()),
        scores=(score,),
        sweep=grid.sweeps.get(learner),
    )


def heldout_comparison(
    grid: ScoreGrid, a: str, b: str, *, alpha: float, family: int, margin: float
) -> Comparison:
    """a against b on the same rows, as one of ``family`` comparisons that hold together at ``alpha``."""
    difference = float(paired_differences(grid.of(a), grid.of(b))[0])
    finished = math.isfinite(difference)
    tested = _test(held_out(grid), a, b, difference) if finished else _Tested()
    untested = Comparison(
        a=a,
        b=b,
        difference=difference if finished else None,
        interval=None,
        p_value=None,
        p_adjusted=None,
        splits=int(finished),
        verdict="inconclusive" if finished else "incomplete",
        method=tested.method,
        tests=tested.tests,
    )
    if not tested.tests or (p_value := tested.tests[tested.method].p_value) is None:
        return untested
    higher = grid.metric.higher_is_better
    if tested.inverted is None:
        decision = decide_without_interval(
            p_value, a_leads=(difference > 0) == higher, alpha=alpha, family=family
        )
    else:
        interval = _in_reach(tested.inverted.interval(family_level(alpha, family)), grid)
        decision = Decision(
            *interval_verdict(interval, margin, higher), bonferroni(p_value, family), interval
        )
    verdict = "tied" if tested.tied else decision.verdict
    open_test = tested.spread if verdict == "inconclusive" else None
    return untested.model_copy(
        update={
            "interval": decision.interval,
            "p_value": p_value,
            "p_adjusted": decision.p_adjusted,
            "negligible": decision.negligible,
            "verdict": verdict,
            "advice": open_test and _advice(grid, open_test, alpha, family, margin),
        }
    )


def _test(rows: HeldOut | None, a: str, b: str, difference: float) -> _Tested:
    if rows is None or (rows.n_units < 2 and not rows.rows_are_independent):
        return _Tested()
    return _by_bootstrap(rows, a, b, difference) if rows.metric.per_row is None else _by_losses(rows, a, b)


def _by_losses(rows: HeldOut, a: str, b: str) -> _Tested:
    ours, theirs = rows.losses(a), rows.losses(b)
    differences, higher = paired_differences(ours, theirs), rows.metric.higher_is_better
    totals = paired_differences(rows.totals(ours), rows.totals(theirs))
    signs, tied = sign_test(totals), not differences.any()
    test = _paired_t(rows, differences, scale=float(max(ours.max(), theirs.max())))
    tests = {"sign": sign_figures(signs, wins_are_positive=higher)}
    if test or tied:
        tests["t"] = t_figures(test) if test else _NO_DIFFERENCE
        if not rows.grouped:
            tests["z"] = _z_figures(test) if test else _NO_DIFFERENCE
    if is_zero_one(rows.metric) and not rows.grouped:
        tests = {"mcnemar": sign_figures(sign_test(differences), wins_are_positive=higher)} | tests
        # Identical rows are one piece of evidence, so McNemar's test holds only if no disagreement repeats.
        if np.abs(totals).max() <= 1 and signs.wins + signs.losses == np.count_nonzero(differences):
            return _Tested("mcnemar", tests, McNemarTest(signs.wins, signs.losses, len(ours)), test, tied)
    return _Tested("t" if "t" in tests else "sign", tests, test, test, tied)


def _paired_t(rows: HeldOut, differences: FloatArray, scale: float) -> TTest | None:
    if rows.n_units < 2 or not differences.any():
        return None
    values = rows.by_unit(differences)
    if not is_constant(values, scale):
        return one_sample_t(values)
    if not rows.metric.is_share:
        return None
    # A gap that never varies is still only known to within one row's worth of a group, or of the test set.
    return corrected_t(values, 0, spread=(rows.n_units if rows.grouped else 1) / len(differences))


def _by_bootstrap(rows: HeldOut, a: str, b: str, difference: float) -> _Tested:
    resampled = paired_differences(rows.resampled[a], rows.resampled[b])
    test = rows.bootstrap_t(difference, resampled)
    if test is None or rows.n_units < 2:
        return _Tested()
    if difference == 0 and not np.nan_to_num(resampled).any():
        return _Tested("bootstrap", {"bootstrap": _NO_DIFFERENCE}, tied=True)
    if is_constant(np.array([0, test.standard_error]), abs(difference)):
        return _Tested()
    return _Tested("bootstrap", {"bootstrap": t_figures(test)}, test, test)


def _z_figures(test: TTest) -> Figures:
    z = replace(test, df=math.inf)
    return Figures(statistic=z.statistic, p_value=z.p_value, p_less=z.p_less, p_greater=z.p_greater)


def _in_reach(interval: Interval, grid: ScoreGrid) -> Interval:
    widest = grid.metric.high - grid.metric.low
    return max(interval[0], -widest), min(interval[1], widest)


def _advice(grid: ScoreGrid, test: TTest, alpha: float, family: int, margin: float) -> Advice:
    # Held-out rows share nothing, like disjoint splits, and more of them set no limit on the df.
    unshared = replace(grid, design=grid.design.model_copy(update={"scheme": "disjoint"}))
    means = MeanTests(test.standard_error, test, test, None)
    return advise(unshared, means, sys.maxsize, alpha=alpha, family=family, margin=margin)


def heldout_cautions(grid: ScoreGrid) -> tuple[str, ...]:
    """The limits of what one split can show."""
    cautions = [
        "One held-out set judges these trained predictors, not the learning algorithms that made them: "
        "other training rows could give another result."
    ]
    rows, n_test = held_out(grid), grid.design.n_test
    if n_test and n_test < FEW_ROWS:
        cautions.append(
            f"With fewer than {FEW_ROWS} test rows ({n_test}), Wald and z figures are unreliable."
        )
    if grid.rows is None:
        cautions.append(
            "These scores come from one split and hold no per-row predictions, so no pair can be tested. "
            "Use `bakeoff report` on the run's folder, or `bakeoff predictions` on the predictions."
        )
    if rows is not None:
        cautions += filter(None, [_about_units(rows), _rare_class(rows), _heavy_tails(rows)])
    return tuple(cautions)


def _about_units(rows: HeldOut) -> str | None:
    if rows.n_units == 1 and not rows.rows_are_independent:
        return "All the test rows are in one group, or identical, so there is no interval and no test."
    if not rows.grouped and not rows.rows_are_independent:
        return (
            "Some test rows are identical. The verdicts and headline intervals count each set of them as one "
            "piece of evidence; the other figures count every row."
        )
    if is_zero_one(rows.metric) and not rows.grouped and rows.n_units <= 5 and len(rows.predictions) > 1:
        smallest = smallest_sign_p(rows.n_units)
        return f"With {rows.n_units} test rows McNemar's test cannot give a p-value below {smallest:.3g}."
    return None


def _rare_class(rows: HeldOut) -> str | None:
    rarest = int(rows.class_counts().min())
    if rows.metric.per_row is not None or not rows.target.classes or rarest >= FEW_OF_A_CLASS:
        return None
    return (
        f"The rarest class has only {rarest} of the test rows, so {rows.metric.name} is known only roughly."
    )


def _heavy_tails(rows: HeldOut) -> str | None:
    if rows.metric.is_share or (rows.metric.per_row is None and rows.target.classes):
        return None
    for learner, prediction in rows.predictions.items():
        losses = (
            rows.losses(learner) if rows.metric.per_row else (rows.target.values - prediction.values) ** 2
        )
        centred = losses / (losses.max() or 1) - (losses / (losses.max() or 1)).mean()
        if ROWS_PER_SQUARED_SKEW * np.mean(centred**3) ** 2 > len(losses) * np.mean(centred**2) ** 3 > 1e-30:
            return (
                f"The losses have heavy tails: a few rows carry much of the {rows.metric.name}, so the "
                "intervals may be too narrow."
            )
    return None
