"""The t-tests of a mean over splits, be it one learner's score or the difference between two."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.floor import floor_error
from bakeoff.stats_core.sign import is_constant, paired_differences
from bakeoff.stats_core.ttest import TTest, corrected_t, standard_deviation
from bakeoff.tasks.analyze.designs import overlap, rules_of
from bakeoff.tasks.analyze.row_effects import row_effects
from bakeoff.tasks.analyze.table import ScoreGrid


@dataclass(frozen=True)
class MeanTests:
    spread: float
    """The standard deviation between splits."""
    uncorrected: TTest
    corrected: TTest
    floored: TTest | None
    """The corrected test, made no bolder than the rows allow. Only where there are rows."""
    most_df: float = math.inf
    """The limit that few groups, or few outliers, set on the degrees of freedom however many the splits."""

    @property
    def deciding(self) -> TTest:
        return self.floored or self.corrected

    @property
    def method(self) -> str:
        return "t" if self.deciding == self.corrected else "t_floor"


def shared_splits(grid: ScoreGrid, a: str, b: str) -> NDArray[np.bool_]:
    return np.asarray(np.isfinite(grid.of(a)) & np.isfinite(grid.of(b)))


def difference_tests(grid: ScoreGrid, a: str, b: str) -> MeanTests | None:
    """The tests of a minus b on the splits that both finished, or None where no spread can be told."""
    used = shared_splits(grid, a, b)
    if used.sum() < 2:
        return None
    ours, theirs = grid.of(a)[used], grid.of(b)[used]
    differences = paired_differences(ours, theirs)
    if not is_constant(differences, scale=max(np.abs(ours).max(), np.abs(theirs).max())):
        return _tests(grid, used, differences, standard_deviation(differences), a, b)
    if grid.metric.is_share and grid.design.n_test:
        # A gap that never varies is still only known to within one test row's worth.
        return _tests(grid, used, differences, 1 / grid.design.n_test, a, b)
    return None


def score_tests(grid: ScoreGrid, learner: str) -> MeanTests | None:
    """The tests of a learner's own mean score. Their standard errors may be 0."""
    used = np.isfinite(grid.of(learner))
    if used.sum() < 2:
        return None
    scores = grid.of(learner)[used]
    spread = 0.0 if is_constant(scores, scale=np.abs(scores).max()) else standard_deviation(scores)
    return _tests(grid, used, scores, spread, learner, None)


def _tests(
    grid: ScoreGrid, used: NDArray[np.bool_], values: FloatArray, spread: float, a: str, b: str | None
) -> MeanTests:
    ratio, groups = overlap(grid, len(values)), grid.design.groups
    most_df = max(groups - 1, 1) if groups else math.inf
    corrected = corrected_t(values, ratio, spread)
    corrected = replace(corrected, df=min(corrected.df, most_df))
    floors = []
    if b is not None and (step := _one_rows_worth(grid)):
        # Learners that seldom disagree in the sample may still do so on rows that it lacks.
        floors.append(corrected_t(values, ratio, step).standard_error)
    if rules_of(grid).has_floor and (effects := row_effects(grid, used)):
        # One group can wreck a fit, whatever the loss.
        bounded = grid.metric.is_share and not groups
        with np.errstate(over="ignore", invalid="ignore"):
            floor = floor_error(values, *effects.contrast(a, b), ratio, bounded)
        if math.isfinite(floor):
            floors.append(floor)
            most_df = min(most_df, effects.carrying_rows(a, b) + 1)
    floored = TTest(corrected.mean, max([corrected.standard_error, *floors]), min(corrected.df, most_df))
    return MeanTests(spread, corrected_t(values, 0, spread), corrected, floored if floors else None, most_df)


def _one_rows_worth(grid: ScoreGrid) -> float | None:
    """How far one test row moves a score that counts right and wrong labels."""
    metric, n_test = grid.metric, grid.design.n_test
    if not (metric.is_share and metric.needs == "values" and n_test and grid.rows):
        return None
    target = grid.rows.sample.target
    if metric.per_row is not None or len(target.classes) != 2:
        return 1 / n_test
    return 1 / (2 * max(1.0, n_test * int(target.class_counts().min()) / len(target)))
