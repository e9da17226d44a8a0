"""Scores over several targets, as scikit-learn averages them. A missing cell takes no part in any."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.metrics.formula import Formula, RowValues, Weighted, ratio
from bakeoff.stats_core.metrics.labels import Fraction, Totals
from bakeoff.stats_core.outcomes import Prediction, Target

Score = Callable[[Target, Prediction], float]


def each_target(target: Target, prediction: Prediction) -> Iterator[tuple[IntArray, Target, Prediction]]:
    """Of the targets that have a value on some of these rows: those rows, their truth and the prediction."""
    for at in range(len(target.several)):
        known, truth = target.one(at)
        if len(known):
            yield known, truth, prediction.one(target, at).take(known)


def mean_score(score: Score, target: Target, prediction: Prediction) -> float:
    """A target that has one value on these rows is left out, if the metric has no score for it."""
    found = ((score(truth, said), np.ptp(truth.values)) for _, truth, said in each_target(target, prediction))
    scores = [value for value, spread in found if spread or math.isfinite(value)]
    return float(np.mean(scores)) if scores else math.nan


def mean_by_row(by_row: RowValues, target: Target, prediction: Prediction) -> FloatArray:
    """The values of ``mean_score``. A row has no effect on the score of a target that it lacks."""
    total, count = np.zeros(len(target)), 0
    for known, truth, said in each_target(target, prediction):
        values = by_row(truth, said)
        if np.ptp(truth.values) or np.isfinite(values).all():
            total += values.mean()
            total[known] += (values - values.mean()) * len(target) / len(known)
            count += 1
    return total / (count or math.nan)


def mean_weighted(
    weighted: Callable[[Target, Prediction], Weighted], target: Target, prediction: Prediction
) -> Weighted:
    """``mean_score`` on bootstrap resamples."""
    scorers = [(known, weighted(truth, said)) for known, truth, said in each_target(target, prediction)]

    def score(times_drawn: FloatArray) -> FloatArray:
        with np.errstate(all="ignore"):
            scores = np.array([scorer(times_drawn[:, known]) for known, scorer in scorers])
        return ratio(np.nansum(scores, axis=0), np.isfinite(scores).sum(axis=0))

    return score


def is_any_wrong(target: Target, prediction: Prediction) -> FloatArray:
    return np.asarray(
        ((target.values != prediction.values) & ~np.isnan(target.values)).any(axis=1), np.float64
    )


def _cells(target: Target, prediction: Prediction) -> Totals:
    """Rows by labels: 1 where the label is found, true, and predicted."""
    positive = np.array([named.positive for named in target.several])
    true, predicted = target.values == positive, (prediction.values == positive) & ~np.isnan(target.values)
    return Totals(*(np.asarray(cells, np.float64) for cells in (true & predicted, true, predicted)))


def of_each_row(fraction: Fraction, target: Target, prediction: Prediction) -> FloatArray:
    """Each row's score over its labels, whose mean is scikit-learn's ``samples`` average."""
    totals = Totals(*(cells.sum(axis=1) for cells in _cells(target, prediction)))
    return ratio(fraction.top * totals.right, fraction.bottom(totals), 0)


@dataclass(frozen=True)
class LabelAverage(Formula):
    """An average over labels that are each on or off: ``micro``, or else weighted by how common each is."""

    fraction: Fraction
    is_micro: bool

    def of_weights(self, target: Target, prediction: Prediction) -> Weighted:
        cells = self._cells(target, prediction)

        def score(weights: FloatArray) -> FloatArray:
            totals = Totals(*(weights @ part for part in cells))
            scores = ratio(self.fraction.top * totals.right, self.fraction.bottom(totals), 0)
            return ratio((totals.true * scores).sum(axis=1), totals.true.sum(axis=1), 0)

        return score

    def slopes(self, target: Target, prediction: Prediction, weights: FloatArray) -> FloatArray:
        cells, fraction = self._cells(target, prediction), self.fraction
        totals = Totals(*(weights @ part for part in cells))
        scores = ratio(fraction.top * totals.right, fraction.bottom(totals), 0)
        bottom = fraction.bottom(totals)
        shares = totals.true / (totals.true.sum() or 1)
        of_scores = (fraction.top * cells.right - scores * fraction.bottom(cells)) @ ratio(shares, bottom, 0)
        return np.asarray(of_scores + cells.true @ (scores - shares @ scores) / (totals.true.sum() or 1))

    def _cells(self, target: Target, prediction: Prediction) -> Totals:
        cells = _cells(target, prediction)
        return Totals(*(part.sum(axis=1, keepdims=True) for part in cells)) if self.is_micro else cells
