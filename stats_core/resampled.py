"""The t-tests of a mean over splits: one learner's score, or the difference between two."""

import math
from dataclasses import dataclass, replace

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.floor import floor_error
from bakeoff.stats_core.row_effects import RowContrast
from bakeoff.stats_core.ttest import TTest, corrected_t, standard_deviation


@dataclass(frozen=True)
class ResampledTests:
    """The tests of one mean. ``deciding`` gives the verdict."""

    spread: float
    """The standard deviation between splits."""
    uncorrected: TTest
    corrected: TTest
    floored: TTest | None
    """The corrected test, made no bolder than the rows allow. Only where there are rows."""
    max_df: float = math.inf
    """The limit that few groups, or few outliers, set on the degrees of freedom however many the splits."""

    @property
    def deciding(self) -> TTest:
        return self.floored or self.corrected


def resampled_tests(
    values: FloatArray,
    test_to_train: float,
    *,
    rows: RowContrast | None = None,
    groups: int | None = None,
    bounded: bool = False,
    spread: float | None = None,
    min_spread: float | None = None,
) -> ResampledTests:
    """bakeoff's default test of scores, or differences, on splits that share rows.

    It is the corrected t-test, with a floor under its variance from ``rows``, and another from
    ``min_spread``, which is what one test row can change. ``spread`` replaces the values' own.

    >>> tests = resampled_tests(np.array([2, 1, 3, 0, 2, -1, 4, 2, 1, 2]) / 100, 0.4 / 0.6, groups=5)
    >>> round(tests.deciding.statistic, 3), tests.deciding.df
    (1.278, 4)
    """
    spread = standard_deviation(values) if spread is None else spread
    max_df = max(groups - 1, 1) if groups else math.inf
    corrected = corrected_t(values, test_to_train, spread)
    corrected = replace(corrected, df=min(corrected.df, max_df))
    floors = [corrected_t(values, test_to_train, min_spread).standard_error] if min_spread else []
    if rows is not None:
        with np.errstate(over="ignore", invalid="ignore"):
            # One group can ruin a fit, whatever the loss.
            floor = floor_error(
                values, rows.split_means, rows.variance, test_to_train, bounded and not groups
            )
        if math.isfinite(floor):
            floors.append(floor)
            max_df = min(max_df, rows.carrying_rows + 1)
    floored = TTest(corrected.mean, max([corrected.standard_error, *floors]), min(corrected.df, max_df))
    uncorrected = corrected_t(values, 0, spread)
    return ResampledTests(spread, uncorrected, corrected, floored if floors else None, max_df)
