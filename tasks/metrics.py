"""The metrics: each knows its direction, its range and what it needs of a prediction."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.errors import InputError, suggest
from bakeoff.tasks.sample import Prediction, Target, Task

Needs = Literal["values", "ranking", "probabilities"]
RowValues = Callable[[Target, Prediction], FloatArray]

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


def _hits(target: Target, prediction: Prediction) -> FloatArray:
    return np.bincount(target.values, _right(target, prediction), len(target.classes)).astype(np.float64)


def _balanced_accuracy(target: Target, prediction: Prediction) -> float:
    counts = target.class_counts()
    return float(np.mean(_hits(target, prediction)[counts > 0] / counts[counts > 0]))


def _f1(target: Target, prediction: Prediction) -> float:
    named = target.class_counts() + np.bincount(prediction.values, minlength=len(target.classes))
    by_class = 2 * _hits(target, prediction) / np.maximum(named, 1)
    return float(by_class[named > 0].mean() if target.positive is None else by_class[target.positive])


def _auc(target: Target, prediction: Prediction) -> float:
    scores = prediction.margins if prediction.probabilities is None else prediction.probabilities
    assert scores is not None
    present = np.flatnonzero(target.class_counts())
    if len(present) < 2:
        return math.nan
    judged = present if target.positive is None else [target.positive]
    return float(np.mean([_share_ranked_above(scores[:, c], target.values == c) for c in judged]))


def _share_ranked_above(scores: FloatArray, members: np.ndarray) -> float:
    others, own = np.sort(scores[~members]), scores[members]
    twice_below = np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")
    return float(twice_below.mean() / (2 * len(others)))


def _rmse(target: Target, prediction: Prediction) -> float:
    return math.sqrt(_squared(target, prediction).mean())


def _r2(target: Target, prediction: Prediction) -> float:
    if np.ptp(target.values) == 0:
        return math.nan
    return float(1 - _squared(target, prediction).mean() / target.values.var())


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
        Metric("balanced_accuracy", True, _balanced_accuracy, "classification", 0, 1),
        Metric("f1", True, _f1, "classification", 0, 1),
        Metric("auc", True, _auc, "classification", 0, 1, "ranking"),
        _row_mean("log_loss", _surprise, "classification", math.inf, "probabilities"),
        _row_mean("brier", _brier, "classification", 1, "probabilities"),
        _row_mean("mse", _squared, "regression", math.inf),
        Metric("rmse", False, _rmse, "regression", 0, has_units=True),
        _row_mean("mae", _absolute, "regression", math.inf),
        Metric("r2", True, _r2, "regression", high=1),
    )
}

# Other names in common use, in lower case with the punctuation taken out.
_SPELLINGS = {name.replace("_", ""): name for name in METRICS} | {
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
}


def known_metric(name: str) -> Metric | None:
    """The built-in metric of this name, however it is spelled."""
    return METRICS.get(_SPELLINGS.get(re.sub(r"[\s_-]", "", name.casefold()), ""))


def find_metric(name: str) -> Metric:
    metric = known_metric(name)
    if metric is None:
        raise InputError(f'There is no metric "{name}". {suggest(name, METRICS)}')
    return metric


def default_metric(target: Target) -> Metric:
    """``mse`` or ``error``; ``balanced_accuracy`` where always naming one class would look good."""
    if target.task == "regression":
        return METRICS["mse"]
    lopsided = target.class_counts().max() > LOPSIDED_SHARE * len(target)
    return METRICS["balanced_accuracy" if lopsided else "error"]
