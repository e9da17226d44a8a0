"""The test rows of a holdout, and what each learner's predictions make of them."""

import functools
import math
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.bootstrap import bootstrap_t, effective_df, paired_bootstrap
from bakeoff.stats_core.groups import per_group
from bakeoff.stats_core.metrics import Weighted
from bakeoff.stats_core.ttest import TTest
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods.row_values import from_code
from bakeoff.tasks.metrics import Metric
from bakeoff.tasks.metrics.scoring import jackknife, score_or_nan
from bakeoff.tasks.metrics.stored import item_scores
from bakeoff.tasks.model.rows import Prediction, Target, truth_codes

JACKKNIFE_BLOCKS = 32


@dataclass(frozen=True, eq=False)
class HeldOutRows:
    grid: ScoreGrid
    target: Target
    predictions: dict[str, Prediction]
    """Of the learners whose fit finished."""
    units: IntArray
    """Each row's independent unit, numbered from 0: its group, its set of identical rows, or itself."""
    grouped: bool

    @property
    def metric(self) -> Metric:
        return self.grid.metric

    @property
    def n_units(self) -> int:
        return int(self.units.max()) + 1

    @property
    def are_independent(self) -> bool:
        return self.n_units == len(self.target)

    @functools.cached_property
    def df(self) -> float:
        """For a mean over rows."""
        return effective_df(self.units, np.zeros(len(self.units), dtype=np.int64))

    @functools.cached_property
    def predicts_only_zero_or_one(self) -> bool:
        return all(np.isin(each.values, (0, 1)).all() for each in self.predictions.values())

    def losses(self, learner: str) -> FloatArray:
        """The values that a metric averages, where it is a mean over rows."""
        values = self.metric.per_row if self.target.weights is None else self.metric.by_row
        assert values is not None
        return values(self.target, self.predictions[learner])

    def totals(self, values: FloatArray) -> FloatArray:
        return np.asarray(np.bincount(self.units, values), dtype=np.float64)

    def by_unit(self, values: FloatArray) -> FloatArray:
        return values if self.are_independent else per_group(values, self.units)

    @functools.cached_property
    def resampled(self) -> dict[str, FloatArray]:
        """Each learner's score on the same bootstrap resamples. NaN where the metric is undefined."""
        predictions = self.predictions.values()
        return self._from_code(
            "resamples", lambda: paired_bootstrap([self._weighted(said) for said in predictions], self.units)
        )

    @functools.cached_property
    def jackknifed(self) -> dict[str, FloatArray]:
        """Each row's part in each learner's score, for a metric that has no formula for it."""
        predictions, blocks = self.predictions.values(), self.units % JACKKNIFE_BLOCKS
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            return self._from_code(
                "jackknife",
                lambda: [jackknife(self.metric, self.target, said, blocks) for said in predictions],
            )

    def bootstrap_t(self, observed: float, resampled: FloatArray, rare_error: float) -> TTest | None:
        classes = self.target.values if self.target.classes else np.zeros(len(self.target), dtype=np.int64)
        counts = self.class_counts()
        # The few rows of a rare class may all happen to agree, yet each moves a share by this much.
        min_error = 1 / (len(counts) * int(counts.min())) if self.metric.is_share else 0.0
        test = bootstrap_t(observed, resampled, effective_df(self.units, classes), min_error)
        return test and replace(test, standard_error=math.hypot(test.standard_error, rare_error))

    def class_counts(self) -> IntArray:
        """The rows of each class that is present. For a regression, all the rows."""
        counts = self.target.class_counts() if self.target.classes else np.array([len(self.target)])
        return np.asarray(counts[counts > 0])

    def _from_code(self, what: str, compute: Callable[[], Iterable[FloatArray]]) -> dict[str, FloatArray]:
        return from_code(self.grid, what, int(self.grid.splits[0]), list(self.predictions), compute)

    def _weighted(self, prediction: Prediction) -> Weighted:
        if self.metric.weighted is not None:
            return self.metric.weighted(self.target, prediction)

        def score(times_drawn: FloatArray) -> float:
            rows = np.repeat(np.arange(len(times_drawn)), times_drawn.astype(np.int64))
            with warnings.catch_warnings(action="ignore"):
                return score_or_nan(self.metric, self.target.take(rows), prediction.take(rows))

        if not (self.grouped and self.metric.columns):
            return lambda weights: np.array([score(row) for row in weights])
        # A metric that sees the group's column would take a group that was drawn twice for one group. So each
        # counts once. The variance is then 1 / (e - 1) times the bootstrap's.
        whole = score(np.ones(len(self.target)))
        return lambda weights: (
            whole + (np.array([score(row > 0) for row in weights]) - whole) * math.sqrt(math.e - 1)
        )


def is_zero_one(metric: Metric, rows: HeldOutRows | None) -> bool:
    """Whether the score counts rows that are simply right or wrong."""
    if rows is not None and rows.target.weights is not None:
        return False
    if rows is not None and metric.per_row is item_scores:
        return rows.predicts_only_zero_or_one
    return metric.is_zero_one


def held_out_rows(grid: ScoreGrid) -> HeldOutRows | None:
    """The grid's test rows, where it has any."""
    finished = [learner for learner in grid.learners if grid.finished(learner)[0]]
    if grid.outputs is None or not finished:
        return None
    split, rows = int(grid.splits[0]), grid.outputs.rows
    tested = grid.outputs.tested(split)
    predictions = {learner: grid.outputs.predicted(learner, split) for learner in finished}
    by_score = sorted(finished, key=lambda learner: (round(grid.of(learner)[0], 9), learner))
    order = _order_by_content(rows.target.take(tested), [predictions[learner] for learner in by_score])
    held_out = rows.take(tested[order])
    in_order = {learner: prediction.take(order) for learner, prediction in predictions.items()}
    return HeldOutRows(grid, held_out.target, in_order, held_out.units, rows.groups is not None)


def _order_by_content(target: Target, predictions: list[Prediction]) -> IntArray:
    """An order that the file's own does not affect, so that shuffled rows get the same resamples."""
    keys = [truth_codes(target)]
    for prediction in predictions:
        scores = prediction.class_scores
        keys += [
            *prediction.values.reshape(len(target), -1).T[:2],
            *(() if scores is None else scores.T[[0, -1]]),
        ]
    return np.lexsort(keys)
