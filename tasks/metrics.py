"""The metrics: each knows its direction, its range and what it needs of a prediction."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.errors import InputError, suggest
from bakeoff.tasks.sample import Prediction, Target, Task

Needs = Literal["values", "ranking", "probabilities"]
RowValues = Callable[[Target, Prediction], FloatArray]
Weighted = Callable[[FloatArray], FloatArray]
"""From a matrix that holds a weight for every row in each of its lines, to a score for each line."""
Weighting = Callable[[Target, Prediction], Weighted]

LOPSIDED_SHARE = 0.9
_EPSILON = float(np.finfo(np.float64).eps)


@dataclass(frozen=True)
class Metric:
    """A way to score predictions. ``score`` gives NaN on rows where the metric is undefined."""

    name: str
    higher_is_better: bool
    score: Callable[[Target, Prediction], float]
    task: Task | None = None
    low: float = -math.inf
    high: float = math.inf
    needs: Needs = "values"
    per_row: RowValues | None = None
    """For a metric that is a mean over rows: the values that it averages."""
    has_units: bool = False
    """Whether scores carry the target's units, and so cannot be compared between data sets."""
    weighted: Weighting | None = None
    """For the other built-in metrics: the score under many weightings at once, which a bootstrap needs."""

    @property
    def is_share(self) -> bool:
        return (self.low, self.high) == (0, 1)

    def can_score(self, prediction: Prediction) -> bool:
        if self.needs == "values" or prediction.probabilities is not None:
            return True
        return self.needs == "ranking" and prediction.margins is not None


def _wrong(target: Target, prediction: Prediction) -> FloatArray:
    return np.asarray(target.values != prediction.values, dtype=np.float64)


def _right(target: Target, prediction: Prediction) -> FloatArray:
    return 1 - _wrong(target, prediction)


def _absolute(target: Target, prediction: Prediction) -> FloatArray:
    return np.abs(np.asarray(target.values - prediction.values, dtype=np.float64))


def _squared(target: Target, prediction: Prediction) -> FloatArray:
    return _absolute(target, prediction) ** 2


def _chance_of_truth(target: Target, prediction: Prediction) -> FloatArray:
    assert prediction.probabilities is not None
    return np.asarray(prediction.probabilities[np.arange(len(target)), target.values])


def _surprise(target: Target, prediction: Prediction) -> FloatArray:
    return -np.log(np.clip(_chance_of_truth(target, prediction), _EPSILON, 1 - _EPSILON))


def _brier(target: Target, prediction: Prediction) -> FloatArray:
    """Half the squared distance from the truth: the usual score with two classes, and on [0, 1] with more."""
    assert prediction.probabilities is not None
    misses = prediction.probabilities - (target.values[:, None] == np.arange(len(target.classes)))
    return np.asarray((misses**2).sum(axis=1) / 2, dtype=np.float64)


def _by_class(weights: FloatArray, labels: IntArray, target: Target) -> FloatArray:
    return np.array([np.bincount(labels, row, len(target.classes)) for row in weights], dtype=np.float64)


def _ratio(top: FloatArray, bottom: FloatArray) -> FloatArray:
    return np.asarray(np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom > 0))


def _macro_average(by_class: FloatArray) -> FloatArray:
    """The mean over the classes for which the score is defined."""
    return _ratio(np.nansum(by_class, axis=1), np.isfinite(by_class).sum(axis=1))


def _balanced_accuracy(target: Target, prediction: Prediction) -> Weighted:
    right = _right(target, prediction)

    def score(weights: FloatArray) -> FloatArray:
        hits = _by_class(weights * right, target.values, target)
        return _macro_average(_ratio(hits, _by_class(weights, target.values, target)))

    return score


def _f1(target: Target, prediction: Prediction) -> Weighted:
    right = _right(target, prediction)

    def score(weights: FloatArray) -> FloatArray:
        named = _by_class(weights, target.values, target) + _by_class(weights, prediction.values, target)
        by_class = _ratio(2 * _by_class(weights * right, target.values, target), named)
        if target.positive is None:
            return _macro_average(by_class)
        return np.nan_to_num(by_class[:, target.positive])

    return score


def _auc(target: Target, prediction: Prediction) -> Weighted:
    scores = prediction.margins if prediction.probabilities is None else prediction.probabilities
    assert scores is not None
    judged = range(len(target.classes)) if target.positive is None else [target.positive]
    by_class = [_share_ranked_above(scores[:, c], target.values == c) for c in judged]
    return lambda weights: _macro_average(np.column_stack([share(weights) for share in by_class]))


def _share_ranked_above(scores: FloatArray, members: np.ndarray) -> Weighted:
    order = np.argsort(scores)
    own, others = order[members[order]], order[~members[order]]
    below = np.searchsorted(scores[others], scores[own], "left")
    not_above = np.searchsorted(scores[others], scores[own], "right")

    def share(weights: FloatArray) -> FloatArray:
        passed = np.cumulative_sum(weights.take(others, axis=1), axis=1, include_initial=True)
        own_weights = weights.take(own, axis=1)
        twice_won = own_weights * (passed.take(below, axis=1) + passed.take(not_above, axis=1))
        return _ratio(twice_won.sum(axis=1), 2 * own_weights.sum(axis=1) * passed[:, -1])

    return share


def _rmse(target: Target, prediction: Prediction) -> Weighted:
    squared = _squared(target, prediction)
    return lambda weights: np.sqrt(weights @ squared / weights.sum(axis=1))


def _r2(target: Target, prediction: Prediction) -> Weighted:
    squared, centred = _squared(target, prediction), target.values - np.median(target.values)

    def score(weights: FloatArray) -> FloatArray:
        around_median = weights @ centred**2
        spread = around_median - (weights @ centred) ** 2 / weights.sum(axis=1)
        # What rounding leaves of a constant target's spread must not become a divisor.
        return 1 - _ratio(weights @ squared, np.where(spread > 1e-12 * around_median, spread, 0))

    return score


def _of_all_rows(
    name: str, weighted: Weighting, task: Task, low: float, high: float, needs: Needs = "values"
) -> Metric:
    def score(target: Target, prediction: Prediction) -> float:
        return float(weighted(target, prediction)(np.ones((1, len(target))))[0])

    is_loss = high == math.inf
    return Metric(name, not is_loss, score, task, low, high, needs, has_units=is_loss, weighted=weighted)


def _row_mean(
    name: str, per_row: RowValues, task: Task, high: float, needs: Needs = "values", higher: bool = False
) -> Metric:
    def score(target: Target, prediction: Prediction) -> float:
        return float(per_row(target, prediction).mean())

    return Metric(name, higher, score, task, 0, high, needs, per_row, has_units=task == "regression")


METRICS = {
    metric.name: metric
    for metric in (
        _row_mean("error", _wrong, "classification", 1),
        _row_mean("accuracy", _right, "classification", 1, higher=True),
        _of_all_rows("balanced_accuracy", _balanced_accuracy, "classification", 0, 1),
        _of_all_rows("f1", _f1, "classification", 0, 1),
        _of_all_rows("auc", _auc, "classification", 0, 1, "ranking"),
        _row_mean("log_loss", _surprise, "classification", math.inf, "probabilities"),
        _row_mean("brier", _brier, "classification", 1, "probabilities"),
        _row_mean("mse", _squared, "regression", math.inf),
        _of_all_rows("rmse", _rmse, "regression", 0, math.inf),
        _row_mean("mae", _absolute, "regression", math.inf),
        _of_all_rows("r2", _r2, "regression", -math.inf, 1),
    )
}


def _named(name: str, higher: bool, low: float, high: float, has_units: bool = False) -> Metric:
    return Metric(name, higher, lambda target, prediction: math.nan, low=low, high=high, has_units=has_units)


_AVERAGES = ("macro", "micro", "weighted")
# Metrics that bakeoff does not compute, but whose direction and range it knows in scores made elsewhere.
_NAMED_ONLY = (
    *(_named(name, True, 0, 1) for name in ("precision", "recall", "specificity", "average_precision")),
    *(_named(f"{name}_{over}", True, 0, 1) for name in ("f1", "precision", "recall") for over in _AVERAGES),
    *(_named(name, True, 0, 1) for name in ("roc_auc_ovr", "roc_auc_ovo")),
    *(_named(name, True, -1, 1) for name in ("mcc", "kappa")),
    _named("explained_variance", True, -math.inf, 1),
    _named("mape", False, 0, math.inf),
    _named("median_absolute_error", False, 0, math.inf, has_units=True),
    _named("loss", False, -math.inf, math.inf, has_units=True),
    _named("rank", False, 0, math.inf),
)
_KNOWN = METRICS | {metric.name: metric for metric in _NAMED_ONLY}

# Other names in common use, in lower case with the punctuation taken out.
_SPELLINGS = {name.replace("_", ""): name for name in _KNOWN} | {
    "acc": "accuracy",
    "errorrate": "error",
    "balacc": "balanced_accuracy",
    "f1score": "f1",
    "rocauc": "auc",
    "auroc": "auc",
    "crossentropy": "log_loss",
    "brierscore": "brier",
    "meansquarederror": "mse",
    "rootmeansquarederror": "rmse",
    "meanabsoluteerror": "mae",
    "r2score": "r2",
    "rsquared": "r2",
    "sensitivity": "recall",
    "prauc": "average_precision",
    "matthewscorrcoef": "mcc",
    "meanabsolutepercentageerror": "mape",
}


def known_metric(name: str) -> Metric | None:
    """The metric of this name, however it is spelled. Only those in ``METRICS`` can score predictions.

    >>> known_metric("neg_mean_squared_error").name, known_metric("neg_mean_squared_error").high
    ('neg_mse', 0)
    """
    plain = re.sub(r"[\s_-]", "", name.casefold())
    metric = _KNOWN.get(_SPELLINGS.get(plain.removeprefix("neg"), ""))
    if metric is None or not plain.startswith("neg"):
        return metric
    return _named(
        f"neg_{metric.name}", not metric.higher_is_better, -metric.high, -metric.low, metric.has_units
    )


def find_metric(name: str) -> Metric:
    """The built-in metric of this name, to score predictions with."""
    metric = known_metric(name)
    if metric is None or metric.name not in METRICS:
        meant = metric.name.removeprefix("neg_") if metric else name
        raise InputError(f'There is no metric "{name}". {suggest(meant, METRICS)}')
    return metric


def default_metric(target: Target) -> Metric:
    """``mse`` or ``error``; ``balanced_accuracy`` where always naming one class would look good."""
    if target.task == "regression":
        return METRICS["mse"]
    lopsided = target.class_counts().max() > LOPSIDED_SHARE * len(target)
    return METRICS["balanced_accuracy" if lopsided else "error"]
