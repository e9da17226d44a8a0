"""Metrics like R²: the share of the best constant prediction's loss that a learner removes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.metrics.formula import Formula, RowValues, Weighted
from bakeoff.stats_core.outcomes import Prediction, Target

Constant = Callable[[Target, FloatArray], Prediction]
"""The constant prediction with the least loss, under these weights."""


@dataclass(frozen=True)
class Skill(Formula):
    """1 - loss / the constant's loss. It has no value where the target is constant."""

    loss: RowValues
    constant: Constant
    without_bias: bool = False
    """Whether the mean error is first taken from the predictions, as explained variance does."""

    def of_weights(self, target: Target, prediction: Prediction) -> Weighted:
        def score(weights: FloatArray) -> float:
            if np.ptp(target.values[weights > 0]) == 0:
                return np.nan
            of_learner, of_constant = self._losses(target, prediction, weights)
            return float(1 - (weights @ of_learner) / (weights @ of_constant))

        return lambda weights: np.array([score(line) for line in weights])

    def slopes(self, target: Target, prediction: Prediction, weights: FloatArray) -> FloatArray:
        # The constant predictor is at its minimum loss, so a small change in it has no first-order effect.
        of_learner, of_constant = self._losses(target, prediction, weights)
        total = weights @ of_constant
        return np.asarray((of_constant * (weights @ of_learner) / total - of_learner) / total)

    def _losses(
        self, target: Target, prediction: Prediction, weights: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        if self.without_bias:
            bias = np.average(prediction.values - target.values, weights=weights)
            prediction = Prediction(prediction.values - bias)
        return self.loss(target, prediction), self.loss(target, self.constant(target, weights))


def mean(target: Target, weights: FloatArray) -> Prediction:
    return Prediction(np.full(len(target), weights @ target.values / weights.sum()))


def median(target: Target, weights: FloatArray) -> Prediction:
    order = np.argsort(target.values)
    middle = order[np.searchsorted(weights[order].cumsum(), weights.sum() / 2)]
    return Prediction(np.full(len(target), target.values[middle]))


def class_shares(target: Target, weights: FloatArray) -> Prediction:
    shares = np.bincount(target.values, weights, len(target.classes)) / weights.sum()
    return Prediction(np.full(len(target), shares.argmax()), np.tile(shares, (len(target), 1)))
