"""The metrics: each knows its direction, its range and what it needs of a prediction."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bakeoff.stats_core import metrics as formulas
from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.model.errors import InputError, suggest
from bakeoff.tasks.model.sample import Prediction, Target, Task

Needs = Literal["values", "ranking", "probabilities"]
RowValues = Callable[[Target, Prediction], FloatArray]
Weighting = Callable[[Target, Prediction], formulas.Weighted]

LOPSIDED_SHARE = 0.9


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
    by_row: RowValues | None = None
    """Each row's part in the score, where there is a formula for it."""

    @property
    def is_share(self) -> bool:
        return (self.low, self.high) == (0, 1)

    def clipped(self, interval: tuple[float, float]) -> tuple[float, float]:
        return max(interval[0], self.low), min(interval[1], self.high)

    def can_score(self, prediction: Prediction) -> bool:
        if self.needs == "values" or prediction.probabilities is not None:
            return True
        return self.needs == "ranking" and prediction.margins is not None


def _row_mean(
    name: str, per_row: RowValues, task: Task, high: float, needs: Needs = "values", higher: bool = False
) -> Metric:
    def score(target: Target, prediction: Prediction) -> float:
        return float(per_row(target, prediction).mean())

    has_units = task == "regression"
    return Metric(name, higher, score, task, 0, high, needs, per_row, has_units, by_row=per_row)


def _of_all_rows(
    name: str,
    weighted: Weighting,
    by_row: RowValues,
    task: Task,
    limits: tuple[float, float] = (0, 1),
    needs: Needs = "values",
) -> Metric:
    def score(target: Target, prediction: Prediction) -> float:
        return float(weighted(target, prediction)(np.ones((1, len(target))))[0])

    is_loss = limits[1] == math.inf
    return Metric(name, not is_loss, score, task, *limits, needs, None, is_loss, weighted, by_row)


METRICS = {
    metric.name: metric
    for metric in (
        _row_mean("error", formulas.is_wrong, "classification", 1),
        _row_mean("accuracy", formulas.is_right, "classification", 1, higher=True),
        _of_all_rows(
            "balanced_accuracy",
            formulas.weighted_balanced_accuracy,
            formulas.balanced_accuracy_by_row,
            "classification",
        ),
        _of_all_rows("f1", formulas.weighted_f1, formulas.f1_by_row, "classification"),
        _of_all_rows("auc", formulas.weighted_auc, formulas.auc_by_row, "classification", needs="ranking"),
        _row_mean("log_loss", formulas.log_loss, "classification", math.inf, "probabilities"),
        _row_mean("brier", formulas.brier_loss, "classification", 1, "probabilities"),
        _row_mean("mse", formulas.squared_error, "regression", math.inf),
        _of_all_rows("rmse", formulas.weighted_rmse, formulas.rmse_by_row, "regression", (0, math.inf)),
        _row_mean("mae", formulas.absolute_error, "regression", math.inf),
        _of_all_rows("r2", formulas.weighted_r2, formulas.r2_by_row, "regression", (-math.inf, 1)),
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
