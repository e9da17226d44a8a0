"""What would settle an inconclusive pair: the gap within reach, more splits, or more rows."""

import math
from dataclasses import replace

from bakeoff.stats_core.power import detectable_gap, growth_needed
from bakeoff.stats_core.ttest import TTest
from bakeoff.stats_core.verdict import family_level
from bakeoff.tasks.analyze.designs import rules_of
from bakeoff.tasks.analyze.mean_tests import MeanTests
from bakeoff.tasks.analyze.table import ScoreGrid
from bakeoff.tasks.report.model import Advice

WORTHWHILE_GAIN = 1.15
"""More splits help where the gap within reach is this many times what endless splits would give."""
SPLITS_TO_SUGGEST = (30, 50, 100, 200, 500, 1000)
LARGEST_GROWTH = 1e6


def advise(
    grid: ScoreGrid, means: MeanTests, splits: int, *, alpha: float, family: int, margin: float
) -> Advice:
    level, test = family_level(alpha, family), means.deciding
    within_reach = detectable_gap(test, level)
    splits_needed = _splits_needed(means, splits, level) if rules_of(grid).takes_more_splits else None
    advice = Advice(
        detectable_gap=within_reach, more_splits_help=splits_needed is not None, splits_needed=splits_needed
    )
    # A gap below the margin is not worth more rows, unless the margin is within reach already.
    gap = max(abs(test.mean), margin) if margin < within_reach else abs(test.mean)
    if gap * math.sqrt(LARGEST_GROWTH) <= within_reach:
        return advice
    growth = _growth(means, gap, level, splits)
    return advice.model_copy(
        update={
            "gap": gap,
            "rows_needed": _rounded_up(grid.n_rows * growth) if grid.n_rows else None,
            "groups_needed": _rounded_up(grid.design.groups * growth) if grid.design.groups else None,
        }
    )


def _splits_needed(means: MeanTests, splits: int, level: float) -> int | None:
    test = means.deciding
    lasting = 1 - (means.spread / test.standard_error) ** 2 / splits

    def gap_with(count: float) -> float:
        error = test.standard_error * math.sqrt(lasting + (1 - lasting) * splits / count)
        return detectable_gap(TTest(0, error, min(count - 1, means.most_df)), level)

    good_enough = WORTHWHILE_GAIN * gap_with(math.inf)
    if gap_with(splits) <= good_enough:
        return None
    return next(
        (count for count in SPLITS_TO_SUGGEST if count > splits and gap_with(count) <= good_enough), None
    )


def _growth(means: MeanTests, gap: float, level: float, splits: int) -> float:
    test = means.deciding
    most = growth_needed(test, gap, level)
    if test.df >= splits - 1:
        return most
    # More groups, or more outliers, also bring more degrees of freedom, so try growths from the smallest up.
    growth = 1.05
    while growth < most:
        df = min(splits - 1, (test.df + 1) * growth - 1)
        if growth_needed(replace(test, df=df), gap, level) <= growth:
            return growth
        growth *= 1.05
    return most


def _rounded_up(count: float) -> int:
    """To two digits, which is all that the estimate is good for."""
    step = int(10 ** max(0, math.floor(math.log10(count)) - 1))
    return math.ceil(count / step) * step
